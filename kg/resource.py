"""What a loader hands over, and what the graph knows of a resource once it is loaded."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

import msgspec

from ..errors import InputError, NotFoundError
from ..plurals import counted
from .rule import Rule
from .selection import Selection


class Provenance(msgspec.Struct, frozen=True, kw_only=True):
    """Where a resource's rules come from.

    Attributes:
        origin: The file, download or corpus that was read.
        rebuilt: Whether lexent made the resource again by its published method, in place of reading it.
        parameters: The options that shaped the rules.
        derived_from: The digest, at the time, of each resource that this one was made from.
    """

    title: str = ""
    version: str = ""
    licence: str = ""
    citation: str = ""
    origin: str = ""
    rebuilt: bool = False
    parameters: dict[str, str] = {}
    derived_from: dict[str, str] = {}


class Source(msgspec.Struct, frozen=True):
    """A loader's result. `glosses` and `skipped` are read after `rules`, so they may fill as it streams.

    Attributes:
        glosses: The definition of each sense that the rules name.
        skipped: How many of the source's items gave no rule, by reason.
    """

    rules: Iterable[Rule]
    provenance: Provenance = Provenance()
    glosses: Mapping[str, str] = {}
    skipped: Counter[str] = msgspec.field(default_factory=Counter)


class Resource(Provenance, frozen=True, kw_only=True):
    """A loaded resource.

    Attributes:
        method: The loader or builder that made it.
        digest: A hash of its rules and their evidence.
        relations: The number of rules of each relation.
        scores_are_counts: Whether every score is a whole number, and so is read as a count of sightings.
        top_k: If set, only this many rules were kept for each right side.
        only_rhs: If set, only these right sides (in lower case) were kept.
    """

    name: str
    method: str = ""
    digest: str = ""
    loaded_at: str = ""
    langs: tuple[str, ...] = ()
    relations: dict[str, int] = {}
    skipped: dict[str, int] = {}
    scores_are_counts: bool = False
    top_k: int | None = None
    only_rhs: tuple[str, ...] | None = None

    @property
    def size(self) -> int:
        """The number of rules."""
        return sum(self.relations.values())

    @property
    def restrictions(self) -> str:
        """How the load was restricted, in words, or an empty string if it is whole."""
        limits = [
            f"top {self.top_k} per right side" if self.top_k else "",
            f"{counted(len(self.only_rhs), 'right side')} only" if self.only_rhs is not None else "",
        ]
        return ", ".join(filter(None, limits))

    def require_coverage(self, selection: Selection, terms: Iterable[str]) -> None:
        """Refuse a selection that asks, for these right sides, for more than this resource was loaded with."""
        if self.only_rhs is not None:
            if (selection.depth or 1) > 1:
                problem = "chains pass through other right sides. Load it again without --only-rhs"
            elif missing := sorted({term.lower() for term in terms}.difference(self.only_rhs)):
                problem = f"lacks {', '.join(missing)}. Load it again with these in --only-rhs, or whole"
            else:
                problem = ""
            if problem:
                raise InputError(
                    f"{self.name} was loaded for {counted(len(self.only_rhs), 'right side')}, and {problem}."
                )
        if self.top_k and (selection.top or 0) > self.top_k:
            raise InputError(
                f"{selection} asks for more than the {counted(self.top_k, 'rule')} per right side that {self.name} was "
                "loaded with. Load it again with a higher --top-k."
            )


def missing_resource(name: str, loaded: Collection[str]) -> NotFoundError:
    """The error for a name that is not among the loaded ones."""
    if loaded:
        # The selection wn-d stands for wordnet, so its user may never have typed this name.
        remedy = " Add it with: lexent load wordnet" if name == "wordnet" else ""
        return NotFoundError(f"No resource is named {name!r}. Loaded: {', '.join(loaded)}.{remedy}")
    return NotFoundError(f"No resource is named {name!r}. The workspace is empty: try 'lexent load wordnet'.")
