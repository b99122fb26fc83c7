"""The README and the docs: their examples work as printed, and their links lead somewhere.

Each page's `sh`, `console` and `python` blocks run in order, in a folder that holds a copy of `files/` and in a
workspace that has WordNet and a small corpus `english`. In a `console` block, a command follows `$ ` and what is
printed under it must be its output, where a line `...` stands for any lines.

A comment before a block makes an exception. Its commands are still checked against the parser:

    <!-- not run: it takes minutes. -->
    <!-- output not checked: it is that of the whole corpus. -->

Lines that install lexent or run a benchmark are only checked too.
"""

import re
import shlex
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import pytest
import typer
from markdown_it import MarkdownIt

import lexent
from lexent.cli.main import app

ROOT = Path(lexent.__file__).parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
LANGUAGES = ("sh", "console", "python")
MOST_NOT_RUN = 15

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)

_MARK = re.compile(r"<!-- (not run|output not checked): \S.*-->", re.DOTALL)
_ONLY_CHECKED = re.compile(r"(make|pip|git|cd|(\S*/)?python3? (-m venv|benchmarks/\S+))(\s|$)")


class Example(NamedTuple):
    """A command with the output that the page shows for it, or a block of Python."""

    place: str
    language: str
    text: str
    output: str
    mark: str | None


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def examples(page):
    for before, token in zip([None, *tokens(page)], tokens(page), strict=False):
        if token.type == "fence" and token.info in LANGUAGES:
            marked = before and before.type == "html_block" and _MARK.match(before.content)
            place, mark = f"{page.name}:{token.map[0] + 1}", marked[1] if marked else None
            parts = [(token.content, "")] if token.info == "python" else commands(token.content, token.info)
            yield from (Example(place, token.info, text, output, mark) for text, output in parts)


def commands(block, language):
    found = []
    for line in block.splitlines():
        if found and unfinished(found[-1][0]):
            found[-1][0] += f"\n{line}"
        elif language == "console" and not line.startswith("$ "):
            assert found, f"a console block starts with '$ ', and this one with: {line}"
            found[-1][1] += f"{line}\n"
        elif line.strip() and not line.startswith("#"):
            found.append([line.removeprefix("$ "), ""])
    return found


def unfinished(command):
    if here := re.search(r"<<\s*'?(\w+)", command):
        return not command.endswith(f"\n{here[1]}")
    try:
        shlex.split(command, comments=True)
    except ValueError:
        return True
    return False


def shows(printed, output):
    lines = [line.rstrip() for line in printed.strip("\n").splitlines()]
    pattern = "".join(r"(?:.*\n)*" if line.strip() == "..." else re.escape(line) + "\n" for line in lines)
    return re.fullmatch(pattern, "".join(f"{line.rstrip()}\n" for line in output.strip("\n").splitlines()))


def parse(arguments):
    """Read a command line as lexent would, without running it."""
    ctx = typer.main.get_command(app).make_context("lexent", [*arguments])
    while arguments := ctx._protected_args + ctx.args:
        name, command, rest = ctx.command.resolve_command(ctx, arguments)
        ctx = command.make_context(name, rest, parent=ctx)


def check(example):
    if example.language == "python":
        compile(example.text, example.place, "exec")
        return
    words = shlex.split(example.text.replace("\\\n", "").partition("<<")[0], comments=True)
    words = words[
        : min([words.index(sign) for sign in ("|", ">", "<", "&", "&&") if sign in words], default=None)
    ]
    if words[0] == "lexent" and not any(word.endswith("-completion") for word in words):
        parse(words[1:])
    elif words[1:] and words[1].startswith("benchmarks/"):
        source = "".join((ROOT / name).read_text("utf-8") for name in (words[1], "benchmarks/harness.py"))
        assert not [word for word in words if word.startswith("--") and f'"{word}"' not in source]
    elif words[0] == "make":
        assert f"\n{words[1]}:" in (ROOT / "Makefile").read_text("utf-8")


@each_page
def test_examples_work_as_printed(page, request):
    for example in examples(page):
        try:
            if example.mark == "not run" or _ONLY_CHECKED.match(example.text):
                check(example)
            elif example.language == "python":
                request.getfixturevalue("machine").python(example.text, example.place)
            else:
                status, out, screen = request.getfixturevalue("machine").shell(example.text)
                assert status == 0 or example.output.startswith("Error:"), screen
                if example.output.strip() and not example.mark:
                    assert shows(example.output, out) or shows(example.output, screen), f"prints:\n{screen}"
        except Exception as error:
            error.add_note(f"{example.place}: {example.text}")
            raise


@each_page
def test_no_example_escapes_by_its_language(page):
    others = (token for token in tokens(page) if token.type == "fence" and token.info not in LANGUAGES)
    assert not [token.content for token in others if re.search(r"(?m)^(\$ |lexent )", token.content)]


def test_few_examples_are_not_run():
    places = {example.place for page in PAGES for example in examples(page) if example.mark == "not run"}
    assert len(places) <= MOST_NOT_RUN, sorted(places)


def test_the_checks_notice_a_wrong_example():
    assert shows("a\n...\nd\n", "a \nb\nc\nd") and not shows("a\nb\n", "a\nb\nc\n")
    for arguments in (["rules", "--right", "x"], ["eval", "grade"], ["load", "table"]):
        with pytest.raises(Exception, match=r"No such|Missing|path"):
            parse(arguments)


def anchors(page):
    titles = (
        b.content for a, b in zip(tokens(page), tokens(page)[1:], strict=False) if a.type == "heading_open"
    )
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    for token in tokens(page):
        for child in token.children or ():
            if (link := child.attrs.get("href") or child.attrs.get("src")) and "://" not in link:
                path, _, anchor = unquote(link).partition("#")
                yield link, (page.parent / path).resolve() if path else page, anchor


@each_page
def test_links_lead_somewhere(page):
    assert not [
        link
        for link, path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]


def test_a_link_leads_to_every_page():
    assert not set(PAGES[1:]) - {path for page in PAGES for _, path, _ in links(page) if path != page}
