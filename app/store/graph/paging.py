"""This module cuts a fact's older evidence and history into pages, and joins them again.

The fact's own record is then abridged, so one more restatement writes that record and at most one page.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from app.domain.model.abridged_fact import AbridgedFact, abridged
from app.domain.model.records import Evidence, Version
from app.domain.model.tracked_fact import TrackedFact

PAGE_ITEMS = 16
# An abridged record is no shorter than a whole one with this much evidence.
MOST_UNPAGED = 32


@dataclass(frozen=True, slots=True)
class EvidencePage:
    number: int  # Numbers rise with the pages' order, and may have gaps.
    evidence: tuple[Evidence, ...]
    history: tuple[Version, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class JoinedFact(TrackedFact):
    """This whole fact knows the pages that it was read from, so that a change rewrites few of them."""

    pages: tuple[EvidencePage, ...] = field(compare=False, repr=False)


class Paged(NamedTuple):
    """This is a fact as it is to be stored. `pages` leaves out those that an abridged fact already had."""

    head: TrackedFact
    pages: list[EvidencePage]


def joined(head: AbridgedFact, pages: Sequence[EvidencePage]) -> JoinedFact:
    ordered = tuple(sorted(pages, key=lambda page: page.number))
    evidence = head.evidence[head.abridgement.evidence_samples :]
    history = head.history[head.abridgement.version_samples :]
    return head.recast(
        JoinedFact,
        evidence=(*chain.from_iterable(page.evidence for page in ordered), *evidence),
        history=(*chain.from_iterable(page.history for page in ordered), *history),
        pages=ordered,
    )


def paged(fact: TrackedFact) -> Paged:
    """Return the head and pages of a fact. The latest evidence and version always stay in the head."""
    if isinstance(fact, AbridgedFact):
        pages: list[EvidencePage] = []
        evidence, versions, _, _, number, _ = fact.abridgement
    elif max(len(fact.evidence), len(fact.history)) <= MOST_UNPAGED:
        return Paged(fact, [])
    else:
        pages = list(_refilled(fact)) if isinstance(fact, JoinedFact) else []
        evidence, versions = sum(len(p.evidence) for p in pages), sum(len(p.history) for p in pages)
        number = pages[-1].number + 1 if pages else 1
    older_evidence, older_versions = fact.evidence[:-1], fact.history[:-1]
    while max(len(older_evidence) - evidence, len(older_versions) - versions) >= PAGE_ITEMS:
        page = EvidencePage(
            number,
            older_evidence[evidence : evidence + PAGE_ITEMS],
            older_versions[versions : versions + PAGE_ITEMS],
        )
        pages.append(page)
        evidence, versions, number = evidence + len(page.evidence), versions + len(page.history), number + 1
    return Paged(abridged(fact, evidence, versions, number) if pages else fact, pages)


def _refilled(fact: JoinedFact) -> Iterator[EvidencePage]:
    """Yield the fact's pages with what they now hold. Evidence that was removed shifts no other page's."""
    start = versions = 0
    for page in fact.pages:
        episodes = {item.episode_uuid for item in page.evidence}
        stop, limit = start, min(start + len(page.evidence), len(fact.evidence) - 1)
        while stop < limit and fact.evidence[stop].episode_uuid in episodes:
            stop += 1
        history = fact.history[versions : versions + len(page.history)]
        if stop > start or history:
            yield EvidencePage(page.number, fact.evidence[start:stop], history)
        start, versions = stop, versions + len(history)
