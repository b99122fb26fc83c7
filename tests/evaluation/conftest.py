"""A study small enough to work out on paper.

water pollution                                   h'   h
  baseline   3 texts, 2 entail
  lake       4 texts: VALID, VALID, INVALID, DISCARDED; the first is retrieved by river too
  river      2 texts: VALID (the one shared with lake), VALID
  soil       2 texts: INVALID, VALID              (only in `loose`)
steel production
  baseline   1 text, which entails
  output     2 texts: VALID, INVALID              (only in `tight`)
moon cheese has no texts at all.
"""

import csv

import pytest

#: Each text, whether it entails its intermediate hypotheses, and whether it entails the hypothesis.
TEXTS = {
    "Water pollution is rising.": (True, True),
    "The pollution of our waters must end.": (True, True),
    "He drank water and read about light pollution near the lake.": (False, False),
    "Pollution has reached the lake and the river.": (True, True),
    "=The lakes suffer from pollution, <script>alert(1)</script> & 100% of it is ours_.": (True, True),
    "Noise pollution spoils the lake.": (True, False),
    "She left the lake to study air pollution.": (False, False),
    "River pollution kills fish.": (True, True),
    "Soil pollution harms crops.": (True, False),
    "Soil pollution seeps into wells.": (True, True),
    "Steel production fell.": (True, True),
    "Crude steel output is likely to fall.": (True, True),
    "The steel output tray of the printer is bent.": (True, False),
    "Nothing here matches.": (False, False),
}
HYPOTHESES = ["water pollution", "steel production", "moon cheese"]
TIGHT = """lhs,rhs,relation,prior
lake,water,hypo,0.9
lake,water,syn,0.3
river,water,hypo,0.5
ocean,water,hypo,0.4
output,production,syn,0.7
"""
LOOSE = "lhs,rhs,relation,score\nsoil,water,similar,0.3\nriver,water,similar,0.2\n"


class Oracle:
    """A judge that knows the answers, and notes what it is asked."""

    name, threshold = "oracle", 0.5

    def __init__(self):
        self.asked = []

    @staticmethod
    def entails(text, phrase):
        return TEXTS[text][phrase in HYPOTHESES]

    def scores(self, pairs):
        for pair in pairs:
            self.asked.append(pair)
            yield {pair: float(self.entails(*pair))}


@pytest.fixture
def oracle():
    return Oracle()


@pytest.fixture
def options(workspace, load_rules, tmp_path):
    """The options of the tiny study, with its corpus and resources loaded."""
    (tmp_path / "texts.txt").write_text("\n".join(TEXTS), "utf-8")
    workspace.corpus.add("tiny", tmp_path / "texts.txt", unit="line", jobs=1)
    load_rules(TIGHT, "tight")
    load_rules(LOOSE, "loose")
    return {"corpus": "tiny", "hypotheses": HYPOTHESES, "resource": ["tight", "loose"]}


@pytest.fixture
def arguments(options, tmp_path):
    """The same options for a command line."""
    (tmp_path / "topics.txt").write_text("\n".join(HYPOTHESES), "utf-8")
    return [
        "--corpus",
        "tiny",
        "--hypotheses",
        tmp_path / "topics.txt",
        "--resource",
        "tight",
        "--resource",
        "loose",
    ]


@pytest.fixture
def studies(workspace, options):
    """The workspace's studies, with the tiny one sampled as `s`: 14 items."""
    workspace.eval.sample("s", **options)
    return workspace.eval


@pytest.fixture
def annotate(studies):
    """Answers as a person who is right, but for the questions about texts that hold one of `wrong`."""

    def answer(name, wrong=(), limit=None, **desk_options):
        desk = studies.desk("s", name, **desk_options)
        for card in desk.pending(limit):
            while card.question:
                about = card.item.hypothesis if "hypothesis" in card.question.name else card.item.intermediate
                yes = Oracle.entails(card.item.text, about) != any(word in card.item.text for word in wrong)
                card = desk.answer(card.item.id, card.question.name, "yes" if yes else "no")
        return desk

    return answer


@pytest.fixture
def filled_rows(studies, tmp_path):
    """The rows of an exported sheet, filled in rightly."""
    studies.desk("s", "a").export_sheet(tmp_path / "blank.csv")
    with (tmp_path / "blank.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        first, second = TEXTS[row["text"].removeprefix("'")]
        row["entails_intermediate"] = "yes" if first else "no"
        row["entails_hypothesis"] = ("yes" if second else "no") if first else ""
    return rows
