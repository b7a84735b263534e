"""This module reads an uploaded export in batches, and checks that it is whole."""

import asyncio
import codecs
import hashlib
from collections import Counter
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress

import orjson

from app.domain import export_format
from app.domain.export_format import Closing, Entry, Header, Line
from app.portability import lines
from app.portability.lines import refusal

_BATCH_LINES = 250
_BATCH_BYTES = 4 * 2**20
_OTHER_FORMS = {
    b"\x1f\x8b": "the file is compressed with gzip; unpack it first",
    b"PK\x03\x04": "the file is a zip archive; unpack it first",
    codecs.BOM_UTF16_LE: "the file is in UTF-16; save it as UTF-8",
    codecs.BOM_UTF16_BE: "the file is in UTF-16; save it as UTF-8",
}

type Numbered[T] = list[tuple[int, T]]


class ExportReader:
    """Byte order marks, line endings and blank lines are no part of the data, or of its checksum."""

    def __init__(self, chunks: AsyncIterator[bytes], max_line_bytes: int) -> None:
        self._max_line_bytes = max_line_bytes
        self._lines = self._split(chunks)
        self._number = 0
        self._checksum = hashlib.sha256()
        self._section = 0
        self._closed = False
        self.counts = Counter(dict.fromkeys(export_format.SECTIONS, 0))

    async def header(self) -> Header:
        try:
            number, text = await anext(self._lines)  # With a default, it is a SystemError in Python 3.12.1.
        except StopAsyncIteration:
            raise refusal(1, "the body is empty; send the file that GET /v1/export gave") from None
        _require_our_format(number, text)
        header = lines.load(number, text)
        if not isinstance(header, Header):
            raise refusal(number, "an export begins with its header")
        self._checksum.update(text + b"\n")
        return header

    async def batches(self) -> AsyncIterator[Numbered[Entry]]:
        """Each holds one type of entry. The file is whole only if this ends without an error."""
        while texts := await self._next_texts():
            entries = await asyncio.to_thread(self._entries, texts)
            for section in export_format.SECTIONS:
                if batch := [(number, entry) for number, entry in entries if entry.type == section]:
                    yield batch
        if not self._closed:
            raise refusal(self._number, "the file ends here without its closing record, so it is cut off")

    async def _next_texts(self) -> Numbered[bytes]:
        texts, size = [], 0
        async for number, text in self._lines:
            texts.append((number, text))
            size += len(text)
            if len(texts) == _BATCH_LINES or size > _BATCH_BYTES:
                break
        return texts

    def _entries(self, texts: Iterable[tuple[int, bytes]]) -> Numbered[Entry]:
        entries: Numbered[Entry] = []
        for number, text in texts:
            if self._closed:
                raise refusal(number, "there is more after the closing record; import one export at a time")
            line: Line = lines.load(number, text)
            if isinstance(line, Header):
                raise refusal(number, "this is a second header; import one export at a time")
            if isinstance(line, Closing):
                self._close(number, line)
                continue
            if (section := export_format.SECTIONS.index(line.type)) < self._section:
                raise refusal(number, f"records must come in the order {', '.join(export_format.SECTIONS)}")
            self._section = section
            self._checksum.update(text + b"\n")
            self.counts[line.type] += 1
            entries.append((number, line))
        return entries

    def _close(self, number: int, closing: Closing) -> None:
        for section, found in self.counts.items():
            if (stated := closing.counts.get(section, 0)) != found:
                raise refusal(
                    number,
                    f"the closing record counts {stated} of type `{section}`, and the file has {found}",
                )
        if closing.sha256 != self._checksum.hexdigest():
            raise refusal(number, "the checksum does not match, so an earlier line was damaged or edited")
        self._closed = True

    async def _split(self, chunks: AsyncIterator[bytes]) -> AsyncIterator[tuple[int, bytes]]:
        pending = bytearray()
        async for chunk in chunks:
            *ends, rest = chunk.split(b"\n")
            for end in ends:
                if text := self._finish(pending, end):
                    yield self._number, text
            self._extend(pending, rest)
        if pending and (text := self._finish(pending, b"")):
            yield self._number, text

    def _extend(self, pending: bytearray, part: bytes) -> None:
        if len(pending) + len(part) > self._max_line_bytes:
            raise refusal(self._number + 1, f"the line is over the limit of {self._max_line_bytes} bytes")
        pending += part

    def _finish(self, pending: bytearray, end: bytes) -> bytes:
        self._extend(pending, end)
        text = bytes(pending).removeprefix(codecs.BOM_UTF8).strip()
        pending.clear()
        self._number += 1
        return text


def _require_our_format(number: int, text: bytes) -> None:
    """Before the header's other fields, which another version may have changed."""
    for start, cause in _OTHER_FORMS.items():
        if text.startswith(start):
            raise refusal(number, cause)
    first = None
    with suppress(orjson.JSONDecodeError):
        first = orjson.loads(text)
    if not isinstance(first, dict) or first.get("format") != export_format.FORMAT_NAME:
        raise refusal(
            number,
            "this is not an export's header; send the file as GET /v1/export gave it, one record a line",
        )
    if first.get("version") not in range(1, export_format.FORMAT_VERSION + 1):
        raise refusal(
            number,
            f"this release reads up to version {export_format.FORMAT_VERSION}; upgrade memory-sidecar",
        )
