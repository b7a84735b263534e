"""What an RDF resource is called."""

import unicodedata
from urllib.parse import unquote

import regex
from rdflib import FOAF, RDFS, SDO, SKOS, Graph, Literal, URIRef
from rdflib.term import Node

from app.text.names import MAX_NAME_CHARS, collapse_spacing, name_key

_LABELS = (SKOS.prefLabel, RDFS.label, FOAF.name, SDO.name, URIRef("http://schema.org/name"))
_OBO = "http://www.geneontology.org/formats/oboInOwl#"
_SYNONYMS = (
    SKOS.altLabel,
    SKOS.hiddenLabel,
    SDO.alternateName,
    URIRef("http://schema.org/alternateName"),
    URIRef(f"{_OBO}hasExactSynonym"),
    URIRef(f"{_OBO}hasSynonym"),
)
_WORD_BREAK = regex.compile(r"_+|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})")
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_WORDS = regex.compile(r"\p{L}[\p{L}\p{M}_ -]+")
_UNSTORABLE = regex.compile(r"[\p{Cc}\p{Cs}]")
_MAX_LABEL_CHARS = 100


def texts_of(graph: Graph, resource: Node, *predicates: URIRef) -> list[str]:
    """Return the texts in the order of the predicates, with English and untagged ones first."""
    found = [
        (not _is_english(value), rank, value.language or "", _clean(value))
        for rank, predicate in enumerate(predicates)
        for value in graph.objects(resource, predicate)
        if isinstance(value, Literal)
    ]
    return [text for *_, text in sorted(found) if text]


def names_of(graph: Graph, resource: Node) -> list[str]:
    """Return a resource's names, the preferred one first.

    That is an English label, or else the end of the IRI if it is made of words, or else another label.
    """
    labels = texts_of(graph, resource, *_LABELS)
    local = _clean(unquote(regex.split(r"[#/:]", str(resource).rstrip("#/"))[-1]))
    values = (value for label in _LABELS for value in graph.objects(resource, label))
    has_english = any(isinstance(value, Literal) and _is_english(value) for value in values)
    if not labels or (not has_english and _WORDS.fullmatch(local) and not _spells(local, labels)):
        labels = [_clean(local.replace("_", " ")), local, *labels]
    given = [*labels, *texts_of(graph, resource, *_SYNONYMS)]
    by_key: dict[str, str] = {}
    for name in [*given, *(spaced(name) for name in given if " " not in name)]:
        by_key.setdefault(name_key(name), name)
    return [name for key, name in by_key.items() if key and len(name) <= MAX_NAME_CHARS]


def spaced(name: str) -> str:
    """`foundedBy` gives `founded By`."""
    return collapse_spacing(_WORD_BREAK.sub(" ", name))


def class_label(name: str) -> str:
    """`space mission` gives `SpaceMission`, which can also be a label of the entity's node."""
    return ("".join(word[0].upper() + word[1:] for word in _WORD.findall(name)) or name)[:_MAX_LABEL_CHARS]


def _is_english(text: Literal) -> bool:
    return (text.language or "en").split("-")[0].lower() == "en"


def _spells(local: str, labels: list[str]) -> bool:
    """Tell whether the end of an IRI is only a label without its accents and spaces, as `SaoPaulo` is."""

    def letters(text: str) -> str:
        return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", text))).casefold()

    return letters(local) in map(letters, labels)


def _clean(text: str) -> str:
    return collapse_spacing(_UNSTORABLE.sub(" ", text))
