"""This module reads `.eml` and `.mbox` files as text: the headers that people see, and the body."""

import email
import email.policy
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from email.message import EmailMessage
from email.utils import parsedate_to_datetime
from typing import cast

from app.readers.dates import Dates
from app.readers.decoding import text_of, tidy
from app.readers.documents.html import markdown_of, parse_html
from app.readers.documents.passages import pieces
from app.readers.reading import Choices, Contents, Entry, OverLimit, Unreadable, quoted

type AttachmentReader = Callable[[str, bytes], Contents]

_SHOWN_HEADERS = ("From", "Reply-To", "To", "Cc", "Bcc", "Date", "Sent", "Subject")
_MAX_HEADER_CHARS = 5_000
_HEADER_BLOCK = re.compile(r"\n*(?:From .*\n)?((?:[A-Za-z][\w-]*:.*\n(?:[ \t]+\S.*\n)*)+) *\n")
_BLANK_LINE = re.compile(rb"\r?\n\r?\n")
_MBOX_SEPARATOR = re.compile(rb"^From \S+ +\w{3} \w{3} +\d.*\n", re.MULTILINE)
_MBOX_ESCAPE = re.compile(rb"^>(>*From )", re.MULTILINE)
_BYTE_ORDER_MARKS = (b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")
_SOFT_BREAK = re.compile(r"^(?!>|-- $)(.*) \n", re.MULTILINE)
# What senders write in place of a plain body: "View this mail in your browser".
_STUB, _STUB_BYTES = re.compile(rb"\b(?:html|browser)\b", re.IGNORECASE), 300
# Mail programs declare these for text that is really in a wider encoding.
_UNRELIABLE_CHARSETS = (None, "us-ascii", "iso-8859-1", "gb2312", "unknown-8bit")


def recognises(text: str) -> bool:
    block = _HEADER_BLOCK.match(text)
    names = {name.lower() for name in re.findall(r"^[\w-]+", block[1], re.MULTILINE)} if block else set()
    # Other lines would be dropped as transport headers, so they must come with a sign of real mail.
    is_typed = names <= {name.lower() for name in _SHOWN_HEADERS}
    return names >= {"from", "subject"} and (is_typed or bool(names & {"message-id", "mime-version"}))


def read_mail(data: bytes, choices: Choices, read_attachment: AttachmentReader) -> Contents:
    # An editor that saved the file again has given all of it one encoding, whatever its parts declare.
    is_resaved = data.startswith(_BYTE_ORDER_MARKS)
    data = (text_of(data, None, []).encode() if is_resaved else data).lstrip()
    reader = _MailReader(choices, read_attachment, is_resaved=is_resaved)
    if not _MBOX_SEPARATOR.match(data):
        return reader.read(data)
    contents = Contents()
    for number, raw in enumerate(_MBOX_SEPARATOR.split(data)[1:], 1):
        try:
            contents.add(reader.read(_MBOX_ESCAPE.sub(rb"\1", raw)), f"mail {number}")
        except OverLimit:
            raise
        except Unreadable as error:  # Nearly every large mailbox holds one that its owner cannot mend.
            contents.notes.append(f"left out mail {number}: {error}")
    return contents


class _MailReader:
    def __init__(self, choices: Choices, read_attachment: AttachmentReader, *, is_resaved: bool) -> None:
        self._choices = choices
        self._read_attachment = read_attachment
        self._is_resaved = is_resaved

    def read(self, data: bytes) -> Contents:
        notes: list[str] = []
        head, *rest = _BLANK_LINE.split(data, maxsplit=1)
        if not head.isascii():  # The parser reads such headers only as UTF-8.
            encoding = None if self._is_resaved else self._choices.encoding
            data = b"\n\n".join([text_of(head, encoding, notes).encode(), *rest])
        try:
            found = self._read_message(email.message_from_bytes(data, policy=email.policy.default))
        except (AttributeError, IndexError, TypeError, ValueError):  # The parser of headers is lazy.
            raise Unreadable("one of the mail's headers is malformed") from None
        return replace(found, notes=notes + found.notes)

    def _read_message(self, message: EmailMessage) -> Contents:
        shown = {name: tidy(" ".join(str(message[name]).split())) for name in _SHOWN_HEADERS if message[name]}
        if "From" not in shown:
            raise Unreadable("it has no From header, so it is no mail. --format text reads it as it is")
        contents = Contents()
        contents.notes += [
            f"cut the long {name} header" for name in shown if len(shown[name]) > _MAX_HEADER_CHARS
        ]
        headers = "\n".join(f"{name}: {value[:_MAX_HEADER_CHARS]}" for name, value in shown.items())
        fields = {"name": shown.get("Subject"), "reference_time": self._time(shown, contents)}
        attached, bodies = Contents(), []
        for part in _leaves(message):
            if part.get_content_type() in ("text/plain", "text/html") and not part.get_filename():
                bodies.append(self._text(part, contents))
            else:
                self._attach(part, attached, fields["reference_time"])
        for piece in list(pieces("\n\n".join(bodies))) or [""]:
            contents.entries.append(Entry("body", {"content": f"{headers}\n\n{piece}".strip()} | fields))
        return Contents(
            contents.entries + attached.entries,
            contents.notes + attached.notes,
            contents.left_out + attached.left_out,
        )

    def _time(self, shown: dict[str, str], contents: Contents) -> str | None:
        written = shown.get("Date") or shown.get("Sent") or ""
        moment: object = written
        with suppress(ValueError):
            moment = parsedate_to_datetime(written)
        try:
            return Dates([moment], self._choices).read_local(moment)
        except Unreadable:
            if self._choices.reference_time is None:
                contents.notes.append(
                    "the mail has no readable date, so it is dated now (see --reference-time)"
                )
            return None

    def _text(self, part: EmailMessage, contents: Contents) -> str:
        charset = part.get_content_charset()
        is_encoded = str(part["Content-Transfer-Encoding"]).lower() in ("base64", "quoted-printable")
        if charset in _UNRELIABLE_CHARSETS or (self._is_resaved and not is_encoded):
            charset = None
        text = text_of(_payload(part), self._choices.encoding or charset, contents.notes)
        if part.get_content_type() == "text/html":
            return markdown_of(parse_html(text), contents.left_out)
        if str(part.get_param("format")).lower() == "flowed":
            text = _SOFT_BREAK.sub(r"\1" if str(part.get_param("delsp")).lower() == "yes" else r"\1 ", text)
        return "\n".join(line.rstrip() for line in text.split("\n")).strip()

    def _attach(self, part: EmailMessage, into: Contents, sent_at: str | None) -> None:
        """Read an attachment. The mail is worth storing without it, so its fault is only a note."""
        if part.get_content_maintype() == "image":
            into.left_out["pictures"] += 1
            return
        name = tidy(part.get_filename() or part.get_content_type())
        try:
            if part.get_content_type() == "message/rfc822":
                found = self._read_message(cast("EmailMessage", part.get_payload(0)))
            else:
                found = self._read_attachment(name, _payload(part))
        except OverLimit:
            raise
        except Unreadable as error:
            into.notes.append(f"left out the attachment {quoted(name)}: {error}")
            return
        found.entries = [
            replace(
                each, episode=each.episode | {"reference_time": each.episode.get("reference_time") or sent_at}
            )
            for each in found.entries
        ]
        into.add(found, f"attachment {quoted(name)}")


def _leaves(part: EmailMessage) -> Iterator[EmailMessage]:
    """Yield the parts that hold content. Of the forms of one body, take plain text unless it is a stub."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    inner = cast("list[EmailMessage]", part.get_payload())
    if part.get_content_subtype() == "alternative":
        plain = [each for each in inner if each.get_content_type() == "text/plain"]
        rich = [each for each in inner if each.get_content_type() == "text/html" or each.is_multipart()]
        inner = (rich if rich and _is_stub(plain) else plain or inner)[-1:]
    for each in inner:
        yield from _leaves(each)


def _is_stub(plain: list[EmailMessage]) -> bool:
    text = _payload(plain[-1]).strip() if plain else b""
    return not text or (len(text) < _STUB_BYTES and bool(_STUB.search(text)))


def _payload(part: EmailMessage) -> bytes:
    return cast("bytes | None", part.get_payload(decode=True)) or b""
