"""These rules tell whether a sentence is about anything, and about what when no link says so."""

import regex

from app.extraction.builtin.entities import clean_name
from app.extraction.builtin.phrases import Kind, Phrase
from app.extraction.builtin.phrasing import Sentence
from app.extraction.builtin.wordlists import SMALL_TALK, VAGUE_NOUNS
from app.text.lexicon import AUXILIARIES, FIXED_TAGS
from app.text.tokens import Token, token_at

_EMPTY_WORDS = SMALL_TALK | AUXILIARIES | frozenset(FIXED_TAGS)
_VISIBLE = regex.compile(r"[^\s\p{C}]{1,40}")
_MAX_WORD_CHARS = 60


def _content_words(sentence: Sentence) -> list[Token]:
    tokens = sentence.tokens
    if tokens and tokens[0].lower in ("see", "talk", "catch"):
        tokens = [token for token in tokens if token.tag != "TIME"]  # "See you tomorrow!"
    return [
        token for index, token in enumerate(tokens) if _has_content(token, token_at(tokens, index - 1).lower)
    ]


def _has_content(token: Token, previous_word: str) -> bool:
    if token.lower not in _EMPTY_WORDS:
        return token.text[0].isalnum() or token.tag in ("CD", "NNP")
    # "No problem" is small talk and "the problem" is not.
    return previous_word in ("the", "my", "our") and token.tag.startswith("NN") and token.lower != "way"


def is_informative(sentence: Sentence, phrases: list[Phrase]) -> bool:
    """Return False for greetings, thanks and fillers. `phrases` lacks the names of those addressed."""
    names = [phrase for phrase in phrases if phrase.kind is Kind.NAME]
    if any(name.lower not in SMALL_TALK for name in names):
        return True
    addressed = [phrase for phrase in sentence.phrases if phrase not in phrases]
    return any(
        not any(name.start <= token.start < name.end for name in addressed)
        for token in _content_words(sentence)
    )


def key_phrase(sentence: Sentence) -> str:
    """Return its first full noun phrase, or else its longest word, or else whatever can be seen."""
    nouns = [
        phrase.text
        for phrase in sentence.phrases
        if phrase.kind is Kind.NOUN and phrase.head not in VAGUE_NOUNS and phrase.head not in SMALL_TALK
    ]
    if nouns:
        return max(nouns, key=lambda noun: " " in noun)
    tokens = _content_words(sentence)
    common = [token for token in tokens if token.tag not in ("NNP", "RB", "TIME")]
    if tokens:
        return max((token.text for token in common or tokens), key=len)[:_MAX_WORD_CHARS]
    visible = _VISIBLE.search(sentence.text)
    return clean_name(sentence.text[visible.start() :][:_MAX_WORD_CHARS]) if visible else ""
