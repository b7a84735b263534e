"""Two rules that differ only in a value cannot both be meant."""

from app.extraction.changes.phrases import Kind, Phrase, Voice, phrases_of
from app.extraction.changes.utterances import Utterance
from app.extraction.changes.values import have_one_type

_VOICE = Voice(frozenset({"i"}), frozenset({"we"}))


def differ_in_one_value(first: Utterance, second: Utterance) -> bool:
    """Tell whether two rules have the same words but for one amount, or but for who or what they require.

    A rule's conditions and modal verbs defeat the slot rules, so the rules are compared word for word.
    """
    ours, theirs = phrases_of(first.words, _VOICE), phrases_of(second.words, _VOICE)
    if len(ours) != len(theirs) or _is_prohibition(first) != _is_prohibition(second):
        return False
    differing = [(a, b) for a, b in zip(ours, theirs, strict=True) if (a.keys, a.lead) != (b.keys, b.lead)]
    if len(differing) != 1:
        return False
    ((before, after),) = differing
    if before.lead != after.lead or not have_one_type(before, after):
        return False
    is_means = before.lead in ("by", "via") and before is ours[-1] and not _is_prohibition(first)
    return is_means or (_is_limit(before) and _is_limit(after) and before.nouns == after.nouns)


def _is_prohibition(rule: Utterance) -> bool:
    return any(word.tag == "NOT" or word.lower == "no" for word in rule.words)


def _is_limit(phrase: Phrase) -> bool:
    """An id, a year or a weekday says which case a rule is for, so rules that differ in one can both hold."""
    if phrase.kind is Kind.DATE:
        return phrase.lead in ("by", "before", "until")
    if phrase.kind is Kind.NUMBER:
        return phrase.lead not in ("in", "for", "on", "from", "to")
    return phrase.kind.is_amount
