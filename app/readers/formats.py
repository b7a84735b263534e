"""This module chooses a file's reader: by --format, or by the file's ending, or else by its content."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePath
from typing import Any
from zipfile import ZipFile

from app.readers.archives import ExpansionLimit, open_archive, unpack
from app.readers.chats import captions, messenger, slack, telegram, whatsapp
from app.readers.chats.transcripts import read_transcript
from app.readers.collection import FileCollection
from app.readers.decoding import text_of, without_fence
from app.readers.documents import mail
from app.readers.documents.html import read_html
from app.readers.documents.markdown import read_markdown
from app.readers.documents.passages import read_text
from app.readers.json_documents import read_json
from app.readers.json_values import json_values
from app.readers.memory_exports import read_memory_export
from app.readers.reading import Choices, Contents, Format, NothingToStore, Unreadable, at
from app.readers.tables.delimited import has_header, read_delimited

_FORMATS = {
    **dict.fromkeys((".txt", ".text"), Format.TEXT),
    **dict.fromkeys((".md", ".markdown"), Format.MARKDOWN),
    **dict.fromkeys((".json", ".jsonl", ".ndjson", ".vtt", ".srt"), Format.CHAT),
    **dict.fromkeys((".csv", ".tsv", ".xlsx", ".xlsm"), Format.TABLE),
    **dict.fromkeys((".html", ".htm", ".xhtml"), Format.HTML),
    **dict.fromkeys((".eml", ".mbox"), Format.MAIL),
}
# These are known by their first bytes.
_BINARY = {".pdf": "PDF", ".docx": "Word document", ".zip": "ZIP archive"}
ENDINGS = (*_FORMATS, *_BINARY)
_INNER_ENDINGS = frozenset(ENDINGS) - {".zip"}
_ZIP, _OLD_OFFICE = (b"PK\x03\x04", b"PK\x05\x06"), b"\xd0\xcf\x11\xe0"
_JSON_START = re.compile(r'\s*(?:\[\s*)*\{\s*"')
_HTML_START = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html[\s>])", re.IGNORECASE)
_HEADING = re.compile(r"^#{1,6} \S", re.MULTILINE)


class FormatReader:
    """This class reads one file, with the files that are packed in it or attached to it."""

    def __init__(self, choices: Choices, limit: ExpansionLimit, *, is_inner: bool = False) -> None:
        self._choices = choices
        self._limit = limit
        self._is_inner = is_inner

    def read(
        self, data: bytes, path: PurePath, notes: list[str], slack_people: Mapping[str, str] | None = None
    ) -> Contents:
        """Read the bytes. How they were decoded is added to `notes`, since it may explain a fault."""
        if not data.strip():
            raise NothingToStore("it is empty")
        if data.startswith(_OLD_OFFICE):
            raise Unreadable(
                "it is an old or password-protected Office file. Save it as xlsx, docx, eml, CSV or text"
            )
        ending = path.suffix.lower()
        format_ = self._choices.format or _format_named(ending)
        if data.startswith(_ZIP):
            return self._read_zip(data, ending)
        if data.startswith(b"%PDF-") or (ending == ".pdf" and b"%PDF-" in data[:1024]):
            return _read_pdf(data, self._choices)
        if format_ is None and ending in _BINARY:
            raise Unreadable(
                f"it is not a {_BINARY[ending]}. If it is one of {', '.join(Format)}, pass --format"
            )
        if format_ is Format.HTML:
            return read_html(data, self._choices, notes)
        if format_ is Format.MAIL:
            return mail.read_mail(data, self._choices, self._read_attachment)
        text = text_of(data, self._choices.encoding, notes)
        if self._choices.format is None and format_ in (None, Format.TEXT):
            format_ = _format_shown(text, self._choices, format_)
        if format_ is Format.CHAT:
            return self._read_chat(without_fence(text), path, slack_people)
        return self._read_text(text, format_)

    def _read_text(self, text: str, format_: Format | None) -> Contents:
        match format_:
            case Format.MARKDOWN:
                return read_markdown(text, self._choices)
            case Format.TABLE:
                return read_delimited(without_fence(text), self._choices)
            case Format.JSON:
                return read_json(without_fence(text))
            case Format.HTML:
                return read_html(text.encode("utf-8-sig"), self._choices, [])
            case Format.MAIL:
                return mail.read_mail(text.encode("utf-8-sig"), self._choices, self._read_attachment)
            case _:
                return read_text(text, self._choices)

    def _read_chat(self, text: str, path: PurePath, slack_people: Mapping[str, str] | None) -> Contents:
        if captions.recognises(text) or path.suffix.lower() in (".vtt", ".srt"):
            return captions.read_captions(text, self._choices)
        if whatsapp.recognises(text):
            return whatsapp.read_whatsapp(text, self._choices)
        values = json_values(text)
        only: Any = values[0][1] if len(values) == 1 else None
        if slack.recognises(only):
            channel = None if slack_people is None else path.parent.name
            return slack.read_slack(only, channel, slack_people or {}, self._choices)
        if telegram.recognises(only):
            return telegram.read_telegram(only, self._choices)
        if messenger.recognises(only):
            return messenger.read_messenger(only, self._choices)
        return read_memory_export(values, self._choices) or read_transcript(values, self._choices)

    def _read_zip(self, data: bytes, ending: str) -> Contents:
        kind = "xlsx workbook" if ending in (".xlsx", ".xlsm") else _BINARY.get(ending, "ZIP archive")
        archive = open_archive(data, kind)
        names = archive.namelist()
        if "mimetype" in names:
            raise Unreadable("it is an OpenDocument or EPUB file. Save it as docx, xlsx, PDF or text")
        if "[Content_Types].xml" not in names:
            if self._is_inner:
                raise Unreadable("it is an archive inside another file. Unpack it first")
            return self._read_members(archive)
        if any(name.startswith("ppt/") for name in names):
            raise Unreadable("it is a PowerPoint file. Save it as PDF")
        for member in archive.infolist():  # Their libraries trust the sizes that the members state.
            unpack(archive, member, self._limit)
        # These two libraries are slow to import.
        if any(name.startswith("word/") for name in names):
            from app.readers.documents.word import read_word

            return read_word(data, archive, self._choices)
        from app.readers.tables.workbook import read_workbook

        return read_workbook(data, self._choices)

    def _read_members(self, archive: ZipFile) -> Contents:
        members = {_member_path(each.filename): each for each in archive.infolist() if not each.is_dir()}

        def load(name: PurePath) -> bytes:
            return unpack(archive, members[name], self._limit)

        files, contents = FileCollection(members, _INNER_ENDINGS, load), Contents()
        for name in files.wanted:
            try:
                found = self._read_inner(self._choices, load(name), name, files.slack_people(name))
                contents.add(found, str(name))
            except Unreadable as error:
                if files.excuses(name, error):
                    continue
                if not isinstance(error, NothingToStore):
                    with at(str(name)):
                        raise
                contents.notes.append(f"left out {name}: {error}")
        contents.notes += files.notes()
        return contents

    def _read_attachment(self, name: str, data: bytes) -> Contents:
        if PurePath(name).suffix.lower() not in _INNER_ENDINGS:
            raise Unreadable("it is of a type that is not read")
        # Anyone can send a mail, so an attached table may not state its own authority.
        choices = replace(self._choices, format=None, columns={"source": "", "approved": ""}, sheet=None)
        return self._read_inner(choices, data, PurePath(name))

    def _read_inner(
        self, choices: Choices, data: bytes, name: PurePath, slack_people: Mapping[str, str] | None = None
    ) -> Contents:
        notes: list[str] = []
        found = FormatReader(choices, self._limit, is_inner=True).read(data, name, notes, slack_people)
        entries = [replace(entry, member=entry.member or str(name)) for entry in found.entries]
        return Contents(entries, notes + found.notes, found.left_out)


def _member_path(name: str) -> PurePath:
    """Return a member's name as a relative path. It only labels the member: nothing is written there."""
    return PurePath(*(part for part in re.split(r"[/\\]", name) if part != ".."))


def _read_pdf(data: bytes, choices: Choices) -> Contents:
    try:
        from app.readers.documents.pdf import read_pdf
    except ModuleNotFoundError:
        raise Unreadable("reading PDF needs the extra `pdf`. Install memory-sidecar[pdf]") from None
    return read_pdf(data, choices)


def _format_named(ending: str) -> Format | None:
    if ending and ending not in ENDINGS:
        raise Unreadable(f"{ending} is not a known type. If it is one of {', '.join(Format)}, pass --format")
    return _FORMATS.get(ending)


def _format_shown(text: str, choices: Choices, named: Format | None) -> Format:
    """Recognise what spreadsheets, WhatsApp and mail programs save as `.txt`, and anything without a name."""
    if has_header(text, choices):
        return Format.TABLE
    if whatsapp.recognises(without_fence(text)) or captions.recognises(without_fence(text)):
        return Format.CHAT
    if mail.recognises(text):
        return Format.MAIL
    if named is not None:
        return named
    if _JSON_START.match(text):
        return Format.CHAT
    if _HTML_START.match(text):
        return Format.HTML
    return Format.MARKDOWN if _HEADING.search(text) else Format.TEXT
