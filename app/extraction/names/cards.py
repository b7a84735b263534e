"""This module finds payment card numbers in text."""

import re
from collections.abc import Iterator

# Digits that touch a letter are part of an id.
_DIGIT_GROUPS = re.compile(r"(?<![\dA-Za-z])\d++(?:(?:[ .\u00a0\u202f\u2010-\u2013-]|  | - )\d++)*+")
_DIGITS = re.compile(r"\d+")
_DECIMAL = re.compile(r"\d{1,6}\.\d+")
_LETTER = re.compile(r"[A-Za-z]")
_MOST_GROUPS = 5
# The issuers' ranges, each with the lengths that it uses.
_ISSUED = re.compile(
    r"""4\d{12}(?:\d{3}){0,2}                                  # Visa
      | (?:5[0-8]|2[2-7])\d{14}                                # Mastercard, Maestro, Mir
      | 3[47]\d{13}                                            # American Express
      | 3(?:0[0-5]|[689]\d)\d{11}(?:\d\d)?                     # Diners Club
      | (?:35|6\d|81)\d{14,17}                                 # JCB, Discover, UnionPay, RuPay
    """,
    re.VERBOSE,
)
_SECURITY_CODE = re.compile(r"""\b(?:cv[vc]2?|csc)\b(?: is|[ :=#"']){1,5}(\d{3,4})\b""", re.IGNORECASE)


def find_cards(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each card number, and of each security code that is labelled as one."""
    for run in _DIGIT_GROUPS.finditer(text):
        if len(run[0]) >= 13 and not _DECIMAL.fullmatch(run[0]):
            groups = list(_DIGITS.finditer(text, *run.span()))
            yield from _cards_among(groups[:-1] if _LETTER.match(text, run.end()) else groups)
    yield from (code.span(1) for code in _SECURITY_CODE.finditer(text))


def _cards_among(groups: list[re.Match[str]]) -> Iterator[tuple[int, int]]:
    """Find the card numbers in a run of digits, which may also hold a quantity or an expiry date."""
    for first, group in enumerate(groups):
        for count in range(1, _MOST_GROUPS + 1) if len(group[0]) == 4 else (1,):
            parts = groups[first : first + count]
            if len(parts) == count and _is_card([part[0] for part in parts]):
                yield group.start(), parts[-1].end()


def _is_card(parts: list[str]) -> bool:
    if not 13 <= sum(map(len, parts)) <= 19 or any(not 4 <= len(part) <= 6 for part in parts[:-1]):
        return False
    digits = [int(digit) for part in parts for digit in part]
    luhn_sum = sum(digits[-1::-2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
    return luhn_sum % 10 == 0 and _ISSUED.fullmatch("".join(map(str, digits))) is not None
