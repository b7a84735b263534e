"""This module tells the people who are spoken to from those who are spoken about."""

from app.extraction.builtin.phrases import Kind, Phrase, at

_BEFORE_ADDRESS = ("you", "morning", "afternoon", "evening", "night")


def without_address(phrases: list[Phrase], in_chat: bool) -> list[Phrase]:
    """Drop greetings and the names of people who are only being addressed."""
    return [
        phrase
        for index, phrase in enumerate(phrases)
        if phrase.kind is not Kind.GREETING and not _is_addressed(phrases, index, in_chat)
    ]


def _is_addressed(phrases: list[Phrase], index: int, in_chat: bool) -> bool:
    before, after = at(phrases, index - 1), at(phrases, index + 1)
    if after.kind not in (Kind.EDGE, Kind.COMMA, Kind.BREAK):
        return False
    if phrases[index].kind is not Kind.NAME:
        is_greeted = before.lower in ("hi", "hey", "hello", "thanks", "dear", "bye")
        return is_greeted and phrases[index].kind is Kind.NOUN and not phrases[index].determiner
    if before.kind is Kind.GREETING or before.lower in _BEFORE_ADDRESS:
        return True
    if before.kind is Kind.COMMA:
        earlier = at(phrases, index - 2)
        if earlier.kind is Kind.GREETING or earlier.lower in _BEFORE_ADDRESS:
            return True
        is_apposition = at(phrases, index - 3).lower in ("my", "our") or earlier.kind is Kind.NAME
        return in_chat and not is_apposition and " " not in phrases[index].text
    return in_chat and index == 0 and after.kind is Kind.COMMA and at(phrases, 2).kind is Kind.PRONOUN
