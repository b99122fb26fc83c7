"""The JSON API for rules, chains and resources."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from msgspec.structs import asdict
from pydantic import BaseModel, Field
from starlette.responses import Response

from ..api.hints import why_no_rules
from ..kg.graph import RuleGraph
from ..kg.rule import best_rules
from ..kg.selection import Selection
from .shapes import MAX_VALUES, Filtered, Page, Paged
from .work import Work

_TERMS_OF_A_LOOKUP = 4


class RulesQuery(Paged, Filtered):
    rhs: list[str] = Field([], max_length=MAX_VALUES, description="The entailed term.", examples=[["water"]])
    lhs: list[str] = Field([], max_length=MAX_VALUES, description="The entailing term.")
    hint: bool = Field(False, description="If nothing is found, say why. That takes longer.")

    @property
    def is_lookup(self) -> bool:
        """Whether the answer takes a bounded few queries to the store."""
        depths = [self.depth, *(Selection.parse(one).depth for one in self.resource)]
        return 0 < len(self.rhs + self.lhs) <= _TERMS_OF_A_LOOKUP and all(d in (None, 1) for d in depths)


_REPEATABLE = {name for name, field in RulesQuery.model_fields.items() if field.annotation == list[str]}


class ExplainQuery(Filtered):
    lhs: str = Field(description="The entailing term.", examples=["lake"])
    rhs: str = Field(description="The entailed term.", examples=["water"])
    limit: int = Field(3, ge=1, le=100, description="How many chains to give.")


class Rule(BaseModel):
    """`lhs ⇒ rhs`."""

    lhs: str
    rhs: str
    pos: str | None
    relation: str
    contexts: list[str]
    prior: float = Field(description="The chance that an application is valid.")
    weight: float = Field(description="The rule's standing, by which lists are sorted.")
    resource: str
    lang: str
    score: float | None = Field(description="The source's own score.")
    rank: int | None
    senses: list[dict[str, str]]
    sense_sensitive: bool
    offensive: bool
    usage: list[str]
    sources: list[str]
    via: list[str] = Field(description="The terms in between, for a chain.")


class Rules(Page[Rule]):
    hint: str | None = None


class Step(BaseModel):
    """A rule in a chain. `sense` and `gloss` are those of its right side."""

    lhs: str
    rhs: str
    relation: str
    contexts: list[str]
    resource: str
    lhs_sense: str | None
    sense: str | None
    gloss: str | None


class Chain(BaseModel):
    terms: list[str]
    relation: str
    contexts: list[str]
    prior: float
    steps: list[Step]


class Resource(BaseModel, extra="allow"):
    name: str
    rules: int
    title: str
    licence: str
    langs: list[str]
    relations: dict[str, int] = Field(description="The number of rules of each relation.")


async def respond(work: Work, request: Request) -> Response:
    """Answer `/api/rules` as its route does."""
    given: dict[str, Any] = {}
    for name, value in request.query_params.multi_items():
        if name in _REPEATABLE:
            given.setdefault(name, []).append(value)
        else:
            given[name] = value
    return await _rules(work, request, RulesQuery.model_validate(given))


async def _rules(work: Work, request: Request, asked: RulesQuery) -> Response:
    filters = asked.filters()

    def find(graph: RuleGraph) -> dict[str, object]:
        found = graph.iter_rules(asked.rhs or None, asked.lhs or None, **filters)
        best, total = best_rules(found, asked.offset + asked.limit)
        page = asked.page(request, [rule.as_dict() for rule in best[asked.offset :]], total)
        if asked.hint and not total:
            page["hint"] = why_no_rules(graph, asked.rhs, asked.lhs, **filters)
        return page

    if asked.is_lookup and not asked.hint:
        return await work.lookups.json(lambda: find(work.workspace))
    return await work.searches.json(lambda: find(work.hurried()))


def routes(work: Work) -> APIRouter:
    router = APIRouter(prefix="/api", tags=["Rules"])

    @router.get("/rules", response_model=Rules, summary="List rules")
    async def rules(request: Request, asked: Annotated[RulesQuery, Query()]) -> Response:
        """Rules by falling weight, as `lexent rules` gives them. A parameter that takes a list may be repeated."""
        return await _rules(work, request, asked)

    @router.get("/explain", response_model=list[Chain], summary="Explain an entailment")
    async def explain(asked: Annotated[ExplainQuery, Query()]) -> Response:
        """The likeliest chains of rules from one term to another, with the sense that each step arrives at."""

        def find() -> object:
            graph = work.hurried()
            return graph.describe_chains(
                graph.explain(asked.lhs, asked.rhs, limit=asked.limit, **asked.filters())
            )

        return await work.searches.json(find)

    @router.get("/resources", response_model=list[Resource], summary="List resources")
    async def resources() -> Response:
        """What is loaded, with versions, licences and counts."""
        return await work.lookups.json(
            lambda: [{"rules": one.size, **asdict(one)} for one in work.workspace.resources()]
        )

    return router
