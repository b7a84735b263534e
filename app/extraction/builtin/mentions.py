"""This module joins phrases that together mention one thing: "Acme's CEO", "the city of Lyon"."""

from dataclasses import replace

from app.extraction.builtin.links import Link
from app.extraction.builtin.phrases import MAX_PHRASE_CHARS, THINGS, Kind, Phrase, at, from_end, head_of
from app.extraction.builtin.wordlists import FRAMING_NOUNS, KIND_NOUNS, VAGUE_NOUNS
from app.extraction.names.wordlists import PERSON_NOUNS, PLACE_NOUNS
from app.text.lexicon import listed_tag

_OWNERS = {"my": "I", "our": "we", "your": "you", "his": "he", "her": "she", "its": "it", "their": "they"}
_NAMING_VERBS = ("named", "called")


def join_mentions(phrases: list[Phrase]) -> tuple[list[Phrase], list[Link]]:
    """Return the joined phrases, and the links that the joins reveal, as in "Acme's CEO Dana"."""
    joined: list[Phrase] = []
    links: list[Link] = []
    for index, phrase in enumerate(phrases):
        following = at(phrases, index + 1)
        is_own_acronym = at(phrases, index - 1).kind is Kind.POSSESSIVE and phrase.text.isupper()  # "our SLA"
        if phrase.kind is Kind.NOUN or (is_own_acronym and phrase.kind is Kind.NAME):
            phrase = _with_owner(joined, phrase)
        elif phrase.kind is Kind.NAME and following.kind is not Kind.APOSTROPHE:
            phrase = _with_description(joined, phrase, following, links)
        if phrase.kind in THINGS and not _goes_on(phrase, following):
            phrase = _with_of(joined, phrase)
        joined.append(phrase)
    return joined, links


def _goes_on(phrase: Phrase, following: Phrase) -> bool:
    if following.kind is Kind.APOSTROPHE:
        return True
    return {phrase.kind, following.kind} == {Kind.NAME, Kind.NOUN} and not following.determiner


def _with_owner(joined: list[Phrase], noun: Phrase) -> Phrase:
    last = from_end(joined, 1)
    if last.kind is Kind.POSSESSIVE:
        joined.pop()
        owner = _OWNERS.get(last.lower, last.lower)
        return Phrase(Kind.PRONOUN, owner, last.start, noun.end, role=noun.text)
    if last.kind is Kind.APOSTROPHE and from_end(joined, 2).kind in (Kind.NAME, Kind.NOUN, Kind.PRONOUN):
        joined.pop()
        holder = joined.pop()
        return replace(holder, role=f"{holder.role} {noun.text}".strip()[:MAX_PHRASE_CHARS], end=noun.end)
    if last.kind is Kind.NAME and not noun.determiner and not last.role and noun.start - last.end <= 2:
        joined.pop()
        is_plain_word = listed_tag(last.lower) in ("NN", "JJ") and last.text.istitle() and not last.known
        if noun.head in KIND_NOUNS and not (is_plain_word and noun.head == "team"):
            return replace(last, described_as=noun.head, end=noun.end)
        if is_plain_word and noun.head not in PERSON_NOUNS:
            return replace(last, text=f"{last.text} {noun.text}"[:MAX_PHRASE_CHARS], end=noun.end)
        return replace(last, role=noun.text, end=noun.end)
    return noun


def _with_of(joined: list[Phrase], phrase: Phrase) -> Phrase:
    noun = from_end(joined, 2)
    if noun.kind is not Kind.NOUN or noun.role:
        return phrase
    # "The office in Oslo" opens a sentence about Oslo's office.
    is_placed = (
        len(joined) == 2
        and noun.determiner in ("the", "an", "a")
        and joined[-1].lower in ("in", "at", "for", "with")
    )
    if joined[-1].lower != "of" and not (is_placed and phrase.kind is Kind.NAME):
        return phrase
    if noun.head in FRAMING_NOUNS:
        del joined[-2:]
        return replace(phrase, determiner=noun.determiner or "a", start=noun.start)
    if phrase.kind is Kind.PRONOUN or (phrase.kind is Kind.NOUN and phrase.head in VAGUE_NOUNS):
        return phrase
    del joined[-2:]
    if noun.head in PLACE_NOUNS and noun.head != "capital" and phrase.kind is Kind.NAME and not is_placed:
        return replace(phrase, described_as=noun.head, start=noun.start)
    if phrase.kind is Kind.NOUN:  # Keeps "the" so that "the CEO of the company" can find the company.
        return replace(phrase, role=noun.text, start=noun.start)
    return replace(phrase, role=noun.text, determiner=noun.determiner, start=noun.start)


def _with_description(joined: list[Phrase], name: Phrase, following: Phrase, links: list[Link]) -> Phrase:
    """Fold in what stands before a name and describes it: "the vendor Acme", "my sister, Ana"."""
    last = from_end(joined, 1)
    if last.kind is Kind.APOSTROPHE and from_end(joined, 2).kind is Kind.NAME:
        joined.pop()
        links.append(Link(subject=joined.pop(), words=["has"], object=name))
        return name
    gap = 1 if last.kind is Kind.COMMA or last.lower in _NAMING_VERBS else 0
    description = from_end(joined, 1 + gap)
    noun = (description.role or (description.text if description.kind is Kind.NOUN else "")).lower()
    head = head_of(noun)
    if not noun or (name.determiner and not gap):
        return name
    if last.kind is Kind.COMMA:
        is_fronted = len(joined) == 3 and joined[0].kind is Kind.PREPOSITION
        fits = head in PERSON_NOUNS or (head in KIND_NOUNS and not description.role)
        fits |= len(joined) == 2 and description.described_as in KIND_NOUNS
        is_set_off = len(joined) == 2 and following.kind is Kind.COMMA
        if is_fronted or not (fits or is_set_off) or (following.kind is Kind.VERB and len(joined) > 2):
            return name
    del joined[-1 - gap :]
    name = replace(name, described_as=head)
    if description.role:
        links.append(Link(subject=name, words=["is", noun, "of"], object=replace(description, role="")))
    return name
