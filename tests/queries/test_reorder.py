from collections import Counter

import pyoxigraph as ox
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexent.errors import InputError
from lexent.ontology.vocabulary import PREFIXES, TURTLE_PREFIXES
from lexent.queries.binding import examples
from lexent.queries.guard import check
from lexent.queries.reorder import reordered

DATA = """
lx:r1 lx:lhs en:lake ; lx:rhs en:water ; lx:relation lx:hypo ; lx:context lx:upward ; lx:score 1 .
lx:r2 lx:lhs en:sea ; lx:rhs en:water ; lx:relation lx:hypo ; lx:context lx:upward, lx:downward ; lx:score 1.0 .
lx:r3 lx:lhs en:water ; lx:rhs en:lake ; lx:relation lx:hyper .
lx:r4 lx:lhs en:lake ; lx:rhs en:sea ; lx:relation lx:syn ; lx:context lx:upward .
en:lake rdfs:label "lake"@en . en:sea rdfs:label "sea"@en, "water"@pt . en:water rdfs:label "water"@en .
lx:hypo rdfs:label "water" .
"""


@pytest.fixture(scope="module")
def store():
    made = ox.Store()
    made.load(TURTLE_PREFIXES + DATA, ox.RdfFormat.TURTLE)
    return made


def answer(store, query):
    result = store.query(query, prefixes=PREFIXES)
    if isinstance(result, ox.QuerySolutions):
        names = sorted(variable.value for variable in result.variables)
        return names, Counter(tuple(row[name] for name in names) for row in result)
    return bool(result) if isinstance(result, ox.QueryBoolean) else set(result)


TRIPLES = [
    "?r lx:rhs en:water .",
    "?r lx:rhs ?t .",
    "?r lx:relation lx:hypo ; lx:context ?c, lx:upward .",
    "?r lx:lhs ?u ; lx:score ?s ; .",
    "?q lx:lhs ?t .",
    "?t rdfs:label ?l .",
    '?t rdfs:label "water"@en.',
    "?r lx:lhs/rdfs:label ?l .",
    '?r lx:rhs [ rdfs:label "lake"@en ; ] .',
    "[ lx:lhs ?u ] lx:rhs ?t .",
    "?u (^lx:lhs/lx:rhs)+ ?t .",
    "?u (^lx:lhs/lx:rhs)* ?t .",
    "?t ^lx:rhs|^lx:lhs ?r .",
    "?r !(lx:lhs|a) en:sea .",
]
CLAUSES = [
    "FILTER(?t = en:water)",
    "FILTER (en:lake = ?u && ?t != en:sea)",
    "FILTER(?t IN (en:water, <urn:lexent:term:en:water>, en:absent))",
    "FILTER(?t NOT IN (en:water))",
    "FILTER(?t = en:water || ?t = en:sea)",
    "FILTER(?t = en:water || ?u = en:lake)",
    "FILTER(?t = en:water && ?u = en:sea || ?t = en:lake)",
    "FILTER(!(?t = en:water))",
    'FILTER(?l = "water"@en)',
    'FILTER(STR(?l) = "water")',
    "FILTER(?s = 1)",
    "FILTER(?s < 2&&?s> 0)",
    "FILTER bound(?c)",
    "FILTER NOT EXISTS { ?r lx:context lx:downward }",
    "VALUES ?t { en:water en:water UNDEF }",
    "VALUES (?u ?c) { (en:lake lx:upward) (en:sea UNDEF) }",
    "# a comment with { and ?r lx:rhs en:sea .\n",
]


def groups(inner):
    return st.lists(inner, min_size=1, max_size=4).map(lambda parts: f"{{ {' '.join(parts)} }}")


ELEMENTS = st.recursive(
    st.sampled_from(TRIPLES) | st.sampled_from(TRIPLES[:8]) | st.sampled_from(CLAUSES),
    lambda inner: st.one_of(
        groups(inner),
        groups(inner).map("OPTIONAL {}".format),
        groups(inner).map("MINUS {}".format),
        groups(inner).map("{{ SELECT DISTINCT ?r ?t {} }}".format),
        st.builds("{} UNION {}".format, groups(inner), groups(inner)),
    ),
    max_leaves=4,
)


@settings(max_examples=600)
@given(st.lists(ELEMENTS, min_size=1, max_size=5), st.integers(0, 12))
def test_reordering_keeps_the_results(store, elements, bind_at):
    if bind_at <= len(elements):
        elements = [
            *elements[:bind_at],
            "BIND(COALESCE(?t, en:sea) AS ?b) ?z lx:lhs ?b .",
            *elements[bind_at:],
        ]
    query = f"SELECT * WHERE {{ {' '.join(elements)} }}"
    rewritten = reordered(query, ["en", "pt"])
    assert rewritten != query and answer(store, rewritten) == answer(store, query)


@pytest.mark.parametrize(
    "query",
    [
        *examples().values(),
        "CONSTRUCT WHERE { ?r lx:relation lx:hypo ; lx:rhs en:water }",
        "SELECT ?r (EXISTS { ?r lx:score 1 } AS ?e) { ?r lx:relation lx:hypo ; lx:rhs en:water }",
        "SELECT ?t (COUNT(*) AS ?n) { ?r lx:rhs ?t } GROUP BY ?t VALUES ?t { en:water }",
        "PREFIX en: <urn:other:> SELECT * { ?r lx:relation lx:hypo ; lx:rhs en:water }",
        "SELECT * { _:r lx:relation ?x . _:r lx:rhs en:water }",
        "SELECT * { ?r lx:score ?s FILTERbound(?s) ?r lx:rhs en:water }",
        "SELECT*{?r lx:score 1.?r lx:rhs en:water}",
        "SELECT * { ?r lx:score ?s ; lx:relation ?x FILTER(?s <2&&?s> 0) }",
        "SELECT * { ?r lx:score ?s BIND(0<?t&&1>0 AS ?b) ?r lx:context ?c . ?q lx:score ?t ; lx:context ?c }",
        "SELECT * { ?r lx:lhs/rdfs:label ?l FILTER(STR(?l)<'m>') ?r lx:rhs en:water }",
        "SELECT * { ?r lx:relation ?x ; lx:पानी|lx:rhs ?नाम . ?r lx:lhs en:lake }",
        "DESCRIBE en:lake",
    ],
)
def test_every_form_of_query_survives(store, query):
    assert answer(store, reordered(query, ["en"])) == answer(store, query)


@pytest.mark.parametrize(
    "patterns",
    [
        "?r lx:relation lx:hypo ; lx:rhs en:water",
        '?r lx:relation lx:hypo ; lx:rhs/rdfs:label "water"@en',
        "?r lx:relation lx:hypo OPTIONAL { ?r lx:score ?s } ?r lx:rhs en:water",
        "?r lx:relation lx:hypo ; lx:rhs ?t FILTER(?t IN (en:water))",
        '?r lx:relation lx:hypo ; lx:rhs/rdfs:label ?l FILTER(STR(?l) = "water")',
        "?r lx:relation lx:hypo { ?r lx:rhs en:water } UNION { ?r lx:lhs en:water }",
    ],
)
def test_the_term_comes_first(patterns):
    rewritten = reordered(f"SELECT * {{ {patterns} }}", ["en"])
    assert rewritten.index("water") < rewritten.index("lx:hypo")


@pytest.mark.parametrize(
    ("pattern", "cause"), [("?t ?p “lake”", "curly quotes"), ("?t\xa0?p ?o", "non-breaking")]
)
def test_a_query_pasted_from_a_document_names_its_fault(pattern, cause):
    with pytest.raises(InputError, match=cause):
        check(f"ASK {{ {pattern} }}")


def test_the_triples_of_a_variable_with_values_come_first():
    rewritten = reordered("SELECT * { ?r lx:relation lx:hypo ; lx:rhs ?t VALUES ?t { en:water } }", ["en"])
    assert rewritten.index("water") < rewritten.index("lx:rhs") < rewritten.index("lx:hypo")
