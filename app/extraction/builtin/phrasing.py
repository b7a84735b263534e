"""This module groups a sentence's words into phrases."""

import re
from datetime import datetime
from itertools import pairwise

from app.domain.model.vocabulary import Vocabulary
from app.extraction.builtin.phrases import MAX_PHRASE_CHARS, Kind, Phrase, from_end
from app.extraction.builtin.tagging import tagged_tokens
from app.extraction.builtin.verbs import read_verb
from app.extraction.builtin.wordlists import PRAISE, UNITS
from app.extraction.names.codes import is_version, numbered_end
from app.extraction.names.spans import is_nationality, name_end
from app.extraction.names.titles import quoted_title, title_end
from app.extraction.names.wordlists import CURRENCIES, JOB_TITLES
from app.text.dates import named_times
from app.text.names import name_key
from app.text.spellings import LEGAL_SUFFIXES
from app.text.tokens import token_at

_YEAR = re.compile(r"(?:19|20)\d\d")
_MAX_KNOWN_NAME_WORDS = 5
_MAX_NOUN_WORDS = 4
_NOUN_TAGS = ("NN", "NNS")
_ADJECTIVE_TAGS = ("JJ", "JJR", "JJS")
_KINDS = {
    "PRP": Kind.PRONOUN,
    "PRP$": Kind.POSSESSIVE,
    "POS": Kind.APOSTROPHE,
    "IN": Kind.PREPOSITION,
    "TO": Kind.PREPOSITION,
    "RP": Kind.PREPOSITION,
    "CC": Kind.AND,
    "WP": Kind.RELATIVE,
    "SUB": Kind.BREAK,
    "UH": Kind.GREETING,
    ",": Kind.COMMA,
    "(": Kind.OPEN,
    ")": Kind.CLOSE,
    ";": Kind.BREAK,
    ":": Kind.BREAK,
}


class Sentence:
    """A sentence cut into phrases. Offsets are relative to its text."""

    def __init__(
        self, text: str, reference_time: datetime, vocabulary: Vocabulary, in_chat: bool = False
    ) -> None:
        self.text = text
        self.tokens, self.is_english = tagged_tokens(text, in_chat)
        self.times = named_times(text, reference_time)
        self.phrases: list[Phrase] = []
        self._mark_times()
        self._known = self._mark_known_names(vocabulary) if vocabulary.names else {}
        self._determiner = ""
        index = 0
        while index < len(self.tokens):
            index = self._read(index)

    @property
    def is_question(self) -> bool:
        return self.text.rstrip("!\"'”’)").endswith(("?", "？", "؟"))

    def _mark_times(self) -> None:
        for time in self.times:
            for token in self.tokens:
                if time.start <= token.start < time.end:
                    token.tag = "TIME"

    def _mark_known_names(self, vocabulary: Vocabulary) -> dict[int, tuple[int, str]]:
        """Map the first token of each known name to its end and preferred spelling."""
        found = {}
        tokens = self.tokens
        for first, token in enumerate(tokens):
            if token.tag == "KNOWN":
                continue
            for end in range(min(len(tokens), first + _MAX_KNOWN_NAME_WORDS), first, -1):
                name = vocabulary.names.get(name_key(self.text[token.start : tokens[end - 1].end]))
                if name and self._stands_alone(first, end):
                    found[first] = end, name
                    for part in tokens[first:end]:
                        part.tag = "KNOWN"
                    break
        return found

    def _stands_alone(self, first: int, end: int) -> bool:
        """Return False for "Bank" in "Nordic Bank", and for the pronoun "it" when IT is a known name."""
        tokens = self.tokens
        if tokens[first].tag == "NNP" and self._tag(first - 1) == "NNP":
            return False
        if tokens[end - 1].tag == "NNP" and self._tag(end) == "NNP":
            return False
        return end - first > 1 or tokens[first].tag.startswith(("NN", "JJ", "VBG", "CD"))

    def _tag(self, index: int) -> str:
        return token_at(self.tokens, index).tag

    def _add(self, kind: Kind, first: int, end: int) -> int:
        tokens = self.tokens[first:end]
        text = tokens[0].text
        for previous, token in pairwise(tokens):
            text += token.text if token.start == previous.end else " " + token.text
        if tokens[-1].lower.removesuffix(".") in LEGAL_SUFFIXES:
            text = text.removesuffix(".")  # At the end of a sentence "Inc." has no dot of its own.
        text = text[:MAX_PHRASE_CHARS].rstrip()
        self.phrases.append(Phrase(kind, text, tokens[0].start, tokens[-1].end, self._determiner))
        self._determiner = ""
        return end

    def _read(self, index: int) -> int:
        """Add the phrase that starts at this token, if any, and return the index after it."""
        token = self.tokens[index]
        if token.tag in ("KNOWN", "TIME"):
            return self._read_marked(index)
        if quoted := quoted_title(self.tokens, index):
            self._add(Kind.NAME, index + 1, quoted[0])
            return quoted[1]
        if end := title_end(self.tokens, index) or numbered_end(self.tokens, index):
            return self._add(Kind.NAME, index, end)
        if token.tag in ("NNP", "CD"):
            return self._read_name_or_number(index)
        if token.tag in _NOUN_TAGS or token.tag in _ADJECTIVE_TAGS:
            return self._read_noun(index)
        if found := read_verb(self.tokens, index):
            verb, end = found
            self._add(Kind.VERB, index, end)
            self.phrases[-1].verb = verb
            return end
        return self._read_small_word(index)

    def _read_marked(self, index: int) -> int:
        if index in self._known:
            end, name = self._known[index]
            self._add(Kind.NAME, index, end)
            self.phrases[-1].text, self.phrases[-1].known = name, True
            return end
        time = next(time for time in self.times if self.tokens[index].start < time.end)
        end = index + 1
        while self._tag(end) == "TIME" and self.tokens[end].start < time.end:
            end += 1
        self._add(Kind.TIME, index, end)
        self.phrases[-1].time = time
        return end

    def _read_small_word(self, index: int) -> int:
        token = self.tokens[index]
        if token.tag == "NOT" and from_end(self.phrases, 1).kind is not Kind.VERB:
            return self._add(Kind.BREAK, index, index + 1)
        if token.lower == "no" and self._tag(index + 1) == "RB":
            return index + 1  # Of "is no longer", which the verb has taken in.
        if token.tag == "DT":
            if not self._tag(index + 1).startswith(("VB", "MD")):
                self._determiner = token.lower
                return index + 1
            return self._add(Kind.PRONOUN, index, index + 1)
        if token.lower == "whose":
            return self._add(Kind.POSSESSIVE, index, index + 1)
        kind = Kind.BREAK if token.text in "-–—" else _KINDS.get(token.tag)
        return self._add(kind, index, index + 1) if kind else index + 1

    def _read_name_or_number(self, index: int) -> int:
        end = name_end(self.tokens, index)
        if end == index:
            return self._read_quantity(index)
        token = self.tokens[index]
        is_compound = token.text[0].isupper() and token.text.partition("-")[2].islower()  # "Oslo-based"
        is_modifier = is_nationality(token) or is_compound
        if is_compound and end > index + 1 and token.lower.endswith("ed"):
            return index + 1
        if token_at(self.tokens, end).lower in ("based", "speaking") and self._tag(end + 1).startswith("NN"):
            return end + 1  # "the Oslo based firm"
        if end == index + 1 and is_modifier and self._tag(end) in _NOUN_TAGS + _ADJECTIVE_TAGS:
            return self._read_noun(index)
        for title in range(index, end):
            if self.tokens[title].lower in JOB_TITLES and self._is_title(title, index, end):
                if title > index:
                    self._add(Kind.NAME, index, title)
                return self._add(Kind.NOUN, title, title + 1)
        self._add(Kind.NAME, index, end)
        return end + 1 if is_version(token_at(self.tokens, end).text) else end

    def _is_title(self, title: int, first: int, end: int) -> bool:
        """Return True in "Acme CEO Dana" and "the CEO", false in "Secrets Manager"."""
        return title == first or title < end - 1 or self.tokens[title].text.isupper()

    def _read_quantity(self, index: int) -> int:
        end = index + 1
        if self.tokens[index].lower in CURRENCIES:  # "EUR 410"
            return self._add(Kind.QUANTITY, index, end + 1)
        while self._tag(end) == "CD" and self.tokens[end].text.isalpha():
            end += 1
        if _YEAR.fullmatch(self.tokens[index].text) and self._opens_singular_noun(end):
            return end  # "A 2019 report" counts nothing.
        if self._tag(end) == "JJ" and self._tag(end + 1) == "NNS":
            end += 1
        is_spelled = self.tokens[index].text.isalpha()
        if is_spelled and end == index + 1 and self._tag(end) not in _NOUN_TAGS:
            return self._add(Kind.NOUN, index, end) if self._tag(end) == "IN" else end
        if self._tag(end) in _NOUN_TAGS or token_at(self.tokens, end).lower in UNITS:
            if is_spelled and self.tokens[end].lower.removesuffix("s") not in UNITS:
                return end
            end += 2 if self.tokens[end].lower in ("square", "cubic") and self._tag(end + 1) == "NNS" else 1
        return self._add(Kind.QUANTITY, index, end)

    def _opens_singular_noun(self, index: int) -> bool:
        token = token_at(self.tokens, index)
        return token.tag == "NN" or (bool(self._determiner) and (token.tag == "JJ" or is_nationality(token)))

    def _read_noun(self, index: int) -> int:
        end = index + 1
        while self._continues_noun(end):
            end += 1
        last = end
        while last > index and self._tag(last - 1) not in _NOUN_TAGS:
            last -= 1
        if last > index:
            if self.tokens[index].lower in PRAISE and last > index + 1:
                index += 1
            return self._add(Kind.NOUN, max(index, last - _MAX_NOUN_WORDS), last)
        if self._tag(end) in ("NNP", "KNOWN"):
            return end
        is_noun = self._determiner in ("a", "an") and self._tag(end) in ("EDGE", "SYM")  # "is a vegetarian"
        return self._add(Kind.NOUN if is_noun else Kind.ADJECTIVE, end - 1, end)

    def _continues_noun(self, index: int) -> bool:
        tag = self._tag(index)
        if tag in _NOUN_TAGS:
            return self.is_english and not numbered_end(self.tokens, index)
        after_adjective = self._tag(index - 1) not in _NOUN_TAGS
        if tag == "NNP":
            return (
                after_adjective
                and is_nationality(self.tokens[index])
                and self._tag(index + 1) in ("NN", "JJ")
            )
        return after_adjective and tag in (*_ADJECTIVE_TAGS, "VBG") and self._tag(index + 1) != "DT"
