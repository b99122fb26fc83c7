"""Choose the model judge's defaults on one part of two public data sets, and report them on another.

    python benchmarks/judge_agreement.py SENSES_FOLDER [--cache FOLDER]

The folder holds WiC-TSV's `train_{examples,hypernyms,labels}.txt` (Breit et al. 2021) and the SemEval-2007
lexical substitution files `lst_all.preprocessed` and `lst_all.gold` (McCarthy and Navigli 2007). Both ask what
a study asks: does this sentence refer to a term that one of its words entails in some sense?
The choice is made on two-word phrases with one word replaced, which are what a study's hypotheses are.
"""

import argparse
import random
import tempfile
import zlib
from pathlib import Path
from typing import NamedTuple

from sklearn.metrics import roc_auc_score

from lexent.cli.common import Format, emit
from lexent.evaluation.agreement import cohen_kappa
from lexent.evaluation.model_judge import ModelJudge
from lexent.evaluation.study import Study
from lexent.text.stopwords import function_word_test

MODELS = (
    "MoritzLaurer/deberta-v3-base-zeroshot-v2.0",
    "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33",
)
TEMPLATES = ("This text mentions {}.", "This text is about {}.")
THRESHOLDS = (0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95)


class Case(NamedTuple):
    word: str
    text: str
    phrase: str
    entailed: bool


def lines(path: Path) -> list[str]:
    return path.read_text("utf-8", errors="replace").splitlines()


def wic_tsv(folder: Path) -> list[Case]:
    """A sentence, and the hypernym of a sense that its target word does or does not have there."""
    files = (lines(folder / f"train_{name}.txt") for name in ("examples", "hypernyms", "labels"))
    return [
        Case(
            example.split("\t")[0],
            example.split("\t")[2],
            hypernyms.split("\t")[0].replace("_", " "),
            label == "T",
        )
        for example, hypernyms, label in zip(*files, strict=True)
        if hypernyms.strip()
    ]


def lexsub(folder: Path, phrases: bool) -> list[Case]:
    """A word's best substitute in a sentence, and the best from a sentence that shares no substitute with it.

    The words are nouns, or with `phrases` also adjectives, each joined to its neighbour: "intelligent boy".
    """
    substitutes = {}
    for line in filter(None, lines(folder / "lst_all.gold")):
        key, _, listed = line.partition(" :: ")
        substitutes[tuple(key.split())] = [one.rpartition(" ")[0] for one in listed.split(";") if one.strip()]
    generator, cases = random.Random(0), []
    for word, number, place, text in (line.split("\t") for line in lines(folder / "lst_all.preprocessed")):
        frame = phrase_frame(word, text.split(), int(place)) if phrases else word.endswith(".n") and "{}"
        if frame and (own := substitutes.get((word, number))):
            others = [s[0] for (w, _), s in substitutes.items() if w == word and s and not set(s) & set(own)]
            if others:
                wrong = generator.choice(others)
                cases += [
                    Case(word, text, frame.format(own[0]), True),
                    Case(word, text, frame.format(wrong), False),
                ]
    return cases


def phrase_frame(word: str, tokens: list[str], place: int) -> str | None:
    """A place for an adjective before the next word, or for a noun after the last, if that is a content word."""
    step = {"a": 1, "n": -1}.get(word[-1])
    neighbour = tokens[place + step] if step and 0 <= place + step < len(tokens) else ""
    if not neighbour.isalpha() or function_word_test("en")(neighbour):
        return None
    return f"{{}} {neighbour}" if step == 1 else f"{neighbour} {{}}"


def part(cases: list[Case], held_out: bool, size: int) -> list[Case]:
    """A sample of one half of the cases. The halves share no target word."""
    half = [case for case in cases if zlib.crc32(case.word.encode()) % 2 == held_out]
    return random.Random(0).sample(half, min(size, len(half)))


def scores(judge: ModelJudge, cases: list[Case], cache: Study) -> list[float]:
    known = cache.scores(judge.name)
    if missing := sorted({(case.text, case.phrase) for case in cases} - known.keys()):
        for batch in judge.scores(missing):
            cache.save_scores(judge.name, batch)
            known |= batch
    return [known[case.text, case.phrase] for case in cases]


def quality(cases: list[Case], scored: list[float], threshold: float) -> dict[str, float]:
    pairs = [(case.entailed, score >= threshold) for case, score in zip(cases, scored, strict=True)]
    return {
        "accuracy": sum(a == b for a, b in pairs) / len(pairs),
        "kappa": cohen_kappa(pairs) or 0.0,
        "auc": float(roc_auc_score([case.entailed for case in cases], scored)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cache", type=Path, help="Keep the scores in this folder between runs.")
    parser.add_argument("--model", action="append", help="Default: two DeBERTa models.")
    arguments = parser.parse_args()
    phrases = lexsub(arguments.folder, phrases=True)
    tuning = part(phrases, False, 300)
    sets = {
        "LexSub phrases": part(phrases, True, 400),
        "LexSub nouns": part(lexsub(arguments.folder, phrases=False), True, 300),
        "WiC-TSV": part(wic_tsv(arguments.folder), True, 600),
    }
    tried, reported = [], []
    with tempfile.TemporaryDirectory() as scratch:
        cache = Study((arguments.cache or Path(scratch)) / "scores.sqlite")
        cache.fill([], {})
        for model in arguments.model or MODELS:
            rows = []
            for template in TEMPLATES:
                scored = scores(ModelJudge(model, template), tuning, cache)
                threshold = max(THRESHOLDS, key=lambda t: quality(tuning, scored, t)["kappa"])
                setting = {"model": model, "template": template, "threshold": threshold}
                rows.append(setting | quality(tuning, scored, threshold))
            tried += rows
            best = max(rows, key=lambda row: row["kappa"])
            for name, held_out in sets.items():
                scored = scores(ModelJudge(model, best["template"]), held_out, cache)
                reported.append(
                    best | quality(held_out, scored, best["threshold"]) | {"set": name, "n": len(held_out)}
                )
    print(f"Choosing, on {len(tuning)} cases:")
    emit(tried, Format.table)
    print("\nEach model's best setting, on other words:")
    emit(reported, Format.table)


if __name__ == "__main__":
    main()
