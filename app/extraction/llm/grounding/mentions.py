"""These rules tell whether, and where, a text names an entity."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from app.domain.model.vocabulary import Vocabulary
from app.extraction.llm.chunks import Passage
from app.extraction.llm.grounding.lexicon import FIRST_PERSON, THIRD_PERSON
from app.extraction.llm.grounding.words import Word, words_of
from app.text.names import MAX_NAME_CHARS, collapse_spacing, name_key


@dataclass(frozen=True)
class PassageWords:
    """This splits a passage into words once, for all the checks on it."""

    passage: Passage

    @cached_property
    def words(self) -> list[Word]:
        return words_of(self.passage.text)

    @cached_property
    def words_before(self) -> list[Word]:
        return words_of(self.passage.before)


@dataclass(frozen=True, slots=True)
class Mentions:
    """Positions among a passage's words."""

    named: Sequence[range] = ()
    pronouns: Sequence[int] = ()

    def __bool__(self) -> bool:
        return bool(self.named or self.pronouns)


def grounded_name(name: str, sources: Sequence[PassageWords], vocabulary: Vocabulary) -> str | None:
    """The name in the episode's spelling, never the model's. None if the episode does not name it."""
    key = name_key(name)
    for source in sources:
        context = source.passage.block.context
        called = {name_key(speaker) for speaker in (context.speaker, context.speaker_name) if speaker}
        if context.organization and (key in ("we", "us", "our") or key == name_key(context.organization)):
            return _storable(context.organization)
        if called and (key in called or key in FIRST_PERSON):
            return _storable(context.speaker_name or "")
    for source in sources:
        if spelled := _spelling(name, source.passage.text, source.words):
            return _storable(vocabulary.names.get(name_key(spelled), spelled))
    for source in sources:
        if mentions_of(name, source, vocabulary):
            earlier = _spelling(name, source.passage.before, source.words_before)
            if known := vocabulary.names.get(key, earlier):
                return _storable(known)
    return None


def mentions_of(name: str, source: PassageWords, vocabulary: Vocabulary) -> Mentions:
    """By the name, a synonym in the ontology, or a short name or pronoun that follows the name."""
    words, block = source.words, source.passage.block
    # In quotation marks, "I" is somebody else.
    speakers = () if block.has_quotation else (block.context.speaker_name, block.context.organization)
    named = places_of(name, words, vocabulary)
    is_speaker = any(speaker and name_key(speaker) == name_key(name) for speaker in speakers)
    # PassageWords the text before costs more than the passage itself, so only a possible reference does it.
    may_refer = any(word.key in THIRD_PERSON for word in words) or (
        not named and any(_short_name_places(name, words))
    )
    introduced = may_refer and bool(places_of(name, source.words_before, vocabulary))
    if not named and (introduced or is_speaker):
        named = list(_short_name_places(name, words))
    known_from = 0 if introduced else named[0].stop if named else len(words)
    pronouns = [
        index
        for index, word in enumerate(words)
        if (word.key in FIRST_PERSON if is_speaker else word.key in THIRD_PERSON and index >= known_from)
        and not word.is_content
    ]
    return Mentions(named, pronouns)


def places_of(name: str, words: Sequence[Word], vocabulary: Vocabulary) -> list[range]:
    if places := list(_places(name, words)):
        return places
    preferred = vocabulary.names.get(name_key(name))
    if not preferred:
        return []
    synonyms = [synonym for synonym, meant in vocabulary.names.items() if meant == preferred]
    return [place for synonym in synonyms for place in _places(synonym, words)]


def _places(name: str, words: Sequence[Word]) -> Iterator[range]:
    wanted = [word.key for word in words_of(name[: MAX_NAME_CHARS + 1].strip().rstrip(".,"))]
    keys = [word.key for word in words]
    for start in range(len(keys)):
        end = start + len(wanted)
        if keys[start:end] == wanted and any(word.is_content for word in words[start:end]):
            yield range(start, end)


def _short_name_places(name: str, words: Sequence[Word]) -> Iterator[range]:
    parts = words_of(name)
    if len(parts) < 2 or any(part.is_number for part in parts):
        return
    for index, word in enumerate(words):
        # "Dana" may mean Dana Whitfield, but "Dana Smith" does not.
        capitalised = sum(nearby.is_capitalised for nearby in words[max(0, index - 1) : index + 2])
        if word.is_capitalised and capitalised == 1 and word.key in (parts[0].key, parts[-1].key):
            yield range(index, index + 1)


def _spelling(name: str, text: str, words: Sequence[Word]) -> str | None:
    place = next(_places(name, words), None)
    if place is None:
        return None
    start, end = words[place.start].start, words[place.stop - 1].end
    keeps_its_stop = name.endswith(".") and text[end : end + 1] == "." and end + 1 < len(text)  # "Acme Inc."
    return text[start : end + 1] if keeps_its_stop else text[start:end]


def _storable(name: str) -> str | None:
    name = collapse_spacing(name)
    has_controls = any(unicodedata.category(character) in ("Cc", "Cs") for character in name)
    return name if 0 < len(name) <= MAX_NAME_CHARS and not has_controls else None
