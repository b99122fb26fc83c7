"""Fit the word-pair model on people's labels, cross-validate it, and write inference/fusion_weights.json.

    python benchmarks/fit_fusion.py WORD_PAIRS_FOLDER --home WORKSPACE [--write]

The workspace holds wordnet, lin-dep and Hearst counts, at least for the pairs' words. Only the training files
are read. Each pair is seen with different resources hidden, so that one model suits them all. Needs the extras
context and judge, the second only for PyTorch.
"""

import zlib
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import torch
from harness import arguments, show
from word_pairs import measure, read_set

import lexent
from lexent.api.fusion import pair_model
from lexent.inference import fusion_model
from lexent.inference.fusion_features import NAMES, features
from lexent.inference.fusion_model import Input, Network, matrix
from lexent.inference.fusion_profiles import NO_ENTRY, entry
from lexent.loaders.base import LoadEnv
from lexent.progress import SILENT

#: How much a pair of each set counts. The last three are large or easy, and the last two come partly from WordNet.
SETS = {
    "kotlerman2010": 2,
    "hyperlex": 3,
    "turney2014": 0.3,
    "proper2015": 0.1,
    "evalution": 0.1,
    "bless": 0.05,
}
#: Pairs taken not to entail, since real sets have too few: words of two different pairs, and clear kinds reversed.
MADE = {"shuffled": 0.3, "converse": 0.25}
#: These ask other questions, so each has a base rate of its own in training.
OWN_SCALE = ("turney2014", "proper2015", "evalution", "bless")

#: What is loaded (WordNet; Lin for the Right side, for the Left, or only the Top 50; Hearst counts; Embeddings).
CONDITIONS = {
    "W": 3, "WE": 3, "WRL": 3, "WRLE": 9, "WR": 1, "WRE": 1, "WRLT": 1, "WRLTE": 2, "WH": 0.5, "WRLHE": 1.5,
    "WRLH": 0.5, "RL": 0.5, "RLE": 0.5, "H": 0.3, "HE": 0.3,
}  # fmt: skip
TOP = 50

FOLDS = 5
HIDDEN = 64
STEPS = 2500
BATCH = 256
DECAY = 5e-4


class Row(NamedTuple):
    """A labelled pair. `origin` is the place of the row that it was made from, or its own."""

    source: str
    lhs: str
    rhs: str
    label: float
    origin: int


def training_rows(folder):
    pairs = [(name, *pair) for name in SETS for pair in read_set(folder, name, "train")]
    rows = [Row(*pair, at) for at, pair in enumerate(pairs)]
    plain = [row for row in rows if row.source in ("kotlerman2010", "hyperlex")]
    others = np.random.default_rng(0).permutation(len(plain))
    shuffled = [
        Row("shuffled", a.lhs, plain[b].rhs, 0, a.origin) for a, b in zip(plain[::2], others, strict=False)
    ]
    kinds = [row for row in rows if row.source == "bless" and row.label]
    return rows + shuffled + [Row("converse", row.rhs, row.lhs, 0, row.origin) for row in kinds]


def feature_values(model, rows):
    """The features' values by condition, row and feature."""
    forms = model.evidence.forms(word for row in rows for word in (row.lhs, row.rhs))
    pairs = [(forms.get(row.lhs, row.lhs), forms.get(row.rhs, row.rhs)) for row in rows]
    model.read(word for pair in pairs for word in pair)
    cosines, similar = model.cosines(pairs), model.evidence.similar(model.profiles)
    tops = {word: entry(similar[word.lower()], TOP) for word in model.profiles}

    def seen(profile, condition, side):
        if "W" not in condition:
            profile = replace(profile, readings={}, links={})
        shown = (
            NO_ENTRY if side not in condition else tops[profile.word] if "T" in condition else profile.entry
        )
        return replace(profile, entry=shown, counts=profile.counts if "H" in condition else {})

    def layer(condition):
        left, right = (
            {word: seen(one, condition, side) for word, one in model.profiles.items()} for side in "LR"
        )
        found = [
            features(left[lhs], right[rhs], cosine if "E" in condition else None)
            for (lhs, rhs), cosine in zip(pairs, cosines, strict=True)
        ]
        return matrix(found).astype(np.float32)

    return np.stack([layer(condition) for condition in CONDITIONS])


def fit(values, rows):
    """Minimise cross-entropy, with dropout. A graded rating is a soft label."""
    torch.manual_seed(0)
    shares = np.outer(list(CONDITIONS.values()), [(SETS | MADE)[row.source] for row in rows])
    drawn = np.random.default_rng(0).choice(shares.size, (STEPS, BATCH), p=shares.ravel() / shares.sum())
    flat, labels = values.reshape(-1, len(NAMES)), torch.tensor([row.label for row in rows]).float()
    sample = flat[drawn[:100].ravel()]
    centre, spread = sample.mean(axis=0), np.maximum(sample.std(axis=0), 0.02)
    first, last = torch.nn.Linear(len(NAMES), HIDDEN), torch.nn.Linear(HIDDEN, 1)
    layers = torch.nn.Sequential(torch.nn.Dropout(0.05), first, torch.nn.ReLU(), torch.nn.Dropout(0.3), last)
    offsets = torch.zeros(len(OWN_SCALE), requires_grad=True)
    member = torch.tensor([[row.source == name for name in OWN_SCALE] for row in rows]).float()
    groups = [{"params": layers.parameters(), "weight_decay": DECAY}, {"params": [offsets], "lr": 0.02}]
    optimiser = torch.optim.Adam(groups, 5e-3, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, STEPS)
    for batch in drawn:
        odds = (
            layers(torch.from_numpy((flat[batch] - centre) / spread))[:, 0]
            + member[batch % len(rows)] @ offsets
        )
        optimiser.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(odds, labels[batch % len(rows)]).backward()
        optimiser.step()
        schedule.step()

    def short(numbers):
        return np.asarray(numbers, float).round(4).tolist()

    weights = first.weight.detach().numpy() / spread
    return Network(
        dict(zip(NAMES, map(Input, short(flat.max(axis=0)), short(weights.T)), strict=True)),
        short(first.bias.detach().numpy() - weights @ centre),
        short(last.weight.detach().numpy()[0]),
        short(last.bias.item()),
    )


def splits(rows):
    """Each row's fold: at random, as the sets' own test parts were drawn, and with its most repeated word."""
    seen = Counter((row.source, word) for row in rows for word in (row.lhs, row.rhs))
    hubs = (max(row.lhs, row.rhs, key=lambda word: (seen[row.source, word], word)) for row in rows)
    folds = {
        "random": np.random.default_rng(0).integers(FOLDS, size=len(rows)),
        "by word": np.array([zlib.crc32(hub.encode()) % FOLDS for hub in hubs]),
    }
    return {name: found[[row.origin for row in rows]] for name, found in folds.items()}


def cross_validate(values, rows):
    """Each set's measure on held-out folds, by split and condition."""
    sources, labels = np.array([row.source for row in rows]), np.array([row.label for row in rows])
    for split, folds in splits(rows).items():
        chances = np.zeros(values.shape[:2])
        for fold in range(FOLDS):
            kept = folds != fold
            network = fit(values[:, kept], [row for row, keep in zip(rows, kept, strict=True) if keep])
            chances[:, ~kept] = network.chances(values[:, ~kept])
        for condition, line in zip(CONDITIONS, chances, strict=True):
            measures = {
                name: round(measure(labels[sources == name], line[sources == name]), 3) for name in SETS
            }
            yield {"split": split, "loaded": condition, **measures}


def write(network):
    text = msgspec.json.encode(network).replace(b"},", b"},\n")
    Path(fusion_model.__file__).with_name(fusion_model.WEIGHTS_FILE).write_bytes(text + b"\n")


def main():
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    options = parser.parse_args()
    torch.set_num_threads(1)
    rows = training_rows(options.folder)
    with lexent.open(options.home) as workspace:
        model = pair_model(LoadEnv(workspace.downloads, SILENT, workspace), None, True)
        if not (model.vectors and all(map(model.evidence.holding, ("asserted", "similar", "counted")))):
            parser.error("the fit needs the context extra, and wordnet, lin-dep and Hearst counts loaded")
        values = feature_values(model, rows)
    if options.write:
        write(fit(values, rows))
    show(list(cross_validate(values, rows)))


if __name__ == "__main__":
    main()
