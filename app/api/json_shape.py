"""This module checks the width and depth of a JSON body's objects while it arrives."""

import codecs
import json
import re

from app.domain.model.errors import InvalidRequest

MAX_FIELDS = 1_000
MAX_DEPTH = 100
_NOT_STRUCTURE = re.compile(r"[^{}:]+")
_INNERMOST_OBJECT = re.compile(r"\{:*\}")


class JsonShape:
    """This class follows the objects of a JSON text that arrives in chunks, without building any of them."""

    def __init__(self) -> None:
        self._decoder: codecs.IncrementalDecoder | None = None
        self._in_string = False
        self._backslash = ""
        # The brace and a colon for each field so far, of every object that is still open.
        self._open = ""

    def feed(self, chunk: bytes) -> None:
        """Raise `InvalidRequest` as soon as an object is too wide or too deep."""
        if self._decoder is None:
            self._decoder = codecs.getincrementaldecoder(json.detect_encoding(chunk))("ignore")
        text = (self._backslash + self._decoder.decode(chunk)).replace("\\\\", "").replace('\\"', "")
        self._backslash = "\\" if text.endswith("\\") else ""
        pieces = text.split('"')
        structure = self._open + _NOT_STRUCTURE.sub("", "".join(pieces[self._in_string :: 2]))
        self._in_string ^= len(pieces) % 2 == 0
        for _ in range(MAX_DEPTH):
            if ":" * (MAX_FIELDS + 1) in structure:
                raise InvalidRequest(
                    f"An object in the body has over {MAX_FIELDS:,} fields. No request has so many."
                )
            structure, closed = _INNERMOST_OBJECT.subn("", structure)
            if not closed and structure.count("{") <= MAX_DEPTH:
                # A brace that closes nothing is the parser's to report.
                self._open = structure.rpartition("}")[2]
                return
        raise InvalidRequest(f"The body's objects are nested over {MAX_DEPTH} deep.")
