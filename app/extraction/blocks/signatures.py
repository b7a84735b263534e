"""This module finds where a mail's signature begins, and reads who signed it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import regex

from app.extraction.blocks.block import Field
from app.extraction.blocks.boilerplate import is_small_print
from app.text.lexicon import FIXED_TAGS
from app.text.listings import words

_CLOSING = (
    r"(?:with )?(?:(?:very |all the )?(?:best|kind|kindest|warm|warmest|many|good) )*"
    r"(?:regards|wishes|best|cheers|warmly|sincerely|respectfully"
    r"|thanks(?: again| so much| a \w+| in advance)?"
    r"|thank you|thx|ta|br|rgds|take care|(?:talk|speak) soon)(?: (?:and|&) (?:\w+ )?regards)?"
    r"|yours(?: \w+)?|sincerely yours|(?:mit )?(?:\w+ )?gr(?:ü|ue)(?:ß|ss)en?|mfg|lg|vg"
    r"|(?:un )?(?:cordial )?saludos?(?: cordiales)?|atentamente|(?:bien )?cordialement"
    r"|met vriendelijke groet(?:en)?"
)
_SIGN_OFF = regex.compile(rf"(?:(?:{_CLOSING})[,.! /]*)++|--|__+", regex.IGNORECASE)
_PERSON = r"\p{Lu}[\p{L}\p{M}.'’-]*+(?: (?:\p{Lu}[\p{L}\p{M}.'’-]*+|van|von|de|der|da|del|bin|al|&)){0,4}+"
_SIGNED_OFF = regex.compile(rf"(?i:{_CLOSING}), (?P<name>{_PERSON})|[-–—] ?(?P<name>{_PERSON})")
_NAME_LINE = regex.compile(rf"(?P<name>{_PERSON})(?<!\p{{Ll}}{{3}}\.)(?: ?[,|(–-].{{0,80}})?")
_KISSES = regex.compile(r" (?:x{1,3}|xo|:\))$")
_POSTSCRIPT = regex.compile(r"P\.? ?P?\.?S\b|N\.?B\b", regex.IGNORECASE)
_PHONE = regex.compile(
    r"(?:\b(?P<kind>\p{L}{1,10})[.:]{0,2} ?)?(?<![\w-])"
    r"(?P<number>\+?\(?\d[\d ().-]{5,20}\d(?: ?(?:x|ext\.?) ?\d{1,5})?)(?![\w-])"
)
_PHONE_KINDS = {"m": "mobile", "mob": "mobile", "mobile": "mobile", "mobil": "mobile", "cell": "mobile"}
_PHONE_KINDS |= {"f": "fax", "fax": "fax", "direct": "direct phone", "d": "direct phone"}
_PHONE_WORDS = words("t p o tel telephone telefon teléfono tél phone ph office call on us at")
_ADDRESS = regex.compile(
    r"\d+\w? \p{Lu}\p{L}+ \p{L}|\p{L}{4} \d+\w?, \d{4,5} \p{Lu}|\bP\.?O\.? Box \d|\b(?:Suite|Unit|Floor) \d"
)
_REGISTRATION = regex.compile(
    r"\b(?:registered (?:in|office|charity|no|number)|regulated by|company (?:no|number)|amtsgericht)\b",
    regex.I,
)
_BOAST = regex.compile(
    r"\b(?:since|est\.?|established|award\w*|winner|voted|rated|years|proud\w*|celebrating)\b|#1|24/7",
    regex.I,
)
_PART_BREAK = regex.compile(r" *[|•·] *|, (?!(?:Inc|Ltd|LLC|LLP)\b)| [-–—] | at (?=\p{Lu})")
_WHEN = regex.compile(r"\d|\b(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri)(?:days?)?\b", regex.IGNORECASE)
_MAX_NAME_LINES = 4
_MAX_SIGN_OFF_WORDS = 7


@dataclass(frozen=True, slots=True)
class Line:
    """A line's text is stripped of spacing and of the marks that quote it."""

    start: int
    end: int
    text: str
    is_indented: bool = False


@dataclass(slots=True)
class Signature:
    name: str | None = None
    # The parts of the lines under the name: a job title, a department, a company.
    parts: list[Field] = field(default_factory=list)
    contacts: list[Field] = field(default_factory=list)
    # Lines that say something after all, such as a postscript or working hours.
    remarks: list[Line] = field(default_factory=list)


def is_sign_off(text: str) -> bool:
    return len(text) < 80 and bool(_SIGN_OFF.fullmatch(text) or _SIGNED_OFF.fullmatch(text))


def signature_start(lines: Sequence[Line], sender: str | None) -> int:
    """Return the index of the signature's first line, or the number of lines if there is none."""
    written = [index for index, line in enumerate(lines) if line.text]
    names = {sender.lower(), *sender.lower().split()} if sender else set()
    for place, index in enumerate(written[1:], 1):
        text = _KISSES.sub("", lines[index].text)
        following = _KISSES.sub("", lines[written[place + 1]].text) if place + 1 < len(written) else ""
        is_signed = not following or _NAME_LINE.fullmatch(following) or following.lower() in names
        if is_sign_off(text) and (is_signed or text == "--" or is_small_print(following)):
            return index
        is_short = text.count(" ") < _MAX_SIGN_OFF_WORDS and not _WHEN.search(text)
        if following and is_signed and is_short and text.endswith((",", "!")) and not lines[index - 1].text:
            return index
        signer = _NAME_LINE.fullmatch(text)
        if text.lower() in names or (signer and _is_sender(signer["name"], sender)):
            # A team's mailbox is named under the person who writes from it.
            return index - 1 if place > 1 and regex.fullmatch(_PERSON, lines[index - 1].text) else index
    return _footer_start(lines, written)


def _is_sender(name: str, sender: str | None) -> bool:
    return sender is not None and " " in name and name.lower() in sender.lower()


def _footer_start(lines: Sequence[Line], written: Sequence[int]) -> int:
    """Find the last paragraphs that hold small print or begin with a name, when nobody signs off."""
    start = end = len(lines)
    for index in reversed([index for index in written[1:] if not lines[index - 1].text]):
        paragraph = [line.text for line in lines[index:end] if line.text]
        is_signed = (
            _NAME_LINE.fullmatch(paragraph[0]) and len(paragraph) > 1 and not _WHEN.search(paragraph[0])
        )
        opens_with_news = paragraph[0].endswith((".", "?")) and not is_small_print(paragraph[0])
        if opens_with_news or not (is_signed or any(map(is_small_print, paragraph))):
            break
        start = end = index
    return start


def read_signature(lines: Sequence[Line]) -> Signature:
    signature, in_postscript, name_lines = Signature(), False, 0
    for line in lines:
        in_postscript = bool(line.text) and (in_postscript or _POSTSCRIPT.match(line.text) is not None)
        if in_postscript:
            signature.remarks.append(line)
        elif signed := _SIGNED_OFF.fullmatch(line.text):
            signature.name = signature.name or signed["name"]
        elif not line.text or line.text.endswith(",") or is_sign_off(line.text):
            continue
        elif is_small_print(line.text) or _REGISTRATION.search(line.text):
            name_lines = _MAX_NAME_LINES
        else:
            contacts = _contacts(line)
            signature.contacts += contacts
            if name_lines < _MAX_NAME_LINES:
                name_lines += 1
                _read_names(line, signature)
            if not contacts and _WHEN.search(line.text) and not _BOAST.search(line.text):
                signature.remarks.append(line)
    return signature


def _read_names(line: Line, signature: Signature) -> None:
    for part in _PART_BREAK.split(_KISSES.sub("", line.text[:200])):
        if signature.name is None and not signature.parts and regex.fullmatch(_PERSON, part):
            signature.name = part
        elif signature.name and signature.name in part.split() and not signature.parts:
            continue  # The full name follows a first name.
        elif _is_title(part):
            signature.parts.append(Field("", part, line.start, line.end))


def _is_title(part: str) -> bool:
    """Tell a job title or a company from a slogan, which has small words or many in lower case."""
    said = [word for word in part.split() if word not in ("of", "and", "&", "for", "the")]
    if not said or len(said) > 5 or not said[0][0].isupper() or regex.search(r"[\d:@!?]|\.\w{2}", part):
        return False
    is_capitalised = len(said) <= 2 or all(word[0].isupper() for word in said)
    return is_capitalised and not any(word.lower() in FIXED_TAGS and not word.isupper() for word in said)


def _contacts(line: Line) -> list[Field]:
    found = []
    for phone in _PHONE.finditer(line.text):
        kind = (phone["kind"] or "t").lower()
        is_phone = kind in _PHONE_KINDS or kind in _PHONE_WORDS or phone["number"].startswith(("+", "(", "0"))
        if (
            is_phone
            and sum(map(str.isdigit, phone["number"])) >= 7
            and not regex.match(r"\d{4}-\d\d-\d\d", phone["number"])
        ):
            found.append(Field(_PHONE_KINDS.get(kind, "phone"), phone["number"], line.start, line.end))
    is_short = len(line.text) < 120 and not line.text.endswith((".", "!"))
    parts = (part.strip() for part in line.text.split("|")) if is_short and not found else ()
    for part in parts:
        if _ADDRESS.search(part) and not _BOAST.search(part):
            found.append(Field("address", part, line.start, line.end))
    for address in regex.findall(r"(?<!\S)[\w.+-]{1,64}@[\w.-]{1,100}\w", line.text):
        found.append(Field("email", address, line.start, line.end))
    return found
