"""OWL ontologies: subclasses, equivalences, individuals and parts, as the file states them."""

import re
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from rdflib import OWL, RDF, RDFS, BNode, Graph, URIRef
from rdflib.term import Node

from ..errors import InputError
from ..kg.resource import Source
from ..progress import Progress
from ..text.files import open_binary
from .base import LoadEnv
from .concepts import OBO, Concepts
from .rdf_files import base_iri, read_graph, using_rdflib, xml_syntax

# A property is known by its IRI, or by its name without spaces and case.
_PARTS = {
    **dict.fromkeys(
        [f"{OBO}BFO_0000050", "partof", "ispartof", "properpartof", "memberof", "ismemberof"], "mero"
    ),
    **dict.fromkeys([f"{OBO}BFO_0000051", "haspart", "hasproperpart", "hasmember"], "holo"),
}
_AT_LEAST = (OWL.minQualifiedCardinality, OWL.qualifiedCardinality)


def load(path: Path, *, env: LoadEnv) -> Source:
    """An OWL ontology's subclasses, equivalences and parts, by label. Its imports are not fetched."""
    with using_rdflib(path), _ontology(path, env.progress) as graph:
        concepts = Concepts(graph, path, env, name_by_iri=True)
        link_classes(concepts)
        return concepts.source()


@contextmanager
def _ontology(path: Path, progress: Progress) -> Iterator[Graph]:
    if not (syntax := xml_syntax(path)):
        yield read_graph(path, progress)
        return
    import owlready2

    with closing(owlready2.World()) as world:
        with open_binary(path) as file, progress.task(f"Parsing {path.name}"):
            # owlready2 prints a traceback through this hook before it raises.
            hook, sys.excepthook = sys.excepthook, lambda *_: None
            try:
                # `load` would also fetch the file's imports, and import any Python module that it names.
                world.get_ontology(base_iri(path)).graph.parse(
                    file, syntax, default_base=f"{base_iri(path)}#"
                )
            except owlready2.OwlReadyOntologyParsingError as error:
                line = re.search(r", line (\d+)", str(error))
                problem = "not a valid ontology. Mend it, or save it again as RDF/XML or Turtle."
                raise InputError.at(path, line and int(line[1]), problem) from None
            finally:
                sys.excepthook = hook
        yield world.as_rdflib_graph()


def link_classes(concepts: Concepts) -> None:
    """Record what RDFS and OWL axioms say of named classes and individuals. No reasoner is run."""
    graph = concepts.graph
    parts = {}
    for node in {*graph.predicates(), *graph.objects(None, OWL.onProperty)}:
        name = re.sub(r"[\s_-]", "", concepts.name_of(node).lower())
        if isinstance(node, URIRef) and (part := _PARTS.get(str(node)) or _PARTS.get(name)):
            parts[node] = part
    concepts.link_by({OWL.sameAs: "syn", **parts})
    concepts.link_instances()
    for predicate, kind in ((RDFS.subClassOf, "hypo"), (OWL.equivalentClass, "syn")):
        for subject, target in concepts.claim(predicate):
            if kind == "syn" and isinstance(subject, BNode):
                subject, target = target, subject
            if isinstance(subject, BNode):
                concepts.skipped["an axiom about a class with no name"] += 1
            elif isinstance(target, BNode):
                _link_expression(concepts, parts, subject, target, defines=kind == "syn")
            else:
                concepts.link(subject, kind, target)
    # OWL 1 puts a definition on the named class itself.
    for subject in {*graph.subjects(OWL.intersectionOf), *graph.subjects(OWL.unionOf)}:
        if isinstance(subject, URIRef):
            _link_expression(concepts, parts, subject, subject, defines=True)
    if imports := len(list(graph.objects(None, OWL.imports))):
        concepts.skipped["an imported ontology, which is not fetched"] += imports


def _link_expression(
    concepts: Concepts, parts: dict[URIRef, str], subject: Node, expression: Node, defines: bool
) -> None:
    """Link `subject` by an expression that includes it, or with `defines`, that equals it."""
    graph = concepts.graph
    pending, seen = [expression], {expression}
    while pending:
        node = pending.pop()
        if members := _members(graph, node, OWL.intersectionOf):
            for member in members:
                if isinstance(member, URIRef):
                    concepts.link(subject, "hypo", member)
                elif member not in seen:
                    seen.add(member)
                    pending.append(member)
        elif defines and node == expression and (members := _members(graph, node, OWL.unionOf)):
            for member in members:
                concepts.link(member, "hypo", subject)
        elif not isinstance(predicate := graph.value(node, OWL.onProperty), URIRef):
            concepts.skipped["a class expression that gives no rule, such as a complement"] += 1
        elif predicate not in parts:
            concepts.skipped[f"a restriction on {concepts.name_of(predicate)!r}, which has no relation"] += 1
        elif isinstance(filler := _filler(graph, node), URIRef):
            concepts.link(subject, parts[predicate], filler)
        else:
            concepts.skipped["a restriction on parts that requires no named part or whole"] += 1


def _members(graph: Graph, node: Node, predicate: URIRef) -> list[Node]:
    """The items of a list. rdflib's own walk raises on a list that loops."""
    cells: dict[Node, Node | None] = {}
    cell = graph.value(node, predicate)
    while cell is not None and cell not in cells:
        cells[cell] = graph.value(cell, RDF.first)
        cell = graph.value(cell, RDF.rest)
    return [member for member in cells.values() if member is not None]


def _filler(graph: Graph, restriction: Node) -> Node | None:
    """What a restriction says must exist. `only` and `at most` are also true when nothing does."""
    if any(str(graph.value(restriction, bound)) not in ("None", "0") for bound in _AT_LEAST):
        return graph.value(restriction, OWL.onClass)
    return graph.value(restriction, OWL.someValuesFrom) or graph.value(restriction, OWL.hasValue)
