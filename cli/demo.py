"""`lexent demo`: real commands on real data, each printed and then run."""

import shlex
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .common import Format, Settings, emit

if TYPE_CHECKING:
    from ..api.workspace import Workspace

app = typer.Typer()

#: Two-word compounds, after TREC's topic titles and the examples of Mirkin et al.
HYPOTHESES = (
    "water pollution", "steel production", "wildlife extinction", "official corruption", "bank failure",
    "journalist risk", "cigar smoking", "computer crime", "oil spill", "rail strike", "railway accident",
    "child labor", "ship loss", "airport security", "tropical storm", "radioactive waste", "textile industry",
    "welfare reform", "police death", "border incursion", "drug legalization", "hydrogen energy",
    "tourist violence", "automobile recall", "diplomatic expulsion",
)  # fmt: skip

#: The study's rows, and their names in the paper.
_ROWS = {"wn-d": "WordNet", "lin-dep": "Lin-dep"}
_KINDS_OF_LAKE = "SELECT ?kind { ?r lx:rhs en:lake ; lx:relation lx:hypo ; lx:lhs/rdfs:label ?kind } LIMIT 4"


class _Tour:
    """Runs commands in the demo's workspace."""

    def __init__(self, workspace: "Workspace") -> None:
        self.workspace = workspace
        self.home = workspace.home

    def say(self, heading: str) -> None:
        print(f"\n== {heading}", flush=True)

    def run(self, *arguments: object, done: bool = False) -> None:
        """Show a command and run it, unless an earlier demo has `done` it."""
        from .main import app as lexent

        words = [str(argument) for argument in arguments]
        print(f"\n$ lexent {shlex.join(words)}{'   # done before' if done else ''}", flush=True)
        if not done and (status := lexent(["--home", str(self.home), *words], standalone_mode=False)):
            raise typer.Exit(status)

    def has(self, resource: str) -> bool:
        return any(loaded.name == resource for loaded in self.workspace.resources())

    def file(self, name: str, lines: list[str]) -> Path:
        self.home.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        return self.home / name


@app.command()
def demo(
    ctx: typer.Context,
    budget: Annotated[int, typer.Option(min=75, help="How many applications the evaluation judges.")] = 900,
) -> None:
    """Fetch real data, build a graph, query it, and evaluate WordNet against Lin's thesaurus.

    It works in the folder 'demo' inside your workspace, and goes on where it was if you run it again.
    """
    from ..api.workspace import Workspace, default_home

    home = (ctx.find_object(Settings) or Settings()).home or default_home()
    with Workspace(home / "demo") as workspace:
        tour = _Tour(workspace)
        print(f"The demo's workspace is {tour.home}. A first run takes some minutes and 3 GB of disk.")
        _rules(tour)
        _generality(tour)
        _evaluation(tour, budget)
        _next_steps(tour, budget)


def _rules(tour: _Tour) -> None:
    tour.say("Rules from WordNet")
    tour.run("load", "wordnet", done=tour.has("wordnet"))
    tour.run("rules", "--rhs", "water", "--resource", "wordnet", "--limit", 15)
    tour.run("explain", "poodle", "animal", "--resource", "wordnet", "--limit", 1)
    tour.run("sparql", _KINDS_OF_LAKE)

    tour.say("Lin's thesaurus, for the words that the evaluation needs")
    words = tour.file("words.txt", sorted({word for phrase in HYPOTHESES for word in phrase.split()}))
    tour.run("load", "lin-dep", "--only-rhs", words, done=tour.has("lin-dep"))
    tour.run("rules", "--rhs", "water", "--resource", "lin-dep", "--limit", 5)

    tour.say("The two fused: Lin's neighbours get a type and a prior")
    tour.run("build", "fused", done=tour.has("fused"))
    tour.run("rules", "--rhs", "crime", "--resource", "fused", "--relation", "untyped", "--limit", 5)
    tour.run("rules", "--rhs", "crime", "--resource", "fused", "--relation", "cohypo", "--limit", 3)


def _generality(tour: _Tour) -> None:
    tour.say("Generality (Pais et al. 2014), with the counts of a corpus")
    tour.run("corpus", "add", "english", done="english" in tour.workspace.corpus)
    tour.run("generality", "pair", "A small poodle swims in the lake.", "A dog swims in the water.")
    tour.run("generality", "benchmark", "rte", "--limit", 100, "--measure", "bb", "--level", "content")


def _evaluation(tour: _Tour, budget: int) -> None:
    from ..evaluation.tables import PAPER

    tour.say("How useful is each resource on this corpus? (Mirkin et al. 2009)")
    study, hypotheses = _study(budget), tour.file("hypotheses.txt", list(HYPOTHESES))
    rows = [word for name in _ROWS for word in ("--resource", name)]
    tour.run(
        "eval", "run", study, "--corpus", "english", "--hypotheses", hypotheses, *rows, "--budget", budget
    )
    results = tour.workspace.eval.report(study).resources
    if any(result.precision is not None for result in results.values()):
        tour.say("Beside the paper, whose corpus was TREC and whose judges were people")
        beside = (
            {
                "resource": title,
                "precision": results[name].precision,
                "paper's precision": PAPER[title][0],
                "recall-share": results[name].recall_share,
                "paper's recall-share": PAPER[title][1],
            }
            for name, title in _ROWS.items()
        )
        emit(beside, Format.table)


def _study(budget: int) -> str:
    return f"demo-{budget}"


def _program() -> list[str]:
    """How to start this very installation from a shell."""
    script = Path(sys.executable).with_name("lexent")
    if (found := shutil.which("lexent")) and Path(found).parent == script.parent:
        return ["lexent"]
    return [str(script)] if script.is_file() else [sys.executable, "-m", "lexent"]


def _next_steps(tour: _Tour, budget: int) -> None:
    tour.say("Try next")
    for command in (
        ["rules", "--lhs", "poodle", "--depth", "3", "--relation", "hypo"],
        ["explain", "mammal", "whale"],
        ["apply", "He does not own a dog", "--limit", "5"],
        ["generality", "order", "poodle", "dog", "animal", "cat"],
        ["export", "solr", "--rhs", "water", "--rhs", "vehicle", "-o", "synonyms.txt"],
        ["eval", "report", _study(budget), "--html", "report.html"],
    ):
        print(shlex.join([*_program(), "--home", str(tour.home), *command]))
