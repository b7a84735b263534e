"""These rules tell the sentences that are only courtesy, small print or page furniture.

A sentence with a figure in it is never courtesy, and neither is one with a single clause that says more.
"""

import regex

from app.domain.model.records import Role
from app.extraction.blocks import phrasebook
from app.extraction.blocks.block import Context
from app.text.lexicon import AUXILIARIES, FIXED_TAGS
from app.text.listings import words

_MEANINGFUL_SMALL_WORDS = words(
    "not n't never until since before after anymore longer he she him her his they"
)
_FILLERS = (frozenset(FIXED_TAGS) | AUXILIARIES | phrasebook.SOCIAL_WORDS) - _MEANINGFUL_SMALL_WORDS
_CLAUSE_BREAK = regex.compile(
    r"[,;:!?.…]+(?:\s+|$)|\s[-–—]+\s|—|\s(?:but|because|and (?=i\b|we\b|the\b))\s?", regex.I
)
_WORD = regex.compile(r"n't|'\w+|\w+?(?=n't)|\w+")
_FIGURE = regex.compile(r"\d|@|https?:|www\.")
_WEEKDAY = regex.compile(r"\b(?:on|by|until|from|next) (?:mon|tues|wednes|thurs|fri|satur|sun)day", regex.I)
_SPECIFIC = regex.compile(r"\d|(?<=\w )\p{Lu}\p{Ll}|^(?:Try|Use|Take|Add|Avoid|Don't|Do not|Never|Call)\b")
_ASKS_THE_LISTENER = regex.compile(
    r"^\W*(?:did you|are you|how(?:'s| is| was) (?:your|the))\b(?!.*\b(?:i|me|my|we|our|know)\b)", regex.I
)
_QUESTION = regex.compile(r'[^"“]*\?$')
# "I have no taste buds, but a light beer suits this recipe best" is an answer after all.
_GOES_ON = regex.compile(r"(?:\bbut\b|\bmodel,|\bAI,)(?: \S+){9}")
_MAX_CHEER_WORDS = 12
# A courtesy can carry news: "Sorry for the wrong invoice", "Thanks for confirming that Ben takes over".
_NEWS_WORDS = phrasebook.BUSINESS_WORDS - words(
    "please no not need needs should late order away off leave send"
)
_REPORT = regex.compile(r"ing (?:\w+ ){0,2}that(?: \S+){3}")
_THANKS = words("thanks thx ta ty cheers star legend lifesaver")
_NAME = regex.compile(r"(?:\p{Lu}[\w.'-]* ?){1,3}")


def is_small_print(sentence: str) -> bool:
    """Tell whether a sentence is a disclaimer, or what a mail program adds."""
    return phrasebook.SMALL_PRINT.search(sentence.replace("’", "'")) is not None


def is_boilerplate(sentence: str, context: Context) -> bool:
    sentence = sentence.replace("’", "'")
    if context.role is Role.ASSISTANT and _is_assistant_talk(sentence):
        return True
    if not context.is_chat and (phrasebook.PAGE_FURNITURE.search(sentence) or is_small_print(sentence)):
        return True
    is_formal = (
        context.in_mail or context.role is Role.ASSISTANT or bool(context.title and not context.is_chat)
    )
    is_between_people = context.is_chat and context.role is None
    if _FIGURE.search(sentence):
        return False
    if context.role is Role.USER and _is_idle_question(sentence):
        return True
    return phrasebook.SMALL_TALK.search(sentence) is not None or _is_courtesy(
        sentence, is_formal, is_between_people
    )


def _is_assistant_talk(sentence: str) -> bool:
    if phrasebook.SUGGESTION.search(sentence) or _GOES_ON.search(sentence):
        return False
    # What an assistant exclaims without a name or a figure is encouragement.
    is_cheer = (
        sentence.endswith("!") and sentence.count(" ") < _MAX_CHEER_WORDS and not _SPECIFIC.search(sentence)
    )
    return (
        is_cheer
        or _QUESTION.match(sentence) is not None
        or phrasebook.ASSISTANT_TALK.search(sentence) is not None
    )


def _is_idle_question(sentence: str) -> bool:
    """Tell whether a user only asks the assistant about its own weekend, or the like."""
    said = set(_WORD.findall(sentence.lower()))
    return _ASKS_THE_LISTENER.search(sentence) is not None and not phrasebook.PASTIME_WORDS.isdisjoint(said)


def _is_courtesy(sentence: str, is_formal: bool, is_between_people: bool) -> bool:
    """Tell whether one clause is a courtesy, and the others only address someone or pad it out."""
    # Between people, "Absolutely!" is an answer and "I appreciate your support" says who gave some.
    courteous = _THANKS if is_between_people else phrasebook.COURTEOUS_WORDS
    found = False
    for clause in _CLAUSE_BREAK.split(sentence):
        said = _WORD.findall(phrasebook.IDIOMS.sub("thanks", clause.lower()))
        clause = regex.sub(r"^\W+|\W+$", "", clause)
        is_padding = _FILLERS.issuperset(said)
        if is_padding and not courteous.isdisjoint(said):
            found = True
        elif phrasebook.CHATTER.match(clause) or (is_formal and phrasebook.FORMULAS.match(clause)):
            if _WEEKDAY.search(clause) or _REPORT.search(clause) or not _NEWS_WORDS.isdisjoint(said):
                return False
            found = True
        elif not (is_padding or (found and _NAME.fullmatch(clause))):
            return False
    return found
