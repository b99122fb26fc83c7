"""Fit the weights of the word-pair model on people's labels, and write inference/fusion_weights.json.

    python benchmarks/fit_fusion.py WORD_PAIRS_FOLDER --home WORKSPACE [--write]

The workspace holds wordnet, lin-dep and Hearst counts, at least for the pairs' words. Only the training files
are read. Each pair is seen several times, with different resources hidden, so that one model suits them all.
"""

import argparse
import zlib
from collections import Counter
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from word_pairs import measure, read_set

import lexent
from lexent.api.fusion import pair_model
from lexent.inference import fusion_model
from lexent.inference.fusion_features import features
from lexent.progress import SILENT

#: How much a pair of each set counts. The last three are large or easy, and the last two come partly from WordNet.
SETS = {
    "kotlerman2010": 1,
    "hyperlex": 2,
    "turney2014": 0.3,
    "proper2015": 0.1,
    "evalution": 0.1,
    "bless": 0.05,
}
#: Words of two different pairs, taken not to entail. Real sets have too few unrelated words.
SHUFFLED = 0.3
#: The scale is that of Kotlerman's set, whose pairs are distributional neighbours, as those of `fused` are.
ANCHORS = ("kotlerman2010", "shuffled")
PENALTY = 10
FOLDS = 4

#: What is loaded (WordNet; Lin for the Right side, for the Left, or only the Top 50; Hearst counts; Embeddings).
CONDITIONS = {
    "W": 3, "WE": 3, "WRL": 3, "WRLE": 4, "WR": 1, "WRE": 1, "WRLT": 1, "WRLTE": 1, "WH": 1, "WRLHE": 2,
    "WRLH": 1, "RL": 0.5, "RLE": 0.5, "H": 0.3, "E": 0.3,
}  # fmt: skip


def hidden(profile, condition, side):
    """A profile with only the evidence that a condition leaves."""
    if "W" not in condition:
        profile = replace(profile, readings={}, sightings=0, mentions=0, links={})
    reach = 0 if side not in condition else 50 if "T" in condition else np.inf
    neighbours = {word: rank for word, rank in profile.neighbours.items() if rank <= reach}
    return replace(profile, neighbours=neighbours, counts=profile.counts if "H" in condition else {})


def table(model, pairs, condition):
    """Each pair's features under a condition, by part and name."""
    left, right = (
        {word: hidden(model.profiles[word], condition, side) for word in {pair[at] for pair in pairs}}
        for at, side in enumerate("LR")
    )
    meanings = model.meanings if "E" in condition else None
    if meanings and "W" not in condition:
        meanings = {word: meaning._replace(gloss=0 * meaning.gloss) for word, meaning in meanings.items()}
    for lhs, rhs in pairs:
        parts = features(left[lhs], right[rhs], meanings)._asdict()
        yield {(part, name): value for part, values in parts.items() for name, value in values.items()}


def training_rows(folder):
    """Rows of set, left side, right side and label."""
    rows = [(name, *pair) for name in SETS for pair in read_set(folder, name, "train")]
    plain = [row for row in rows if row[0] in ("kotlerman2010", "hyperlex")]
    others = np.random.default_rng(0).permutation(len(plain))
    return rows + [("shuffled", a[1], plain[b][2], 0.0) for a, b in zip(plain[::2], others, strict=False)]


def matrices(model, rows):
    """The features' names, and their values by condition, pair and feature."""
    forms = model.evidence.forms({word for row in rows for word in row[1:3]})
    pairs = [(forms.get(row[1], row[1]), forms.get(row[2], row[2])) for row in rows]
    model.read(word for pair in pairs for word in pair)
    columns = {}
    values = np.zeros((len(CONDITIONS), len(rows), 200), np.float32)
    for layer, condition in zip(values, CONDITIONS, strict=True):
        for line, found in zip(layer, table(model, pairs, condition), strict=True):
            line[[columns.setdefault(name, len(columns)) for name in found]] = list(found.values())
    return list(columns), values[:, :, : len(columns)]


def fit(values, rows):
    """Logistic regression. Each set has its own offset and slope, for its own base rate and question."""
    sets = [name for name in SETS if name not in ANCHORS]
    member = np.array([[row[0] == name for name in sets] for row in rows], float)
    labels = np.array([row[3] for row in rows])
    shares = np.array(list(CONDITIONS.values())) / sum(CONDITIONS.values())
    counts = np.outer(shares, [SETS.get(row[0], SHUFFLED) for row in rows])
    flat = values.reshape(-1, values.shape[2])
    centre, spread = flat.mean(axis=0), flat.std(axis=0)
    constant = spread == 0
    centre[constant], spread[constant] = 0, 1
    flat = (flat - centre) / spread
    size = len(centre)
    penalty = np.r_[np.where(constant, 0, PENALTY), np.zeros(len(sets)), np.full(len(sets), 100)]

    def loss(point):
        weights, (offsets, slopes) = point[:size], point[size:].reshape(2, -1)
        slope = np.exp(member @ slopes)
        odds = (flat @ weights.astype(np.float32)).reshape(counts.shape) * slope
        shifted = odds + member @ offsets
        errors = counts * (expit(shifted) - labels)
        gradient = np.r_[
            (errors * slope).astype(np.float32).ravel() @ flat,
            errors.sum(axis=0) @ member,
            (errors * odds).sum(axis=0) @ member,
        ]
        total = (counts * (np.logaddexp(0, shifted) - labels * shifted)).sum()
        return total + penalty @ point**2 / 2, gradient + penalty * point

    point = minimize(loss, np.zeros(len(penalty)), jac=True, method="L-BFGS-B", options={"maxiter": 100}).x
    weights = point[:size] / spread
    weights[constant.argmax()] -= weights @ centre
    return weights


def cross_validate(values, rows):
    """Print each set's measure, with the pairs of its most repeated words held out together."""
    seen = Counter((row[0], word) for row in rows for word in row[1:3])
    hubs = (max(row[1:3], key=lambda word: (seen[row[0], word], word)) for row in rows)
    folds = np.array([zlib.crc32(hub.encode()) % FOLDS for hub in hubs])
    odds = np.zeros(values.shape[:2])
    for fold in range(FOLDS):
        kept = folds != fold
        weights = fit(values[:, kept], [row for row, keep in zip(rows, kept, strict=True) if keep])
        odds[:, ~kept] = values[:, ~kept] @ weights
    sets, labels = np.array([row[0] for row in rows]), np.array([row[3] for row in rows])
    print(f"{'loaded':8}", *(f"{name:>14}" for name in SETS))
    for condition, line in zip(CONDITIONS, odds, strict=True):
        print(f"{condition:8}", *(f"{measure(labels[sets == s], line[sets == s]):14.3f}" for s in SETS))


def write(names, weights):
    parts = {"shared": {}, "forward": {}, "backward": {}}
    for (part, name), weight in sorted(zip(names, weights, strict=True)):
        parts[part][name] = round(float(weight), 3)
    text = msgspec.json.format(msgspec.json.encode(fusion_model.Weights(**parts)), indent=2)
    Path(fusion_model.__file__).with_name(fusion_model.WEIGHTS_FILE).write_bytes(text + b"\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--home", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    arguments = parser.parse_args()
    rows = training_rows(arguments.folder)
    with lexent.open(arguments.home) as graph:
        model = pair_model(graph, None, "en", True, SILENT)
        if model.meanings is None or not all(map(model.evidence.holding, ("similar", "counted"))):
            parser.error("the fit needs the context extra, and wordnet, lin-dep and Hearst counts loaded")
        names, values = matrices(model, rows)
    cross_validate(values, rows)
    if arguments.write:
        write(names, fit(values, rows))


if __name__ == "__main__":
    main()
