"""ConceptNet 5's assertions file: each edge's name, relation, start, end and JSON details."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import msgspec

from ..errors import InputError
from ..kg.resource import Provenance, Source
from ..kg.rule import Rule
from ..text.files import read_lines
from .base import Encoding, LoadEnv
from .links import links_of, wants
from .synsets import CONVERSES, POS

_KINDS = {
    **dict.fromkeys(["IsA", "MannerOf"], "hypo"),
    **dict.fromkeys(["HasA", "MadeOf"], "holo"),
    **dict.fromkeys(["Entails", "Causes", "HasPrerequisite"], "consequence"),
    **dict.fromkeys(["SimilarTo", "RelatedTo"], "similar"),
    "InstanceOf": "instance",
    "Synonym": "syn",
    "Antonym": "antonym",
    "DistinctFrom": "cohypo",
    "PartOf": "mero",
    "DerivedFrom": "derivation",
    "HasContext": "topical",
}
# HasContext also says how a word is used, and a slang word does not entail `slang`.
_USAGE = frozenset({
    "slang", "informal", "colloquial", "formal", "archaic", "obsolete", "dated", "rare", "dialect",
    "dialectal", "figurative", "humorous", "vulgar", "offensive", "derogatory", "pejorative", "ethnic_slur",
})  # fmt: skip


class _Details(msgspec.Struct):
    weight: float = 1.0


def load(path: Path, *, env: LoadEnv, encoding: Encoding = None) -> Source:
    """ConceptNet's assertions file, in all its languages or the one that --lang names."""
    skipped: Counter[str] = Counter()
    provenance = Provenance(
        title="ConceptNet", licence="CC BY-SA 4.0", citation="Speer, Chin and Havasi 2017", origin=path.name
    )
    return Source(_rules(path, encoding, env, skipped), provenance, skipped=skipped)


def _rules(path: Path, encoding: str | None, env: LoadEnv, skipped: Counter[str]) -> Iterator[Rule]:
    decode = msgspec.json.Decoder(_Details).decode
    lines = read_lines(path, encoding)
    for line, text in env.progress.track(lines, f"Parsing {path.name}", unit="edges", step=50_000):
        cells = text.split("\t")
        if len(cells) != 5 or not cells[1].startswith("/r/"):
            problem = (
                "not a ConceptNet assertion, which is five cells separated by tabs, the second like /r/IsA."
            )
            raise InputError.at(path, line, f"{problem} For a table of your own, use: lexent load table")
        name, start, end = cells[1].removeprefix("/r/"), cells[2], cells[3]
        if name not in _KINDS:
            skipped[f"a link by {name!r}, which has no relation"] += 1
            continue
        terms = {node: _term(node, path, line) for node in (start, end)}
        lang, (end_lang, end_word, _) = terms[start][0], terms[end]
        if lang != end_lang:
            skipped["a link between two languages"] += 1
        elif not wants(env, lang):
            skipped["a link in another language"] += 1
        elif name == "HasContext" and end_word in _USAGE:
            skipped["a usage label"] += 1
        else:
            try:
                score = decode(cells[4]).weight
            except (msgspec.DecodeError, RecursionError) as error:
                raise InputError.at(path, line, f"the last cell is not an edge's JSON ({error}).") from None
            if score <= 0:
                skipped["an assertion that its sources deny"] += 1
                continue
            for link in links_of(start, _KINDS[name], end):
                (_, left, left_pos), (_, right, right_pos) = terms[link.left], terms[link.right]
                yield Rule(left, right, link.relation, left_pos, lang, score=score)
                if converse := CONVERSES.get(link.relation):
                    yield Rule(right, left, converse, right_pos, lang, score=score)


def _term(node: str, path: Path, line: int) -> tuple[str, str, str]:
    """The language, text and part of speech in a node such as `/c/en/test_case/n/wikt/en_1`."""
    match node.split("/"):
        case ["", "c", lang, text, *rest]:
            return lang, text, POS.get(rest[0], "") if rest else ""
    raise InputError.at(path, line, f"{node[:80]!r} is not a term. Write one like /c/en/lake.")
