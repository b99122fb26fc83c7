"""Wikipedia's first sentences, from dumps and tables, with the real parser."""

import bz2
import tracemalloc
from collections import Counter
from xml.sax.saxutils import escape

import pytest

from lexent.errors import InputError
from lexent.loaders.wikifs import article_rules
from lexent.loaders.wikitext import MAX_LEAD, Article, articles, plain_opening
from lexent.text.parse_store import worker_parser

TARN = """{{Short description|Small lake}}
{{Infobox water
| name = Tarn {{flag|UK}}
| note = It is a trap.
}}
[[File:Tarn.jpg|thumb|This is a [[picture]] of one]]
<!-- A tarn is a comment. -->
:''This is a hatnote.''

A '''tarn''' ({{IPA|tɑːn}}; or ''corrie loch'')<ref name=a>A book is a source.</ref><ref name=b /> is a small
[[Lake|lake]] in the mountains. It is a feature.

== History ==
A tarn is a mistake."""


def test_an_entity_for_half_a_character_is_dropped():
    assert plain_opening("A&#xD800; tarn") == "A tarn"


def page(title, text, ns=0, more=""):
    revision = f"<revision><text>{escape(text)}</text></revision>"
    return f"<page><title>{title}</title><ns>{ns}</ns>{more}{revision}</page>"


def dump(*pages):
    return (
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/">{"".join(pages)}</mediawiki>'.encode()
    )


@pytest.fixture
def rules_of(downloads):
    parser = worker_parser("en_core_web_sm", downloads.cache)
    return lambda title, text: list(article_rules([Article(title, text)], parser, "en", Counter()))


@pytest.mark.parametrize(
    ("title", "text", "expected"),
    [
        ("Ada Quill", "Ada Mary Quill (born 1958) is an American actress and singer.", "actress, singer"),
        ("Kayak", "A kayak is a kind of boat with one seat.", "boat"),
        ("Orm", "The Orm is one of the longest rivers in the north.", "river"),
        ("Fjord", "In geology, the term fjord refers to a narrow inlet.", "inlet"),
        ("Orm", "The Orm, which is a border, is a river.", "river"),
        ("Bop", "Bop is a term used to describe a dance of the 1950s.", "dance"),
        ("Vetch", "Vetch is a genus of flowering plants.", "plant"),
        ("Zork", "Zork is a computer game from 1980.", "game, computer game"),
        ("Orm", "The Orm is located in the north. It is a river.", ""),
        ("Orm", "The weather is a nuisance.", ""),
        ("Orm", "The Orm is not a river.", ""),
        ("Orm", "", ""),
    ],
)
def test_definitions(rules_of, title, text, expected):
    assert ", ".join(rule.rhs for rule in rules_of(title, text)) == expected


@pytest.mark.parametrize(
    ("title", "text", "lhs", "relation"),
    [
        ("Kayak", "A kayak is a boat.", "kayak", "hypo"),
        ("Alchemy", "Alchemy is an old tradition.", "alchemy", "hypo"),
        ("Turkey", "Turkey is a country. Most of Turkey is in Asia.", "Turkey", "instance"),
        ("Apollo 11", "Apollo 11 was a spaceflight.", "Apollo 11", "instance"),
        ("Captive (film)", "Captive is a film about a captive.", "Captive", "instance"),
        ("Bishop", "A bishop is a member of the clergy.", "bishop", "mero"),
        ("Aspirin", "Aspirin is a member of a group of drugs.", "aspirin", "hypo"),
        ("Archipelago", "An archipelago is a chain of islands.", "archipelago", "holo"),
    ],
)
def test_case_and_relation(rules_of, title, text, lhs, relation):
    assert [(rule.lhs, rule.relation) for rule in rules_of(title, text)] == [(lhs, relation)]


def test_markup():
    assert plain_opening(TARN.partition("\n==")[0]).split() == (
        "A tarn (; or corrie loch) is a small lake in the mountains. It is a feature.".split()  # noqa: SIM905
    )


@pytest.mark.parametrize("opener", ["{{", "[[File:", "<ref>", "<!--", "{|\n", "<ref ", "[[", "{{a|{{b}}"])
def test_unclosed_markup_ends(opener):
    assert "lake" not in plain_opening(opener * (MAX_LEAD // len(opener)))


def test_a_dump_gives_rules_for_articles_only(cli, tmp_path):
    file = tmp_path / "enwiki-pages-articles1.xml-p1p9.bz2"
    pages = [
        page("Tarn", TARN),
        page("Mere (album)", "'''Mere''' is an album."),
        page("Mere", "'''Mere''' is a word.\n{{Disambiguation|geo}}"),
        page("Loch", "'''Loch''' may refer to:\n* A loch is a lake"),
        page("Tarns", "#REDIRECT [[Tarn]]"),
        page("Pool", "A pool is a pond.", more='<redirect title="Pond"/>'),
        page("List of lakes", "This list of lakes is a list."),
        page("Talk:Tarn", "A tarn is a joke.", ns=1),
    ]
    file.write_bytes(bz2.compress(dump(*pages)))
    [resource] = cli("load", "wikifs", file, "--format", "json").json
    assert resource["rules"] == 2
    assert resource["skipped"] == {
        "a redirect": 2,
        "a disambiguation page": 2,
        "a list": 1,
        "not in the namespace of articles": 1,
    }
    tarn, mere = cli("rules", "--resource", "wikifs", "--format", "json").json
    assert [(rule["lhs"], rule["rhs"]) for rule in (tarn, mere)] == [("tarn", "lake"), ("Mere", "album")]
    assert mere["prior"] < tarn["prior"] / 2


def test_a_table(workspace, tmp_path):
    file = tmp_path / "abstracts.csv"
    file.write_text(
        'Title;Abstract\nSalt_marsh;A salt marsh is a wetland.\nCategory:Bog;"A bog is a mire."\nOrm;\n'
    )
    workspace.load("wikifs", file)
    assert [str(rule) for rule in workspace.rules(resource="wikifs")] == ["salt marsh ⇒ wetland"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", b"<rss/>", "not a MediaWiki dump"),
        ("a.xml", b"<feed><page/></feed>", "not a MediaWiki dump"),
        ("a.xml", dump(page("Tarn", TARN))[:-30], "not well-formed"),
        ("a.xml", b'<!DOCTYPE m [<!ENTITY a "b c">]><mediawiki/>', "refused"),
        ("a.xml.bz2", bz2.compress(dump(page("Tarn", TARN)))[:-30], "cut short"),
        ("a.xml.bz2", b"<mediawiki/>", "not a .bz2 file"),
        ("a.csv", b"title,abstract\n,A tarn is a lake.\n", "line 2: title is empty"),
    ],
)
def test_bad_files(workspace, tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        workspace.load("wikifs", tmp_path / name)
    assert not workspace.resources()


def test_a_dump_is_not_held_in_memory(tmp_path):
    file = tmp_path / "a.xml"
    file.write_bytes(dump(*[page("Tarn", TARN + "x" * 10_000)] * 1000))
    tracemalloc.start()
    try:
        assert sum(1 for _ in articles(file, None, None, Counter())) == 1000
        assert tracemalloc.get_traced_memory()[1] < file.stat().st_size / 5
    finally:
        tracemalloc.stop()
