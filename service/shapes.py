"""What the JSON API takes and gives, as OpenAPI shows it, and its pages of results."""

from collections.abc import Sequence
from typing import Generic, TypeVar, cast
from urllib.parse import urlencode

from pydantic import BaseModel, ConfigDict, Field
from starlette.requests import Request

from ..kg.graph import Filters
from ..ontology.relations import CONTEXTS, RELATIONS

MAX_PAGE = 10_000
MAX_OFFSET = 1_000_000
MAX_VALUES = 1000

T = TypeVar("T")


class Given(BaseModel):
    """A request's fields. One that is misspelt is refused, since leaving out a filter would change the answer."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Chosen(Given):
    """The choice of resources."""

    resource: list[str] = Field(
        [], max_length=100, description="A resource, or a selection such as lin-dep:top=50."
    )
    lang: str | None = Field(None, description="The terms' language, such as en or pt.")


class Filtered(Chosen):
    """The filters of `lexent rules`."""

    relation: list[str] = Field(
        [], description=f"What the left side is to the right: {', '.join(RELATIONS)}."
    )
    context: list[str] = Field([], description=f"Where the rule holds: {', '.join(CONTEXTS)}.")
    pos: list[str] = Field([], description="The left side's part of speech: n, v, a or r.")
    min_prior: float | None = Field(None, description="Leave out rules with a lower prior.")
    depth: int | None = Field(None, description="Count chains of up to so many steps as rules.")

    def filters(self) -> Filters:
        return cast(Filters, {name: getattr(self, name) for name in Filters.__annotations__})


class Paged(Given):
    """The part of a list to give."""

    limit: int = Field(100, ge=1, le=MAX_PAGE, description="How many to give.")
    offset: int = Field(0, ge=0, le=MAX_OFFSET, description="How many to skip.")

    def page(self, request: Request, items: Sequence[object], total: int) -> dict[str, object]:
        """These items as a `Page`."""
        following = None
        if (end := self.offset + self.limit) < total:
            kept = [pair for pair in request.query_params.multi_items() if pair[0] != "offset"]
            following = f"{request.scope['path']}?{urlencode([*kept, ('offset', end)])}"
        return {"items": items, "total": total, "offset": self.offset, "limit": self.limit, "next": following}


class Page(BaseModel, Generic[T]):
    """Part of a list."""

    items: list[T]
    total: int = Field(description="How many there are in all.")
    offset: int
    limit: int
    next: str | None = Field(description="The address of the next page, if there is one.")


class Problem(BaseModel):
    """Why a request failed."""

    detail: str
