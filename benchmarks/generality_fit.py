"""Fit the weights of the default generality method, and score them on data that was held out.

    python benchmarks/generality_fit.py DATA

DATA holds sick-train.txt, sick-br-train.txt and ASSIN's files. The workspace needs wordnet, wordnet-pt and the
corpora english and portuguese. A third of SICK's pairs, chosen by id and so the same in both languages, is held out.
So are ASSIN's dev files and all of RTE. In the fit, each set's two classes weigh the same.
"""

import zlib
from pathlib import Path

from harness import arguments, show
from sklearn.linear_model import LogisticRegression
from sklearn.utils.class_weight import compute_sample_weight

import lexent
from lexent.api.generality import Means
from lexent.generality.benchmark import baselines, paper_grid, scored
from lexent.generality.comparison import WEIGHTS, decide, gather
from lexent.generality.evidence import Features
from lexent.generality.levels import LEVELS
from lexent.generality.measures import PAPER_MEASURES
from lexent.generality.pairs import Dataset, read_labelled
from lexent.inference.alignment_rules import Lexicon
from lexent.inference.alignment_words import read_sentence


def part(path, held_out):
    return Dataset(
        [p for p in read_labelled([path]).pairs if (zlib.crc32(p.id.encode()) % 3 == 0) == held_out]
    )


def fit(sets):
    features, labels, weights = [], [], []
    for dataset, means, weight in sets:
        features += [evidence.features() for evidence in means.evidence([pair[:2] for pair in dataset.pairs])]
        labels += (own := [pair.generality for pair in dataset.pairs])
        weights += (weight * compute_sample_weight("balanced", own)).tolist()
    model = LogisticRegression(C=10, fit_intercept=False, max_iter=1000).fit(features, labels, weights)
    return Features(*model.coef_[0].round(2).tolist())


def report(workspace, name, dataset, means, weights, with_aiss):
    read = [tuple(read_sentence(side, means.analyzer) for side in pair[:2]) for pair in dataset.questions]
    no_rules = Lexicon(workspace, "zxx")
    predictions = [
        (
            method,
            None,
            None,
            [decide(evidence, weights).generality for evidence in gather(read, lexicon, counts)],
        )
        for method, lexicon, counts in [
            ("graph", means.lexicon, means.counts),
            ("graph, no corpus", means.lexicon, None),
            ("graph, no rules", no_rules, means.counts),
        ]
    ]
    predictions += baselines(dataset.questions, means.analyzer, means.stop_words())
    results = scored(dataset, predictions).results
    if with_aiss:
        grid = scored(
            dataset, list(paper_grid(dataset, means.counts, PAPER_MEASURES, LEVELS, means.stop_words()))
        )
        print(f"\n{name}: accuracy of AISs")
        show([{"measure": measure, **levels} for measure, levels in grid.grid().items()])
        results.append(max(grid.results, key=lambda result: result["balanced_accuracy"]))
    print(f"\n{name}: {len(dataset.pairs):,} pairs")
    columns = [
        "method",
        "measure",
        "level",
        "accuracy",
        "low",
        "high",
        "balanced_accuracy",
        "recall_a",
        "recall_b",
    ]
    show([{column: result.as_dict()[column] for column in columns} for result in results])


def main():
    parser = arguments(__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--shipped", action="store_true", help="score the shipped weights, and fit none")
    parser.add_argument("--no-aiss", action="store_true", help="leave out the paper's method")
    options = parser.parse_args()
    workspace = lexent.open(options.home)
    english = Means(workspace, {"corpus": "english", "resource": "wordnet"})
    portuguese = Means(workspace, {"corpus": "portuguese", "resource": "wordnet-pt"})
    sick, sick_br = options.data / "sick-train.txt", options.data / "sick-br-train.txt"
    # SICK asks the very question, SICK-BR adds the noise of translation, and ASSIN only shows how long pairs differ.
    assin = read_labelled(sorted(options.data.glob("assin-*-train.xml")))
    sets = [(part(sick, False), english, 3), (part(sick_br, False), portuguese, 2), (assin, portuguese, 0.3)]
    weights = WEIGHTS if options.shipped else fit(sets)
    print(f"WEIGHTS = {weights}")
    for name, dataset, means in [
        ("SICK", part(sick, True), english),
        ("SICK-BR", part(sick_br, True), portuguese),
        ("ASSIN", read_labelled(sorted(options.data.glob("assin-*-dev.xml"))), portuguese),
        ("RTE", read_labelled(sorted(workspace.downloads.path("rte").glob("*_test.xml"))), english),
    ]:
        report(workspace, name, dataset, means, weights, not options.no_aiss)


if __name__ == "__main__":
    main()
