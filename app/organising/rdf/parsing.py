"""Text in any RDF format to triples, or to the line at which it is broken."""

import re
import traceback
from bisect import bisect_left
from email.message import Message

from bs4.dammit import EncodingDetector
from rdflib import Dataset, Graph
from rdflib.plugins.parsers.notation3 import BadSyntax

from app.domain.model.errors import InvalidRequest
from app.organising.rdf.errors import BrokenOntology, line_at
from app.organising.rdf.screening import screen_json_ld, screen_xml
from app.text.decoding import Undecodable, decode

_MEDIA_TYPES = {
    "turtle": "text/turtle",
    "trig": "application/trig",
    "nquads": "application/n-quads",
    "n3": "text/n3",
    "xml": "application/rdf+xml",
    "trix": "application/trix",
    "json-ld": "application/ld+json",
    "hext": "application/hex+x-ndjson",
}
# Relative names would otherwise be resolved against the working directory.
_BASE = "https://ontology.invalid/"
_XML = re.compile(r"\s*<(\?xml|!--|!DOCTYPE|[\w.:-]+\s)")
_XML_DECLARATION = re.compile(r"\s*<\?xml\s[^>]*\?>")
_TRIX = re.compile(r"<(\w+:)?TriX[\s>]", re.IGNORECASE)
_JSON_LD = re.compile(r'\s*(\[\s*)?\{\s*["}]')
_HEXTUPLES = re.compile(r'\s*\[\s*"')
_OTHER_SYNTAX = re.compile(
    r"(?:\s|#.*)*+(?:(?P<functional>(?:Prefix|Ontology)\()|(?P<manchester>(?:Prefix|Ontology): )"
    r"|(?P<obo>format-version:))"
)
_OTHER_SYNTAXES: dict[str | None, str] = {
    "functional": "OWL's functional syntax",
    "manchester": "OWL's Manchester syntax",
    "obo": "the OBO format",
}
_SAX_POSITION = re.compile(r"\S*?:(\d+):\d+: (.*)", re.DOTALL)


def text_of(body: bytes, content_type: str) -> str:
    """Decode a document. RDF is UTF-8 unless the document or its Content-Type says otherwise."""
    headers = Message()
    headers["Content-Type"] = content_type
    declared = EncodingDetector.find_declared_encoding(body) or headers.get_content_charset()
    try:
        text, _ = decode(body, declared or "utf-8")
    except Undecodable as error:
        raise BrokenOntology.at(error.line, f"{error}. Save the file as UTF-8.") from None
    if "\n" not in text:
        text = text.replace("\r", "\n")
    if unstorable := re.search(r"[\0\ud800-\udfff]", text):
        line = line_at(text, unstorable.start())
        raise BrokenOntology.at(line, "this is not text. Save the file as UTF-8.")
    return text


def parse(text: str) -> tuple[Graph, str]:
    """Return the triples of all the document's graphs, and its media type.

    The text itself tells the format: clients often send a wrong Content-Type, or none.
    """
    if _XML.match(text):
        # The text is decoded by now, so the declaration's encoding no longer applies.
        declaration = _XML_DECLARATION.match(text)
        text = "\n" * declaration[0].count("\n") + text[declaration.end() :] if declaration else text
        screen_xml(text)
        return _first_that_reads(text, "trix" if _TRIX.search(text) else "xml")
    if other := _OTHER_SYNTAX.match(text):
        raise BrokenOntology.at(
            line_at(text, other.end()),
            f"this is {_OTHER_SYNTAXES[other.lastgroup]}, which is not a form of RDF. "
            "Save the ontology as RDF/XML or Turtle.",
        )
    if _HEXTUPLES.match(text):
        return _first_that_reads(text, "hext")
    if _JSON_LD.match(text):
        screen_json_ld(text)
        return _first_that_reads(text, "json-ld")
    return _first_that_reads(text, "turtle", "trig", "nquads", "n3")  # N-Triples is Turtle.


def _first_that_reads(text: str, *formats: str) -> tuple[Graph, str]:
    errors = []
    for name in formats:
        try:
            return _triples(text, name), _MEDIA_TYPES[name]
        except Exception as error:  # rdflib's parsers raise whatever they trip over.
            errors.append(_explained(error, text, name))
    # The format that read furthest is the one that was meant.
    raise max(errors, key=lambda error: getattr(error, "line", 0))


def _triples(text: str, name: str) -> Graph:
    dataset = Dataset()
    dataset.parse(data=text, format=name, publicID=_BASE)
    merged = Graph()
    for graph in dataset.graphs():
        if type(graph) is Graph:  # What an N3 formula quotes is not asserted.
            merged += graph
    return merged


def _explained(error: Exception, text: str, name: str) -> InvalidRequest:
    if name in ("nquads", "hext"):
        return BrokenOntology.at(_first_bad_line(text, name), f"this is not valid {_MEDIA_TYPES[name]}.")
    if name == "json-ld":
        return InvalidRequest(f"The ontology is valid JSON, but not JSON-LD: {str(error)[:200]}")
    if name in ("xml", "trix"):
        position = _SAX_POSITION.match(str(error))
        line, reason = (int(position[1]), position[2]) if position else (_sax_line(error), str(error))
        return BrokenOntology.at(line, reason)
    reason = str(error._why) if isinstance(error, BadSyntax) else "this statement is incomplete or malformed."
    return BrokenOntology.at(line_at(text, min(_turtle_offset(error), len(text.rstrip()))), reason)


def _turtle_offset(error: Exception) -> int:
    """How far the parser had come. Its own line count runs ahead when it backtracks."""
    offsets: list[object] = [error._i] if isinstance(error, BadSyntax) else []
    frames = (frame.f_locals for frame, _ in traceback.walk_tb(error.__traceback__))
    offsets += [local.get(name) for local in frames if "argstr" in local for name in ("i", "j")]
    return max((offset for offset in offsets if isinstance(offset, int)), default=0)


def _sax_line(error: Exception) -> int:
    owners = (frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__))
    getters = (getattr(owner, "getLineNumber", None) for owner in owners)
    return next((int(line_number()) for line_number in getters if line_number), 1)


def _first_bad_line(text: str, name: str) -> int:
    """For the formats with one statement to a line, whose errors do not say which."""
    lines = text.split("\n")
    sound = 0

    def breaks_by(index: int) -> bool:
        nonlocal sound
        try:
            _triples("\n".join(lines[sound : index + 1]) + "\n", name)
        except Exception:
            return True
        sound = index + 1
        return False

    return min(bisect_left(range(len(lines)), True, key=breaks_by) + 1, len(lines))
