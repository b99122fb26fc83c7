"""The service as an ASGI application."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.staticfiles import StaticFiles

from .. import __version__, errors
from ..api.workspace import Workspace
from . import pages, rules, sparql, studies, texts
from .guard import HEALTH, Guard
from .settings import Settings
from .shapes import Problem
from .work import Work

MAX_BODY_BYTES = 4 << 20

_STATUS = {
    errors.InputError: 400,
    errors.NotFoundError: 404,
    errors.MissingExtraError: 501,
    errors.EndpointError: 502,
    errors.DownloadError: 502,
    errors.BusyError: 503,
    errors.QueryTimeoutError: 504,
}


def create_app(workspace: Workspace, settings: Settings) -> FastAPI:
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

    for kind in errors.LexentError, HTTPException, RequestValidationError:
        app.add_exception_handler(kind, _problem)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY_BYTES)
    if settings.origins:
        origins = [origin.lower() for origin in settings.origins]
        app.add_middleware(CORSMiddleware, allow_origins=origins, allow_methods=["*"], allow_headers=["*"])
    app.add_middleware(Guard, settings=settings)
    return app


async def _problem(request: Request, error: Exception) -> Response:
    """An error as JSON for the API, and as plain text elsewhere."""
    headers = {"Retry-After": "1"} if isinstance(error, errors.BusyError) else {}
    if isinstance(error, HTTPException):
        status, detail, headers = error.status_code, error.detail, dict(error.headers or {})
    elif isinstance(error, RequestValidationError):
        faults = (
            f"{'.'.join(map(str, one['loc'][1:])) or 'body'}: {one['msg']}." for one in error.errors()[:5]
        )
        status, detail = 400, " ".join(faults)
    else:
        status = next((code for kind, code in _STATUS.items() if isinstance(error, kind)), 500)
        detail = str(error)
    detail = detail.encode(errors="backslashreplace").decode()
    if request.scope["path"].startswith("/api/"):
        return JSONResponse({"detail": detail}, status, headers)
    return PlainTextResponse(f"{detail}\n", status, headers)
