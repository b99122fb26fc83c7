"""Bias and coverage of a study's estimates in simulated corpora whose truth is known, and what a model saves.

    python benchmarks/simulation.py [--runs 200]

Each run makes new hypotheses, rules and texts, then samples and estimates with the code that real studies use.
"""

import argparse
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

import numpy as np

from lexent.cli.common import Format, emit
from lexent.evaluation.assignment import shuffled
from lexent.evaluation.labels import Labels, Source, by_hypothesis
from lexent.evaluation.results import result
from lexent.evaluation.retrieval import Population, Retrieved
from lexent.evaluation.sample import BASELINE, Design, Origin, Sample
from lexent.evaluation.sampling import draw
from lexent.evaluation.tasks import Item, Verdict
from lexent.kg.rule import Rule

HYPOTHESES = tuple(f"h{number}" for number in range(25))
PER_RULE = 10
SHARES = ("precision", "weighted_precision", "recall_share")
#: The mean number of rules that match for a hypothesis, and the Beta distribution of their validity.
RESOURCES = {"precise": (6, (1.2, 1.0)), "noisy": (25, (0.5, 1.4))}
BUDGETS = (200, 300, 600, 1500)
ACCURACIES = (0.7, 0.8, 0.9, 0.95)
CHECKED = 300


@dataclass
class World:
    """Texts by number, what each entails, and what each rule retrieves."""

    populations: list[Population]
    entails: dict[tuple[int, str], bool]

    def verdict(self, text: int, intermediate: str, hypothesis: str) -> Verdict:
        return verdict(self.entails, text, intermediate, hypothesis)


def verdict(entails: dict[tuple[int, str], bool], text: int, intermediate: str, hypothesis: str) -> Verdict:
    if intermediate != hypothesis and not entails[text, intermediate]:
        return Verdict.DISCARDED
    return Verdict.VALID if entails[text, hypothesis] else Verdict.INVALID


def make_world(generator: np.random.Generator) -> World:
    """Rules match a heavy-tailed number of texts, and a fifth of a rule's texts are another rule's too."""
    world, made = World([], {}), 0

    def texts(count: int, hypothesis: str, chance: float) -> list[int]:
        nonlocal made
        new = list(range(made, made := made + count))
        world.entails.update(
            zip(((text, hypothesis) for text in new), generator.random(count) < chance, strict=True)
        )
        return new

    for hypothesis in HYPOTHESES:
        direct = texts(int(generator.lognormal(3.3, 1.0)), hypothesis, generator.beta(6, 2))
        strata = [Retrieved(hypothesis, (), 0, np.array(direct))] if direct else []
        world.populations.append(Population(BASELINE, BASELINE, hypothesis, 0, strata))
        seen: list[int] = []
        for name, (rules, validity) in RESOURCES.items():
            strata = []
            for number in range(generator.poisson(rules * generator.gamma(4, 1 / 4))):
                size = 1 + int(generator.lognormal(1.0, 1.3))
                old = generator.choice(
                    seen, min(generator.binomial(size, 0.2), len(seen)), replace=False
                ).tolist()
                new = texts(size - len(old), hypothesis, generator.beta(*validity))
                seen += new
                ids, intermediate = sorted(old + new), f"{name}{number} {hypothesis}"
                entailed = generator.random(size) < generator.beta(3, 2)
                world.entails.update(zip(((text, intermediate) for text in ids), entailed, strict=True))
                strata.append(
                    Retrieved(intermediate, (Rule(intermediate, hypothesis),), number + 1, np.array(ids))
                )
            world.populations.append(Population(name, name, hypothesis, len(strata), strata))
    return world


def truth(world: World, resource: str) -> np.ndarray:
    """The measures with every text judged. The paper's precision weighs a rule by its sample's size."""
    rows, baseline = [], {}
    for population in world.populations:
        if population.row not in (BASELINE, resource):
            continue
        cases = [
            (text, world.verdict(text, s.intermediate, population.hypothesis), min(1, PER_RULE / len(s.ids)))
            for s in population.strata
            for text in s.ids.tolist()
        ]
        entailing = [(text, said == Verdict.VALID, chance) for text, said, chance in cases if said]
        found = len({text for text, valid, _ in entailing if valid})
        if population.row == BASELINE:
            baseline[population.hypothesis] = found
            continue
        valid, chances = [valid for _, valid, _ in entailing], [chance for *_, chance in entailing]
        precisions = [np.average(valid, weights=chances), np.mean(valid)] if entailing else [np.nan] * 2
        total = found + baseline[population.hypothesis]
        rows.append([*precisions, found / total if total else np.nan])
    return np.nanmean(rows, axis=0)


def sampled(world: World, seed: int, budget: int | None) -> tuple[Sample, list[Item]]:
    design = Design(corpus="", hypotheses=HYPOTHESES, resources=tuple(RESOURCES), budget=budget, seed=seed)
    cells, items = draw(world.populations, lambda ids: map(str, ids), design)
    return Sample(design, Origin(), cells), shuffled(items, seed)


def judged(entails: dict[tuple[int, str], bool], items: list[Item]) -> dict[str, Verdict]:
    return {item.id: verdict(entails, int(item.text), item.intermediate, item.hypothesis) for item in items}


def mistaken(world: World, accuracy: float, generator: np.random.Generator) -> dict[tuple[int, str], bool]:
    """A judge that says yes too readily: it errs on a no three times as often as on a yes."""
    right = np.array(list(world.entails.values()))
    error = (1 - accuracy) / (3 - 2 * right.mean())
    wrong = generator.random(len(right)) < np.where(right, error, 3 * error)
    return dict(zip(world.entails, (right ^ wrong).tolist(), strict=True))


def estimated(sample: Sample, labels: Labels) -> np.ndarray:
    """By resource and measure: the estimate and the ends of its interval."""
    results = [
        result(values, HYPOTHESES, sample.design.seed) for values in by_hypothesis(sample, labels).values()
    ]
    return np.array([[(getattr(one, name), *one.intervals[name]) for name in SHARES] for one in results])


def run(seed: int) -> tuple[np.ndarray, int, dict[tuple[str, float | None], np.ndarray]]:
    generator = np.random.default_rng(seed)
    world = make_world(generator)
    whole, items = sampled(world, seed, None)
    estimates = {("people", None): estimated(whole, Labels(Source.people, judged(world.entails, items)))}
    capped = {budget: sampled(world, seed, budget) for budget in BUDGETS}
    for budget, (sample, part) in capped.items():
        estimates["people", budget] = estimated(sample, Labels(Source.people, judged(world.entails, part)))
    people = judged(world.entails, items[:CHECKED])
    for accuracy in ACCURACIES:
        answers = mistaken(world, accuracy, generator)
        model = judged(answers, items)
        estimates["corrected", accuracy] = estimated(whole, Labels(Source.corrected, people, model))
        if accuracy == 0.8:
            estimates["model", accuracy] = estimated(whole, Labels(Source.model, {}, model))
        sample, part = capped[1500]
        labels = Labels(Source.corrected, judged(world.entails, part[:CHECKED]), judged(answers, part))
        estimates["corrected, budget 1500", accuracy] = estimated(sample, labels)
    return np.array([truth(world, name) for name in RESOURCES]), len(items), estimates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=2000)
    arguments = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        seeds = range(arguments.first_seed, arguments.first_seed + arguments.runs)
        truths, sizes, runs = zip(*pool.map(run, seeds), strict=True)
    real = np.array(truths)
    rows, errors = [], defaultdict(list)
    for labels, setting in sorted(runs[0], key=lambda key: key[0], reverse=True):
        estimate, low, high = np.moveaxis(np.array([one[labels, setting] for one in runs]), -1, 0)
        bias = (estimate - real).mean(axis=0)
        row = {"labels": labels, "budget or accuracy": setting}
        row |= {
            f"bias: {name}": float(max(column, key=abs)) for name, column in zip(SHARES, bias.T, strict=True)
        }
        for name, target in (("these", real), ("all", real.mean(axis=0))):
            row[f"covers {name}"] = float(((low <= target) & (target <= high)).mean(axis=0).min())
        rows.append(row)
        errors[labels].append(np.sqrt(((estimate - real) ** 2).mean(axis=(0, 1))))
    print(
        f"{arguments.runs} runs, {np.mean(sizes):,.0f} items each with no budget. People check {CHECKED} of a model's."
    )
    print(
        "The worse resource's bias, and the worst coverage of the truth for these hypotheses and for all like them:"
    )
    emit(rows, Format.table)

    print(
        f"\nThe budget at which people alone are as exact (root mean square error) as {CHECKED} checks of a model:"
    )
    alone = np.log(errors["people"][1:])[::-1]
    worth = [
        {"labels": labels, "accuracy": accuracy}
        | {
            name: round(np.exp(np.interp(np.log(error[place]), alone[:, place], np.log(BUDGETS)[::-1])))
            for place, name in enumerate(SHARES)
        }
        for labels in ("corrected", "corrected, budget 1500")
        for accuracy, error in zip(ACCURACIES, errors[labels], strict=True)
    ]
    emit(worth, Format.table)


if __name__ == "__main__":
    main()
