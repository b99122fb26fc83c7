"""Reading pairs of sentences: RTE-1 to 5 and ASSIN XML, SICK, and plain tables."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..errors import InputError
from ..text.files import StrPath, plain_suffix
from ..text.tables import Row, read_table
from ..text.xml import xml_elements

_ALIASES = {
    "text": ("sentence_A", "sentence1", "premise", "t"),
    "hypothesis": ("sentence_B", "sentence2", "h"),
    "generality": ("label", "gold", "gold_label"),
    "id": ("pair_ID",),
}
_ONE_WAY = ("true", "yes", "entailment")
_NO_ENTAILMENT = ("false", "no", "none", "unknown", "contradiction", "neutral", "no entailment")
_TABLE_LABELS = {"teg": True, "generality": True, "teng": False, "paraphrase": False}


class Pair(NamedTuple):
    """A text and a hypothesis. If labelled, the text entails the hypothesis, by `generality` or not."""

    text: str
    hypothesis: str
    generality: bool | None = None
    id: str = ""

    def reversed(self) -> "Pair":
        return Pair(self.hypothesis, self.text, False, self.id)


class Dataset(NamedTuple):
    """Labelled pairs. With `direction`, their source says only that each entails, so each is also asked backwards."""

    pairs: list[Pair]
    direction: bool = False

    @property
    def questions(self) -> list[Pair]:
        return self.pairs + [pair.reversed() for pair in self.pairs if self.direction]


def read_pairs(
    path: StrPath, *, encoding: str | None = None, columns: Sequence[str] | None = None
) -> list[Pair]:
    """Every pair of a file in order, without labels."""
    if plain_suffix(path) == ".xml":
        return [pair for pair, _ in _xml_pairs(path)]
    rows = read_table(path, ["text", "hypothesis"], aliases=_ALIASES, encoding=encoding, columns=columns)
    return [Pair(row["text"], row["hypothesis"]) for row in rows]


def read_labelled(
    paths: Sequence[StrPath], *, encoding: str | None = None, columns: Sequence[str] | None = None
) -> Dataset:
    """The pairs of some files in which the text entails the hypothesis, with their labels."""
    pairs: list[Pair] = []
    for path in paths:
        xml = plain_suffix(path) == ".xml"
        if not (found := list(_labelled_xml(path) if xml else _labelled_table(path, encoding, columns))):
            raise InputError.at(
                path, None, "no pair is labelled as an entailment, so there is nothing to score."
            )
        pairs += found
    only_xml = all(plain_suffix(path) == ".xml" for path in paths)
    return Dataset(pairs, direction=only_xml and all(pair.generality for pair in pairs))


def _xml_pairs(path: StrPath) -> list[tuple[Pair, str]]:
    found = []
    for element in xml_elements(path, ["pair"]):
        number, text, hypothesis = element.get("id", ""), element.find("t"), element.find("h")
        if text is None or hypothesis is None:
            raise InputError.at(path, None, f"the pair {number!r} needs both a <t> and an <h> element.")
        sides = (" ".join("".join(side.itertext()).split()) for side in (text, hypothesis))
        label = element.get("entailment") or element.get("value") or ""
        found.append((Pair(next(sides), next(sides), id=number), label.strip().lower()))
    if not found:
        raise InputError.at(path, None, "no <pair> elements. lexent reads the XML of RTE and ASSIN.")
    return found


def _labelled_xml(path: StrPath) -> Iterator[Pair]:
    for pair, label in _xml_pairs(path):
        if label in (*_ONE_WAY, "paraphrase"):
            yield pair._replace(generality=label != "paraphrase")
        elif label not in _NO_ENTAILMENT:
            raise InputError.at(
                path,
                None,
                f"the pair {pair.id!r} has the label {label!r}. Give it an entailment attribute such as YES, NO, "
                "Entailment or Paraphrase.",
            )


def _labelled_table(path: StrPath, encoding: str | None, columns: Sequence[str] | None) -> Iterator[Pair]:
    optional = ["generality", "entailment_AB", "entailment_BA", "id"]
    for row in read_table(
        path, ["text", "hypothesis"], optional, aliases=_ALIASES, encoding=encoding, columns=columns
    ):
        if (label := _label(row)) is not None:
            yield Pair(row["text"], row["hypothesis"], label, row["id"])


def _label(row: Row) -> bool | None:
    if "entailment_AB" in row and "entailment_BA" in row:
        # SICK: a pair that entails both ways is a paraphrase.
        entails = row["entailment_AB"].lower() == "a_entails_b"
        return row["entailment_BA"].lower() != "b_entails_a" if entails else None
    if "generality" not in row:
        raise row.error(
            "no labels. Add a column generality with yes or no, or use the full SICK file, which has the columns "
            "entailment_AB and entailment_BA."
        )
    label = row["generality"].lower()
    return _TABLE_LABELS[label] if label in _TABLE_LABELS else row.flag("generality")
