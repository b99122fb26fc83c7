"""Fit the trees of the default generality method, or score them on data that was held out.

    python benchmarks/generality_fit.py DATA [--fit]

DATA holds sick-train.txt, sick-br-train.txt and ASSIN's files. The workspace needs wordnet, wordnet-pt and the
corpora english and portuguese. A third of SICK's pairs, chosen by id and so the same in both languages, is held out.
So are ASSIN's dev files and all of RTE. --fit cross-validates on the rest, and writes the model.
"""

import zlib
from pathlib import Path

import msgspec
import numpy as np
from harness import arguments, show
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.utils.class_weight import compute_sample_weight

import lexent
from lexent.api.generality import Means
from lexent.generality import trees
from lexent.generality.benchmark import baselines, paper_grid, scored
from lexent.generality.comparison import decide, gather
from lexent.generality.evidence import Evidence, Rarity
from lexent.generality.features import AGAINST, FOR, Features, features
from lexent.generality.levels import LEVELS
from lexent.generality.measures import PAPER_MEASURES
from lexent.generality.pairs import Dataset, read_labelled
from lexent.inference.alignment_rules import Lexicon

DEPTH, FOLDS = 4, 5
#: The model also has to serve workspaces that lack a corpus or rules, so it sees a little of each.
VARIANTS = {"graph": 1.0, "graph, no corpus": 0.1, "graph, no rules": 0.1}


def part(path, held_out):
    return Dataset(
        [p for p in read_labelled([path]).pairs if (zlib.crc32(p.id.encode()) % 3 == 0) == held_out]
    )


def variants(workspace, means, pairs):
    """The evidence on some pairs, in each of `VARIANTS`."""
    whole = means.evidence([pair[:2] for pair in pairs])
    read = [(found.alignment.text, found.alignment.hypothesis) for found in whole]
    no_corpus = [Evidence(found.alignment, found.lexicon, Rarity()) for found in whole]
    return whole, no_corpus, gather(read, Lexicon(workspace, "zxx"), means.counts)


def fold_of(pair):
    return zlib.crc32(f"fold {pair.id}".encode()) % FOLDS


def examples(pairs, evidence, totals):
    """Features, label, weight and fold. `totals` weighs the classes B and A. A paraphrase is one both ways round."""
    labels = np.array([pair.generality for pair in pairs], int)
    weights = np.array(totals)[labels] * compute_sample_weight("balanced", labels)
    for variant, share in zip(evidence, VARIANTS.values(), strict=True):
        for pair, found, own in zip(pairs, variant, weights, strict=True):
            rows = features(found)[: 1 if pair.generality else 2]
            yield from ((row, pair.generality, own * share / len(rows), fold_of(pair)) for row in rows)


def fit(rows):
    values, labels, weights, _ = zip(*rows, strict=True)
    model = HistGradientBoostingClassifier(
        max_iter=150,
        learning_rate=0.06,
        max_depth=DEPTH,
        max_features=0.2,
        min_samples_leaf=30,
        max_bins=32,
        l2_regularization=3,
        monotonic_cst=[(name in FOR) - (name in AGAINST) for name in Features._fields],
        early_stopping=False,
        random_state=0,
    ).fit(np.array(values, float), labels, np.array(weights))
    columns = zip(*(filled(tree.nodes) for (tree,) in model._predictors), strict=True)
    fitted = trees.Trees(Features._fields, round(model._baseline_prediction.item(), 3), *map(list, columns))
    # scikit-learn has no public form of its trees, so check that this reading of them is still right.
    assert np.median(abs(model.decision_function(np.array(values, float)) - fitted.log_odds(values))) < 0.02
    return fitted


def filled(nodes):
    """A tree's questions, thresholds and leaves, with each early leaf repeated down to the full depth."""
    level, inner = [nodes[0]], []
    for _ in range(DEPTH):
        inner += level
        level = [node if node["is_leaf"] else nodes[node[way]] for node in level for way in ("left", "right")]
    return (
        [int(node["feature_idx"]) for node in inner],
        # Rounding upward keeps a value that equals its threshold on the same side.
        [float(np.ceil(node["num_threshold"] * 1000) / 1000) for node in inner],
        [round(float(node["value"]), 3) for node in level],
    )


def cross_validate(sets, rows):
    models = [fit([row for row in rows if row[3] != fold]) for fold in range(FOLDS)]
    table = []
    for name, (pairs, evidence, _) in sets.items():
        folds = [[at for at, pair in enumerate(pairs) if fold_of(pair) == fold] for fold in range(FOLDS)]
        labels = [pairs[at].generality for fold in folds for at in fold]
        table.append({"balanced accuracy": name, "pairs": len(pairs)})
        for variant, found in zip(VARIANTS, evidence, strict=True):
            parts = (
                decide([found[at] for at in fold], model) for fold, model in zip(folds, models, strict=True)
            )
            answers = [verdict.generality for verdicts in parts for verdict in verdicts]
            table[-1][variant] = balanced_accuracy_score(labels, answers)
    show(table)


def report(workspace, name, dataset, means, with_aiss):
    predictions = [
        (method, None, None, [verdict.generality for verdict in decide(evidence)])
        for method, evidence in zip(VARIANTS, variants(workspace, means, dataset.questions), strict=True)
    ]
    predictions += baselines(dataset.questions, means.analyzer, means.stop_words())
    results = scored(dataset, predictions).results
    if with_aiss:
        grid = scored(
            dataset, list(paper_grid(dataset, means.counts, PAPER_MEASURES, LEVELS, means.stop_words()))
        )
        print(f"\n{name}: accuracy of AISs")
        show([{"measure": measure, **levels} for measure, levels in grid.grid().items()])
    print(f"\n{name}: {len(dataset.pairs):,} pairs")
    columns = ["method", "accuracy", "low", "high", "balanced_accuracy", "recall_a", "recall_b"]
    show([{column: result.as_dict()[column] for column in columns} for result in results])


def main():
    parser = arguments(__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fit", action="store_true", help="cross-validate, and write a new model")
    parser.add_argument("--no-aiss", action="store_true", help="leave out the paper's method")
    options = parser.parse_args()
    workspace, held_out = lexent.open(options.home), not options.fit
    english = Means(workspace, {"corpus": "english", "resource": "wordnet"})
    portuguese = Means(workspace, {"corpus": "portuguese", "resource": "wordnet-pt"})
    assin = sorted(options.data.glob(f"assin-*-{'dev' if held_out else 'train'}.xml"))
    # SICK asks the very question, SICK-BR adds the noise of translation, and ASSIN only shows how long pairs differ.
    data = {
        "SICK": (part(options.data / "sick-train.txt", held_out), english, (2, 2)),
        "SICK-BR": (part(options.data / "sick-br-train.txt", held_out), portuguese, (1, 1)),
        "ASSIN": (read_labelled(assin), portuguese, (0.5, 0.8)),
    }
    if held_out:
        data["RTE"] = read_labelled(sorted(workspace.downloads.path("rte").glob("*_test.xml"))), english, ()
        for name, (dataset, means, _) in data.items():
            report(workspace, name, dataset, means, not options.no_aiss)
        return
    sets = {
        name: (dataset.pairs, variants(workspace, means, dataset.pairs), totals)
        for name, (dataset, means, totals) in data.items()
    }
    rows = [row for given in sets.values() for row in examples(*given)]
    cross_validate(sets, rows)
    Path(trees.__file__).with_name(trees.MODEL_FILE).write_bytes(msgspec.json.encode(fit(rows)) + b"\n")


if __name__ == "__main__":
    main()
