"""The SHACL shapes that a lexent graph satisfies, built from the same tables as the ontology."""

from .relations import CONTEXTS, PARTS_OF_SPEECH, RELATIONS
from .vocabulary import CLASSES, PROPERTIES, TURTLE_PREFIXES, Property

_SHARE = "sh:minInclusive 0 ; sh:maxInclusive 1"
_VALUES = {
    "relation": f"sh:in ({' '.join(f'lx:{name}' for name in RELATIONS)})",
    "context": f"sh:in ({' '.join(f'lx:{name}' for name in CONTEXTS)})",
    "pos": f"sh:in ({' '.join(map(repr, PARTS_OF_SPEECH))})",
    "prior": _SHARE,
    "weight": _SHARE,
    "lhs": "sh:class lx:Term ; sh:disjoint lx:rhs",
    "rhs": "sh:class lx:Term",
    "resource": "sh:class lx:Resource",
}
_TARGETS = {
    "Rule": "sh:targetClass lx:Rule ; sh:targetSubjectsOf lx:rhs",
    "Term": "sh:targetClass lx:Term",
    "SensePair": "sh:targetObjectsOf lx:senses",
    "Resource": "sh:targetClass lx:Resource",
}
_LABEL = "sh:path rdfs:label ; sh:minCount 1 ; sh:maxCount 1 ; sh:datatype rdf:langString"


def _constraints(spec: Property) -> str:
    parts = [
        f"sh:path lx:{spec.name}",
        "sh:nodeKind sh:IRI" if spec.range in CLASSES else f"sh:datatype {spec.range}",
        "sh:minCount 1" if spec.required else "",
        "sh:maxCount 1" if spec.single else "",
        _VALUES.get(spec.name, ""),
    ]
    return " ; ".join(filter(None, parts))


def shapes_turtle() -> str:
    """The shapes as Turtle."""
    shapes = ["@prefix sh: <http://www.w3.org/ns/shacl#> .\n" + TURTLE_PREFIXES]
    for name, target in _TARGETS.items():
        constraints = [_constraints(spec) for spec in PROPERTIES if spec.domain == name]
        if name == "Term":
            constraints.append(_LABEL)
        body = " ;\n".join(f"    sh:property [ {constraint} ]" for constraint in constraints)
        shapes.append(f"lx:{name}Shape a sh:NodeShape ; {target} ;\n{body} .\n")
    return "\n".join(shapes)
