"""Each limit of docs/limits.md on what is read, just past its value, in a process with 1 GB and a minute."""

import bz2
import gzip
import lzma
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).with_name("readers.py")
OURS = runpy.run_path(str(SCRIPT))
SHEET, RDF_XML, PREFIXES = OURS["SHEET"], OURS["RDF_XML"], OURS["TURTLE_PREFIXES"]
LINE = 16_000_000
TOO_LONG = "has over 16,000,000 characters"
BOMB = "unpacks to over 100 times its size"
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
LAUGHS = f'<!DOCTYPE a [<!ENTITY e0 "urn:ha">{LAUGHS}]>'


def numbered(pattern, count):
    return "".join(pattern.format(n) for n in range(count))


def cases():
    """A reader, a file for it, and what it must say. Pieces of a packed file unpack one after the other."""
    endless = "a" * (LINE + 1)
    for reader in ("rules.csv", "rules.jsonl", "words.csv", "corpus.txt", "synonyms.txt"):
        yield reader, "", endless, TOO_LONG
    yield "rules.json", "", f'[{{"lhs":"{endless}"}}]', TOO_LONG
    yield "corpus.sgml", "", "<DOC>" + ("a" * 999 + "\n") * 16_001, TOO_LONG
    yield "corpus.html", "", ("a" * 999 + "\n") * 16_001, TOO_LONG
    yield "rte.xml", "", f"<pair>{endless}</pair>", TOO_LONG
    yield "rte.xml", "", f"<a><!--{endless * 2}", TOO_LONG
    yield "skos.ttl", "", f'<urn:a> <urn:b> "{endless * 2}', TOO_LONG

    rows = b"lake,water," + b"a" * 1000 + b"\n"
    for suffix, pack in {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}.items():
        yield "score.csv", suffix, pack(b"lhs,rhs,note\n") + pack(rows * 100) * 100, BOMB
    yield "skos.ttl", ".gz", gzip.compress(b" " * 10**6) * 5, BOMB
    yield (
        "skos.ttl",
        ".gz",
        gzip.compress(b"<urn:a> <urn:b> (" + b"1 " * 5000 + b") ."),
        "more statements than",
    )
    yield "sheet.xml", "", SHEET + " " * 4_000_000, BOMB

    yield "rte.xml", "", LAUGHS + "<a>&e10;</a>", "declares the entity 'e1'"
    yield "sheet.xml", "", LAUGHS + SHEET.replace("lake", "&e10;"), "EntitiesForbidden"
    yield "rte.xml", "", f'<!DOCTYPE a [<!ENTITY e "u:{"a" * 198}">]><pair>{"&e;" * 80_001}</pair>', TOO_LONG
    yield "rte.xml", "", f'<a xmlns="{"a" * 201}"/>', "namespace of over 200"
    yield "rdf.rdf", "", RDF_XML.replace('"urn:x"', f'"urn:{"a" * 197}"'), "xml:base of over 200"
    yield "skos.ttl", "", f"@prefix : <urn:{'a' * 1996}> . :a :b :c .", "over 2,000 characters"

    yield "lmf.xml", "", "<a>" * 201, "nest over 200 deep"
    yield "skos.ttl", "", PREFIXES + "lx:a lx:b " + "<<( lx:a lx:b # )>>\n" * 201, "nest over 200 deep"
    yield "rdf.jsonld", "", '{"urn:a":' * 201 + "1" + "}" * 201, "nest over 200 deep"
    yield "rules.json", "", "[" * 100_000, "nested too deeply"
    yield "optional.rq", "", "ASK " + "{" * 101 + "}" * 101, "limit of 100"

    yield "rules.csv", "", "lhs,rhs" + "," * 16_383, "over 16,384 columns"
    yield "rules.csv", "", "Title\n" * 100 + "lhs,rhs\na,b", "expected the columns"
    yield "rules.csv", "", f"lhs,rhs\n{'a' * 1001},b", "limit of 1000 characters"
    yield "sheet.xml", "", SHEET.replace('r="3"', 'r="1048577"'), "over 1,048,576 rows"
    yield "synonyms.txt", "", numbered("w{},", 1001), "over 1,000 terms"
    yield "skos.ttl", "", PREFIXES + numbered('lx:a skos:altLabel "w{}" .', 1001), "over 1,000 labels"
    entries = numbered('<LexicalEntry><Lemma writtenForm="w{}"/><Sense synset="s"/></LexicalEntry>', 1001)
    yield "lmf.xml", "", f"<Lexicon>{entries}</Lexicon>", "over 1,000 words"
    yield "hypotheses.txt", "", "a\n" * 1_000_001, "over 1,000,000 lines"
    yield "hypotheses.txt", "", "a" * 1001, "over 1,000 characters"
    yield "selection.txt", "", "wordnet:depth=31", "depth runs from 1 to 30"

    # Each of these once took time that grew with the square of its size.
    yield "rules.tsv", "", "lhs\trhs\n" + 'a"\t"b\n' * 10_000, "^read"
    yield "synonyms.txt", "", f"a, b|{'1' * 200_000}x", "limit of 1000 characters"
    yield "simN.lsp", "", f"(a{' ' * 300_000}b", "line 1: expected"
    yield "optional.rq", "", '"' + '\\"' * 200_000, "does not parse"


def test_each_is_refused_clearly_under_a_cap(tmp_path):
    pytest.importorskip("resource")
    expected = {}
    for number, (reader, suffix, content, message) in enumerate(cases()):
        (path := tmp_path / str(number) / reader / (reader + suffix)).parent.mkdir(parents=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        expected[path] = message
    run = subprocess.run([sys.executable, SCRIPT, *expected], capture_output=True, text=True)
    assert run.returncode == 0, (list(expected)[run.stdout.count("\n")], run.stderr[-2000:])
    said = dict(zip(expected, run.stdout.splitlines(), strict=True))
    assert [line for path, line in said.items() if not re.search(expected[path], line)] == []
    for path in expected:
        path.unlink()
