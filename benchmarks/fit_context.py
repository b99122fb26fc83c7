"""Fit the parameters of inference/context_model.py for a text with no hypothesis, and test them on labels held out.

Needs `wordnet` in the workspace, and a folder with WiC-TSV's train_*.txt (Breit et al. 2021) and LexSub's
lst_all.gold and lst_all.preprocessed (McCarthy and Navigli 2007). SemCor is fetched.
"""

import random
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import semcor
from harness import arguments, show
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve, roc_auc_score

import lexent
from lexent.inference.alignment_words import read_sentence
from lexent.inference.applying_words import Mention
from lexent.inference.context_model import logit
from lexent.inference.senses import Reading
from lexent.loaders.wordnet import open_wordnet

SENTENCES, TAGS_EACH = 1000, 3


class Weighed(NamedTuple):
    """The senses of some words, and a column of evidence for each. `total` is what they share."""

    keys: list[tuple[str, str]]
    evidence: np.ndarray
    total: float

    @classmethod
    def of(cls, senses, at, counts):
        """An occurrence, scored without the `counts` of its own document."""
        readings = at.mention.readings
        keys, shares = senses.choices[readings].keys, semcor.without_document(senses, readings, counts)
        rest = senses.evidence(readings, at.place)[1:] if len(keys) > 1 else []
        return cls(keys, np.array([np.log(shares), *rest]), shares.sum())

    def chances(self, weights):
        scores = np.array(weights[: len(self.evidence)]) @ self.evidence
        return dict(zip(self.keys, np.exp(scores - np.logaddexp.reduce(scores)) * self.total, strict=True))


def fit_senses(tagged):
    """The weights that make the tagged senses likeliest. Each item is a `Weighed` and its true key."""
    starts = np.cumsum([0] + [len(one.keys) for one, _ in tagged])[:-1]
    true = starts + [one.keys.index(key) for one, key in tagged]
    evidence = np.hstack([one.evidence for one, _ in tagged])

    def loss(weights):
        scores = weights @ evidence
        return np.mean(np.logaddexp.reduceat(scores, starts) - scores[true])

    return minimize(loss, np.zeros(len(evidence))).x


def accuracy(tagged, weights):
    return np.mean([max(found := one.chances(weights), key=found.get) == key for one, key in tagged])


def regression(rows, labels):
    """Logistic weights. The first column is the constant."""
    model = LogisticRegression(C=10, max_iter=1000).fit(np.array(rows)[:, 1:], labels)
    return np.r_[model.intercept_, model.coef_[0]]


def result(question, measure, items, prior, model):
    return {"held out": question, "measure": measure, "items": items, "prior": prior, "with context": model}


def print_fitted(**parameters):
    for name, value in parameters.items():
        print(f"{name}={tuple(np.round(value, 2).tolist()) if np.ndim(value) else round(float(value), 3)},")


def occurrences(context, items):
    """The occurrence of each reading, given with its text and the start and end of its characters."""
    context.senses.learn(reading.term for reading, *_ in items)
    sentences = {text: read_sentence(text, context.analyzer) for text in {text for _, text, *_ in items}}
    rows = []
    for reading, text, start, end in items:
        span = [at for at, word in enumerate(sentences[text].tokens) if word.start < end and word.end > start]
        mention = Mention.at(sentences[text], tuple(span or [0]))._replace(readings=(reading,))
        rows.append((sentences[text], [mention]))
    return [at for (at,) in context.occurrences(rows)]


def word_at(text, place):
    """A text cut at spaces, with the start and end of one word."""
    words = text.split(" ")[: int(place) + 1]
    return text, len(" ".join(words)) - len(words[-1]), len(" ".join(words))


def tagged_choices(context, sentences, rng):
    """Some ambiguous words, each weighed, with its tagged sense."""
    chosen = rng.sample(sentences, SENTENCES)
    tags = [(one, tag) for one in chosen for tag in rng.sample(one.tags, min(TAGS_EACH, len(one.tags)))]
    found = occurrences(context, [(Reading(t.lemma, t.pos), one.text, t.start, t.end) for one, t in tags])
    return [
        (Weighed.of(context.senses, at, one.counts), (tag.lemma, tag.sense))
        for (one, tag), at in zip(tags, found, strict=True)
        if len(at.chances) > 1 and (tag.lemma, tag.sense) in at.chances
    ]


def best_floor(tagged, weights):
    """The least chance of a sense that gives the best F1."""
    scored = [(name == key, chance) for one, key in tagged for name, chance in one.chances(weights).items()]
    precision, recall, floors = precision_recall_curve(*zip(*scored, strict=True))
    return floors[np.argmax((precision * recall / (precision + recall + 1e-9))[:-1])]


def wic_result(context, folder, weights):
    """The AUC of the prior and of the model, on items whose definition is one of WordNet's."""
    names = "examples", "definitions", "labels"
    columns = ((folder / f"train_{name}.txt").read_text("utf-8").splitlines() for name in names)
    rows = [(*example.split("\t"), gloss, label) for example, gloss, label in zip(*columns, strict=True)]
    context.senses.learn(word for word, *_ in rows)
    senses = [one for word, *_ in rows for one in context.senses.of((Reading(word, "n"), Reading(word, "v")))]
    senses = {(reading, sense[0][1].lhs) for reading, sense in senses}
    glosses = context.graph.glosses({name for _, name in senses})
    named = {(reading.term, glosses[name]): (reading, name) for reading, name in sorted(senses)}
    items = [
        (*named[w, gloss], word_at(text, at), label)
        for w, at, text, gloss, label in rows
        if (w, gloss) in named
    ]
    found = occurrences(context, [(reading, *where) for reading, _, where, _ in items])
    tests = [
        (Weighed.of(context.senses, at, Counter()), (reading.term, name), label == "T")
        for (reading, name, _, label), at in zip(items, found, strict=True)
        if len(at.chances) > 1
    ]
    labels = [label for *_, label in tests]
    aucs = (roc_auc_score(labels, [one.chances(w)[key] for one, key, _ in tests]) for w in ([1, 0], weights))
    return result("WiC-TSV: has the word this sense", "AUC", len(tests), *aucs)


def substitutions(context, folder):
    """For each word and substitute: its evidence in each of the word's sentences, and whether people gave it."""
    gold = {}
    for line in filter(str.strip, (folder / "lst_all.gold").read_text("latin-1").splitlines()):
        head, _, answers = line.partition(" :: ")
        gold[head.split()[-1]] = {answer.strip().rpartition(" ")[0] for answer in answers.split(";")}
    rows = [line.split("\t") for line in (folder / "lst_all.preprocessed").read_text("latin-1").splitlines()]
    rows = [row for row in rows if row[1] in gold]
    items = [(Reading(word.split(".")[0], word[-1]), *word_at(text, at)) for word, _, at, text in rows]
    by_word = defaultdict(list)
    for row, at in zip(rows, occurrences(context, items), strict=True):
        by_word[at.mention.readings[0]].append((at, gold[row[1]] - {"", "pn"}))
    for reading, uses in sorted(by_word.items()):
        given = Counter(substitute for _, answers in uses for substitute in answers)
        if kept := sorted(substitute for substitute, count in given.items() if 1 < count < len(uses)):
            evidence = np.array(
                [context.substitution([(reading.term, one) for one in kept], at) for at, _ in uses]
            )
            yield [
                (evidence[:, place], np.array([substitute in answers for _, answers in uses]))
                for place, substitute in enumerate(kept)
            ]


def fit_substitutes(pairs):
    """Weights that tell a pair's sentences apart, and add nothing to its prior on average."""
    varying, fixed = [1, 2, 4], [0, 3]
    centred = np.vstack([(rows - rows.mean(axis=0))[:, varying] for rows, _ in pairs])
    priors = np.concatenate([[logit(labels.mean())] * len(labels) for _, labels in pairs])
    weights, rows = np.zeros(5), np.vstack([rows for rows, _ in pairs])
    labels = np.concatenate([labels for _, labels in pairs])
    weights[varying] = regression(np.c_[np.ones(len(priors)), priors, centred], labels)[2:]
    weights[fixed] = -np.linalg.lstsq(rows[:, fixed], rows @ weights)[0]
    return weights


def main():
    parser = arguments(__doc__)
    parser.add_argument("senses", type=Path, help="the folder with WiC-TSV and LexSub")
    options = parser.parse_args()
    workspace, rng = lexent.open(options.home), random.Random(0)
    context = workspace.contexts.get("en")
    halves = semcor.read_halves(workspace.downloads.path("semcor"), open_wordnet(workspace.downloads))
    train, test = (tagged_choices(context, half, rng) for half in halves)
    sense = fit_senses(train)
    context.parameters = context.parameters._replace(sense=tuple(sense))
    words = [*substitutions(context, options.senses)]
    substitute = fit_substitutes([pair for pairs in words[::2] for pair in pairs])
    held = [roc_auc_score(labels, rows @ substitute) for pairs in words[1::2] for rows, labels in pairs]
    show(
        [
            result(
                "SemCor: which sense", "accuracy", len(test), accuracy(test, [1, 0]), accuracy(test, sense)
            ),
            wic_result(context, options.senses, sense),
            result("LexSub: where a substitute fits", "AUC", len(held), 0.5, np.mean(held)),
        ]
    )
    print_fitted(sense=sense, substitute=substitute, floor=best_floor(train, sense))


if __name__ == "__main__":
    main()
