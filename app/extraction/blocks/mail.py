"""This module cuts a mail into its own message and those that it quotes, each without its boilerplate."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from email.errors import HeaderParseError
from email.header import decode_header, make_header
from email.utils import parsedate_to_datetime

import regex

from app.extraction.blocks.asides import without_small_talk
from app.extraction.blocks.block import Block, Context, Field, RecordBlock, TextBlock
from app.extraction.blocks.document import document_blocks
from app.extraction.blocks.paragraphs import sentence_blocks
from app.extraction.blocks.senders import Sender, company_in_text, company_part, matches_domain
from app.extraction.blocks.signatures import Line, Signature, is_sign_off, read_signature, signature_start
from app.text.listings import words

_LINE = regex.compile(r"^(?P<marks>(?:[ \t]*+>)*+)[ \t\ufeff]*+(?P<text>[^\r\n]*+)", regex.MULTILINE)
_HEADER = regex.compile(r"\*{0,2}(?P<name>\p{L}[\p{L}\d-]{0,40}) ?:\*{0,2}(?:[ \t]+|$)(?P<value>.*)")
_HEADER_NAMES = {
    **dict.fromkeys(words("from von de van da"), "from"),
    **dict.fromkeys(words("to an para à aan cc bcc reply-to"), "to"),
    **dict.fromkeys(words("subject betreff asunto objet onderwerp oggetto"), "subject"),
    **dict.fromkeys(words("date sent datum gesendet fecha enviado envoyé verzonden"), "date"),
}
_OTHER_HEADER = regex.compile(
    r"\w+-[\w-]+|received|references|importance|attachments?|sender", regex.IGNORECASE
)
_SEPARATOR = regex.compile(
    r"[-_ ]*+(?:(?:begin )?forwarded message|original message|ursprüngliche nachricht"
    r"|weitergeleitete nachricht"
    r"|mensaje (?:original|reenviado)|message (?:d'origine|transféré))[-_: ]*+",
    regex.IGNORECASE,
)
_ATTRIBUTION = regex.compile(
    r"(?:On|El|Le) .{0,80}(?:\d|[AP]M|[ap]m|day|,),? (?P<author>[^\d,<>]{0,60}(?:<[^<>]{1,100}>)?),? ?"
    r"(?:wrote|escribió|a écrit) ?:"
    r"|Am .{4,60} schrieb (?P<author>.{1,150}):|(?P<author>\p{Lu}[^\d,<>.]{1,40}(?:<[^<>]{1,100}>)?) wrote:"
    r"|On .{4,200} wrote:"
)
_REPLY_PREFIX = regex.compile(r"^(?:(?:re|fwd?|aw|wg|rv|tr) ?: *|\[ext\w*\] *)+", regex.IGNORECASE)
_GREETED = (
    r"(?:hi|hello|hey|hiya|dear|greetings|(?:good )?(?:morning|afternoon|evening)"
    r"|hallo|liebe[r]?|sehr geehrte[r]?|guten \w+|hola|estimad[oa]s?|bonjour)"
)
_GREETING = regex.compile(
    rf"{_GREETED}\b(?:,? [\p{{L}}.'’&/-]+){{0,5}}?(?:[,:!]|\.?$)|to whom it may concern[,:]?",
    regex.IGNORECASE,
)
_SALUTATION = regex.compile(r"(?:[\p{L}.'’-]+ ?){1,3},")


@dataclass(slots=True)
class _Message:
    """A message is the mail itself, or one that it quotes or forwards."""

    depth: int  # How many ">" marks its lines have.
    quoted: bool = False
    headers: dict[str, Field] = field(default_factory=dict)
    lines: list[Line] = field(default_factory=list)

    def header(self, name: str) -> str:
        value = self.headers[name].value if name in self.headers else ""
        with suppress(HeaderParseError, LookupError, ValueError):  # Then it stays as it is written.
            value = str(make_header(decode_header(value))) if "=?" in value else value
        return value


def mail_blocks(content: str, context: Context, latest: datetime | None) -> list[Block] | None:
    """Return None if the text is no mail. Its own date counts if it is not after `latest`."""
    if content.count("\n") < 2:
        return None
    found = list(_LINE.finditer(content))
    lines = [_line(match) for match in found]
    first = next((index for index, line in enumerate(lines) if line.text), 0)
    if not (_headers_at(lines, first)[0] or (context.speaker is None and _is_letter(lines[first:]))):
        return None
    messages = _messages(lines[first:], [m["marks"].count(">") for m in found[first:]])
    unquoted = _LINE.sub(lambda m: " " * len(m["marks"]) + m[0][len(m["marks"]) :], content)
    context = replace(context, in_mail=True, said_at=_sent_at(messages[0], latest))
    blocks, own = _read(messages[0], unquoted, context)
    for message in messages[1:]:
        blocks += _read(message, unquoted, own.quoting() if message.quoted else own)[0]
    if not blocks and (subject := messages[0].headers.get("subject")) and own.title:
        return [TextBlock(subject.start, subject.end, own.title, own)]
    return sorted(blocks, key=lambda block: block.start)


def _line(match: regex.Match[str]) -> Line:
    start, text = match.start("text"), match["text"].rstrip()
    return Line(start, start + len(text), text, is_indented=not match["marks"] and start > match.start())


def _is_letter(lines: Sequence[Line]) -> bool:
    return _GREETING.fullmatch(lines[0].text) is not None and any(
        is_sign_off(line.text) for line in lines[2:]
    )


def _headers_at(lines: Sequence[Line], start: int, minimum: int = 2) -> tuple[dict[str, Field], int]:
    """Return the mail headers that begin at a line, and the index of the line after them."""
    headers: dict[str, Field] = {}
    index, last = start, ""
    while index < len(lines) and (line := lines[index]).text:
        header = _HEADER.fullmatch(line.text)
        name = _HEADER_NAMES.get(header["name"].lower(), "") if header else ""
        if (
            header
            and (name or _OTHER_HEADER.fullmatch(header["name"]))
            and (name == "to" or name not in headers)
        ):
            last = name
            if name:
                headers[name] = Field(name, header["value"], line.start, line.end)
        elif index > start and line.is_indented:
            if last:
                headers[last] = replace(
                    headers[last], value=f"{headers[last].value[:500]} {line.text}", end=line.end
                )
        else:
            break
        index += 1
    # "From: Oslo" and "To: Bergen" are a journey.
    has_address = any("@" in header.value for header in headers.values())
    is_mail = "from" in headers and (
        has_address or "subject" in headers or minimum == 1 or (start > 0 and "date" in headers)
    )
    is_mail |= {"to", "subject"} <= headers.keys()
    return (headers, index) if is_mail and (len(headers) >= minimum or has_address) else ({}, start)


def _messages(lines: Sequence[Line], depths: Sequence[int]) -> list[_Message]:
    """Group the lines by message. A reply between quoted lines returns to the message that it interrupted."""
    headers, index = _headers_at(lines, 0)
    messages = [_Message(0, headers=headers)]
    open_at: dict[int, _Message] = {0: messages[0]}
    while index < len(lines):
        line, depth = lines[index], depths[index]
        headers, after = _introduction_at(lines, index)
        if after > index:
            depth = next(
                (depths[n] for n in range(after, min(after + 3, len(lines))) if lines[n].text), depth
            )
            messages.append(_Message(depth, quoted=True, headers=headers))
            open_at[depth], index = messages[-1], after
            continue
        if depth not in open_at:
            messages.append(_Message(depth, quoted=True))
            open_at[depth] = messages[-1]
        open_at[depth].lines.append(line)
        index += 1
    return messages


def _introduction_at(lines: Sequence[Line], index: int) -> tuple[dict[str, Field], int]:
    """Return the headers of a quoted message that is introduced here, and the index of the next line."""
    line = lines[index]
    if _SEPARATOR.fullmatch(line.text):
        start = index + 1 + (index + 1 < len(lines) and not lines[index + 1].text)
        return _headers_at(lines, start, minimum=1)
    for count in (1, 2):  # Mail programs wrap a long "On …, … wrote:".
        text = " ".join(part.text for part in lines[index : index + count])
        may_wrap = count == 1 or (text.startswith(("On ", "Am ")) and not line.text.endswith("."))
        if may_wrap and text.endswith(":") and len(text) < 300 and (found := _ATTRIBUTION.fullmatch(text)):
            return {"from": Field("from", found["author"] or "", line.start, line.end)}, index + count
    header = _HEADER.fullmatch(line.text)
    is_sender = header and _HEADER_NAMES.get(header["name"].lower()) == "from"
    return _headers_at(lines, index) if is_sender else ({}, index)


def _sent_at(message: _Message, latest: datetime | None) -> datetime | None:
    try:
        sent = parsedate_to_datetime(message.header("date"))
        sent = sent.astimezone(UTC) if sent.tzinfo else sent.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
    return sent if latest and sent <= latest else None


def _read(message: _Message, content: str, context: Context) -> tuple[list[Block], Context]:
    sender = Sender.of(message.header("from"))
    lines = _without_greeting(message.lines)
    cut = signature_start(lines, sender.name)
    signature = read_signature(lines[cut:])
    subject = _REPLY_PREFIX.sub("", message.header("subject")).strip()
    company = company_part(sender, signature)
    body = "\n".join(line.text for line in lines)
    context = _sent_by(
        replace(context, title=subject or context.title),
        replace(sender, name=sender.name or signature.name),
        company.value if company else company_in_text(sender, body),
    )
    blocks: list[Block] = []
    for start, end in _runs(lines[:cut], content):
        blocks += document_blocks(content, start, end, context)
    blocks = without_small_talk(blocks, content, subject)
    for start, end in _runs(signature.remarks, content):
        blocks += sentence_blocks(content[start:end], start, context)
    if not context.quoted:
        blocks += _contact_card(sender, signature, company, context)
    return blocks, context


def _sent_by(context: Context, sender: Sender, company: str | None) -> Context:
    speaker = sender.name or sender.address or context.speaker
    # A domain that does not match the company is shown, since that is how a forged mail looks.
    is_named = any(name and matches_domain(name, sender.domain) for name in (company, sender.name))
    shown = ["" if not company or company in (speaker or "") else company]
    shown += [] if is_named or not sender.name else [sender.domain]
    affiliation = ", ".join(filter(None, shown))
    return replace(context, speaker=speaker, role=None, organization=company, affiliation=affiliation)


def _without_greeting(lines: list[Line]) -> list[Line]:
    for index, line in enumerate(lines):
        if line.text:
            greeting = _SALUTATION.fullmatch(line.text[:80]) or _GREETING.match(line.text)
            if greeting is None or greeting[0].endswith(tuple("0123456789")):
                break
            rest = line.text[greeting.end() :].lstrip()
            return [Line(line.end - len(rest), line.end, rest), *lines[index + 1 :]]
    return lines


def _runs(lines: Sequence[Line], content: str) -> Iterator[tuple[int, int]]:
    """Yield the spans of lines that have only spacing between them."""
    start = end = None
    for line in lines:
        if start is not None and end is not None and content[end : line.start].strip():
            yield start, end
            start = None
        start, end = line.start if start is None else start, line.end
    if start is not None and end is not None:
        yield start, end


def _contact_card(
    sender: Sender, signature: Signature, company: Field | None, context: Context
) -> Iterator[RecordBlock]:
    role = next((part for part in signature.parts if part is not company), None)
    contacts = [contact for contact in signature.contacts if contact.value != sender.address]
    fields = [replace(part, name=name) for name, part in (("role", role), ("company", company)) if part]
    name = context.speaker
    if signature.name and " " in signature.name and not (name and name in signature.name):
        name = signature.name  # A person writes from a team's mailbox.
    if name and (contacts or fields):
        notes = (sender.address,) if sender.address not in ("", name) else ()
        yield RecordBlock(fields=(*fields, *contacts), context=context, label=name, subject=name, notes=notes)
