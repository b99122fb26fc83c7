"""An option means the same in every command, the Python API mirrors the commands, and the docs name them all."""

import inspect
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from operator import attrgetter
from pathlib import Path
from typing import Unpack, get_args, get_origin

import pytest
import typer

import lexent
from lexent.api import applying, exports
from lexent.cli.main import app

ROOT = Path(lexent.__file__).parent

#: Where a command's method is not the one of its own name.
METHODS = {"entails": "entailment.pairs", "fetch": "downloads.fetch"}
#: These talk to a person, or go through an annotator's desk.
NO_METHOD = {"demo", "serve", "eval annotate", "eval export", "eval import", "eval withdraw"}
#: These say where input comes from and how results are shown, which in Python is the caller's business.
FOR_THE_TERMINAL = {"format", "output", "file"}
JUDGE = {"model", "template", "threshold", "api_url", "timeout", "retries", "workers"}
#: The other options with no parameter of their name, which all have another way in Python.
OTHERWISE = {
    "apply": {"limit", "encoding"},
    "corpus multiwords": {"limit"},
    "eval agreement": {"disagreements"},
    "eval assign": {"annotator"},
    "eval judge": JUDGE,
    "eval labels": {"all"},
    "eval report": {"table", "html", "figures", "title"},
    "eval run": {"dry_run", "html", *JUDGE},
    "eval sample": {"dry_run"},
    "fetch": {"source"},
    "generality order": {"encoding"},
    "push": {"remove"},
    "sparql": {"examples", "syntax", "encoding"},
    "validate": {"all"},
}
FILTERS = "--rhs --lhs --relation --context --resource --min-prior --depth"
SAMPLING = "--corpus --hypotheses --resource --per-rule --budget --seed --check-context"
GENERALITY = "--corpus --lang --method --measure --level"
#: What scripts may rely on. More may be added, and none taken away.
PROMISED = {
    **dict.fromkeys(["demo", "fetch", "resources", "remove", "validate", "explain", "score"], ""),
    **dict.fromkeys(["eval judge", "eval annotate", "eval agreement", "eval pairs"], ""),
    **{f"generality {verb}": GENERALITY for verb in ("pair", "classify", "benchmark", "order")},
    "load table": "--name --lang --top-k --only-rhs",
    "build lin-prox": "--corpus --name",
    "rules": f"{FILTERS} --limit",
    "sparql": "-f --timeout",
    "export": f"-o {FILTERS}",
    "corpus add": "--lang --unit",
    "eval run": SAMPLING,
    "eval sample": SAMPLING,
    "eval report": "--html",
    "eval export": "--annotator -o",
    "eval import": "--annotator",
    "apply": "--hypothesis",
    "entails": "--file",
    "serve": "--port",
}
NO_RESULTS = {"remove", "reindex", "export", "corpus remove", "eval remove", "eval collect"}


def leaves(command, path=()):
    if not hasattr(command, "list_commands"):
        yield " ".join(path), command
        return
    ctx = command.make_context("lexent", [], resilient_parsing=True)
    for name in command.list_commands(ctx):
        yield from leaves(command.resolve_command(ctx, [name])[1], (*path, name))


@pytest.fixture(scope="module")
def commands():
    return dict(leaves(typer.main.get_command(app)))


def options(command):
    return {one.opts[0]: one for one in command.params if one.opts[0].startswith("--")}


def test_the_promised_commands_and_options_are_there(commands):
    for path, promised in PROMISED.items():
        assert set(promised.split()) <= {name for one in commands[path].params for name in one.opts}, path


def test_every_public_name_is_listed_and_loads():
    assert set(lexent.__all__) <= set(dir(lexent))
    assert [getattr(lexent, name).__name__ for name in lexent.__all__] == lexent.__all__


def test_an_option_has_one_short_form_and_one_kind_of_value(commands):
    shapes = defaultdict(lambda: defaultdict(list))
    for path, command in commands.items():
        for name, option in options(command).items():
            kind = option.type.name.removesuffix(" range").replace("choice", "str")
            shapes[name][kind, *option.opts[1:]].append(path)
    assert not {name: dict(found) for name, found in shapes.items() if len(found) > 1}


def test_every_option_has_help_and_every_result_a_format(commands):
    for path, command in commands.items():
        assert all(option.help for option in options(command).values()), path
        if path not in NO_RESULTS | NO_METHOD:
            assert {"table", "json", "csv", "tsv"} <= set(options(command)["--format"].type.choices), path


def test_a_limit_of_zero_is_all_or_is_refused(commands):
    for path, command in commands.items():
        if limit := options(command).get("--limit"):
            assert limit.type.min == 1 or "0 for all" in limit.help, path


def parameters(method):
    """The keywords that a method takes, with their defaults."""
    found = {}
    for one in inspect.signature(method).parameters.values():
        if one.kind is not one.VAR_KEYWORD:
            found[one.name] = one.default
            continue
        names = {**vars(applying), **vars(exports), **method.__globals__}
        kind = eval(one.annotation, names) if isinstance(one.annotation, str) else one.annotation
        assert get_origin(kind) is Unpack
        found |= dict.fromkeys(get_args(kind)[0].__annotations__)
    return found


def test_python_has_each_command_with_the_same_options(commands, workspace):
    for path, command in commands.items():
        if path in NO_METHOD or path.startswith(("load ", "build ")):
            continue
        taken = parameters(attrgetter(METHODS.get(path, path.replace(" ", ".")))(workspace))
        given = {name[2:].replace("-", "_"): option.default for name, option in options(command).items()}
        assert given.keys() - taken.keys() - FOR_THE_TERMINAL == OTHERWISE.get(path, set()), path
        for name in given.keys() & taken.keys():
            if isinstance(taken[name], int | float | str) and given[name] is not None:
                assert given[name] == taken[name], (path, name)


def test_every_command_is_in_the_docs(commands):
    text = "".join(page.read_text("utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")])

    def is_named(path):
        # Sources and methods are listed in tables, by their own names.
        in_table = path.startswith(("load ", "build ")) and re.search(rf"\| `{path.split()[1]}[ `]", text)
        return in_table or re.search(rf"(lexent |`){path}(?![\w-])", text)

    assert not [path for path in commands if not is_named(path)]


@pytest.fixture
def stocked(workspace, load_rules, tmp_path):
    load_rules("lhs,rhs\nlake,water\n", "wordnet")
    (tmp_path / "notes.txt").write_text("Lake pollution grows.")
    workspace.corpus.add("notes", tmp_path / "notes.txt", jobs=1)
    workspace.eval.sample("pilot", corpus="notes", hypotheses=["water pollution"], resource="wordnet")


def test_completion(cli, stocked, monkeypatch, tmp_path):
    offers = {
        "lexent ex": ["explain", "export"],
        "lexent load l": ["lin-dep", "lin-prox", "lmf"],
        "lexent load unheard-of --na": [],
        "lexent rules --res": ["--resource"],
        "lexent rules --resource ": ["wordnet", "wn-d"],
        "lexent rules --relation hy": ["hypo", "hyper"],
        "lexent rules --format ": ["table", "json", "csv", "tsv"],
        "lexent remove ": ["wordnet"],
        "lexent export t": ["turtle", "tsv"],
        "lexent load solr a.txt --side ": ["query", "index"],
        "lexent load table ": [],
        "lexent build lin-prox --corpus ": ["notes"],
        "lexent corpus search ": ["notes"],
        "lexent corpus add e": ["english"],
        "lexent eval report ": ["pilot"],
        "lexent fetch lin": ["lin_thesaurus"],
        "lexent generality order --method t": ["textrank"],
        "lexent generality pair --measure b": ["bb"],
        f"lexent --home {shlex.quote(str(tmp_path / 'empty'))} remove ": [],
        f"lexent --home {shlex.quote(str(tmp_path / 'notes.txt'))} remove ": [],
    }
    monkeypatch.setenv("_LEXENT_COMPLETE", "complete_bash")
    for line, expected in offers.items():
        monkeypatch.setenv("COMP_WORDS", line)
        monkeypatch.setenv("COMP_CWORD", str(len(shlex.split(f"{line}x")) - 1))
        run = cli()
        assert (run.out.split(), run.err) == (expected, ""), line
    assert not (tmp_path / "empty").exists()


def test_completion_in_bash(program, load_rules, monkeypatch):
    load_rules("lhs,rhs\nlake,water\n")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    script = """eval "$(lexent --show-completion)"
        COMP_WORDS=(lexent rules --resource m) COMP_CWORD=3
        _lexent_completion lexent
        echo "${COMPREPLY[@]}" """
    done = subprocess.run([program("bash", "bash"), "-c", script], capture_output=True, encoding="utf-8")
    assert done.stdout == "mine\n", done.stderr
