"""Refuses, before rdflib sees it, a document that would have it fetch or expand something."""

import json
import re
from typing import NoReturn
from xml.parsers import expat

from rdflib import OWL, RDF

from app.organising.rdf.errors import BrokenOntology, line_at

_MAX_ENTITY_CHARS = 500
_PREDEFINED_REFERENCE = re.compile(r"&(?:amp|lt|gt|quot|apos);")
_REFERENCE = re.compile(r"&([^&;\s]+);")
# How much longer its abbreviations may make a document.
_MAX_EXPANSION_CHARS = 50 * 2**20


def screen_xml(text: str) -> None:
    """Allow only entities that abbreviate plain text, as ontology editors write them for namespaces."""
    parser = expat.ParserCreate(namespace_separator="")
    lengths: dict[str, int] = {}

    def refuse(reason: str) -> NoReturn:
        raise BrokenOntology.at(parser.CurrentLineNumber, reason)

    def check_entity(name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None:
            refuse("an external XML entity is never fetched. Write its value out.")
        if (
            is_parameter
            or len(value) > _MAX_ENTITY_CHARS
            or {"&", "<"} & set(_PREDEFINED_REFERENCE.sub("", value))
        ):
            refuse(
                "an XML entity is never expanded if it holds other entities, markup or more than "
                f"{_MAX_ENTITY_CHARS} characters. Write its value out, or send the ontology as Turtle."
            )
        lengths[name] = len(value)

    def check_doctype(_name: str, system_id: str | None, *_: object) -> None:
        if system_id is not None:
            refuse("a DTD is never fetched. Remove the DOCTYPE.")

    def check_expansion() -> None:
        if sum(lengths.get(used[1], 0) for used in _REFERENCE.finditer(text)) > _MAX_EXPANSION_CHARS:
            refuse("its XML entities expand to too much text. Send less.")

    def check_root(name: str, attributes: dict[str, str]) -> None:
        parser.StartElementHandler = None
        # RDF/XML may also begin with owl:Ontology, but then names it with an attribute of RDF's.
        if name == str(OWL.Ontology) and not any(key.startswith(str(RDF)) for key in attributes):
            refuse("this is OWL/XML, which is not a form of RDF. Save the ontology as RDF/XML or Turtle.")

    parser.EntityDeclHandler = check_entity
    parser.StartDoctypeDeclHandler = check_doctype
    parser.EndDoctypeDeclHandler = check_expansion
    parser.StartElementHandler = check_root
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise BrokenOntology.at(error.lineno, expat.ErrorString(error.code)) from None


def screen_json_ld(text: str) -> None:
    def refuse_references(pairs: list[tuple[str, object]]) -> dict[str, object]:
        for key, value in pairs:
            if key in ("@context", "@import") and (address := _address_in(value)) is not None:
                written = re.search(re.escape(json.dumps(address, ensure_ascii=False)), text)
                raise BrokenOntology.at(
                    line_at(text, written.start() if written else max(text.find(key), 0)),
                    f"a remote {key} is never fetched. Put the context itself in the document.",
                )
        return dict(pairs)

    try:
        json.loads(text, object_pairs_hook=refuse_references)
    except json.JSONDecodeError as error:
        raise BrokenOntology.at(error.lineno, error.msg) from None
    except (RecursionError, ValueError):
        raise BrokenOntology.at(1, "the JSON is nested too deeply, or holds too long a number.") from None


def _address_in(value: object) -> str | None:
    if isinstance(value, list):
        return next((address for address in map(_address_in, value) if address is not None), None)
    return value if isinstance(value, str) else None
