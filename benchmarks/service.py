"""Lookups over HTTP from 16 clients: at rest, beside runaway queries, during a reload, and against rdflib-endpoint.

    python benchmarks/service.py --home WORKSPACE [--rules 100000] [--seconds 4] [--rdflib-endpoint COMMAND]

The workspace needs `wordnet`, and is only read. All but the first two rows are about a copy of some of its rules.
Each lookup asks for the rules of another right side, so that no cache helps. rdflib-endpoint is given only the
triples that the query reads, which shortens its start. Install it with: pip install "rdflib-endpoint[web,cli]"
"""

import asyncio
import random
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import cycle
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import urlopen

import msgspec
from harness import LEXENT, Server, arguments, show

import lexent
from lexent.kg.store import N_TRIPLES, SPARQL_JSON
from lexent.ontology.vocabulary import LX, term_iri

CLIENTS, RUNAWAYS = 16, 2
LOOKUP = (
    f"PREFIX lx: <{LX}> SELECT ?lhs ?relation ?prior WHERE "
    "{{ ?rule lx:rhs <{}> . ?rule lx:lhs ?lhs . ?rule lx:relation ?relation . ?rule lx:prior ?prior }}"
)
READ = "CONSTRUCT { ?s ?p ?o } { VALUES ?p { lx:rhs lx:lhs lx:relation lx:prior } ?s ?p ?o }"
RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a lx:prior ?p . ?b lx:prior ?q . FILTER(?p + ?q > 2) }"


async def _client(
    port: int, lookups: Iterator[tuple[str, int]], done: Callable[[], bool]
) -> list[tuple[float, bool]]:
    """Each lookup's seconds, and whether its answer had as many rules as it should."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    taken = []
    while not done():
        (path, rules), start = next(lookups), time.perf_counter()
        writer.write(f"GET {path} HTTP/1.1\r\nHost: localhost\r\nAccept: {SPARQL_JSON}\r\n\r\n".encode())
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        body = await reader.readexactly(int(head.partition(b"content-length:")[2].partition(b"\r")[0]))
        seconds, answer = time.perf_counter() - start, head[9:12] == b"200" and msgspec.json.decode(body)
        taken.append(
            (seconds, bool(answer) and (answer.get("total") or len(answer["results"]["bindings"])) == rules)
        )
    writer.close()
    return taken


def measure(
    server: Server, lookups: Iterator[tuple[str, int]], done: Callable[[], bool]
) -> dict[str, object]:
    async def clients() -> list[list[tuple[float, bool]]]:
        return await asyncio.gather(*(_client(server.port, lookups, done) for _ in range(CLIENTS)))

    cpu, start = server.cpu(), time.perf_counter()
    taken = sorted(one for client in asyncio.run(clients()) for one in client)
    seconds = time.perf_counter() - start
    return {
        "seconds": round(seconds),
        "lookups/s": round(len(taken) / seconds),
        "p50 ms": round(taken[len(taken) // 2][0] * 1000),
        "p99 ms": round(taken[len(taken) * 99 // 100][0] * 1000),
        "worst ms": round(taken[-1][0] * 1000),
        "errors": sum(not right for _, right in taken),
        "server CPU ms": (server.cpu() - cpu) / len(taken) * 1000,
    }


def after(seconds: float) -> Callable[[], bool]:
    end = time.perf_counter() + seconds
    return lambda: time.perf_counter() > end


@contextmanager
def runaways(server: Server, seconds: float) -> Iterator[Callable[[], bool]]:
    """Until each of some clients has had two queries killed."""

    def twice() -> None:
        for _ in range(2):
            try:
                urlopen(
                    f"http://127.0.0.1:{server.port}/sparql?{urlencode({'query': RUNAWAY, 'timeout': seconds / 2})}"
                )
            except HTTPError as error:
                if error.code == 504:
                    continue
            raise SystemExit("The runaway query was not killed at its time limit.")

    with ThreadPoolExecutor(RUNAWAYS) as pool:
        running = [pool.submit(twice) for _ in range(RUNAWAYS)]
        yield lambda: all(one.done() for one in running)
        for one in running:
            one.result()


@contextmanager
def reloading(command: list[object]) -> Iterator[Callable[[], bool]]:
    """Until a second after the command has put a new snapshot in place."""
    with ThreadPoolExecutor(1) as pool:
        loaded = pool.submit(subprocess.run, [*map(str, command)], check=True, capture_output=True)
        yield pool.submit(time.sleep, 1).done
        loaded.result()


def sample(home: Path, size: int, table: Path) -> dict[str, int]:
    """Write the rules of random right sides, about `size` in all. Returns each side's number of rules."""
    with lexent.open(home) as workspace:
        terms = workspace.terms(resource="wordnet")
        random.Random(0).shuffle(terms)
        sides: dict[str, int] = {}
        while terms and sum(sides.values()) < size:
            for rule in workspace.iter_rules(
                [terms.pop() for _ in terms[:100]], exact=True, resource="wordnet"
            ):
                sides[rule.rhs] = sides.get(rule.rhs, 0) + 1
        workspace.export("jsonl", table, list(sides), resource="wordnet")
    return sides


def counted(home: Path, sides: list[str]) -> dict[str, int]:
    """How many rules a workspace has for each of these right sides."""
    found = Counter(rule.rhs for rule in lexent.open(home).iter_rules(sides, exact=True, lang="en"))
    return {side: found[side] for side in sides}


def lookups(sides: dict[str, int], route: str) -> Iterator[tuple[str, int]]:
    def path(term: str) -> str:
        if route == "/api/rules":
            return f"{route}?{urlencode({'rhs': term, 'lang': 'en'})}"
        return f"{route}?{urlencode({'query': LOOKUP.format(term_iri(term, 'en'))})}"

    paths = [(path(term), size) for term, size in sides.items()]
    random.Random(0).shuffle(paths)
    return cycle(paths)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--rules", type=int, default=100_000)
    parser.add_argument("--seconds", type=float, default=4, help="the length of a run at rest")
    parser.add_argument("--rdflib-endpoint", default=shutil.which("rdflib-endpoint"), metavar="COMMAND")
    given = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        home, table, triples = (Path(name) / part for part in ("home", "rules.jsonl", "rules.nt"))
        sides = sample(given.home, given.rules, table)
        load = [*LEXENT, "--home", home, "load", "table", table]
        subprocess.run([*map(str, load)], check=True, capture_output=True)
        whole, own = (Server([*LEXENT, "--home", one, "serve"], stack) for one in (given.home, home))
        rival = None
        if given.rdflib_endpoint:
            triples.write_bytes(
                lexent.open(home).reader().store.answer(READ, 600, SPARQL_JSON, N_TRIPLES).body
            )
            rival = Server([given.rdflib_endpoint, "serve", triples], stack)
        expected = {given.home: counted(given.home, list(sides)), home: sides}
        asked = {
            (one, route): lookups(expected[one], route)
            for one in expected
            for route in ("/api/rules", "/sparql")
        }
        for server in filter(None, (whole, own, rival)):
            server.wait()
        size = {
            one: sum(resource.size for resource in lexent.open(one).resources()) for one in (given.home, home)
        }
        for (folder, route), paths in asked.items():
            server, row = own if folder == home else whole, {"route": route, "rules": size[folder]}
            measure(server, paths, after(given.seconds / 4))
            rows.append(row | {"while": "at rest"} | (rest := measure(server, paths, after(given.seconds))))
            if server is own:
                for label, trouble in ("runaways", runaways(own, given.seconds)), ("reload", reloading(load)):
                    with trouble as done:
                        rows.append(
                            row | {"while": label} | measure(own, paths, done) | {"server CPU ms": None}
                        )
        if rival:
            theirs = measure(rival, lookups(sides, "/"), after(given.seconds))
            rows.append({"route": "rdflib-endpoint", "rules": size[home], "while": "at rest"} | theirs)
    show(rows)
    print(f"\nA lookup in the copy finds {size[home] / len(sides):.1f} rules on average.")
    if rival:
        print(
            f"/sparql serves {rest['lookups/s'] / theirs['lookups/s']:.1f} times the lookups of rdflib-endpoint, "
            f"which takes {theirs['server CPU ms'] / rest['server CPU ms']:.1f} times the CPU for each."
        )


if __name__ == "__main__":
    main()
