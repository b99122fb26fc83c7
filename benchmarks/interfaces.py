"""Every job through the command line, the Python API and HTTP, on a small input and on ten times the usual one.

    python benchmarks/interfaces.py --home WORKSPACE [--seed N] [--only WORD...] [--interface cli api http]

The workspace needs `wordnet` and the corpus `english`. It is only read: jobs run on copies made of hard links, so the
temporary folder must be on the same disk. Another seed draws other inputs.

A command's time includes Python's start. Calls share one process, and requests one server, so the first to need a
model loads it, and their peak memory includes what earlier jobs left. A request's input is cut to the route's limit.
"""

import json
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, chdir
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import typer
from harness import LEXENT, Server, arguments, run, show, watched
from interface_inputs import SIZES, Inputs
from interface_jobs import JOBS, Job

import lexent
from lexent.cli.main import app

Cost = tuple[float, int]


def by_command(job: Job, inputs: Inputs) -> Cost:
    return run([*LEXENT, "--home", inputs.graph.home, *shlex.split(job.command.format_map(inputs))])[:2]


def by_call(job: Job, inputs: Inputs) -> Cost:
    # Making an input is no part of the job.
    made = {name: getattr(inputs, name) for name in re.findall(r"\bi\.(\w+)", job.call)}
    return watched(partial(eval, job.call, {"g": inputs.graph, "i": type("Made", (), made)}))


def by_request(server: Server, job: Job, inputs: Inputs) -> Cost:
    assert job.request
    method, path, expression = job.request
    url, given = f"http://127.0.0.1:{server.port}{path.format_map(inputs)}", eval(expression, {"i": inputs})
    if method in ("GET", "DELETE"):
        request = Request(f"{url}?{urlencode(given, True)}", method=method)
    else:
        request = Request(
            url, json.dumps(given).encode(), {"Content-Type": "application/json"}, method=method
        )
    return watched(lambda: urlopen(request).read(), server.process.pid)


def measure(interface: str, large: bool, home: Path, seed: int, only: list[str]) -> dict[Job, Cost | str]:
    """The cost of each job that has this interface, or how it failed."""
    costs: dict[Job, Cost | str] = {}
    chosen = [job for job in JOBS if not only or any(word in job.name for word in only)]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.enter_context(chdir(folder))
        shutil.copytree(
            home,
            "home",
            copy_function=os.link,
            ignore=shutil.ignore_patterns("studies", ".*.lock", "writer.lock"),
        )
        inputs = Inputs(stack.enter_context(lexent.open("home")), folder, large, seed)
        way: Callable[[Job, Inputs], Cost] = by_command if interface == "cli" else by_call
        if interface == "http":
            server = Server([*LEXENT, "--home", "home", "serve"], stack)
            server.wait()
            way = partial(by_request, server)
        chosen = [job for job in chosen if job[{"cli": 1, "api": 2, "http": 3}[interface]]]
        for job in JOBS:
            if job in chosen:
                try:
                    costs[job] = way(job, inputs)
                except (lexent.LexentError, OSError, SystemExit) as error:
                    costs[job] = str(error)
            elif job.needed and any(other.size == job.size for other in chosen):
                by_call(job, inputs)
    return costs


def commands(group: typer.core.TyperGroup, path: str = "") -> Iterator[str]:
    context = typer.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield from commands(command, f"{name} ") if hasattr(command, "list_commands") else [path + name]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--only", nargs="+", default=[], help="the jobs with one of these words in their name"
    )
    parser.add_argument(
        "--interface", nargs="+", default=["cli", "api", "http"], choices=["cli", "api", "http"]
    )
    options = parser.parse_args()
    cells: dict[Job, dict[str, str | None]] = {}
    columns = {
        f"{way} {size}": (way, size == "large") for way in options.interface for size in ("small", "large")
    }
    for column, (interface, large) in columns.items():
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            costs = fresh.submit(
                measure, interface, large, options.home.absolute(), options.seed, options.only
            ).result()
        for job, cost in costs.items():
            if isinstance(cost, str):
                print(f"{job.name} failed, {column}: {cost[-400:]}")
            row = cells.setdefault(job, dict.fromkeys(columns))
            row[column] = "failed" if isinstance(cost, str) else f"{cost[0]:.3g} s {cost[1]} MB"
    sizes = {kind: f"{small:,} / {large:,} {kind}" for kind, (small, large) in SIZES.items()}
    show([{"job": job.name, "input": sizes.get(job.size), **cells[job]} for job in JOBS if job in cells])
    timed = [job.command for job in JOBS]
    left = [
        name
        for name in commands(typer.main.get_group(app))
        if not any(line.startswith(name) for line in timed)
    ]
    print(f"\nNot timed here: {', '.join(left)}.")


if __name__ == "__main__":
    main()
