"""What a study records of its design and its sample: all that a report needs, but for the judgments."""

from collections.abc import Iterator

import msgspec

from ..errors import InputError
from ..kg.resource import Resource
from ..kg.rule import Rule
from ..plurals import counted

BASELINE = ""
"""In place of a resource's name: the texts that hold a hypothesis's own words."""


class Design(msgspec.Struct, frozen=True, kw_only=True):
    """The options of a study. With the same corpus and resources, one design gives one sample.

    Attributes:
        resources: The name of each row of the report: a selection, or a selection with a check.
        per_rule: The most texts sampled for each rule, and for each hypothesis's baseline.
        budget: The most items in the study.
    """

    corpus: str
    hypotheses: tuple[str, ...]
    resources: tuple[str, ...]
    per_rule: int = 10
    budget: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if not self.resources:
            raise InputError("Name a resource to evaluate, as in --resource wn-d.")
        if not self.hypotheses:
            raise InputError("There are no hypotheses. Give one on each line, such as: water pollution")
        if self.per_rule < 1 or (self.budget is not None and self.budget < 1):
            raise InputError("--per-rule and --budget must be at least 1.")
        if not 0 <= self.seed < 2**63:
            raise InputError("--seed must be a whole number from 0 to 2^63 - 1.")

    def differences(self, other: "Design") -> list[str]:
        """The options in which two designs differ."""
        differing = (name for name in self.__struct_fields__ if getattr(self, name) != getattr(other, name))
        return [name.replace("_", "-") for name in differing]


class Application(msgspec.Struct, frozen=True, array_like=True):
    """A sampled text for one rule.

    Attributes:
        text: The text's id in the corpus.
        rivals: The earlier strata of the cell that retrieve this text too, and have first claim to its yield.
        shared: Whether a rule of another selection in the study retrieves this text.
    """

    text: int
    item: str
    rivals: tuple[int, ...] = ()
    shared: bool = False


class Stratum(msgspec.Struct, frozen=True):
    """A distinct pair of terms applied to one hypothesis, with the texts sampled for it.

    Attributes:
        rules: The resource's rules for the pair: one per relation and part of speech. The baseline has none.
        rank: The least `top` at which the selection keeps the pair.
        matches: How many texts the intermediate hypothesis retrieves.
        chance: The probability that any one of them is in the sample.
    """

    intermediate: str
    rules: tuple[Rule, ...]
    rank: int
    matches: int
    chance: float
    applications: tuple[Application, ...]

    @property
    def pair(self) -> tuple[str, str]:
        """The left and the right side."""
        return self.rules[0].lhs, self.rules[0].rhs


class Cell(msgspec.Struct, frozen=True):
    """One resource on one hypothesis.

    Attributes:
        rules: How many pairs of terms were fetched.
        texts: How many distinct texts they retrieve.
        strata: The pairs that retrieve a text, by falling chance.
        kept: The share of the texts drawn for them that the budget admitted. Their chances include it.
    """

    resource: str
    hypothesis: str
    rules: int
    texts: int
    strata: tuple[Stratum, ...]
    kept: float = 1.0

    @property
    def items(self) -> list[str]:
        """The item of each sampled application."""
        return [application.item for stratum in self.strata for application in stratum.applications]


class Origin(msgspec.Struct, frozen=True, kw_only=True):
    """What a sample was drawn from, as it stood at the time.

    Attributes:
        resources: The resource of each row.
        hindered: For some rows, the rules that capitals or plurals keep from the hypotheses or from texts.
    """

    corpus_digest: str = ""
    corpus_size: int = 0
    lang: str = "en"
    resources: dict[str, Resource] = {}
    lexent: str = ""
    hindered: dict[str, list[str]] = {}


class Sample(msgspec.Struct, frozen=True):
    """The result of Mirkin et al.'s steps 1 to 3."""

    design: Design
    origin: Origin
    cells: tuple[Cell, ...]

    def of(self, resource: str) -> list[Cell]:
        """A row's cells, in the order of the hypotheses."""
        return [cell for cell in self.cells if cell.resource == resource]

    def warnings(self) -> Iterator[str]:
        """What makes a row look worse than its resource may be."""
        for row in self.design.resources:
            if rules := self.origin.hindered.get(row):
                yield (
                    f"Capitals or plurals keep {counted(len(rules), 'rule')} of {row} from these hypotheses or "
                    f"from texts, such as {', '.join(rules[:3])}. If they are only the table's style, load it "
                    "again with --tidy, and sample with --resample."
                )
            if not any(cell.texts for cell in self.of(row)):
                yield f"No rule of {row} retrieves a text. Choose hypotheses with its right sides in them."


class Coverage(msgspec.Struct, frozen=True):
    """How far one resource reaches, before any judging.

    Attributes:
        hypotheses: How many hypotheses it retrieves a text for.
        matching_rules: How many of its rules retrieve a text.
        items: How many items its sample has. Other resources may share them.
    """

    resource: str
    hypotheses: int
    rules: int
    matching_rules: int
    texts: int
    items: int

    @classmethod
    def of(cls, sample: Sample, resource: str) -> "Coverage":
        """The coverage of one row, or of the baseline."""
        cells = sample.of(resource)
        return cls(
            resource or "(baseline)",
            sum(cell.texts > 0 for cell in cells),
            sum(cell.rules for cell in cells),
            sum(len(cell.strata) for cell in cells) if resource else 0,
            sum(cell.texts for cell in cells),
            len({item for cell in cells for item in cell.items}),
        )
