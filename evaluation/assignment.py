"""The order in which people meet the items, and who gets which."""

import hashlib
from collections.abc import Iterable, Sequence
from itertools import groupby

import msgspec

from ..errors import InputError
from .tasks import Item


def shuffled(items: Iterable[Item], seed: int) -> list[Item]:
    """The items in a random order, so that any first part is a random subset. A text's items stay together."""

    def key(item: Item) -> tuple[bytes, str]:
        return hashlib.blake2b(msgspec.json.encode([seed, item.text, item.hypothesis])).digest(), item.id

    return sorted(items, key=key)


class Assignment(msgspec.Struct, frozen=True):
    """A split of the work.

    Attributes:
        overlap: The share of the items that every annotator judges.
        votes: How many annotators judge each of the others.
        limit: If set, only a random subset of this many items is shared out.
    """

    annotators: tuple[str, ...]
    overlap: float = 0.2
    votes: int = 1
    limit: int | None = None

    def __post_init__(self) -> None:
        if not self.annotators or len(set(self.annotators)) < len(self.annotators):
            raise InputError("Name each annotator once, as in --annotator a --annotator b.")
        if not 0 <= self.overlap <= 1:
            raise InputError(f"--overlap is a share from 0 to 1, such as 0.2, not {self.overlap:g}.")
        if not 1 <= self.votes <= len(self.annotators):
            raise InputError(f"--votes runs from 1 to the number of annotators, {len(self.annotators)}.")
        if self.limit is not None and self.limit < 1:
            raise InputError("--limit must be at least 1.")

    def shares(self, items: Sequence[Item]) -> dict[str, set[str]]:
        """The ids that each annotator is to judge, of shuffled `items`."""
        items = items[: self.limit]
        common = round(self.overlap * len(items))
        shares = {name: {item.id for item in items[:common]} for name in self.annotators}
        for _, group in groupby(items[common:], key=lambda item: (item.text, item.hypothesis)):
            ids = [item.id for item in group]
            for share in sorted(shares.values(), key=len)[: self.votes]:
                share.update(ids)
        return shares
