"""The JSON API for words and sentences: scoring pairs, applying rules, and deciding entailment and generality."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field
from starlette.responses import Response

from ..api.workspace import Workspace
from .shapes import MAX_VALUES, Chosen, Given, Page, Paged
from .work import Work

MAX_TEXT = 5000
MAX_SENTENCE_PAIRS = 100


class WordPair(Given):
    lhs: str
    rhs: str


class WordPairs(Chosen):
    pairs: list[WordPair] = Field(max_length=MAX_VALUES, examples=[[{"lhs": "lake", "rhs": "water"}]])
    embeddings: bool = Field(True, description="Use embeddings too, if the context extra is installed.")


class Scored(BaseModel):
    lhs: str
    rhs: str
    score: float = Field(description="From 0 to 1: how surely the left side entails the right.")
    known: bool = Field(description="Whether the resources have both words.")


class ApplyQuery(Paged, Chosen):
    text: str = Field(max_length=MAX_TEXT, description="A sentence, or several.", examples=["I saw a dog."])
    hypothesis: str | None = Field(None, description="Give only the terms of this phrase.")
    relation: list[str] = Field([], description="Use only rules of these relations.")
    depth: int | None = Field(None, description="The most steps in a chain.")
    min_likelihood: float | None = Field(None, description="Default: a fitted threshold.")
    blocked: bool = Field(False, description="Also give what was blocked, and why.")
    keep_offensive: bool = Field(False, description="Keep slurs and obscenities.")


class Application(BaseModel, extra="allow"):
    """A term that a sentence entails, or would entail but for the reason in `blocked`."""

    sentence: int = Field(description="The sentence's number, from 1.")
    term: str
    span: str = Field(description="The words that the rule fires on.")
    start: int
    end: int
    relation: str
    via: list[str]
    polarity: str
    likelihood: float
    blocked: str | None


class Word(BaseModel):
    start: int = Field(description="Counted in code points of its sentence.")
    end: int
    polarity: str = Field(description="upward, downward or neither.")
    reason: str = Field(description="The words that made it so.")


class Sentence(BaseModel):
    text: str
    words: list[Word]


class Applications(Page[Application]):
    sentences: list[Sentence]


class SentencePair(Given):
    text: str = Field(max_length=MAX_TEXT)
    hypothesis: str = Field(max_length=MAX_TEXT)


class SentencePairs(Chosen):
    pairs: list[SentencePair] = Field(
        max_length=MAX_SENTENCE_PAIRS,
        examples=[[{"text": "A poodle barked.", "hypothesis": "A dog barked."}]],
    )

    @property
    def sides(self) -> list[tuple[str, str]]:
        return [(pair.text, pair.hypothesis) for pair in self.pairs]


class EntailsQuery(SentencePairs):
    min_prior: float | None = Field(None, description="Leave out rules with a lower prior.")
    parse: bool | None = Field(None, description="Default: yes for English, if the extra is installed.")


class Proof(BaseModel):
    text: str
    hypothesis: str
    entails: bool
    proof: list[dict[str, object]] = Field(description="Each difference, and whether it is valid.")


class GeneralityQuery(SentencePairs):
    method: str | None = Field(
        None,
        description="graph, or aiss for the method of Pais et al. Default: graph, or aiss with measure or level.",
    )
    measure: str | None = Field(None, description="For aiss: av, bb, cf, co, gi, jm, lp or p.")
    level: str | None = Field(None, description="For aiss: all, content or mwu.")
    corpus: str | None = Field(None, description="Default: the largest in the language.")


class Verdict(BaseModel, extra="allow"):
    """The fields of `lexent generality pair --format json`, which depend on the method."""

    text: str
    hypothesis: str
    generality: bool = Field(description="Whether the text entails the hypothesis, which is more general.")
    reason: str


def _applied(workspace: Workspace, request: Request, asked: ApplyQuery) -> dict[str, object]:
    from ..api.sentences import choose_language
    from ..text.sentences import units

    lang = choose_language(workspace, asked.lang, None).tag
    options = asked.model_dump(exclude={"text", "lang", "limit", "offset"})
    found = workspace.apply(asked.text, lang=lang, **options)
    read = workspace.contexts.get(lang).read([text for _, text in units(asked.text, "sentence", lang)])
    sentences = [
        {
            "text": sentence.text,
            "words": [
                {"start": word.start, "end": word.end, "polarity": mark.polarity, "reason": mark.reason}
                for word, mark in zip(sentence.tokens, sentence.marks, strict=True)
            ],
        }
        for sentence in read
    ]
    shown = [one.as_dict() for one in found[asked.offset : asked.offset + asked.limit]]
    return asked.page(request, shown, len(found)) | {"sentences": sentences}


def routes(work: Work) -> APIRouter:
    router, workspace = APIRouter(prefix="/api", tags=["Words and sentences"]), work.workspace

    @router.post("/score", response_model=list[Scored], summary="Score pairs of words")
    async def score(given: WordPairs) -> Response:
        """A score for each pair, in order, whether or not a rule joins its words."""
        pairs = [(pair.lhs, pair.rhs) for pair in given.pairs]
        return await work.texts.json(lambda: workspace.score(pairs, **given.model_dump(exclude={"pairs"})))

    @router.get("/apply", response_model=Applications, summary="Apply rules to a text")
    async def apply(request: Request, asked: Annotated[ApplyQuery, Query()]) -> Response:
        """The terms that a text entails, sentence by sentence and best first, and each word's polarity."""
        return await work.texts.json(lambda: _applied(workspace, request, asked))

    @router.post("/entails", response_model=list[Proof], summary="Prove entailment")
    async def entails(given: EntailsQuery) -> Response:
        """For each pair, in order, whether the text entails the hypothesis, and why."""

        def prove() -> object:
            found = workspace.entailment.pairs(given.sides, **given.model_dump(exclude={"pairs"}))
            return [proof.as_dict() for proof in found]

        return await work.texts.json(prove)

    @router.post("/generality", response_model=list[Verdict], summary="Decide generality")
    async def generality(given: GeneralityQuery) -> Response:
        """For each pair, in order, whether the hypothesis is more general than its text."""

        def decide() -> object:
            found = workspace.generality.classify(given.sides, jobs=1, **given.model_dump(exclude={"pairs"}))
            return [verdict.as_dict() for verdict in found]

        return await work.texts.json(decide)

    return router
