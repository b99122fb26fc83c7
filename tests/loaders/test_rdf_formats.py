"""SKOS, OWL and plain RDF. Every expected rule is worked out from the fixture by hand."""

import gzip
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import rdflib
from msgspec.structs import replace

from lexent.errors import InputError

PREFIXES = """@prefix : <http://example.org/> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix iso: <http://purl.org/iso25964/skos-thes#> . @prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix obo: <http://purl.obolibrary.org/obo/> . @prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
"""
THESAURUS = """
:s a skos:ConceptScheme ; skos:prefLabel "Waters"@en ; skos:altLabel "The water thesaurus"@en .
:c1 skos:prefLabel "water"@en, "água"@pt ; skos:narrower :c2 ; skos:definition "a body of water"@en .
:c2 skos:prefLabel "lake"@en, "lago"@pt ; skos:altLabel "loch"@en ; skos:broader :c1, :elsewhere .
:c3 skos:prefLabel "shore"@en ; skos:broader :c1 ; iso:broaderPartitive :c1 .
:c4 xl:prefLabel [ xl:literalForm "Titicaca"@pt ] ; iso:broaderInstantial :c2 ; :near :c3 .
:c5 skos:prefLabel "pesca"@pt ; skos:related :c2 ; skos:broader :c3 .
:c6 skos:prefLabel "mere"@en ; skos:broader :c1 ; owl:deprecated true .
"""
ONTOLOGY = """
:o a owl:Ontology ; owl:versionInfo "2" .
:C1 a owl:Class ; rdfs:label "bird"@en ; rdfs:subClassOf owl:Thing, :C2, :X_0001,
    [ a owl:Restriction ; owl:onProperty :eats ; owl:someValuesFrom :C2 ] .
:C2 a owl:Class ; rdfs:label "animal" ; owl:equivalentClass :LivingCreature .
:C3 a owl:Class ; rdfs:label "wing" ; rdfs:subClassOf
    [ a owl:Restriction ; owl:onProperty obo:BFO_0000050 ; owl:someValuesFrom :C1 ],
    [ a owl:Restriction ; owl:onProperty :has_part ; owl:allValuesFrom :C4 ] .
:C4 a owl:Class ; rdfs:label "talon" .
:Raptor a owl:Class ; owl:equivalentClass [ a owl:Class ; owl:intersectionOf ( :C1
    [ a owl:Restriction ; owl:onProperty :P1 ; owl:minQualifiedCardinality 2 ; owl:onClass :C4 ] ) ] .
:P1 a owl:ObjectProperty ; rdfs:label "has part", "has part"@en-GB .
:Limb a owl:Class ; owl:equivalentClass [ a owl:Class ; owl:unionOf ( :C3 :Leg ) ] .
:Leg a owl:Class ; rdfs:subClassOf [ a owl:Class ; owl:unionOf ( :C3 :C4 ) ] .
:BigBird a owl:NamedIndividual, :C1 .
"""
RDF_XML = """<?xml version="1.0" encoding="iso-8859-1"?>
<!DOCTYPE rdf:RDF [ <!ENTITY ex "http://example.org/"> {} ]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="http://www.w3.org/2002/07/owl#"
  xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#">{}
<owl:Class rdf:about="&ex;Caf&#233;"><rdfs:label>café</rdfs:label><rdfs:subClassOf rdf:resource="#Shop"/></owl:Class>
</rdf:RDF>"""


@pytest.fixture
def load(workspace, tmp_path):
    def load(source, content, file="in.ttl", **options):
        data = content if isinstance(content, bytes) else (PREFIXES + content).encode()
        (tmp_path / file).write_bytes(data)
        return workspace.load(source, tmp_path / file, name="it", **options)

    return load


def facts(workspace, **filters):
    """The rules as text, less the converses, once those are checked to be there."""
    rules = {(rule.lhs, rule.relation, rule.rhs, rule.lang) for rule in workspace.rules(**filters)}
    converse = {"hypo": "hyper", "instance": "hyper", "mero": "holo"}
    implied = {(b, converse[kind], a, lang) for a, kind, b, lang in rules if kind in converse}
    implied |= {(b, kind, a, lang) for a, kind, b, lang in rules if kind in ("syn", "similar") and a < b}
    assert implied <= rules
    return {f"{a} {kind} {b}" + f" @{lang}" * (lang != "en") for a, kind, b, lang in rules - implied}


def as_syntax(turtle, syntax):
    return rdflib.Graph().parse(data=PREFIXES + turtle).serialize(format=syntax, encoding="utf-8")


@pytest.mark.parametrize("source", ["skos", "rdf"])
@pytest.mark.parametrize(
    ("file", "syntax"),
    [("a.ttl", "turtle"), ("a.nt", "nt"), ("a.rdf", "xml"), ("a.jsonld", "json-ld"), ("a", "xml")],
)
def test_a_thesaurus_gives_rules_in_each_language(workspace, load, source, file, syntax):
    resource = load(source, as_syntax(THESAURUS.replace(":elsewhere", ":c99"), syntax), file)
    assert facts(workspace) == {
        *["lake hypo water", "loch hypo water", "lake syn loch", "shore mero water"],
        *["lago hypo água @pt", "Titicaca instance lago @pt", "lago similar pesca @pt"],
    }
    assert resource.title == "Waters"
    assert resource.skipped == {
        "a link to a concept that has no label in the file": 1,
        "a link between concepts with no labels in a common language": 1,
        "a link to or from a deprecated concept": 1,
        "a link by 'near', which has no relation": 1,
    }
    (rule,) = workspace.rules("water", "lake")
    assert rule.contexts == ("upward",)
    assert list(workspace.glosses([rule.senses[0].rhs]).values()) == ["a body of water"]


def test_a_language_can_be_chosen_in_a_packed_file_with_a_byte_order_mark(workspace, load):
    load("skos", gzip.compress((PREFIXES + THESAURUS).encode("utf-8-sig")), "a.ttl.gz", lang="pt")
    assert facts(workspace) == {"lago hypo água @pt", "Titicaca instance lago @pt", "lago similar pesca @pt"}


def test_variants_of_a_language_are_one_language(workspace, load):
    text = """:a skos:prefLabel "truck"@en, "lorry"@en-GB ; skos:broader :b .
    :b skos:prefLabel "vehicle"@en, "vehicle"@en-GB ; skos:broader [ skos:prefLabel "thing"@en-US ] ."""
    load("skos", text)
    assert facts(workspace) == {
        "truck hypo vehicle",
        "lorry hypo vehicle",
        "lorry syn truck",
        "vehicle hypo thing",
    }
    assert [rule.rhs for rule in workspace.rules(lhs="lorry", relation="hypo", depth=2)] == [
        "vehicle",
        "thing",
    ]
    load("skos", text, lang="en-GB")
    assert facts(workspace) == {
        "truck hypo vehicle @en-gb",
        "lorry hypo vehicle @en-gb",
        "lorry syn truck @en-gb",
    }


def test_a_chain_does_not_cross_between_concepts_that_share_a_label(workspace, load):
    load(
        "skos",
        """:a skos:prefLabel "heron" ; skos:broader :bird . :bird skos:prefLabel "crane" .
        :tool skos:prefLabel "crane" ; skos:broader :b . :b skos:prefLabel "machine" .""",
    )
    assert [rule.rhs for rule in workspace.rules(lhs="heron", relation="hypo", depth=2)] == ["crane"]


@pytest.mark.parametrize(("source", "syntax"), [("owl", "xml"), ("owl", "turtle"), ("rdf", "xml")])
def test_an_ontology_gives_what_its_axioms_state(workspace, load, source, syntax):
    resource = load(source, as_syntax(ONTOLOGY, syntax), "a.owl")
    assert facts(workspace) == {
        *["bird hypo animal", "animal syn living creature", "wing mero bird", "Big Bird instance bird"],
        *["raptor hypo bird", "talon mero raptor", "wing hypo limb", "leg hypo limb"],
    }
    assert resource.version == "2"
    assert resource.skipped == {
        "a link to a concept that has no label in the file": 1,
        "a restriction on 'eats', which has no relation": 1,
        "a restriction on parts that requires no named part or whole": 1,
        "a class expression that gives no rule, such as a complement": 1,
    }


def test_owl_xml(workspace, load, capfd):
    text = b"""<Ontology xmlns="http://www.w3.org/2002/07/owl#" ontologyIRI="http://example.org/o">
    <SubClassOf><Class IRI="#SaltLake"/><Class IRI="#Lake"/></SubClassOf></Ontology>"""
    load("owl", text, "a.owx")
    assert facts(workspace) == {"salt lake hypo lake"}
    with pytest.raises(InputError, match="lexent load owl"):
        load("skos", text, "a.owx")
    with pytest.raises(InputError, match="line 2: not a valid ontology"):
        load("owl", text.replace(b'IRI="#Lake"', b""), "a.owx")
    assert "Traceback" not in capfd.readouterr().err


def test_a_list_that_loops_ends(workspace, load):
    load(
        "owl",
        ":Lake rdfs:subClassOf _:e . _:e owl:intersectionOf _:l . _:l rdf:first :Water, _:e ; rdf:rest _:l .",
    )
    assert facts(workspace) <= {"lake hypo water"}


@pytest.mark.parametrize("source", ["owl", "rdf"])
def test_namespace_entities_load_and_others_are_refused(workspace, load, source):
    load(source, RDF_XML.format("", "").encode("latin-1"), "a.owl")
    for entity in ('<!ENTITY a "ha"><!ENTITY b "&a;&a;">', '<!ENTITY a SYSTEM "in.ttl">'):
        with pytest.raises(InputError, match="line 2: refused"):
            load(source, RDF_XML.format(entity, "").encode("latin-1"), "a.owl")
    assert facts(workspace) == {"café hypo shop"}


def test_nothing_that_a_file_names_is_fetched_or_imported(load):
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/other"
        header = f"""<owl:Ontology rdf:about="{url}"><owl:imports rdf:resource="{url}.owl"/><python_module
        xmlns="http://www.lesfleursdunormal.fr/static/_downloads/owlready_ontology.owl#">no_such_module</python_module>
        </owl:Ontology>"""
        resource = load("owl", RDF_XML.format("", header).encode("latin-1"), "a.owl")
        with pytest.raises(InputError, match="not valid JSON-LD"):
            load("rdf", f'{{"@context": "{url}", "@id": "urn:a"}}'.encode(), "a.jsonld")
        server.shutdown()
    assert resource.skipped == {"an imported ontology, which is not fetched": 1}
    assert asked == []


def test_predicates_can_be_mapped(workspace, load, cli, tmp_path):
    load("rdf", ":Lake :kindOf :Water ; :has :Shore ; :example :Erie ; skos:related :Fishing .")
    assert facts(workspace) == {"fishing similar lake"}
    mappings = ["kindOf=hypo", "http://example.org/has=holo", "ex:example=^instance", "skos:related=topical"]
    run = cli("load", "rdf", tmp_path / "in.ttl", "--name", "it", *(f"--predicate={one}" for one in mappings))
    assert run.code == 0, run.err
    assert facts(workspace) == {
        "lake hypo water",
        "shore mero lake",
        "Erie instance lake",
        "lake topical fishing",
    }
    with pytest.raises(InputError, match=r"no predicates are named 'kindof'.*example\.org/kindOf"):
        workspace.load("rdf", tmp_path / "in.ttl", predicate="kindof=hypo")


@pytest.mark.parametrize("format", ["turtle", "ntriples", "xml"])
def test_an_export_loads_back_to_the_same_rules(workspace, load, tmp_path, format):
    load("skos", THESAURUS + r':c7 skos:prefLabel "5\" disk", "a\\b", "x\" } DROP ALL #", "C++" .')
    before = workspace.rules()
    workspace.export("turtle" if format == "xml" else format, path := tmp_path / "out")
    if format == "xml":
        path.write_bytes(
            rdflib.Graph().parse(path, format="turtle").serialize(format="xml", encoding="utf-8")
        )
    workspace.load("rdf", path, name="back")
    assert [replace(rule, resource="it") for rule in workspace.rules(resource="back")] == before


@pytest.mark.parametrize("source", ["skos", "owl", "rdf"])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (":a :b :c .\n:a :b .", "line 6: not valid Turtle"),
        ("<urn:a> <urn:b> 'São' .".encode("cp1252"), "not valid Turtle.*UTF-8"),
        (b"<?xml version='1.0'?>\n<a>\n", "line 3: not well-formed XML"),
        (b"<!DOCTYPE html><html><body>Not found</body></html>", "not valid|gave no rules"),
        ("<urn:a> <urn:b> 1 .".encode("utf-16"), "not UTF-8 text. Save it as UTF-8.$"),
        (b"", "gave no rules"),
        (
            RDF_XML.format("", "").replace("<rdfs:label>", '<rdfs:label xml:lang="a_b">').encode(),
            "language tag",
        ),
    ],
    ids=["syntax", "encoding", "cut", "html", "utf-16", "empty", "language"],
)
def test_bad_files_name_their_fault_and_change_nothing(workspace, load, source, content, message):
    with pytest.raises(InputError, match=message):
        load(source, content)
    assert workspace.resources() == []


def test_the_rules_do_not_depend_on_the_hash_seed(workspace, load, tmp_path):
    digest = load("rdf", THESAURUS + ONTOLOGY + '[] skos:prefLabel "lake" ; skos:broader :C1 .').digest
    script = "import lexent, sys; print(lexent.open(sys.argv[1]).load('rdf', sys.argv[2]).digest)"
    command = [sys.executable, "-c", script, tmp_path / "other", tmp_path / "in.ttl"]
    assert (
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": "7"}, text=True).strip()
        == digest
    )
