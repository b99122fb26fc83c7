"""The OWL ontology, built from the tables of relations, classes and properties."""

import io
import types
from typing import Any

import owlready2 as owl

from .relations import CONTEXTS, RELATIONS
from .vocabulary import CLASSES, LX, PREFIXES, PROPERTIES, expand


def build_ontology() -> Any:
    """The ontology as an owlready2 object, in a world of its own."""
    ontology = owl.World().get_ontology(LX)

    def declare(name: str, *bases: Any) -> Any:
        prefix, _, local = name.partition(":")
        with ontology.get_namespace(PREFIXES[prefix]):
            return types.new_class(local, bases)

    classes = {}
    for name, (parent, comment) in CLASSES.items():
        classes[name] = declare(f"lx:{name}", declare(parent, owl.Thing) if parent else owl.Thing)
        classes[name].comment = comment

    for spec in PROPERTIES:
        kind = owl.ObjectProperty if spec.range in classes else owl.DataProperty
        prop = declare(f"lx:{spec.name}", declare(spec.parent, kind) if spec.parent else kind)
        if spec.single:
            prop.is_a.append(owl.FunctionalProperty)
        prop.comment = spec.comment
        prop.domain = [classes[spec.domain]]
        if spec.range in classes:
            prop.range = [classes[spec.range]]

    contexts = {name: classes["Context"](name, label=name, comment=text) for name, text in CONTEXTS.items()}
    for relation in RELATIONS.values():
        classes["Relation"](
            relation.name,
            label=relation.name,
            comment=f"The left side is {relation.meaning} the right side: {relation.example}.",
            substitutable=relation.substitutable,
            defaultContext=[contexts[name] for name in relation.contexts],
        )
    return ontology


def ontology_ntriples() -> bytes:
    """The ontology as N-Triples, in a fixed order."""
    buffer = io.BytesIO()
    build_ontology().save(buffer, format="ntriples")
    # owlready2 names datatypes by Python types, which cannot tell a decimal from a double.
    ranges = [
        f"<{LX}{spec.name}> <{expand('rdfs:range')}> <{expand(spec.range)}> .".encode()
        for spec in PROPERTIES
        if spec.range not in CLASSES
    ]
    return b"\n".join(sorted([*buffer.getvalue().splitlines(), *ranges])) + b"\n"
