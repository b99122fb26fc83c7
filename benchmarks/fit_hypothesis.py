"""Fit the parameters of inference/context_model.py for a hypothesis, on the study of semcor.py.

Needs a spare workspace with `wordnet`: this loads `lin-dep` and builds `fused` in it, for some of SemCor's words.
Run fit_context.py first. Each half of SemCor is scored by what was fitted on the other, and both fit what is printed.
"""

import random
from functools import cache
from typing import NamedTuple

import numpy as np
import semcor
from fit_context import Weighed, accuracy, fit_senses, print_fitted, regression, result
from harness import arguments, show
from sklearn.metrics import roc_auc_score

import lexent
from lexent.inference.applying_checks import Checker, Trial
from lexent.inference.context import both_match
from lexent.inference.context_model import Fit, logistic
from lexent.loaders.wordnet import open_wordnet

#: Of each half: how many compounds are hypotheses, and how many applications are drawn for each.
DRAWS = {
    "wn-d": (900, 5),
    "wordnet:relation=derivation": (900, 1),
    "lin-dep:top=50": (130, 7),
    "fused": (35, 14),
}
#: A hypothesis for a thesaurus must retrieve this many words, or few of them have any rule.
_RICH = 150
#: What a check is to keep of wn-d's valid applications, and to remove of the others.
KEPT, REMOVED = 0.8, 0.5


class Tried(NamedTuple):
    """An application: its evidence, and what people's tags say of it."""

    hypothesis: str
    chains: list
    left: Weighed
    right: Weighed
    fit: Fit
    allowed: bool
    tags: list
    valid: bool

    def evidence(self, read_sense):
        if not has_senses(self):
            return self.fit.evidence(self.chains[0].strength)
        return self.fit.evidence(
            both_match(self.chains, self.left.chances(read_sense), self.right.chances(read_sense))
        )


class Weights(NamedTuple):
    read_sense: np.ndarray
    sense_fit: np.ndarray
    plain_fit: np.ndarray

    @classmethod
    def fitted(cls, direct, derived, lin):
        """The tags can credit only pairs that WordNet has. The model for Lin's pairs is not told which do."""
        read_sense, sensed = fit_senses(tagged(direct + derived + lin)), direct + derived
        sense_fit = regression([one.evidence(read_sense) for one in sensed], validity(sensed))
        return cls(
            read_sense, sense_fit, regression([one.evidence(read_sense) for one in lin], validity(lin))
        )

    def scores(self, tried):
        weights = {True: self.sense_fit, False: self.plain_fit}
        return np.array(
            [one.allowed * logistic(weights[has_senses(one)], one.evidence(self.read_sense)) for one in tried]
        )


def has_senses(one):
    return bool(one.chains[0].steps[0].senses)


def validity(tried):
    return np.array([one.valid for one in tried])


def tagged(tried):
    """The ambiguous left sides, with their tags."""
    return [
        (one.left, one.tags[0]) for one in tried if len(one.left.keys) > 1 and one.tags[0] in one.left.keys
    ]


def hypotheses(study, compounds, selection):
    if selection.startswith(("lin-dep", "fused")):
        compounds = (
            one for one in compounds if sum(1 for at in (0, 1) for _ in study.retrieve(one, at)) >= _RICH
        )
    return [one for one, _ in zip(compounds, range(DRAWS[selection][0]), strict=False)]


def applications(workspace, study, compound, selection):
    """Each text's number with a rule that retrieves it, and the sense that the hypothesis has."""
    for place, word in enumerate(compound.words):
        if pool := [*study.retrieve(compound, place)]:
            rules = _rules(workspace, word.lemma, selection)
            yield from ((number, rules[lemma], word.sense) for number, lemma in pool if lemma in rules)


@cache
def _rules(workspace, word, selection):
    rules = workspace.rules(rhs=word, resource=selection, exact=True)
    return {rule.lhs: rule for rule in reversed(rules) if rule.relation != "cohypo"}


def trials(workspace, study, compounds, selection):
    context, rng, found = workspace.contexts.get("en"), random.Random(0), []
    checker = Checker(context)
    for compound in hypotheses(study, compounds, selection):
        retrieved = [*applications(workspace, study, compound, selection)]
        drawn = rng.sample(retrieved, min(DRAWS[selection][1], len(retrieved)))
        chosen = [Trial(number, study.sentences[number].text, rule) for number, rule, _ in drawn]
        attempts = checker.attempts(chosen, compound.text, blocked=True) if drawn else ()
        for place, (chains, at, target, allowed) in dict(attempts).items():
            number, rule, sense = drawn[place]
            sentence = study.sentences[number]
            left = Weighed.of(context.senses, at, sentence.counts)
            right = Weighed.of(context.senses, target.occurrence, compound.counts)
            tags = [(tag.lemma, tag.sense) for tag in sentence.tags if tag.lemma == rule.lhs]
            fit, valid = context.fit(chains[0], at, target), study.refers(number, sense)
            found.append(Tried(compound.text, chains, left, right, fit, allowed, tags, valid))
    return found


def study_floor(scores, valid):
    """The threshold that passes both of its aims by the same margin."""
    return max(
        np.unique(scores),
        key=lambda t: min(np.mean(scores[valid] >= t) - KEPT, np.mean(scores[~valid] < t) - REMOVED),
    )


def fused_floor(scores, tried, precision):
    """The lowest threshold at which the mean precision over hypotheses is at least `precision`.

    A rule without senses is a pair that WordNet lacks, so its likelihood stands in for the tags' verdict.
    """
    worth = np.where([has_senses(one) for one in tried], validity(tried), scores)
    groups = np.unique([one.hypothesis for one in tried], return_inverse=True)[1]
    for floor in np.unique(scores[scores > 0]):
        kept = np.bincount(groups, scores >= floor)
        if np.mean(np.bincount(groups, worth * (scores >= floor))[kept > 0] / kept[kept > 0]) >= precision:
            return floor
    return 1.0


def unchecked_precision(workspace, studies):
    """wn-d's mean precision on the hypotheses that `fused` is tried on."""
    verdicts = (
        [study.refers(number, sense) for number, _, sense in applications(workspace, study, one, "wn-d")]
        for study, compounds in studies
        for one in hypotheses(study, compounds, "fused")
    )
    return np.mean([np.mean(own) for own in verdicts if own])


def cross_validated(direct, derived, lin):
    scores, lin_scores, passed, accuracies = [], [], [], []
    for train, test in (1, 0), (0, 1):
        weights = Weights.fitted(direct[train], derived[train], lin[train])
        floor, tested = (
            study_floor(weights.scores(direct[train]), validity(direct[train])),
            weights.scores(direct[test]),
        )
        scores += [*tested]
        passed += [*(tested >= floor)]
        lin_scores += [*weights.scores(lin[test])]
        words = tagged(direct[test] + derived[test] + lin[test])
        accuracies.append([len(words), accuracy(words, [1, 0, 0, 0]), accuracy(words, weights.read_sense)])
    counts, *rates = np.array(accuracies).T
    rows = [result("SemCor: which sense", "accuracy", int(counts.sum()), *np.average(rates, 1, counts))]
    for name, tried, scored in (
        ("lin-dep", lin[0] + lin[1], lin_scores),
        ("wn-d", direct[0] + direct[1], scores),
    ):
        aucs = (
            roc_auc_score(validity(tried), one)
            for one in ([t.chains[0].steps[0].rule.prior for t in tried], scored)
        )
        rows.append(result(f"SemCor study: {name}", "AUC", len(tried), *aucs))
    valid, passed = validity(direct[0] + direct[1]), np.array(passed)
    for measure, part in ("valid kept", passed[valid]), ("invalid removed", ~passed[~valid]):
        rows.append(result("SemCor study: wn-d", measure, len(part), None, part.mean()))
    return rows


def report(direct, derived, lin, fused, precision):
    """Each of the first four has the trials of each half."""
    show(cross_validated(direct, derived, lin))
    direct, derived, lin, fused = (first + second for first, second in (direct, derived, lin, fused))
    weights = Weights.fitted(direct, derived, lin)
    print_fitted(
        **weights._asdict(),
        fit_floor=validity(direct).mean(),
        study_floor=study_floor(weights.scores(direct), validity(direct)),
        fused_floor=fused_floor(weights.scores(fused), fused, precision),
    )


def words_of(studies, selection):
    return sorted(
        {word.lemma for study in studies for one in hypotheses(*study, selection) for word in one.words}
    )


def main():
    workspace, rng = lexent.open(arguments(__doc__).parse_args().home), random.Random(0)
    wordnet = open_wordnet(workspace.downloads)
    halves = semcor.read_halves(workspace.downloads.path("semcor"), wordnet)
    studies = [(semcor.Study(half, wordnet), semcor.compounds(half, rng)) for half in halves]
    workspace.load("lin-dep", only_rhs=words_of(studies, "lin-dep:top=50"))
    workspace.build("fused", only_rhs=words_of(studies, "fused"))
    tried = [[trials(workspace, *study, selection) for study in studies] for selection in DRAWS]
    report(*tried, unchecked_precision(workspace, studies))


if __name__ == "__main__":
    main()
