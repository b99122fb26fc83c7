"""Fit the parameters of inference/context_model.py to people's labels, and test them on labels held out.

Needs `wordnet` in the workspace, and a folder with WiC-TSV's train_*.txt (Breit et al. 2021) and LexSub's
lst_all.gold and lst_all.preprocessed (McCarthy and Navigli 2007). SemCor and Lin's thesaurus are fetched.
WordNet's sense counts come from SemCor, so each sentence is scored without the counts of its own document.
"""

import random
import zlib
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import semcor
from harness import arguments, show
from msgspec.structs import replace
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve, roc_auc_score

import lexent
from lexent.inference.applying_checks import Checker, Trial
from lexent.inference.context import right_match, sense_match
from lexent.inference.context_model import Parameters, Place, logit, substitute_evidence
from lexent.inference.senses import Reading, prior_shares
from lexent.loaders.wordnet import open_wordnet

SENTENCES, TAGS_EACH, WIC_ITEMS = 350, 3, 600
COMPOUNDS, TRIALS_EACH = 880, 5


def without_document(senses, counts):
    """Senses with the counts, and so the order, that WordNet would have without one document."""
    left = {s.pair.lhs: max(s.pair.lhs_count - counts[reading.term, s.pair.lhs], 0) for reading, s in senses}
    if not (gone := sum(sense.pair.lhs_count for _, sense in senses) - sum(left.values())):
        return senses
    order = sorted(left, key=lambda name: (-left[name], zlib.crc32(name.encode())))

    def recounted(pair):
        rank = order.index(pair.lhs) + 1
        return replace(pair, lhs_count=left[pair.lhs], lhs_total=pair.lhs_total - gone, lhs_rank=rank)

    return [(reading, sense._replace(pair=recounted(sense.pair))) for reading, sense in senses]


def sense_evidence(context, items):
    """For each text, span, reading and document's counts: the names of the senses and their evidence."""
    senses = context.senses
    senses.learn(reading.term for _, _, reading, _ in items)
    senses.describe([reading] for _, _, reading, _ in items)
    texts = list(dict.fromkeys(text for text, *_ in items))
    encoded = dict(zip(texts, context.encode(texts), strict=True))
    for text, span, reading, counts in items:
        known = without_document(senses.of([reading]), counts)
        place = Place.of(encoded[text], *span)
        rows = senses.evidence(known, prior_shares(known)[0], place) if len(known) > 1 else None
        yield [sense.pair.lhs for _, sense in known], rows


def softmax(scores):
    return np.exp(scores - np.logaddexp.reduce(scores))


def tagged_choices(context, sentences, rng):
    """The evidence for the senses of some ambiguous words, and the place of the tagged one."""
    tags = [
        (s, tag)
        for s in rng.sample(sentences, SENTENCES)
        for tag in rng.sample(s.tags, min(TAGS_EACH, len(s.tags)))
    ]
    found = sense_evidence(
        context, [(s.text, (t.start, t.end), Reading(t.lemma, t.pos), s.counts) for s, t in tags]
    )
    return [
        (rows, names.index(tag.sense))
        for (_, tag), (names, rows) in zip(tags, found, strict=True)
        if rows is not None and tag.sense in names
    ]


def fit_senses(train):
    """The weights of the senses' evidence, and the least chance that gives the best F1."""
    weights = minimize(
        lambda w: -np.mean([np.log(softmax(rows @ w)[true]) for rows, true in train]), np.zeros(3)
    ).x
    labels = [at == true for rows, true in train for at in range(len(rows))]
    precision, recall, floors = precision_recall_curve(
        labels, np.concatenate([softmax(r @ weights) for r, _ in train])
    )
    return weights, floors[np.argmax((precision * recall / (precision + recall + 1e-9))[:-1])]


def wic_scores(context, folder, weights, rng):
    """The AUC of the prior and of the model, on items whose definition is one of WordNet's."""
    columns = (
        (folder / f"train_{name}.txt").read_text("utf-8").splitlines()
        for name in ("examples", "definitions", "labels")
    )
    rows = [(*example.split("\t"), gloss, label) for example, gloss, label in zip(*columns, strict=True)]
    rows = rng.sample(rows, WIC_ITEMS)
    context.senses.learn(word for word, *_ in rows)
    items, answers = [], []
    for word, at, text, gloss, label in rows:
        senses = context.senses.of(Reading(word, pos) for pos in "nv")
        glosses = context.graph.glosses(sense.pair.lhs for _, sense in senses)
        start = sum(len(token) + 1 for token in text.split(" ")[: int(at)])
        for reading, sense in senses:
            if glosses[sense.pair.lhs] == gloss:
                items.append((text, (start, start + len(text.split(" ")[int(at)])), reading, Counter()))
                answers.append((sense.pair.lhs, label == "T"))
                break
    scored = [
        (label, *(softmax(rows @ w)[names.index(name)] for w in ([1, 0, 0], weights)))
        for (name, label), (names, rows) in zip(answers, sense_evidence(context, items), strict=True)
        if rows is not None
    ]
    return aucs("WiC-TSV: has the word this sense", *zip(*scored, strict=True))


def substitutions(context, folder):
    """For each word and substitute: its evidence in each of the word's sentences, and whether people gave it."""
    gold = {}
    for line in filter(str.strip, (folder / "lst_all.gold").read_text("latin-1").splitlines()):
        head, _, answers = line.partition(" :: ")
        gold[head.split()[-1]] = {answer.strip().rpartition(" ")[0] for answer in answers.split(";")} - {
            "",
            "pn",
        }
    rows = [line.split("\t") for line in (folder / "lst_all.preprocessed").read_text("latin-1").splitlines()]
    by_word = defaultdict(list)
    rows = [row for row in rows if row[1] in gold]
    for (word, id, at, text), encoded in zip(rows, context.encode([row[3] for row in rows]), strict=True):
        start = sum(len(token) + 1 for token in text.split(" ")[: int(at)])
        place = Place.of(encoded, start, start + len(text.split(" ")[int(at)]))
        by_word[Reading(word.split(".")[0], word[-1])].append((place, gold[id]))
    context.senses.learn(reading.term for reading in by_word)
    context.senses.describe([reading] for reading in by_word)
    for reading, uses in sorted(by_word.items()):
        given = Counter(substitute for _, answers in uses for substitute in answers)
        kept = sorted(substitute for substitute, count in given.items() if 1 < count < len(uses))
        lhs, *vectors = context.vectors.embed([reading.term, *kept])
        shifts = [context.senses.shift([reading], place) for place, _ in uses]
        yield [
            (
                np.array(
                    [substitute_evidence(p, lhs, rhs, s) for (p, _), s in zip(uses, shifts, strict=True)]
                ),
                np.array([substitute in answers for _, answers in uses]),
            )
            for substitute, rhs in zip(kept, vectors, strict=True)
        ]


def fit_substitutes(pairs):
    """Weights that tell a pair's sentences apart, and add nothing to its prior on average."""
    varying, fixed = [1, 2, 4], [0, 3]
    centred = np.vstack([(rows - rows.mean(axis=0))[:, varying] for rows, _ in pairs])
    priors = np.concatenate([[logit(labels.mean())] * len(labels) for _, labels in pairs])
    weights, rows = np.zeros(5), np.vstack([rows for rows, _ in pairs])
    weights[varying] = regression(
        np.c_[np.ones(len(priors)), priors, centred], np.concatenate([y for _, y in pairs])
    )[2:]
    weights[fixed] = -np.linalg.lstsq(rows[:, fixed], rows @ weights)[0]
    return weights


def trials(context, study, hypotheses, graph, selection, most, rng):
    """Sampled applications of a selection: the evidence of each, and whether people's tags make it valid."""
    checker, found, done = Checker(context), [], 0
    for compound in hypotheses:
        retrieved = []
        for place, word in enumerate(compound.words):
            if pool := [*study.retrieve(compound, place)]:
                rules = {
                    rule.lhs: rule
                    for rule in reversed(graph.rules(rhs=word.lemma, resource=selection, exact=True))
                }
                retrieved += [(number, rules[lemma], word.sense) for number, lemma in pool if lemma in rules]
        drawn = rng.sample(retrieved, min(TRIALS_EACH, len(retrieved)))
        chosen = [Trial(number, study.sentences[number].text, rule) for number, rule, _ in drawn]
        for place, (chains, at, target, allowed) in (
            dict(checker.attempts(chosen, compound.text)).items() if drawn else ()
        ):
            number, rule, sense = drawn[place]
            fit = context.fit(chains[0], at, target)
            evidence = fit.without_senses()
            if rule.senses:
                known = without_document(
                    context.senses.of(at.mention.readings), study.sentences[number].counts
                )
                at = at._replace(chances=context.senses.weigh(known, at.place))
                evidence = fit.with_senses(sense_match(chains, at.chances), right_match(chains, at, target))
            found.append((evidence, study.refers(number, sense), allowed, rule.prior))
        if (done := done + bool(drawn)) == most:
            break
    return [np.array(column) for column in zip(*found, strict=True)]


def regression(rows, labels):
    """Logistic weights. The first column is the constant."""
    model = LogisticRegression(C=10, max_iter=1000).fit(rows[:, 1:], labels)
    return np.r_[model.intercept_, model.coef_[0]]


def aucs(name, labels, prior, model):
    scores = {"prior": roc_auc_score(labels, prior), "with context": roc_auc_score(labels, model)}
    return {"held out": name, "measure": "AUC", "items": len(labels), **scores}


def study_evidence(workspace, context, halves, wordnet, rng):
    """The trials of WordNet's direct noun rules, of its other rules and of Lin's, on each half of SemCor."""
    studies = [(semcor.Study(half, wordnet), semcor.compounds(half, rng)[:COMPOUNDS]) for half in halves]
    words = {word.lemma for _, hypotheses in studies for compound in hypotheses for word in compound.words}
    with TemporaryDirectory() as folder, lexent.open(folder) as lin:
        lin.load("lin-dep", top_k=50, only_rhs=sorted(words))
        sources = (
            (workspace, "wn-d", 400),
            (workspace, "wordnet:relation=derivation", 100),
            (lin, "lin-dep:top=50", 220),
        )
        return [[trials(context, *study, *source, rng) for study in studies] for source in sources]


def joined(parts):
    return [np.concatenate(column) for column in zip(*parts, strict=True)]


def fit_hypotheses(direct, derived, lin):
    """The weights and the floors for a hypothesis, from some halves' trials."""
    (rows, valid, allowed, _), (lin_rows, lin_valid, _, _) = joined(direct), joined(lin)
    sense_fit, plain_fit = regression(*joined(direct + derived)[:2]), regression(lin_rows, lin_valid)
    plain_fit[0] -= logit(lin_valid.mean())
    # A rule must be as likely as one of WordNet's is with no check.
    fit_floor = valid.mean()
    # A study's checks are to remove half of the invalid applications, and keep as many valid ones as they can.
    study_floor = np.median((allowed / (1 + np.exp(-rows @ sense_fit)))[~valid])
    return (sense_fit, plain_fit), (fit_floor, study_floor)


def cross_validated(direct, derived, lin):
    """The table's rows for a hypothesis: each half is scored by what was fitted on the other."""
    scored, lin_scored = [], []
    for train, test in (0, 1), (1, 0):
        (sense_fit, plain_fit), (_, floor) = fit_hypotheses([direct[train]], [derived[train]], [lin[train]])
        rows, valid, allowed, priors = direct[test]
        scored.append((valid, priors, rows @ sense_fit, allowed & (rows @ sense_fit >= logit(floor))))
        rows, valid, _, priors = lin[test]
        lin_scored.append((valid, priors, rows @ plain_fit))
    valid, priors, scores, passed = joined(scored)
    shares = ("valid kept", passed[valid]), ("invalid removed", ~passed[~valid])
    return [
        aucs("SemCor study: lin-dep", *joined(lin_scored)),
        aucs("SemCor study: wn-d", valid, priors, scores),
        *(
            {
                "held out": "SemCor study: wn-d",
                "measure": name,
                "items": len(part),
                "with context": part.mean(),
            }
            for name, part in shares
        ),
    ]


def fit_words(context, halves, folder, rng):
    """The weights and the floor for a text with no hypothesis, and the table's rows."""
    train, test = (tagged_choices(context, half, rng) for half in halves)
    sense, floor = fit_senses(train)
    context.senses.weights = sense
    prior, model = (np.mean([np.argmax(rows @ w) == true for rows, true in test]) for w in ([1, 0, 0], sense))
    words = [*substitutions(context, folder)]
    substitute = fit_substitutes([pair for pairs in words[::2] for pair in pairs])
    held = [(rows, labels) for pairs in words[1::2] for rows, labels in pairs]
    within = np.mean([roc_auc_score(labels, rows @ substitute) for rows, labels in held])
    rows = [
        ("SemCor: which sense", "accuracy", len(test), prior, model),
        ("LexSub: where a substitute fits", "AUC", len(held), 0.5, within),
    ]
    table = [
        dict(zip(("held out", "measure", "items", "prior", "with context"), row, strict=True)) for row in rows
    ]
    return (sense, substitute), floor, [*table, wic_scores(context, folder, sense, rng)]


def main():
    parser = arguments(__doc__)
    parser.add_argument("senses", type=Path, help="the folder with WiC-TSV and LexSub")
    options = parser.parse_args()
    workspace, rng = lexent.open(options.home), random.Random(0)
    context, wordnet = workspace.contexts.get("en"), open_wordnet(workspace.downloads)
    halves = semcor.read_halves(workspace.downloads.path("semcor"), wordnet)
    word_weights, floor, table = fit_words(context, halves, options.senses, rng)
    evidence = study_evidence(workspace, context, halves, wordnet, rng)
    fit_weights, floors = fit_hypotheses(*evidence)
    show(table + cross_validated(*evidence))
    weights = (tuple(np.round(one, 2).tolist()) for one in (*word_weights, *fit_weights))
    print(f"\n{Parameters(*weights, *(round(float(one), 3) for one in (floor, *floors)))}")


if __name__ == "__main__":
    main()
