"""A document's bytes to text."""

import codecs
import re

from app.organising.rdf.errors import BrokenOntology, line_at

# UTF-32's little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_XML_ENCODING = re.compile(rb"\s*<\?xml[^>]*?encoding\s*=\s*[\"']([\w.-]+)")
_CHARSET = re.compile(r"charset=\"?([\w.-]+)", re.IGNORECASE)


def decode(body: bytes, content_type: str) -> str:
    """By its byte order mark, its XML declaration or the header's charset, and otherwise as UTF-8."""
    encoding = _encoding(body, content_type)
    try:
        text = body.decode(encoding)
    except UnicodeDecodeError as error:
        line = body.count(b"\n", 0, error.start) + 1
        raise BrokenOntology.at(line, f"this is not {encoding}. Save the file as UTF-8.") from None
    except (LookupError, ValueError):
        raise BrokenOntology.at(1, f"the encoding {encoding} is unknown. Save the file as UTF-8.") from None
    if "\n" not in text:
        text = text.replace("\r", "\n")
    if unstorable := re.search(r"[\0\ud800-\udfff]", text):
        raise BrokenOntology.at(
            line_at(text, unstorable.start()), "this is not text. Save the file as UTF-8."
        )
    return text


def _encoding(body: bytes, content_type: str) -> str:
    for mark, encoding in _MARKS:
        if body.startswith(mark):
            return encoding
    if declared := _XML_ENCODING.match(body):
        return declared[1].decode()
    charset = _CHARSET.search(content_type)
    return charset[1] if charset else "utf-8"
