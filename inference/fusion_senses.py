"""The hierarchy of senses, read from rules as it is needed. A chain of words would visit every synonym."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from ..kg.rule import Rule

UPWARD_STEPS = ("hypo", "instance")
MAX_HEIGHT = 25

Node = tuple[str, str]
"""A word and one of its senses."""


class Hierarchy:
    """What lies above senses. `fetch` gives the rules of `UPWARD_STEPS` that have some words on the left."""

    def __init__(self, fetch: Callable[[Sequence[str]], Iterable[Rule]]) -> None:
        self._fetch = fetch
        self._known: set[str] = set()
        self._climbed: set[Node] = set()
        self._parents: dict[Node, list[Node]] = {}

    def learn(self, words: Iterable[str], rules: Sequence[Rule]) -> None:
        """Take in all the rules of these left sides, and fetch what lies above their senses."""
        self._add(words, rules)
        level = {(rule.lhs, pair.lhs) for rule in rules for pair in rule.senses}
        while level := level - self._climbed:
            self._climbed |= level
            level = {up for node in level for up in self._parents.get(node, ())}
            if new := sorted({word for word, _ in level} - self._known):
                self._add(new, self._fetch(new))

    def _add(self, words: Iterable[str], rules: Iterable[Rule]) -> None:
        self._known.update(words)
        names: defaultdict[Node, defaultdict[str, list[tuple[int, str]]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for rule in rules:
            for pair in rule.senses if rule.relation in UPWARD_STEPS else ():
                names[rule.lhs, pair.lhs][pair.rhs].append((pair.rhs_senses, rule.rhs))
        # Any word of a sense leads on from it, and the least ambiguous one has the fewest rules to read.
        self._parents |= {
            node: [(min(words)[1], sense) for sense, words in sorted(parents.items())]
            for node, parents in names.items()
        }

    def above(self, word: str, sense: str) -> dict[str, int]:
        """The number of steps to this sense and to each above it, nearest first."""
        steps, level = {sense: 0}, [(word, sense)]
        for height in range(1, MAX_HEIGHT):
            level = [up for node in level for up in self._parents.get(node, ()) if up[1] not in steps]
            if not level:
                break
            steps.update((up, height) for _, up in level)
            level = list(dict.fromkeys(level))
        return steps
