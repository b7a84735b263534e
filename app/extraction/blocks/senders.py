"""This module works out who sent a mail, and for which organization."""

from dataclasses import dataclass
from email.utils import parseaddr
from itertools import accumulate

import regex

from app.extraction.blocks.block import Field
from app.extraction.blocks.signatures import Signature
from app.text.listings import words

_PUBLIC_MAIL = words(
    "gmail googlemail outlook hotmail live msn yahoo icloud me aol proton protonmail gmx web fastmail yandex"
)
_COMMON_LABELS = words("co com org net ac gov mail email smtp www")
_LEGAL_FORM = regex.compile(r"\b(?:Inc|Ltd|Limited|LLC|LLP|PLC|plc|Corp|GmbH|AG|S\.?[AL]|B\.?V|Pty|Co)\.?$")
_CAPITALISED = regex.compile(r"\p{Lu}[\p{L}\p{N}]++(?:(?: &)? \p{Lu}\p{Ll}++\b){0,3}")
_MIN_STEM_CHARS = 4


@dataclass(frozen=True, slots=True)
class Sender:
    name: str | None = None
    address: str = ""

    @classmethod
    def of(cls, header: str) -> "Sender":
        header = regex.sub(r"\[mailto:([^\]]*)\]", r"<\1>", header[:300])
        written, bracket, rest = header.partition("<")
        address = parseaddr(bracket + rest if bracket else header)[1] if "@" in header else ""
        name = written.strip(" \"'") if bracket or not address else ""
        surname, comma, given = name.partition(", ")
        if comma and " " not in surname and not _LEGAL_FORM.search(given):
            name = f"{given} {surname}"
        return cls(name or None, address)

    @property
    def domain(self) -> str:
        """Return the domain of the address, unless anyone can have an address there."""
        domain = self.address.rpartition("@")[2].lower()
        return "" if domain.partition(".")[0] in _PUBLIC_MAIL else domain


def _stems(domain: str) -> set[str]:
    return {_letters(label) for label in domain.split(".")[:-1] if label not in _COMMON_LABELS} - {""}


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower().replace(" and ", " ")))


def matches_domain(name: str, domain: str) -> bool:
    name = name.removeprefix("The ")
    letters, first = _letters(name), _letters(name.partition(" ")[0])
    return any(
        stem == first or (len(shorter) >= _MIN_STEM_CHARS and longer.startswith(shorter))
        for stem in _stems(domain)
        for shorter, longer in ((stem, letters), (first, stem))
    )


def company_part(sender: Sender, signature: Signature) -> Field | None:
    """Return the part of a signature that matches the sender's domain or ends in a legal form."""
    matching = (part for part in signature.parts if matches_domain(part.value, sender.domain))
    incorporated = (part for part in signature.parts if _LEGAL_FORM.search(part.value))
    return next(matching, None) or next(incorporated, None)


def company_in_text(sender: Sender, text: str) -> str | None:
    """Return the longest name in the text that spells the sender's domain, as "Finch & Rowe" may."""
    stems = _stems(sender.domain)
    names = (name.removeprefix("The ") for name in _CAPITALISED.findall(text))
    spelling = (name for name in names if not stems.isdisjoint(accumulate(map(_letters, name.split()))))
    return max(spelling, key=len, default=None)
