"""The classes, individuals, properties and links among a document's triples."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from rdflib import DC, DCTERMS, OWL, RDF, RDFS, SKOS, XSD, Graph, URIRef
from rdflib.term import Node

from app.domain.model.errors import InvalidRequest
from app.domain.model.ontology import Concept, Link, ObjectProperty, Ontology
from app.organising.rdf.naming import class_label, names_of, spaced, texts_of
from app.organising.rdf.parsing import parse, text_of
from app.organising.rdf.sealing import seal_process
from app.text.names import MAX_NAME_CHARS, MAX_RELATION_CHARS, relation_name

MAX_CONCEPTS = MAX_LINKS = 50_000
_DESCRIPTION_CHARS = 300
_BUILT_IN = tuple(map(str, (RDF, RDFS, OWL, SKOS, XSD)))
_CLASS_TYPES = (OWL.Class, RDFS.Class, SKOS.Concept)
_PROPERTY_TYPES = (
    OWL.ObjectProperty,
    OWL.TransitiveProperty,
    OWL.SymmetricProperty,
    OWL.InverseFunctionalProperty,
    RDF.Property,
)
_OTHER_TYPES = (OWL.Ontology, OWL.AnnotationProperty, OWL.DatatypeProperty, RDFS.Datatype)

type _Pair = tuple[Node, Node]


def read_sealed(body: bytes, content_type: str) -> tuple[Ontology, str, str]:
    """Return the ontology, its text and its media type. It seals the process for good, so use a child."""
    text = text_of(body, content_type)  # Before the seal, since the decoder opens its own data files.
    seal_process()
    graph, media_type = parse(text)
    return ontology_of(graph), text, media_type


def ontology_of(graph: Graph) -> Ontology:
    """Everything is sorted by IRI, so neither the format nor the order of the triples shows."""
    others = _typed(graph, *_OTHER_TYPES)
    properties = _typed(graph, *_PROPERTY_TYPES) - others
    ignored = properties | others  # Neither classes nor individuals.
    subclasses = {pair for pair in _subclass_pairs(graph) if _are_own(*pair)}
    memberships = {(a, b) for a, b in graph.subject_objects(RDF.type) if _are_own(a, b) and a not in ignored}
    classes = _typed(graph, *_CLASS_TYPES).union(*subclasses, (b for _, b in memberships))
    resources = classes | _typed(graph, OWL.NamedIndividual, OWL.Thing) | {a for a, _ in memberships}
    labelled = {a for a in graph.subjects(RDFS.label) if _are_own(a)}
    resources |= labelled - ignored
    # A predicate that is not declared counts only between two known resources.
    stated = [
        (a, p, b)
        for a, p, b in graph
        if _are_own(a, p, b) and (p in properties or (p not in ignored and resources >= {a, b}))
        if a not in ignored and b not in ignored
    ]
    resources.update(endpoint for a, _, b in stated for endpoint in (a, b))
    _require_within(len(resources), MAX_CONCEPTS, "classes and individuals")
    _require_within(len(stated) + len(subclasses), MAX_LINKS, "relations")
    concepts = _concepts(graph, resources, classes, subclasses | memberships)
    named = _properties(graph, properties | {p for _, p, _ in stated})
    if not concepts and not named:
        raise InvalidRequest("The document holds no class, individual or object property.")
    return Ontology(
        title=_title(graph),
        concepts=tuple(concepts.values()),
        properties=tuple(named.values()),
        links=_links(concepts, named, stated, subclasses),
    )


def _are_own(*terms: Node) -> bool:
    """Neither a blank node, a literal nor part of RDF's own vocabularies."""
    return all(isinstance(term, URIRef) and not str(term).startswith(_BUILT_IN) for term in terms)


def _typed(graph: Graph, *types: URIRef) -> set[Node]:
    return {subject for kind in types for subject in graph.subjects(RDF.type, kind) if _are_own(subject)}


def _subclass_pairs(graph: Graph) -> Iterator[_Pair]:
    for upward in (RDFS.subClassOf, SKOS.broader, OWL.equivalentClass):
        yield from graph.subject_objects(upward)
    for downward in (SKOS.narrower, OWL.equivalentClass):
        yield from ((child, parent) for parent, child in graph.subject_objects(downward))


def _require_within(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InvalidRequest(f"The ontology has {count:,} {what}, and the limit is {limit:,}.")


def _title(graph: Graph) -> str | None:
    headers = sorted(graph.subjects(RDF.type, OWL.Ontology), key=str)
    titles = (text for node in headers for text in texts_of(graph, node, DCTERMS.title, DC.title, RDFS.label))
    return next((title[:MAX_NAME_CHARS] for title in titles), None)


def _concepts(
    graph: Graph, resources: set[Node], classes: set[Node], above: set[_Pair]
) -> dict[Node, Concept]:
    names = {node: own for node in sorted(resources, key=str) if (own := names_of(graph, node))}
    position = {node: index for index, node in enumerate(names)}
    parents: defaultdict[Node, list[int]] = defaultdict(list)
    for child, parent in above:
        if parent in position:
            parents[child].append(position[parent])
    concepts = {}
    for node, (name, *synonyms) in names.items():
        notes = texts_of(graph, node, SKOS.definition, RDFS.comment) if node in classes else []
        concepts[node] = Concept(
            name=name,
            synonyms=tuple(synonyms),
            label=class_label(name) if node in classes else None,
            classes=tuple(sorted(parents[node])),
            description=notes[0][:_DESCRIPTION_CHARS] if notes else "",
        )
    return concepts


def _properties(graph: Graph, resources: set[Node]) -> dict[Node, ObjectProperty]:
    names = {node: names_of(graph, node) for node in sorted(resources, key=str)}
    return {
        node: ObjectProperty(relation, tuple(own))
        for node, own in names.items()
        if own and (relation := relation_name(own[0])[:MAX_RELATION_CHARS])
    }


def _links(
    concepts: Mapping[Node, Concept],
    properties: Mapping[Node, ObjectProperty],
    stated: list[tuple[Node, Node, Node]],
    subclasses: set[_Pair],
) -> tuple[Link, ...]:
    position = {node: index for index, node in enumerate(concepts)}
    worded = [(a, "SUBCLASS_OF", "is a kind of", b) for a, b in subclasses if a != b]
    worded += [(a, properties[p].relation, _verb(properties[p]), b) for a, p, b in stated if p in properties]
    links = {
        Link(position[a], relation, position[b], f"{concepts[a].name} {verb} {concepts[b].name.rstrip('.')}.")
        for a, relation, verb, b in worded
        if a in position and b in position
    }
    return tuple(sorted(links))


def _verb(named: ObjectProperty) -> str:
    name = named.names[0]
    return name if " " in name else spaced(name).lower()
