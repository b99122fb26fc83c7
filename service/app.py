"""The service as an ASGI application."""

from collections.abc import Sequence

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from .. import __version__, errors
from ..api.workspace import Workspace
from . import pages, rules, sparql, studies, texts
from .guard import HEALTH, Guard
from .settings import Settings
from .shapes import Problem
from .work import Work

MAX_BODY_BYTES = 4 << 20

_EXPECTED = errors.LexentError, HTTPException, RequestValidationError, ValidationError
_STATUS = {
    errors.InputError: 400,
    errors.NotFoundError: 404,
    errors.MissingExtraError: 501,
    errors.EndpointError: 502,
    errors.DownloadError: 502,
    errors.BusyError: 503,
    errors.QueryTimeoutError: 504,
}


def create_app(workspace: Workspace, settings: Settings) -> ASGIApp:
    """The SPARQL endpoint, the JSON API and the pages of a workspace, behind the checks that `settings` ask for."""
    work = Work(workspace, settings.timeout)
    app = FastAPI(
        title="lexent",
        version=__version__,
        summary="Lexical entailment rules, such as lake ⇒ water, from one typed RDF graph.",
        # FastAPI's own pages of documentation load their scripts from another site.
        docs_url=None,
        redoc_url=None,
        responses={"4XX": {"model": Problem}, "5XX": {"model": Problem}},
    )
    for part in rules, sparql, texts, studies:
        app.include_router(part.routes(work))
    app.include_router(pages.routes())
    app.mount("/static", StaticFiles(packages=[(__package__, "static")]))

    @app.head(HEALTH, include_in_schema=False)
    @app.get(HEALTH, tags=["Service"], summary="Check health")
    async def health() -> Response:
        """200 if the graph can be read, and 503 if not. It needs no token."""
        try:
            await work.lookups.run(workspace.resources)
        except errors.LexentError:
            return JSONResponse({"status": "unavailable"}, 503)
        return JSONResponse({"status": "ok"})

    for kind in _EXPECTED:
        app.add_exception_handler(kind, _problem)
    service: ASGIApp = RequestBodyLimitMiddleware(_with_shortcuts(app, work), MAX_BODY_BYTES)
    if settings.origins:
        origins = [origin.lower() for origin in settings.origins]
        service = CORSMiddleware(service, origins, allow_methods=["*"], allow_headers=["*"])
    return Guard(service, settings)


def _with_shortcuts(app: FastAPI, work: Work) -> ASGIApp:
    """`app`, but for lookups, which go straight to their handlers. FastAPI's way there costs more than they do."""
    handlers = {
        ("GET", "/api/rules"): rules.respond,
        ("GET", "/sparql"): sparql.respond,
        ("POST", "/sparql"): sparql.respond,
    }

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        answer: ASGIApp = app
        if scope["type"] == "http" and (handler := handlers.get((scope["method"], scope["path"]))):
            request = Request(scope, receive)
            try:
                answer = await handler(work, request)
            except _EXPECTED as error:
                answer = await _problem(request, error)
            except ClientDisconnect:
                return
        await answer(scope, receive, send)

    return dispatch


async def _problem(request: Request, error: Exception) -> Response:
    """An error as JSON for the API, and as plain text elsewhere."""
    headers = {"Retry-After": "1"} if isinstance(error, errors.BusyError) else {}
    if isinstance(error, HTTPException):
        status, detail, headers = error.status_code, error.detail, dict(error.headers or {})
    elif isinstance(error, RequestValidationError | ValidationError):
        status, detail = 400, " ".join(_fault(one["loc"], one["msg"]) for one in error.errors()[:5])
    else:
        status = next((code for kind, code in _STATUS.items() if isinstance(error, kind)), 500)
        detail = str(error)
    detail = detail.encode(errors="backslashreplace").decode()
    if request.scope["path"].startswith("/api/"):
        return JSONResponse({"detail": detail}, status, headers)
    return PlainTextResponse(f"{detail}\n", status, headers)


def _fault(place: Sequence[object], message: str) -> str:
    names = [str(name) for name in place if name not in ("query", "body")]
    return f"{'.'.join(names) or 'The body'}: {message}."
