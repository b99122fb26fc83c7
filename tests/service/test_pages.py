"""The pages in headless Chromium, driven by keyboard where a user would."""

import pytest
from playwright.sync_api import expect, sync_playwright

MARKUP = "<img src=x onerror=alert(1)>"
PATIENCE = 120_000
QUIET = ["gpu", "quic", "background-networking", "component-update", "sync"]


@pytest.fixture(scope="module")
def browser(program):
    path = program("chromium", "chromium")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[f"--disable-{name}" for name in QUIET])


@pytest.fixture(scope="module")
def tab(browser, url):
    page = browser.new_page(base_url=url, viewport={"width": 360, "height": 700})
    page.set_default_timeout(PATIENCE)
    return page


@pytest.fixture
def page(tab, url):
    """A narrow page, which must raise no error, break no policy, ask no other site and not scroll sideways."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: "Failed to load resource" in message.text or faults.append(message.text),
        "request": lambda request: (
            request.url.startswith((url, "data:", "blob:")) or faults.append(request.url)
        ),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360


def test_explorer(page):
    page.goto("/")
    expect(page.get_by_role("cell", name="mine")).to_be_visible()
    page.keyboard.type("waters\n")
    entailing = page.get_by_role("list", name="Terms that entail water").get_by_role("link")
    expect(entailing).to_have_text(["lake", "river", "H2O"], use_inner_text=True)
    expect(page.locator(".drawing path")).to_have_count(4)
    page.get_by_text("Filters").press("Enter")
    page.get_by_label("downward").press("Space")
    expect(entailing).to_have_text(["H2O"])
    page.go_back()
    expect(entailing).to_have_count(3)
    page.get_by_role("checkbox", name="hypo").press("Space")
    expect(entailing).to_have_text(["lake", "river"])
    entailing.first.press("Enter")
    expect(page.get_by_role("list", name="Terms that entail lake")).to_contain_text("pond")
    expect(page.get_by_role("checkbox", name="hypo")).to_be_checked()
    page.get_by_label("Does it entail").fill("liquid")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=3)).to_contain_text("lake ⇒ water ⇒ liquid")


def test_explorer_pages_hints_and_keeps_text_as_text(page):
    page.goto("/?term=crowd")
    expect(page.get_by_role("heading", name="What entails crowd")).to_contain_text("25 of 60 rules")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("tbody tr")).to_have_count(60)
    page.keyboard.type("/watr\n")
    expect(page.get_by_role("status")).to_contain_text("Did you mean 'water'?")
    page.keyboard.press("Control+a")
    page.keyboard.type(f"{MARKUP}\n")
    expect(page.locator(".drawing strong")).to_have_text(MARKUP)


def test_console(page):
    page.goto("/console")
    page.get_by_label("Query", exact=True).press("Control+Enter")
    expect(page.locator("tbody tr")).to_have_count(3)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert download.value.path().read_text().splitlines()[1].startswith("lake,")
    page.get_by_label("Example").select_option(label='The kinds of "lake" as a SKOS hierarchy.')
    expect(page.locator("pre")).to_contain_text("skos:broader en:lake")
    for query, shown in {
        f"SELECT ('{MARKUP}' AS ?x) {{}}": MARKUP,
        "ASK {}": "Yes",
        "SELECT {": "not parse",
    }.items():
        page.locator("#query").fill(query)
        page.keyboard.press("Control+Enter")
        expect(page.locator("#results, #status").filter(has_text=shown)).to_be_visible()


def test_sentences(page):
    page.goto("/sentences")
    page.get_by_label("Text").fill("😀 <i> No dog slept.")
    page.keyboard.press("Enter")
    expect(page.locator(".sentence [data-polarity=downward]").first).to_have_text("dog↓")
    expect(page.locator(".sentence")).to_contain_text("😀 <i")
    page.get_by_text("blocked").click()
    expect(page.locator(".terms a")).to_have_text(["poodle", "animal"])


def test_annotation_and_report(page, served, study):
    desk = served.eval.desk(study, "Ana")
    items = [card.item for card in desk.cards()]
    question, count = page.locator("#item h2"), page.locator("#count")

    def answer(key, phrase):
        expect(question).to_contain_text(f"“{phrase}”")
        expect(page.locator("#item")).not_to_have_attribute("aria-busy", "true")
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.keyboard.press(key)
        expect(page.locator("#item")).to_have_attribute("aria-busy", "false")

    page.goto("/studies")
    page.get_by_role("link", name="Annotate").click()
    page.get_by_label("Your name").fill("Ana")
    page.keyboard.press("Enter")
    for item in items:
        expect(page.locator(".shown")).to_have_text(item.text)
        answer("y", item.intermediate)
        if item.intermediate != item.hypothesis:
            answer("y", item.hypothesis)
    expect(count).to_have_text("3 of 3 judged")
    page.reload()
    expect(question).to_contain_text("Every item is judged")
    page.keyboard.press("ArrowLeft")
    expect(page.get_by_role("button", pressed=True)).to_contain_text("yes")
    answer("n", items[-1].hypothesis)
    assert [card.answers["entails_hypothesis"] for card in desk.cards()] == ["yes", "yes", "no"]
    page.get_by_role("link", name="Back to the studies").click()
    page.get_by_role("link", name="Report").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(f"Study {study}")
    page.goto("/studies")


def test_an_answer_that_is_not_saved_is_asked_again(page, study):
    page.goto(f"/annotate?study={study}&annotator=Ana")
    expect(page.locator("#count")).to_have_text("0 of 3 judged")
    asked = page.locator("#item").inner_text()
    page.context.set_offline(True)
    page.keyboard.press("n")
    expect(page.get_by_role("status")).to_contain_text("did not go through")
    page.context.set_offline(False)
    assert page.locator("#item").inner_text() == asked
    page.keyboard.press("n")
    expect(page.locator("#count")).to_have_text("1 of 3 judged")


def test_api_documentation(page):
    page.goto("/docs")
    page.get_by_text("/api/explain").click()
    page.get_by_role("button", name="Send").click()
    expect(page.locator("details[open] pre").first).to_contain_text('"relation": "hypo"')
