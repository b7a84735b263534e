"""Refuses, before rdflib sees it, a document that would have it fetch or expand something."""

import json
import re
from xml.parsers import expat

from app.organising.rdf.errors import BrokenOntology, line_at


def screen_xml(text: str) -> None:
    parser = expat.ParserCreate()

    def refuse_entity(*_: object) -> None:
        raise BrokenOntology.at(
            parser.CurrentLineNumber,
            "XML entities are never expanded. Write their values out, or send the ontology as Turtle.",
        )

    def refuse_outside_dtd(_name: str, system_id: str | None, *_: object) -> None:
        if system_id is not None:
            raise BrokenOntology.at(parser.CurrentLineNumber, "a DTD is never fetched. Remove the DOCTYPE.")

    parser.EntityDeclHandler = refuse_entity
    parser.StartDoctypeDeclHandler = refuse_outside_dtd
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
