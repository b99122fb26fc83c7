"""Fit the parameters of the prior (`FITTED` in kg/priors.py), and check the shipped ones on held-out labels.

    python benchmarks/fit_priors.py SENSES_FOLDER WORD_PAIRS_FOLDER --home WORKSPACE [--plot FILE]

SENSES_FOLDER holds WiC-TSV's train_*.txt and lst_all.gold. SemCor is fetched. The workspace holds wordnet, and
lin-dep at least for the words of Kotlerman's pairs.
"""

from collections import Counter
from pathlib import Path

import numpy as np
import prior_labels
from harness import arguments, show
from scipy.optimize import minimize

import lexent
from lexent.kg.priors import FITTED, prior_of
from lexent.loaders.wordnet import open_wordnet

BINS = 10


def priors(trials, fitted):
    return np.array([prior_of(t.rule, t.rank, fitted=fitted) for t in trials])


def outcomes(trials):
    return np.array([(trial.tried, trial.valid) for trial in trials], float).T


def brier(chances, tried, valid):
    return (valid * (1 - chances) ** 2 + (tried - valid) * chances**2).sum() / tried.sum()


def pooled(trials):
    """One trial for all those that have the same evidence, and so the same prior under any parameters."""
    pools = {}
    for trial in trials:
        senses = {(p.lhs_count, p.lhs_total, p.lhs_rank, p.lhs_senses) for p in trial.rule.senses}
        key = trial.rule.relation, trial.rank, frozenset(senses)
        held = pools.get(key, trial._replace(tried=0, valid=0))
        pools[key] = held._replace(tried=held.tried + trial.tried, valid=held.valid + trial.valid)
    return list(pools.values())


def fit(fitted, bounds, *sets):
    """Set the parameters named in `bounds` to those with the least Brier score, each set counting alike."""
    labelled = [(trials, *outcomes(trials)) for trials in map(pooled, sets)]

    def at(point):
        return fitted._replace(**{name: float(value) for name, value in zip(bounds, point, strict=True)})

    def loss(point):
        return sum(brier(priors(trials, at(point)), tried, valid) for trials, tried, valid in labelled)

    start = [np.mean(limits) for limits in bounds.values()]
    options = {"xatol": 0.003, "fatol": 1e-6}
    return at(minimize(loss, start, method="Nelder-Mead", bounds=bounds.values(), options=options).x.round(2))


def reliability(chances, tried, valid):
    """For each bin that has applications: their number, their mean prior and the share that is valid."""
    bins = np.minimum(chances * BINS, BINS - 1).astype(int)
    size, expected, observed = (np.bincount(bins, values, BINS) for values in (tried, chances * tried, valid))
    used = size > 0
    return size[used], expected[used] / size[used], observed[used] / size[used]


def measures(trials, fitted):
    """A row of the report, and its curve. The baseline's constants are the labels' own means, which favours it."""
    chances, (tried, valid) = priors(trials, fitted), outcomes(trials)
    size, expected, observed = curve = reliability(chances, tried, valid)
    totals, hits = Counter(), Counter()
    for trial in trials:
        totals[trial.rule.relation] += trial.tried
        hits[trial.rule.relation] += trial.valid
    constants = np.array([hits[t.rule.relation] / totals[t.rule.relation] for t in trials])
    own, base = brier(chances, tried, valid), brier(constants, tried, valid)
    error = size @ abs(expected - observed) / size.sum()
    figures = {"calibration error": error, "Brier": own, "with constants": base, "gain": 1 - own / base}
    return {"applications": int(tried.sum())} | {name: round(x, 3) for name, x in figures.items()}, curve


def plot(curves, path):
    import matplotlib
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4.2, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="0.7", linewidth=1)
    for name, (_, expected, observed) in curves.items():
        axes.plot(expected, observed, marker="o", markersize=4, label=name)
    axes.set(xlabel="Prior", ylabel="Share of applications that are valid", xlim=(0, 1), ylim=(0, 1))
    axes.legend(frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "lexent"}):
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


def labelled_sets(graph, senses, pairs):
    semcor = prior_labels.semcor(graph, open_wordnet(graph.downloads))
    return {
        "SemCor": semcor,
        "SemCor, order alone": [prior_labels.uncounted(part) for part in semcor],
        "LexSub": prior_labels.lexsub(graph, senses),
        "WiC-TSV": prior_labels.wic_tsv(graph, senses),
        "Lin on Kotlerman": prior_labels.kotlerman(graph, pairs),
    }


def refit(sets):
    """WiC-TSV is left out: it asks about rare senses as often as about usual ones."""
    senses = {"pseudo_count": (0.05, 3), "zipf": (0, 2)}
    fitted = fit(FITTED, senses, *(sets[name][0] for name in ("SemCor", "SemCor, order alone", "LexSub")))
    return fit(fitted, {"nearest": (0.1, 0.9), "decay": (0, 1)}, sets["Lin on Kotlerman"][0])


def main():
    parser = arguments(__doc__)
    parser.add_argument("senses", type=Path)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--plot", type=Path, help="draw the reliability of the shipped prior")
    options = parser.parse_args()
    with lexent.open(options.home) as graph:
        sets = labelled_sets(graph, options.senses, options.pairs)
    refitted = refit(sets)
    print(f"shipped:  {FITTED}\nrefitted: {refitted}\n")
    results = {name: measures(held_out, FITTED) for name, (_, held_out) in sets.items()}
    others = {name: measures(held_out, refitted)[0]["Brier"] for name, (_, held_out) in sets.items()}
    show([{"held out": name, **row, "Brier, refitted": others[name]} for name, (row, _) in results.items()])
    if options.plot:
        plot({name: results[name][1] for name in ("SemCor", "LexSub", "WiC-TSV")}, options.plot)


if __name__ == "__main__":
    main()
