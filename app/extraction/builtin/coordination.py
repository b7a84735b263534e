"""This module separates the clauses of a sentence that can be true apart, so that one can end alone."""

from datetime import datetime
from itertools import pairwise

from app.extraction.builtin.clauses import ParsedSentence
from app.extraction.builtin.links import Link
from app.extraction.builtin.phrases import THINGS, Kind, Phrase, at
from app.extraction.builtin.phrasing import Sentence
from app.extraction.builtin.timelines import Timelines
from app.text.listings import words
from app.text.names import DEFAULT_RELATION

# A clause with one of these leans on the clause before it.
_POINTING_BACK = words(
    "it its them they their he him she her there then so too this that these those both such one same"
)
_SUBORDINATING = (Kind.RELATIVE, Kind.BREAK, Kind.OPEN)


def separate_clauses(sentence: Sentence, reading: ParsedSentence, now: datetime) -> list[str]:
    """Return "Ana lives in Oslo." and "Ana works at Acme." for the two in one, or nothing if unsure."""
    phrases = sentence.phrases
    verbs = [index for index, phrase in enumerate(phrases) if phrase.verb]
    if len(verbs) < 2 or sentence.is_question or any(phrase.kind in _SUBORDINATING for phrase in phrases):
        return []
    if len({link.clause for link in reading.links if link.clause >= 0}) != len(verbs):
        return []
    joints = [_joint(phrases, earlier, later) for earlier, later in pairwise(verbs)]
    if (
        None in joints
        or at(phrases, verbs[0] - 1).kind not in THINGS
        or not _has_a_state(sentence, reading, now)
    ):
        return []
    text = sentence.text
    stop = text[len(text.rstrip(".!")) :]
    subject = text[: _verb_start(sentence, verbs[0])].rstrip()
    parts, start, lead = [], 0, ""
    for joint, verb in zip(filter(None, joints), verbs[1:], strict=True):
        parts.append(lead + text[start : phrases[joint].start].rstrip(", ") + stop)
        start = phrases[joint].end + 1
        if joint + 1 < verb:
            subject, lead = text[start : _verb_start(sentence, verb)].strip(), ""
        else:
            lead = f"{subject} "
        later = (token for token in sentence.tokens if token.start >= start)
        if any(
            token.lower in _POINTING_BACK and (token.lower, token.tag) != ("her", "PRP$") for token in later
        ):
            return []
    return [*parts, lead + text[start:].strip()]


def _verb_start(sentence: Sentence, index: int) -> int:
    """Return where a verb begins, with any adverb before it: "now lives"."""
    return at(sentence.phrases, index - 1).end


def _joint(phrases: list[Phrase], earlier: int, later: int) -> int | None:
    """Return the index of the "and" or comma that joins two verbs' clauses, if each is complete."""
    first, second = phrases[earlier].verb, phrases[later].verb
    if first is None or second is None or first.bare or second.bare:
        return None
    before = phrases[later - 1]
    if before.kind is Kind.COMMA or before.lower in ("and", "but"):
        # In "will move and work" and "does not eat meat and drink", the first verb's helper governs both.
        has_helper = any((first.modal, first.lead, first.negated, first.perfect, first.progressive))
        has_helper |= first.passive and second.past
        is_finite = (second.word != second.base and not second.past) or second.modal or second.negated
        return later - 1 if later - 1 > earlier + 1 and (is_finite or not has_helper) else None
    has_own_subject = before.kind in (Kind.NAME, Kind.PRONOUN) and phrases[later - 2].lower in ("and", "but")
    return later - 2 if has_own_subject and later - 2 > earlier + 1 else None


def _has_a_state(sentence: Sentence, reading: ParsedSentence, now: datetime) -> bool:
    timelines = Timelines(sentence, now)
    return any(
        _may_end(link) and timelines.timing(link, DEFAULT_RELATION, ()).state for link in reading.links
    )


def _may_end(link: Link) -> bool:
    """Tell whether a later statement is likely to replace a link. Other sentences read better whole."""
    verb = link.verb
    if verb is None or link.subject.lower == "it":
        return False
    is_habit = not (verb.past or verb.progressive or verb.is_copula or verb.modal)
    return is_habit or link.object.kind is Kind.NAME
