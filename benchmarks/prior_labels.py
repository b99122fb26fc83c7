"""People's labels as trials of rules, for fit_priors.py. Each reader gives a part to fit and a part to report on."""

import zlib
from collections import Counter, defaultdict
from itertools import chain, groupby
from typing import NamedTuple

from msgspec.structs import replace
from semcor import read_halves
from word_pairs import read_set

from lexent import Rule
from lexent.kg.priors import VALID_IF_CORRECT

RELATIONS = ["syn", "hypo", "instance"]
FOLDS = 5


class Trial(NamedTuple):
    """How often a rule was tried, how often it was valid, and its rank by score."""

    rule: Rule
    tried: float
    valid: float
    rank: int = 1


def _rules(graph, words):
    found = defaultdict(list)
    for rule in graph.rules(lhs=sorted(words), exact=True, resource="wordnet", relation=RELATIONS):
        found[rule.lhs, rule.pos].append(rule)
    return found


def _tagged(folder, wordnet):
    """For each fold of SemCor's documents, the count of each lemma, part of speech and sense."""
    folds = [Counter() for _ in range(FOLDS)]
    # The sentences of a document share its counts.
    documents = groupby(chain(*read_halves(folder, wordnet)), lambda sentence: id(sentence.counts))
    for number, (_, sentences) in enumerate(documents):
        folds[number % FOLDS].update((tag.lemma, tag.pos, tag.sense) for one in sentences for tag in one.tags)
    return folds


def semcor(graph, wordnet):
    """An application is valid if people tagged the token with the rule's sense.

    WordNet's counts and its order of senses come from SemCor itself. So both are worked out again without the
    documents that are being predicted, and senses with equal counts stand in the order of WordNet's files.
    """
    folds = _tagged(graph.downloads.path("semcor"), wordnet)
    everything = sum(folds, Counter())
    seen = {(word, pos) for word, pos, _ in folds[0] + folds[1]}
    rules = _rules(graph, {word for word, _ in seen})
    parts = [], []
    for word, pos in sorted(seen):
        written = word.replace(" ", "_")
        synsets = [lemma.synset() for lemma in wordnet.lemmas(written, pos) if lemma.name() == written]
        keys = {x.name(): (word, pos, x.name()) for x in sorted(synsets, key=lambda x: x.offset())}
        for held, trials in zip(folds, parts, strict=False):
            if not (tokens := sum(held[key] for key in keys.values())):
                continue
            counts = {sense: everything[key] - held[key] for sense, key in keys.items()}
            ranks = {sense: at for at, sense in enumerate(sorted(counts, key=lambda s: -counts[s]), 1)}
            total = sum(counts.values())
            for rule in rules[word, pos]:
                pairs = tuple(
                    replace(pair, lhs_count=counts[pair.lhs], lhs_total=total, lhs_rank=ranks[pair.lhs])
                    for pair in rule.senses
                    if pair.lhs in keys
                )
                valid = sum(held[keys[sense]] for sense in {pair.lhs for pair in pairs})
                trials += [Trial(replace(rule, senses=pairs), tokens, valid)] if pairs else []
    return parts


def uncounted(trials):
    """The same trials for a wordnet that orders its senses and has no counts."""

    def bare(rule):
        return replace(rule, senses=tuple(replace(pair, lhs_count=0, lhs_total=0) for pair in rule.senses))

    return [trial._replace(rule=bare(trial.rule)) for trial in trials]


def _halves(trials):
    return [[t for t in trials if zlib.crc32(t.rule.lhs.encode()) % 2 == half] for half in (0, 1)]


def lexsub(graph, folder):
    """An application is valid if someone offered a word of the rule's sense, or of one just above it.

    A sentence whose substitutes fit no sense, or several, says nothing of the sense and is left out.
    """
    offered = defaultdict(list)
    for line in (folder / "lst_all.gold").read_text("latin-1").splitlines():
        if line.strip():
            target, _, answers = line.partition(" :: ")
            word, *_, pos = target.split()[0].split(".")
            votes = (answer.rsplit(" ", 1) for answer in answers.split(";") if answer.strip())
            offered[word, pos].append({substitute: int(count) for substitute, count in votes})
    rules, trials = _rules(graph, {word for word, _ in offered}), []
    for target, sentences in offered.items():
        meant = Counter()
        for votes in sentences:
            support = Counter()
            for rule in rules[target]:
                support.update(dict.fromkeys({pair.lhs for pair in rule.senses}, votes.get(rule.rhs, 0)))
            best = [*support.most_common(2), (None, 0), (None, 0)]
            meant[best[0][0]] += best[0][1] > best[1][1]
        if meant.total():
            valid = (
                sum(meant[sense] for sense in {pair.lhs for pair in rule.senses}) for rule in rules[target]
            )
            trials += [
                Trial(rule, meant.total(), hits) for rule, hits in zip(rules[target], valid, strict=True)
            ]
    return _halves(trials)


def wic_tsv(graph, folder):
    """Each item asks about one sense, found by its definition. Half are true by design, whatever the sense."""
    examples, definitions, labels = (
        (folder / f"train_{name}.txt").read_text("utf-8").splitlines()
        for name in ("examples", "definitions", "labels")
    )
    words = [line.split("\t")[0] for line in examples]
    senses = {
        (rule.lhs, pair.lhs): replace(rule, senses=(pair,))
        for rules in _rules(graph, set(words)).values()
        for rule in rules
        for pair in rule.senses
    }
    glosses = graph.glosses(sense for _, sense in senses)
    defined = {(word, _letters(glosses.get(sense, ""))): rule for (word, sense), rule in senses.items()}
    items = (
        (defined.get((w, _letters(d))), label) for w, d, label in zip(words, definitions, labels, strict=True)
    )
    return _halves([Trial(rule, 1, label == "T") for rule, label in items if rule])


def _letters(text):
    return "".join(filter(str.isalpha, text.lower()))


def kotlerman(graph, folder):
    """The pairs that Lin lists. They have no context, so a true one counts as valid as often as Lin's do."""
    parts = []
    for part in "train", "val":
        labels = {pair[:2]: pair[2] for pair in read_set(folder, "kotlerman2010", part)}
        rules = graph.rules(rhs=sorted({rhs for _, rhs in labels}), exact=True, resource="lin-dep")
        best = {(rule.lhs, rule.rhs): rule for rule in sorted(rules, key=lambda rule: -rule.rank)}
        listed = ((best[pair], label) for pair, label in labels.items() if pair in best)
        parts.append([Trial(rule, 1, VALID_IF_CORRECT * label, rule.rank) for rule, label in listed])
    return parts
