"""The JSON API for studies: their reports, and people's judgments."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field
from starlette.responses import HTMLResponse, Response

from ..evaluation.annotation import Card, Desk
from ..evaluation.labels import Source
from ..evaluation.tasks import APPLICATIONS, phrase
from .shapes import Given, Page, Paged
from .work import Work

# A report is one file, with its styles and figures inside it, and runs nothing.
_REPORT_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'"


class AtDesk(Given):
    annotator: str = Field(description="Whose answers these are.")
    task: str | None = Field(None, description="applications, rules or generality. Default: the main one.")
    role: Literal["annotator", "gold", "adjudicator"] = "annotator"


class ItemsQuery(Paged, AtDesk):
    pending: bool = Field(False, description="Leave out the items already judged.")


class Judgment(AtDesk):
    question: str = Field(examples=["entails_intermediate"])
    choice: str = Field(examples=["yes"])


class Question(BaseModel):
    name: str
    wording: str
    choices: list[str]
    phrase: str | None = Field(description="What the text may refer to.")
    answer: str | None


class Item(BaseModel):
    """An item as one annotator has it. It says nothing of the resource that led to it."""

    id: str
    shown: dict[str, str]
    questions: list[Question] = Field(description="Those that apply, given the answers so far.")
    done: bool


class Items(Page[Item]):
    task: str
    guide: str


class Study(BaseModel):
    name: str
    task: str
    items: int
    by_people: int
    by_model: int


def _item(desk: Desk, card: Card) -> dict[str, object]:
    questions = [
        {
            "name": question.name,
            "wording": question.wording(card.item),
            "choices": question.choices,
            "phrase": phrase(card.item, question) if desk.task is APPLICATIONS else None,
            "answer": card.answers.get(question.name),
        }
        for question in card.questions
    ]
    shown = desk.task.shown(card.item)
    return {"id": card.item.id, "shown": shown, "questions": questions, "done": card.question is None}


def routes(work: Work) -> APIRouter:
    router, studies = APIRouter(tags=["Studies"]), work.workspace.eval
    one_item = "/api/studies/{study}/items/{item}"

    def desk_of(study: str, at: AtDesk) -> Desk:
        return studies.desk(study, at.annotator, task=at.task, role=at.role)

    @router.get("/api/studies", response_model=list[Study], summary="List studies")
    async def listing() -> Response:
        """Each study's main task, and how many of its items people and a model have labelled."""
        return await work.studies.json(
            lambda: [{name: getattr(one, name) for name in Study.model_fields} for one in studies.list()]
        )

    @router.get("/api/studies/{study}/report", summary="Report on a study")
    async def report(study: str, labels: Source = Source.auto) -> Response:
        """What `lexent eval report --format json` prints."""
        return await work.reports.json(lambda: studies.report(study, labels=labels))

    @router.get("/studies/{study}/report", include_in_schema=False)
    async def report_page(study: str, labels: Source = Source.auto) -> Response:
        def page() -> str:
            from ..evaluation.documents import html

            return html(studies.report(study, labels=labels))

        return HTMLResponse(await work.reports.run(page), headers={"Content-Security-Policy": _REPORT_POLICY})

    @router.get("/api/studies/{study}/items", response_model=Items, summary="List an annotator's items")
    async def items(request: Request, study: str, asked: Annotated[ItemsQuery, Query()]) -> Response:
        """The items in the annotator's own order, with their answers so far."""

        def find() -> object:
            desk = desk_of(study, asked)
            cards = desk.pending() if asked.pending else desk.cards()
            shown = [_item(desk, card) for card in cards[asked.offset : asked.offset + asked.limit]]
            return asked.page(request, shown, len(cards)) | {"task": desk.task.name, "guide": desk.task.guide}

        return await work.studies.json(find)

    @router.get(one_item, response_model=Item, summary="Show an item")
    async def show(study: str, item: str, at: Annotated[AtDesk, Query()]) -> Response:
        """One item, with the annotator's answers."""
        return await work.studies.json(lambda: _item(desk := desk_of(study, at), desk.card(item)))

    @router.put(one_item, response_model=Item, summary="Answer a question")
    async def answer(study: str, item: str, given: Judgment) -> Response:
        """Save or correct one answer. It is on the disk when the reply comes."""
        return await work.studies.json(
            lambda: _item(desk := desk_of(study, given), desk.answer(item, given.question, given.choice))
        )

    @router.delete(one_item, response_model=Item, summary="Withdraw answers")
    async def withdraw(study: str, item: str, at: Annotated[AtDesk, Query()]) -> Response:
        """Take back the annotator's answers about an item, so that it is asked again."""
        return await work.studies.json(lambda: _item(desk := desk_of(study, at), desk.withdraw(item)))

    return router
