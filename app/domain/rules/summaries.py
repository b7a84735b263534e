"""An entity's summary quotes a few of its current facts, unless a model or another graph wrote one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from app.domain.model.records import Fact
from app.domain.model.tracked_fact import TrackedFact
from app.domain.rules.draft import Draft
from app.text.excerpts import shortened
from app.text.names import collapse_spacing

MAX_SUMMARY_CHARS = 300
_MAX_QUOTED = 3


def summary_of(current: Sequence[Fact]) -> str:
    """Join the first few facts that fit. Those that are probably outdated count only if all are."""
    standing = [fact for fact in current if not fact.outdated_by] or current
    texts = list(dict.fromkeys(collapse_spacing(fact.fact) for fact in standing))
    quoted = [shortened(text, MAX_SUMMARY_CHARS) for text in texts[:1]]
    for text in texts[1:]:
        if len(quoted) < _MAX_QUOTED and len(_joined([*quoted, text])) <= MAX_SUMMARY_CHARS:
            quoted.append(text)
    return _joined(quoted)


def _joined(texts: list[str]) -> str:
    return " ".join([*(text + "." if text[-1:].isalnum() else text for text in texts[:-1]), *texts[-1:]])


def outdated_entities(draft: Draft) -> set[str]:
    """Return the endpoints of the facts to which the draft gives an end or a likely successor."""
    return {
        uuid
        for edit in draft.facts.edits()
        if edit.after and any(_decline(edit.after)) and _decline(edit.after) != _decline(edit.before)
        for uuid in edit.after.endpoint_uuids
    }


def _decline(fact: TrackedFact | None) -> tuple[object, object]:
    return (fact.invalid_at, fact.outdated_by) if fact else (None, None)


def clear_written(draft: Draft, entity_uuids: Iterable[str]) -> None:
    """Drop these entities' written summaries, so that readers get one from the current facts."""
    for entity in filter(None, map(draft.entities.current.get, entity_uuids)):
        if entity.summary:
            draft.put_entity(replace(entity, summary=""))
