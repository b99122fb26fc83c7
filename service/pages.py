"""The web pages. Each is fixed when the service starts, and its script asks the JSON API for the rest."""

from collections.abc import Awaitable, Callable

from fastapi import APIRouter
from jinja2 import Environment, PackageLoader
from starlette.responses import HTMLResponse

from ..ontology.relations import CONTEXTS, RELATIONS
from ..ontology.vocabulary import PREFIXES
from ..queries.binding import examples

#: Each page's address, its template and script, and its name in the menu, if it is there.
_PAGES = {
    "": ("explorer", "Rules"),
    "sentences": ("sentences", "Sentences"),
    "console": ("console", "SPARQL"),
    "studies": ("studies", "Studies"),
    "annotate": ("annotate", ""),
    "docs": ("docs", "API"),
}


def _serving(html: str) -> Callable[[], Awaitable[HTMLResponse]]:
    async def page() -> HTMLResponse:
        return HTMLResponse(html)

    return page


def routes() -> APIRouter:
    router = APIRouter(include_in_schema=False)
    templates = Environment(loader=PackageLoader(__package__), autoescape=True, trim_blocks=True)
    facts = {"relations": RELATIONS, "contexts": CONTEXTS, "prefixes": PREFIXES, "examples": examples()}
    for path, (name, _) in _PAGES.items():
        html = templates.get_template(f"{name}.html").render(facts, page=name, pages=_PAGES)
        router.add_api_route(f"/{path}", _serving(html), methods=["GET", "HEAD"])
    return router
