"""Drawing the texts to judge, so that each one's chance of being drawn is known.

Each text gets one random key per hypothesis, and each rule takes its texts with the least keys. That is a
simple random sample for every rule, and rules and resources that retrieve the same texts draw the same ones,
which are then judged once. A budget thins each cell's texts by a second key.
"""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from ..errors import InputError
from .retrieval import Ids, Population, Retrieved
from .sample import Application, Cell, Design, Stratum
from .tasks import APPLICATIONS, RULES, Item

Texts = Callable[[list[int]], Iterable[str]]


def random_keys(ids: Ids, *salt: object) -> NDArray[np.uint64]:
    """A key for each id that depends on nothing but the id and the salt (the SplitMix64 generator)."""
    start = np.frombuffer(hashlib.blake2b(repr(salt).encode(), digest_size=8).digest(), dtype="<u8")
    keys = start + ids.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(keys ^ (keys >> np.uint64(31)), dtype=np.uint64)


def _shuffled(ids: Ids, *salt: object) -> Ids:
    return ids[np.argsort(random_keys(ids, *salt))]


@dataclass(frozen=True)
class _Draw:
    """A cell's sample before the budget. `queue` has its texts in the order in which a budget admits them."""

    cell: Cell
    queue: list[int]
    items: dict[int, list[Item]]


def draw(
    populations: Iterable[Population], texts: Texts, design: Design
) -> tuple[tuple[Cell, ...], list[Item]]:
    """Sample the populations, which come grouped by hypothesis. Returns the cells and their distinct items."""
    draws = []
    for _, group in groupby(populations, key=lambda population: population.hypothesis):
        rows = [(population, _joined(stratum.ids for stratum in population.strata)) for population in group]
        for population, _ in rows:
            others = _joined(theirs for other, theirs in rows if other.selection != population.selection)
            draws.append(_draw_cell(population, others, texts, design))
    sizes = _allocate(draws, design.budget)
    cells = tuple(_thinned(drawn, size) for drawn, size in zip(draws, sizes, strict=True))
    items = {
        item.id: item
        for drawn, size in zip(draws, sizes, strict=True)
        for text in drawn.queue[:size]
        for item in drawn.items[text]
    }
    return cells, list(items.values())


def rule_items(cells: Iterable[Cell]) -> list[Item]:
    """An item for each distinct rule that has a sampled application, to be labelled for Table 2."""
    pairs = (s.pair for cell in cells for s in cell.strata if s.rules and s.applications)
    return [Item.of(RULES, *pair) for pair in dict.fromkeys(pairs)]


def _joined(parts: Iterable[Ids]) -> Ids:
    return np.concatenate([np.empty(0, dtype=np.int64), *parts])


def _draw_cell(population: Population, others: Ids, texts: Texts, design: Design) -> _Draw:
    hypothesis = population.hypothesis
    strata = sorted(population.strata, key=lambda s: (-s.share, len(s.ids), s.intermediate))
    picks = [_shuffled(s.ids, design.seed, hypothesis, "rule")[: design.per_rule] for s in strata]
    picked = np.unique(_joined(picks))
    wording = dict(zip(picked.tolist(), texts(picked.tolist()), strict=True))
    shared = set(picked[np.isin(picked, others)].tolist())
    retrievers = _retrievers(strata, picked)
    items: dict[int, list[Item]] = {text: [] for text in wording}
    sampled = []
    for place, (stratum, pick) in enumerate(zip(strata, picks, strict=True)):
        applications = []
        for text in sorted(pick.tolist()):
            item = Item.of(APPLICATIONS, wording[text], hypothesis, stratum.intermediate)
            items[text].append(item)
            rivals = tuple(rival for rival in retrievers[text] if rival < place)
            applications.append(Application(text, item.id, rivals, text in shared))
        matches = len(stratum.ids)
        sampled.append(
            Stratum(
                stratum.intermediate,
                stratum.rules,
                stratum.rank,
                round(matches / stratum.share),
                stratum.share * len(pick) / matches,
                tuple(applications),
            )
        )
    cell = Cell(population.row, hypothesis, population.rules, _distinct(strata), tuple(sampled))
    return _Draw(cell, _shuffled(picked, design.seed, hypothesis, "budget").tolist(), items)


def _distinct(strata: Sequence[Retrieved]) -> int:
    """How many texts the strata, which come by falling share, stand for."""
    _, first = np.unique(_joined(stratum.ids for stratum in strata), return_index=True)
    return round(float(np.repeat([1 / s.share for s in strata], [len(s.ids) for s in strata])[first].sum()))


def _retrievers(strata: Sequence[Retrieved], picked: Ids) -> dict[int, list[int]]:
    """For each picked text, the strata that retrieve it, whether or not they drew it."""
    ids = _joined(stratum.ids for stratum in strata)
    places = np.repeat(np.arange(len(strata)), [len(stratum.ids) for stratum in strata])
    wanted = np.isin(ids, picked)
    found: dict[int, list[int]] = {}
    for text, place in zip(ids[wanted].tolist(), places[wanted].tolist(), strict=True):
        found.setdefault(text, []).append(place)
    return found


def _allocate(draws: Sequence[_Draw], budget: int | None) -> list[int]:
    """How many texts each cell keeps. Cells take turns, since each counts the same in a macro-average."""
    if budget is None:
        return [len(drawn.queue) for drawn in draws]
    needed = len({item.id for drawn in draws for text in drawn.queue[:1] for item in drawn.items[text]})
    if needed > budget:
        raise InputError(
            f"A budget of {budget:,} cannot cover one text for each resource and hypothesis. "
            f"Raise --budget to at least {needed:,}, or use fewer hypotheses."
        )
    sizes = [0] * len(draws)
    taken: set[str] = set()
    for turn, texts in enumerate(zip_longest(*(drawn.queue for drawn in draws))):
        for place, text in enumerate(texts):
            # A cell stops at its first text that does not fit: skipping it would favour cheap texts.
            if text is not None and sizes[place] == turn:
                new = {item.id for item in draws[place].items[text]} - taken
                if len(taken) + len(new) <= budget:
                    taken |= new
                    sizes[place] += 1
    return sizes


def _thinned(drawn: _Draw, size: int) -> Cell:
    cell = drawn.cell
    if size == len(drawn.queue):
        return cell
    kept = set(drawn.queue[:size])
    strata = tuple(
        replace(
            stratum,
            chance=stratum.chance * size / len(drawn.queue),
            applications=tuple(a for a in stratum.applications if a.text in kept),
        )
        for stratum in cell.strata
    )
    return replace(cell, strata=strata, kept=size / len(drawn.queue))
