"""Users' files as texts, the built-in collections, and hypotheses from files and from a corpus."""

import gzip
import json

import pytest

from lexent.errors import InputError
from lexent.text.builtin_corpora import builtin_documents
from lexent.text.compounds import suggest_compounds
from lexent.text.sentences import MAX_SENTENCE, units
from lexent.text.topics import read_topics


@pytest.fixture
def read(workspace, tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        corpus = workspace.corpus.add("test", tmp_path / name, **options)
        return [(corpus.source(number), text) for number, text in enumerate(corpus.iter_texts())]

    return read


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Dr. Lee swam. He froze!", ["Dr. Lee swam.", "He froze!"]),
        (
            "The lake by the old\nmill is deep. It is\ncold.",
            ["The lake by the old mill is deep.", "It is cold."],
        ),
        ("A " + "very " * 12 + "deep lake of\nLee.", ["A " + "very " * 12 + "deep lake of Lee."]),
        (
            "A man swims\nA dog runs\nA cat naps\nA hen eats.",
            ["A man swims", "A dog runs", "A cat naps", "A hen eats."],
        ),
        ("LAKES\nThe lake by the old\nmill is deep.", ["LAKES", "The lake by the old mill is deep."]),
        (
            "lakes are deep\nrivers are long\nseas are wide",
            ["lakes are deep", "rivers are long", "seas are wide"],
        ),
        (
            "Lakes are deep.\nRivers are long\nSeas are wide.",
            ["Lakes are deep.", "Rivers are long", "Seas are wide."],
        ),
        ("It is deep.\nIt is cold.\nIt is very\nold.", ["It is deep.", "It is cold.", "It is very old."]),
        ("lakes are deep.\nseas are wide.", ["lakes are deep.", "seas are wide."]),
        ("lakes are deep . seas, e.g. ours, are wide .", ["lakes are deep .", "seas, e.g. ours, are wide ."]),
        ("湖很深。海很宽。", ["湖很深。", "海很宽。"]),
        ("* * *\n\n \tSa\u0303o\xa0 Paulo ", ["São Paulo"]),
    ],
)
def test_sentences(text, sentences):
    assert [sentence for _, sentence in units(text, "sentence", "en")] == sentences


def test_text_with_no_sentence_end_is_cut_and_nothing_is_lost():
    pieces = [piece for _, piece in units("lake " * 1000, "sentence", "en")]
    assert max(map(len, pieces)) <= MAX_SENTENCE
    assert " ".join(pieces).split() == ["lake"] * 1000


def test_units(read):
    content = "\ufeffOne lake. Two seas.\r\n\r\nA river.\r\n"
    assert read("a.txt", content) == [
        ("a.txt:1", "One lake."),
        ("a.txt:1", "Two seas."),
        ("a.txt:3", "A river."),
    ]
    assert read("a.txt", content, unit="line") == [
        ("a.txt:1", "One lake. Two seas."),
        ("a.txt:3", "A river."),
    ]
    assert read("a.txt", content, unit="document") == [("a.txt", "One lake. Two seas. A river.")]


def test_a_long_file_keeps_its_sentences_whole_and_its_line_numbers(read):
    texts = read("a.txt.gz", gzip.compress(b"The lake by the old\nmill is deep.\n\n" * 5000))
    assert texts == [(f"a.txt.gz:{3 * n + 1}", "The lake by the old mill is deep.") for n in range(5000)]


def test_tables_and_json_lines(read):
    expected = [("d1", "Lakes"), ("d1", "One lake."), ("d2", "A sea, a river.")]
    rows = [{"_id": "d1", "title": "Lakes", "text": "One lake."}, {"id": "d2", "contents": "A sea, a river."}]
    assert read("a.jsonl", "\n".join(map(json.dumps, rows))) == expected
    assert read("a.csv", "ID;Title;Text\nd1;Lakes;One lake.\n;;\nd2;;A sea, a river.\n") == expected
    assert read("a.tsv", "d2\tA sea, a river.\n", columns=["id", "text"]) == expected[2:]
    assert read("a.csv", "review,stars\nDeep lake,5\n", text_column="review") == [("a.csv:2", "Deep lake")]


def test_trec_sgml(read):
    content = """<DOC>\n<DOCNO> FT-1 </DOCNO><DATE>910514</DATE><HEADLINE>Lakes</HEADLINE>
    <TEXT><!-- PJG 4700 --><P>R&D at AT&T &amp; Co is <B>long</B>&hyph;term,\nas 1 < 2.</P><P>It ends</P></TEXT></DOC>
    <doc><docno>2</docno>no text element\nat all</doc><doc>no number</doc>"""
    assert read("ft911", content) == [
        ("FT-1", "Lakes"),
        ("FT-1", "R&D at AT&T & Co is long-term, as 1 < 2."),
        ("FT-1", "It ends"),
        ("2", "no text element at all"),
        ("ft911:6", "no number"),
    ]


def test_trec_documents_across_blocks(read):
    content = "".join(f"<DOC>\n<DOCNO>{n}</DOCNO>\n<TEXT>\nA lake.\n</TEXT>\n</DOC>\n" for n in range(4000))
    assert read("a.sgml", content) == [(str(n), "A lake.") for n in range(4000)]


def test_html(read):
    page = "<!DOCTYPE html><html><script>var x;</script><h1>Lakes</h1><p>They are <em>deep</em>.</p></html>"
    assert read("a.html", page) == [("a.html", "Lakes"), ("a.html", "They are deep.")]
    feed = "<rss><!--[if mso]><x>Normal</x><![endif]--><item><![CDATA[A lake.]]></item></rss>"
    assert read("a.xml", feed) == [("a.xml", "A lake.")]


def test_a_folder(workspace, tmp_path):
    folder = tmp_path / "texts"
    for name in ("b.txt", "a/c.txt", ".hidden", ".git/d", "picture.png"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("A lake.")
    corpus = workspace.corpus.add("test", [folder, folder / "b.txt"])
    assert [corpus.source(number) for number in range(len(corpus))] == ["a/c.txt:1", "b.txt:1"]


def test_another_encoding(read):
    assert read("a.txt", "Água.".encode("cp1252"), encoding="cp1252") == [("a.txt:1", "Água.")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "Água.".encode("cp1252"), "--encoding"),
        ("a.txt", "A lake.".encode("utf-16-le"), "--encoding"),
        ("a.txt", " \n...\n", "no text"),
        ("a.pdf", "%PDF", "does not read .pdf"),
        ("a.csv", "review,stars\nDeep,5\n", "--text-column"),
        ("a.jsonl", '{"text": "A lake."}\n{"text": ', "line 2"),
        ("a.sgml", "<DOC>A lake.</DOC>\n<DOC>A s", "line 2: this <DOC> is never closed"),
        ("a.txt.gz", gzip.compress(b"A lake.")[:-5], "cut short"),
    ],
)
def test_bad_files(read, workspace, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)
    assert workspace.corpus.list() == []


def test_built_in_collections_become_readable_sentences(downloads):
    english = [text for d in builtin_documents("english", downloads) for text in d.text.split("\n") if text]
    assert english[0].endswith("produced “no evidence” that any irregularities took place.")
    # A change here renumbers the texts, and so changes every seeded study and discards stored parses.
    assert len(english) == len(set(english)) == 332_190
    news = next(
        d.text for d in builtin_documents("portuguese", downloads) if d.source == "mac_morpho/ag94fe1.txt"
    )
    assert "(CNPSo), da Empresa Brasileira" in news
    assert "perdas na colheita" in news


def topics(tmp_path, content):
    (tmp_path / "topics").write_text(content, "utf-8")
    return read_topics(tmp_path / "topics")


def test_hypotheses_from_lines(tmp_path):
    content = "\ufeff# mine\nwater  pollution\r\n\nTurkey earthquake\nWater pollution\nAIDS in Paris\n"
    assert topics(tmp_path, content) == ["water pollution", "Turkey earthquake", "AIDS in Paris"]
    assert topics(tmp_path, 'sep=;\noil spill;;\n"salt, fresh water";;') == ["oil spill", "salt, fresh water"]
    assert topics(tmp_path, "Lake pollution\nParis riots") == ["lake pollution", "Paris riots"]
    assert topics(tmp_path, "airport security\nparis riots") == ["airport security", "paris riots"]


def test_hypotheses_from_trec_topics(tmp_path):
    content = """<top>\n<num> Number: 51\n<title> Topic:  Paris Air\nPollution\n<desc> Description:\nNo.</top>
    <TOP><TITLE>Endangered Species (Mammals)</TITLE></TOP><top><title>NATO Oil &amp; Gas<top><title>
    USE OF DIGITAL COMPUTERS</title></top>"""
    assert topics(tmp_path, content) == [
        "Paris air pollution",
        "endangered species (mammals)",
        "NATO oil & gas",
        "use of digital computers",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n# none\n", "no hypotheses"),
        ("\n<top><num>1</top>", "line 2: this topic has no"),
        ("a" * 1001, "1,000"),
    ],
)
def test_bad_hypotheses(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        topics(tmp_path, content)


def test_compounds_are_recurring_pairs_of_nouns(read, workspace):
    lines = ["We saw the oil spill."] * 3 + ["They fear a bank failure.", "It was a rare event."] * 2
    lines += [
        "It is the oil price.",
        "It is the oil price.",
        "Ask New York.",
        "Ask New York.",
        "One odd pair.",
    ]
    lines += [f"The {noun}, and the {noun}s." for noun in ("oil", "spill", "bank", "failure", "price")]
    read("a.txt", "\n".join(lines))
    corpus = workspace.corpus.get("test")
    assert suggest_compounds(corpus, 10) == ["oil spill", "bank failure", "rare event"]
    assert suggest_compounds(corpus, 1) == ["oil spill"]
    read("a.txt", "Lakes.")
    assert suggest_compounds(workspace.corpus.get("test"), 5) == []
