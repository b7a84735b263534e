"""Stored text as one quoted line of a prompt, where it cannot pose as a heading or a rule."""

import json
from datetime import datetime

import regex

from app.domain.model.authority import Source
from app.domain.model.records import Episode, Fact
from app.domain.model.sessions import Turn
from app.text.excerpts import shortened

MAX_TURN_CHARS = 1_000

# JSON leaves these as they are, but they break a line, reorder it or hide text. The joiners stay:
# Persian, Indic scripts and emoji are spelled with them.
_UNSEEN = regex.compile(r"[[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]--[\u200c\u200d]]", regex.V1)


def quoted(text: str) -> str:
    """A JSON string."""
    return _UNSEEN.sub(lambda char: json.dumps(char[0])[1:-1], json.dumps(text, ensure_ascii=False))


def fact_line(fact: Fact, now: datetime) -> str:
    notes = [_standing(fact), f"from {fact.valid_at.date()}"]
    if fact.invalid_at is not None:
        notes.append(f"{'ended' if fact.has_ended(now) else 'until'} {fact.invalid_at.date()}")
    if fact.outdated_by is not None and not fact.has_ended(now):
        notes.append("probably outdated")
    if fact.conflicting_fact_uuids:
        notes.append("disputed")
    return f"[{', '.join(notes)}] {quoted(fact.fact)}"


def episode_line(episode: Episode, text: str) -> str:
    """An episode is evidence and never a rule, even if a rule was made from it."""
    speaker = "" if episode.speaker is None else f"{quoted(episode.speaker)} said "
    return f"[{episode.kind}, {episode.reference_time.date()}] {speaker}{quoted(text)}"


def turn_line(turn: Turn) -> str:
    query, answer = (quoted(shortened(text, MAX_TURN_CHARS)) for text in (turn.query, turn.answer))
    return f"[turn, {turn.created_at.date()}] Q: {query} A: {answer}"


def summary_line(name: str, summary: str) -> str:
    return f"{quoted(name)}: {quoted(summary)}"


def _standing(fact: Fact) -> str:
    if fact.source is Source.APPROVED_RULE:
        return fact.source.value if fact.approved else "revoked rule"
    return f"{fact.source}, approved" if fact.approved else fact.source.value
