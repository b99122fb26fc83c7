import pytest
import rdflib

from lexent.errors import InputError
from lexent.kg.validation import violations
from lexent.ontology.owl import ontology_ntriples
from lexent.ontology.relations import RELATIONS, relation_named
from lexent.ontology.shapes import shapes_turtle
from lexent.ontology.vocabulary import LX, PREFIXES


def test_the_ontology_states_each_relations_flags():
    graph = rdflib.Graph().parse(data=ontology_ntriples(), format="nt")
    rows = graph.query(
        "SELECT ?r { ?r lx:defaultContext lx:downward ; lx:substitutable true }", initNs=PREFIXES
    )
    assert {str(row.r).removeprefix(LX) for row in rows} == {"syn", "hyper"}


def test_the_graph_uses_no_property_that_the_ontology_lacks(workspace, load_rules):
    evidence = '"{""senses"": [[""s"", ""t"", 1, 1, 2]], ""usage"": [""slang""]}"'
    load_rules(f"lhs,rhs,pos,score,offensive,evidence\nA,b,n,0.5,yes,{evidence}\n", top_k=5, only_rhs=["b"])
    query = """SELECT DISTINCT ?p {
        ?s ?p ?o FILTER(STRSTARTS(STR(?p), STR(lx:))) FILTER %s EXISTS { ?p rdfs:domain ?d }
    }"""
    assert workspace.sparql(query % "NOT") == []
    assert len(workspace.sparql(query % "")) == 25


@pytest.mark.parametrize(
    ("good", "bad", "path"),
    [
        ("lx:prior 0.5", "lx:prior 1.5", "prior"),
        ("lx:relation lx:hypo", "lx:relation lx:cousin", "relation"),
        ("lx:lhs en:lake", "lx:lhs en:lake , en:water", "lhs"),
        ('"lake"@en', '"lake"', "label"),
    ],
)
def test_the_shapes_catch_a_broken_rule(workspace, load_rules, tmp_path, good, bad, path):
    load_rules("lhs,rhs,relation,prior\nlake,water,hypo,0.5\n")
    workspace.export("turtle", tmp_path / "out.ttl")
    text = (tmp_path / "out.ttl").read_text("utf-8")
    shapes = rdflib.Graph().parse(data=shapes_turtle())
    assert list(violations(rdflib.Graph().parse(data=text), shapes)) == []
    found = list(violations(rdflib.Graph().parse(data=text.replace(good, bad)), shapes))
    assert found and all(f"{path}:" in line for line in found)


@pytest.mark.parametrize(
    ("written", "relation"),
    [
        *(
            (name, "hypo")
            for name in ("is a kind of", "Type of", "IS-A", "IsA", "subClassOf", "Hyponyms", "kindof")
        ),
        *((name, "syn") for name in ("=", "Same as", "sameAs", "SYNONYMS", " synonym of ")),
        *((name, "mero") for name in ("part_of", "is a member of")),
        ("has a part", "holo"),
        ("Co-hyponym", "cohypo"),
        *((name.upper(), name) for name in RELATIONS),
    ],
)
def test_relations_as_people_write_them(written, relation):
    assert relation_named(written) == relation


@pytest.mark.parametrize("written", ["", "of", "broader", "related"])
def test_a_relation_whose_direction_is_unclear_is_refused(written):
    with pytest.raises(InputError, match="Choose from"):
        relation_named(written)
