"""Words with their offsets and parts of speech."""

from dataclasses import dataclass

import regex

from app.extraction.builtin.lexicon import BE, DO, FIXED_TAGS, HAVE, guessed_tag, listed_tag, verb_base, words
from app.extraction.dates import MONTHS, WEEKDAYS
from app.extraction.sentences import TITLES

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー"
_LETTER = rf"[[\p{{L}}\p{{N}}_]--[{_UNSPACED}]]"
_RUN = rf"{_LETTER}[[\p{{L}}\p{{M}}\p{{N}}_]--[{_UNSPACED}]]*"
_CLITIC = r"(?i:s|m|re|ve|ll|d|t)\b"
_TOKEN = regex.compile(
    rf"""
    https?://[^\s\p{{C}}<>"]*[\w/]
    | (?:\p{{Lu}}\.){{2,}}(?:\p{{Lu}}\b)? | \p{{Lu}}\.(?=\ ?\p{{L}})
    | (?:{"|".join(sorted(title.title() for title in TITLES))}|Inc|Ltd|Corp|Co|Jr|Bros)\.(?=[ ,])
    | [A-Za-z]{{2,6}}(?=[nN]['’][tT]\b) | [nN]['’][tT]\b | (?<=[\w.+])['’‘]{_CLITIC}
    | [$€£¥\#@]?{_RUN}(?:(?:[-./&@]|(?<=\d)[,:–](?=\d)|['’](?!{_CLITIC})){_RUN})*(?:\+\+|[\#%](?!\w))?
    | [\p{{Han}}]+ | [\p{{Katakana}}ー]+ | [\p{{Hiragana}}]+ | \p{{Thai}}+
    | [^\s\p{{C}}]
    """,
    regex.VERBOSE | regex.V1,
)
_NUMBER = regex.compile(r"[$€£¥]?\d[\d,.:–/-]*(?:%|\p{Ll}{1,3}|[KMB])?")
_IDEOGRAPHS = regex.compile(r"[\p{Han}\p{Katakana}]")
_CALENDAR = frozenset([*MONTHS, *WEEKDAYS, *(day + "s" for day in WEEKDAYS)]) - {"april", "may", "june"}
_SUBJECTS = words("i we you they he she it who which")
_MODIFIERS = words("DT PRP$ POS JJ JJS")
_FINITE = words("VBZ VBP VBD MD")
_CLAUSE_BREAKS = words("SUB WP : ; (")
_OBJECT_OPENERS = words("DT PRP$ NNP IN TO CD PRP")
_AUXILIARIES = BE | HAVE | DO


@dataclass(slots=True)
class Token:
    text: str
    lower: str
    start: int
    end: int
    tag: str = ""


_EDGE = Token("", "", 0, 0, "EDGE")


def tagged_tokens(sentence: str) -> list[Token]:
    tokens = [
        Token(match[0], match[0].lower().replace("’", "'").replace("‘", "'"), *match.span())
        for match in _TOKEN.finditer(sentence)
    ]
    shouted = sentence.isupper() and len(tokens) > 3
    opening = True
    for token, following in zip(tokens, [*tokens[1:], _EDGE], strict=False):
        token.tag = _lower_case_tag(token) if shouted else _word_tag(token, following, opening)
        opening = token.text in ":[!?—–-" or (opening and (token.tag == "UH" or not token.text[0].isalnum()))
    _apply_context(tokens)
    return tokens


def _word_tag(token: Token, following: Token, opening: bool) -> str:
    text = token.text
    if text == token.lower or not text[0].isalpha():
        return _lower_case_tag(token)
    if token.lower in _CALENDAR:
        return "RB"
    fixed = FIXED_TAGS.get(token.lower)
    if text[1:] != token.lower[1:]:
        return fixed if fixed in ("UH", "NOT", "MD", "RB", "CC") else "NNP"
    if fixed == "MD":
        return "NNP" if _is_name_not_modal(token, following, opening) else fixed
    if fixed:
        in_title = not opening and fixed != "UH" and text != "I" and following.text.istitle()
        return "NNP" if in_title or (text == "A" and not opening) else fixed
    return _opening_tag(token, following) if opening else "NNP"


def _is_name_not_modal(token: Token, following: Token, opening: bool) -> bool:
    if token.lower not in ("will", "may"):
        return False
    next_tag = FIXED_TAGS.get(following.lower) or listed_tag(following.lower)
    return (
        not opening
        or next_tag not in ("PRP", "DT", "PRP$", "VB", "VBP", "WP", "NOT")
        and following.lower != "there"
    )


def _opening_tag(token: Token, following: Token) -> str:
    """A capital says nothing at the start of a sentence, so the lexicon and the next word decide."""
    common = listed_tag(token.lower)
    if common is None or common in ("NNP", "FW"):
        guess = guessed_tag(token.lower)
        is_inflected = guess in ("VBG", "VBN", "RB") and listed_tag(token.text) != "NNP"
        return guess if is_inflected and verb_base(token.lower) else "NNP"
    is_proper = listed_tag(token.text) in ("NNP", "NNPS")
    if following.text[:1].isupper() and following.lower not in FIXED_TAGS:
        return "NNP" if common in ("NN", "NNS") or (is_proper and common != "UH") else common
    verb_follows = following.lower in _AUXILIARIES or (
        following.lower.endswith(("s", "ed")) and verb_base(following.lower) is not None
    )
    return "NNP" if is_proper and (verb_follows or following.lower == "and") else common


def _lower_case_tag(token: Token) -> str:
    word = token.lower
    if fixed := FIXED_TAGS.get(word):
        return fixed
    if not word[0].isalpha():
        if _NUMBER.fullmatch(token.text):
            return "CD"
        if word == "'s":
            return "POS"
        return "NNP" if len(word) > 1 else word if word in ',;:()"' else "SYM"
    if listed := listed_tag(word):
        return "NN" if listed in ("NNP", "NNPS", "FW", "SYM", "LS") else listed
    if _IDEOGRAPHS.match(word):
        return "NNP" if len(word) > 1 else "FW"
    if "\u3040" <= word[0] <= "\u309f":
        return "FW"  # Hiragana mostly spells particles and endings.
    is_code = any(char.isdigit() or char in "_@.:" for char in word)
    return "NNP" if is_code else guessed_tag(word)


def _apply_context(tokens: list[Token]) -> None:
    """Settles words such as "works" and "reports", which the lexicon lists only one way."""
    previous = _EDGE
    has_verb = False
    for index, token in enumerate(tokens):
        following = tokens[index + 1] if index + 1 < len(tokens) else _EDGE
        if token.lower == "'s" and (previous.tag in ("PRP", "WP", "SUB", "EDGE") or previous.lower == "let"):
            token.tag = "VBZ"
        elif token.lower == "'" and previous.lower.endswith("s") and following.tag in ("NN", "NNS", "JJ"):
            token.tag = "POS"
        elif token.lower == "her" and not following.tag.startswith(("NN", "JJ")):
            token.tag = "PRP"
        elif token.tag in ("NN", "NNS", "JJ") or token.lower == "like":
            if _acts_as_verb(token, previous, following, has_verb):
                token.tag = _verb_tag(token.lower)
        elif token.tag.startswith("VB") and token.lower not in _AUXILIARIES:
            token.tag = _verb_in_context(token, previous, following)
        has_verb = token.tag in _FINITE or (has_verb and token.tag not in _CLAUSE_BREAKS and token.tag != ",")
        if token.tag not in ("RB", "RBR", "NOT") and token.lower != "no":
            previous = token


def _verb_tag(word: str) -> str:
    if verb_base(word) == word:
        return "VBP"
    return "VBZ" if word.endswith("s") else "VBG" if word.endswith("ing") else "VBN"


def _acts_as_verb(token: Token, previous: Token, following: Token, has_verb: bool) -> bool:
    base = verb_base(token.lower)
    if base is None or previous.tag in _MODIFIERS:
        return False
    if previous.tag == "MD" or (previous.lower in DO and following.tag != "EDGE" and previous.lower != "did"):
        return base == token.lower
    if previous.lower in _SUBJECTS:
        return not (has_verb and previous.lower in ("it", "you"))
    if previous.lower in BE or previous.lower in ("stopped", "started"):
        return token.lower.endswith(("ing", "ed")) and following.tag in _OBJECT_OPENERS
    if previous.tag == "TO" or previous.lower == "did":
        return base == token.lower and following.tag in ("DT", "PRP$", "PRP", "NNP")
    if token.tag == "JJ" and not token.lower.endswith("ed"):
        return False
    if (
        following.tag in _FINITE
        or following.lower == "of"
        or following.tag in ("EDGE", "SYM", ",", "CC", ":")
    ):
        return False
    is_inflected = token.lower.endswith(("s", "ed")) and base != token.lower
    if previous.tag in ("CC", ",", ")", "WP"):
        return is_inflected and following.tag in _OBJECT_OPENERS and previous.lower != "whose"
    if has_verb or token.lower == "like":
        return False
    if is_inflected:
        return previous.tag in ("NNP", "NN", "CD", '"')
    return (
        previous.tag in ("NNS", "NNP")
        and following.tag in _OBJECT_OPENERS - {"IN", "CD", "NNP"}
        or (previous.tag == "NNS" and following.tag in _OBJECT_OPENERS)
    )


def _verb_in_context(token: Token, previous: Token, following: Token) -> str:
    if previous.tag in _MODIFIERS and previous.lower not in ("this", "all", "both", "these", "those"):
        if token.tag in ("VBN", "VBD"):
            return "JJ" if following.tag.startswith(("NN", "JJ")) else token.tag
        return "NNS" if token.tag == "VBZ" else "NN"
    if previous.tag == "IN" and token.tag in ("VB", "VBP"):
        return "NN"
    return token.tag
