"""Warm SPARQL lookups against rdflib's memory store, and one term's query typed in every order.

The first part makes its own 100,000 rules. The second needs the resource `wordnet`.
"""

import random
import statistics
import tempfile
from itertools import permutations
from pathlib import Path

import rdflib
from harness import arguments, show, timed
from synthetic import word, write_rules

import lexent
from lexent.ontology.vocabulary import PREFIXES

# rdflib would start from a constant relation and scan its rules, so the relation is only asked for.
LOOKUP = """SELECT ?lhs ?relation ?prior WHERE {
  ?rule lx:rhs en:%s . ?rule lx:relation ?relation . ?rule lx:prior ?prior . ?rule lx:lhs ?term . ?term rdfs:label ?lhs
}"""

PATTERNS = ["?rule lx:relation lx:hypo .", "?rule lx:context lx:upward .", "?rule lx:lhs/rdfs:label ?lhs ."]
ANCHORS = {
    "IRI": ["?rule lx:rhs en:water ."],
    "label": ["?rule lx:rhs ?term .", '?term rdfs:label "water"@en .'],
    "label by a path": ['?rule lx:rhs/rdfs:label "water"@en .'],
    "label in brackets": ['?rule lx:rhs [ rdfs:label "water"@en ] .'],
    "FILTER =": ["?rule lx:rhs ?term .", "FILTER(?term = en:water)"],
    "FILTER IN": ["?rule lx:rhs ?term .", "FILTER(?term IN (en:water, en:lake))"],
    "FILTER STR": ["?rule lx:rhs/rdfs:label ?rhs .", 'FILTER(STR(?rhs) = "water")'],
    "VALUES": ["?rule lx:rhs ?term .", "VALUES ?term { en:water }"],
    "UNION": ["{ ?rule lx:rhs en:water } UNION { ?rule lx:lhs en:water }"],
}
OPTIONAL = "OPTIONAL { ?rule lx:senses ?pair . ?pair lx:lhsSense ?sense }"


def against_rdflib(size: int) -> None:
    with tempfile.TemporaryDirectory() as folder, lexent.open(folder) as graph:
        terms = write_rules(Path(folder, "rules.tsv"), size)
        graph.load("table", Path(folder, "rules.tsv"))
        graph.export("ntriples", Path(folder, "rules.nt"))
        memory = rdflib.Graph().parse(Path(folder, "rules.nt"))
        words = [word(number) for number in random.Random(1).sample(range(terms), 100)]

        def theirs() -> list[set[str]]:
            return [{str(row[0]) for row in memory.query(LOOKUP % w, initNs=PREFIXES)} for w in words]

        def through_sparql() -> list[set[str]]:
            return [{row["lhs"] for row in graph.sparql(LOOKUP % w)} for w in words]

        def through_rules() -> list[set[str]]:
            return [{rule.lhs for rule in graph.rules(w, exact=True)} for w in words]

        if not theirs() == through_sparql() == through_rules():
            raise SystemExit("The answers differ.")
        calls = {"rdflib": theirs, "lexent sparql()": through_sparql, "lexent rules()": through_rules}
        times = {name: timed(call, 3) / len(words) for name, call in calls.items()}
        show([{"lookup": name, "ms": 1000 * t, "ratio": times["rdflib"] / t} for name, t in times.items()])


def in_every_order(home: Path) -> None:
    rows = []
    with lexent.open(home) as graph:
        graph.sparql("ASK {}")
        for name, anchor in ANCHORS.items():
            queries = [
                f"SELECT * {{ {' '.join(order)} {OPTIONAL} }}" for order in permutations(PATTERNS + anchor)
            ]
            times = [1000 * timed(lambda query=query: graph.sparql(query), 1) for query in queries]
            rows.append(
                {
                    "term given by": name,
                    "orders": len(times),
                    "median ms": statistics.median(times),
                    "worst ms": max(times),
                }
            )
    show(rows)


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--rules", type=int, default=100_000, help="0 skips the first part")
    options = parser.parse_args()
    if options.rules:
        against_rdflib(options.rules)
    print()
    in_every_order(options.home)
