"""Words with their offsets and parts of speech."""

from dataclasses import dataclass

import regex

from app.extraction.builtin.lexicon import (
    AUXILIARIES,
    BE,
    DO,
    FIXED_TAGS,
    FOREIGN_WORDS,
    guessed_tag,
    listed_tag,
    verb_base,
)
from app.extraction.builtin.wordlists import GIVEN_NAMES, SMALL_TALK
from app.extraction.dates import MONTHS, WEEKDAYS
from app.extraction.sentences import TITLES, words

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
_MEASURE = regex.compile(r"[\d.,]+-\p{L}+")  # "2-year"
_IDEOGRAPHS = regex.compile(r"[\p{Han}\p{Katakana}]")
_CALENDAR = frozenset([*MONTHS, *WEEKDAYS, *(day + "s" for day in WEEKDAYS)]) - {"april", "may", "june"}
_SUBJECTS = words("i we you they he she it who which")
_MODIFIERS = words("DT PRP$ POS JJ JJS")
_FINITE = words("VBZ VBP VBD MD")
_CLAUSE_BREAKS = words("SUB WP : ; (")
_OBJECT_OPENERS = words("DT PRP$ NNP IN TO CD PRP")
_TAKE_INFINITIVE = words("plan want hope need decide intend try expect agree refuse like have use")
_TECHNICAL_NOUNS = words("api db ui sdk")  # "The checkout API" is one thing.


@dataclass(slots=True)
class Token:
    text: str
    lower: str
    start: int
    end: int
    tag: str = ""


_EDGE = Token("", "", 0, 0, "EDGE")


def tagged_tokens(sentence: str, in_chat: bool) -> list[Token]:
    tokens = [
        Token(match[0], match[0].lower().replace("’", "'").replace("‘", "'"), *match.span())
        for match in _TOKEN.finditer(sentence)
    ]
    shouted = sentence.isupper() and len(tokens) > 3
    opening = True
    for token, following in zip(tokens, [*tokens[1:], _EDGE], strict=False):
        token.tag = _lower_case_tag(token) if shouted else _word_tag(token, following, opening, in_chat)
        opening = token.text in ":[!?—–-" or (opening and (token.tag == "UH" or not token.text[0].isalnum()))
    _apply_context(tokens)
    return tokens


def is_english(tokens: list[Token]) -> bool:
    plain = [token.text for token in tokens if token.text.isalpha() and token.text == token.lower]
    if not FOREIGN_WORDS.isdisjoint(plain):
        return False
    known = sum(word in FIXED_TAGS or listed_tag(word) not in (None, "FW") for word in plain)
    return 2 * known >= len(plain) or (len(plain) == 1 and plain[0].isascii())


def is_identifier(token: Token) -> bool:
    """An id such as INV-2024-0042 is a name by itself, whatever precedes it."""
    return "-" in token.text and token.text[-1].isdigit() and token.text[0].isupper()


def _word_tag(token: Token, following: Token, opening: bool, in_chat: bool) -> str:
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
    return _opening_tag(token, following, in_chat) if opening else "NNP"


def _is_name_not_modal(token: Token, following: Token, opening: bool) -> bool:
    if token.lower not in ("will", "may"):
        return False
    next_tag = FIXED_TAGS.get(following.lower) or listed_tag(following.lower)
    return not opening or (
        next_tag not in ("PRP", "DT", "PRP$", "VB", "VBP", "WP", "NOT") and following.lower != "there"
    )


def _opening_tag(token: Token, following: Token, in_chat: bool) -> str:
    """A capital says nothing at the start of a sentence, so the lexicon and the next word decide."""
    common = listed_tag(token.lower)
    if is_identifier(following) and common in (None, "NN") and token.lower not in GIVEN_NAMES:
        return "NN"
    if token.lower in FOREIGN_WORDS and not (token.lower == "el" and following.text.istitle()):
        return "FW"
    if common is None or common in ("NNP", "FW"):
        guess = guessed_tag(token.lower)
        is_inflected = guess in ("VBG", "VBN", "RB") and listed_tag(token.text) != "NNP"
        return guess if is_inflected and verb_base(token.lower) else "NNP"
    is_proper = listed_tag(token.text) in ("NNP", "NNPS")
    if token.lower in SMALL_TALK:
        return common
    if token.lower in GIVEN_NAMES and FIXED_TAGS.get(following.lower) not in ("DT", "PRP", "PRP$"):
        return "NNP"
    if is_proper and token.start > 0 and following.text in ",.!?":
        return "NNP"  # "Thanks, Rose!"
    if following.text[:1].isupper() and following.lower not in FIXED_TAGS:
        return "NNP" if common in ("NN", "NNS", "JJ") or (is_proper and common != "UH") else common
    verb_follows = following.lower in AUXILIARIES or (
        following.lower.endswith(("s", "ed")) and verb_base(following.lower) is not None
    )
    # Chat opens with "Life is …" far more often than with "Apple is …".
    return "NNP" if is_proper and not in_chat and (verb_follows or following.lower == "and") else common


def _lower_case_tag(token: Token) -> str:
    word = token.lower
    if fixed := FIXED_TAGS.get(word):
        return fixed
    if not word[0].isalpha():
        if _NUMBER.fullmatch(token.text):
            return "JJ" if word.endswith(("st", "nd", "rd", "th")) else "CD"
        if _MEASURE.fullmatch(word):
            return "JJ"
        if word == "'s":
            return "POS"
        return "NNP" if len(word) > 1 else word if word in ',;:()"' else "SYM"
    if word in FOREIGN_WORDS or (len(word) == 1 and word.isascii()):
        return "SYM"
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
        token.tag = _small_word_tag(token, previous, following) or _open_word_tag(
            token, previous, following, has_verb
        )
        if not has_verb and _follows_joined_names(tokens, index) and following.tag in _OBJECT_OPENERS:
            token.tag = (
                "VBP" if verb_base(token.lower) == token.lower and token.tag in ("NN", "JJ") else token.tag
            )
        if token.tag == "TO" and following.tag == "NN" and _is_infinitive(following, previous):
            following.tag = "VB"
        has_verb = token.tag in _FINITE or (has_verb and token.tag not in _CLAUSE_BREAKS and token.tag != ",")
        if token.tag not in ("RB", "RBR", "NOT") and token.lower != "no":
            previous = token


def _follows_joined_names(tokens: list[Token], index: int) -> bool:
    """True at "work" in "Ana and Ben Ito work"."""
    tags = [token.tag for token in tokens[max(0, index - 3) : index]]
    return tags[-2:] == ["CC", "NNP"] or tags == ["CC", "NNP", "NNP"]


def _small_word_tag(token: Token, previous: Token, following: Token) -> str | None:
    word = token.lower
    if word == "'s" and (previous.tag in ("PRP", "WP", "SUB", "EDGE") or previous.lower == "let"):
        return "VBZ"
    if word == "'" and previous.lower.endswith("s") and following.tag in ("NN", "NNS", "JJ"):
        return "POS"
    if word in ("instead", "rather") and following.lower in ("of", "than"):
        return "IN"
    if word == "her" and not following.tag.startswith(("NN", "JJ")):
        return "PRP"
    return "NN" if word in _TECHNICAL_NOUNS and previous.tag == "NN" else None


def _open_word_tag(token: Token, previous: Token, following: Token, has_verb: bool) -> str:
    if token.tag in ("NN", "NNS", "JJ") or token.lower == "like":
        return _verb_tag(token.lower) if _acts_as_verb(token, previous, following, has_verb) else token.tag
    if token.tag.startswith("VB") and token.lower not in AUXILIARIES:
        return _verb_in_context(token, previous, following)
    return token.tag


def _is_infinitive(token: Token, governing: Token) -> bool:
    return verb_base(governing.lower) in _TAKE_INFINITIVE and verb_base(token.lower) == token.lower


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
    return (previous.tag in ("NNS", "NNP") and following.tag in _OBJECT_OPENERS - {"IN", "CD", "NNP"}) or (
        previous.tag == "NNS" and following.tag in _OBJECT_OPENERS
    )


def _verb_in_context(token: Token, previous: Token, following: Token) -> str:
    if previous.tag in _MODIFIERS and previous.lower not in ("this", "all", "both", "these", "those"):
        if token.tag in ("VBN", "VBD"):
            return "JJ" if following.tag.startswith(("NN", "JJ")) else token.tag
        return "NNS" if token.tag == "VBZ" else "NN"
    if token.tag in ("VBN", "VBD") and previous.lower in BE and following.tag == "NNS":
        return "JJ"  # "are approved vendors"
    if token.tag == "VBG" and following.tag in ("EDGE", "SYM", ",", "CC") and previous.lower not in BE:
        return "NN"  # "I love hiking", "cloud hosting"
    if previous.tag == "IN" and token.tag in ("VB", "VBP"):
        return "NN"
    return token.tag
