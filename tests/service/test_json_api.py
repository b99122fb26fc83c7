import pytest
from pydantic import TypeAdapter

from lexent.service import rules, studies, texts


@pytest.fixture
def api(http, url):
    def request(path, shape=None, method="GET", status=200, **options):
        """The answer, which must be as the OpenAPI description has it."""
        response = http.request(method, url + path, **options)
        assert response.status == status, response.data
        if shape:
            TypeAdapter(shape).validate_json(response.data, strict=True)
        return response.json()

    return request


def test_rules_are_those_of_the_command(api, cli, served):
    page = api("/api/rules?rhs=Waters&relation=hypo&relation=syn&min_prior=0.75", rules.Rules)
    assert [rule["lhs"] for rule in page["items"]] == ["lake", "river"]
    assert (
        page["items"]
        == cli("--home", served.home, "rules", "--rhs", "water", "--min-prior", 0.75, "--format", "json").json
    )
    assert set(page["items"][0]) == set(rules.Rule.model_fields)
    assert [rule["via"] for rule in api("/api/rules?lhs=pond&rhs=liquid&depth=3")["items"]] == [
        ["lake", "water"]
    ]


@pytest.mark.parametrize(
    ("start", "total"), [("/api/rules?rhs=crowd&rhs=city&limit=25", 62), ("/api/rules?limit=35", 70)]
)
def test_pages_cover_every_rule_once(api, start, total):
    seen, following = [], start
    while following:
        page = api(following, rules.Rules)
        assert page["total"] == total and page["items"]
        seen += [(rule["lhs"], rule["rhs"]) for rule in page["items"]]
        following = page["next"]
    assert len(seen) == len(set(seen)) == total


def test_nothing_found_says_why_on_request(api):
    assert "Did you mean 'water'?" in api("/api/rules?rhs=watr&hint=true", rules.Rules)["hint"]


@pytest.mark.parametrize(
    ("path", "status", "message"),
    [
        ("/api/rules?rhs=water&relation=cousin", 400, "Choose from: syn"),
        ("/api/rules?rhs=water&relations=hypo", 400, "relations: Extra"),
        ("/api/rules?rhs=water&limit=0", 400, "limit:"),
        ("/api/rules?rhs=water&min_prior=nan", 400, "min_prior:"),
        ("/api/rules?rhs=water&depth=31", 400, "from 1 to 30"),
        ("/api/rules?rhs=water&resource=mine:top=x", 400, "whole number"),
        ("/api/rules?rhs=water&resource=absent", 404, "Loaded: mine"),
        ("/api/explain?lhs=lake", 400, "rhs: Field required"),
        (f"/api/apply?text={'a' * 5001}", 400, "5000"),
        ("/api/studies/absent/items?annotator=a", 404, "no study"),
        ("/api/studies/..%5Cx/items?annotator=a", 400, "cannot name a study"),
        ("/api/absent", 404, "Not Found"),
    ],
    ids=lambda value: str(value)[:50],
)
def test_mistakes_name_their_cause(api, path, status, message):
    assert message in api(path, status=status)["detail"]


def test_explain_and_resources(api):
    (chain,) = api("/api/explain?lhs=pond&rhs=water", list[rules.Chain])
    assert chain["terms"] == ["pond", "lake", "water"]
    (resource,) = api("/api/resources", list[rules.Resource])
    assert (resource["name"], resource["rules"]) == ("mine", 70)


def test_score(api):
    pairs = [{"lhs": "lake", "rhs": "water"}, {"lhs": "water", "rhs": "lake"}]
    forward, backward = api("/api/score", list[texts.Scored], "POST", json={"pairs": pairs})
    assert forward["lhs"] == "lake" and forward["score"] > backward["score"]
    assert "pairs.0.rhs" in api("/api/score", None, "POST", 400, json={"pairs": [{"lhs": "a"}]})["detail"]
    headers = {"Content-Type": "application/json"}
    for body in b"{", b"\xff", b"[" * 100_000, rb'{"pairs": [{"lhs": "\ud800", "rhs": "a"}]}':
        assert api("/api/score", None, "POST", 400, body=body, headers=headers)["detail"]


def test_apply_follows_polarity(api):
    page = api(
        "/api/apply", texts.Applications, fields={"text": "A dog barked. No dog slept.", "min_likelihood": 0}
    )
    assert [(one["sentence"], one["term"]) for one in page["items"]] == [(1, "animal"), (2, "poodle")]
    assert page["sentences"][1]["words"][1] == {"start": 3, "end": 6, "polarity": "downward", "reason": "no"}


def test_entails(api):
    pairs = [{"text": f"{one} dog barked.", "hypothesis": f"{one} animal barked."} for one in ("The", "No")]
    proofs = api("/api/entails", list[texts.Proof], "POST", json={"pairs": pairs, "parse": False})
    assert [proof["entails"] for proof in proofs] == [True, False]


def test_generality(api):
    specific, general = "A dog barked.", "An animal barked."
    pairs = [{"text": specific, "hypothesis": general}, {"text": general, "hypothesis": specific}]
    verdicts = api("/api/generality", list[texts.Verdict], "POST", json={"pairs": pairs})
    assert [verdict["generality"] for verdict in verdicts] == [True, False]


def test_judgments_are_saved_corrected_and_reported(api, served, study):
    base, who = f"/api/studies/{study}", {"annotator": "Ana Lúcia"}

    def answer(item, question, choice, status=200):
        given = who | {"question": question, "choice": choice}
        return api(
            f"{base}/items/{item['id']}", studies.Item if status == 200 else None, "PUT", status, json=given
        )

    items = api(f"{base}/items", studies.Items, fields=who)["items"]
    assert len(items) == 3 and "mine" not in str(items)
    for item in items:
        assert "Choose from: yes, no" in answer(item, item["questions"][0]["name"], "maybe", 400)["detail"]
        while not item["done"]:
            item = answer(item, item["questions"][-1]["name"], "yes")
    assert api(f"{base}/report")["resources"]["mine"]["precision"] == 1
    assert [(one["name"], one["by_people"]) for one in api("/api/studies", list[studies.Study])] == [
        (study, 3)
    ]
    api(f"{base}/items/{items[0]['id']}", studies.Item, "DELETE", fields=who)
    assert [card.item.id for card in served.eval.desk(study, "Ana Lúcia").pending()] == [items[0]["id"]]
    assert api(f"{base}/items", fields=who | {"pending": "true"})["total"] == 1


def test_openapi_describes_every_route(api):
    paths = api("/openapi.json")["paths"]
    assert {f"/api/{name}" for name in ("rules", "explain", "score", "apply", "generality")} <= set(paths)
    assert all(one["summary"] and one["description"] for path in paths.values() for one in path.values())
