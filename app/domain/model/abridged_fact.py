"""An abridged fact stands for one with long evidence or history, so that restating it need not read them.

It holds the latest evidence and versions, and *samples* of the older ones: the few that decide what readers
see and what the rules for a new statement ask. That stays true as more is added. Any other change to the
evidence, and any change of approval, needs the whole fact.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from app.domain.model.records import SHOWN_EPISODES, Action, Evidence, Role, Version
from app.domain.model.tracked_fact import REVIEWS, TrackedFact, digest_of


class Abridgement(NamedTuple):
    evidence_samples: int  # The fact's evidence begins with this many samples, and so does its history.
    version_samples: int
    omitted_episodes: int  # How many episodes only the evidence that is left out names.
    omitted_digest: int
    next_page: int  # The store numbers the pages that hold the older evidence and versions.
    edition: int  # It rises whenever a page may have been rewritten, and stays as pages are added.


@dataclass(frozen=True, slots=True, kw_only=True)
class AbridgedFact(TrackedFact):
    abridgement: Abridgement

    @property
    def episode_count(self) -> int:
        return len(self.episode_uuids) + self.abridgement.omitted_episodes

    @property
    def episode_digest(self) -> int:
        return digest_of(self.episode_uuids) ^ self.abridgement.omitted_digest

    def as_known_at(self, moment: datetime) -> TrackedFact | None:
        raise TypeError("An abridged fact does not know its past")

    def only_adds_to(self, before: TrackedFact) -> bool:
        """Return whether the samples that were chosen for `before` still stand for what is left out."""
        samples = self.abridgement.version_samples
        return (
            self.evidence[: len(before.evidence)] == before.evidence
            and self.history[:samples] == before.history[:samples]
            and (self.approved, self.approved_on_review_at) == (before.approved, before.approved_on_review_at)
        )


def abridged(fact: TrackedFact, older_evidence: int, older_versions: int, next_page: int) -> AbridgedFact:
    """Return the fact with samples in place of its first so many pieces of evidence and versions."""
    older, past = fact.evidence[:older_evidence], fact.history[:older_versions]
    samples, versions = _at(older, _evidence_samples(fact, older)), _at(past, _version_samples(past))
    evidence = (*samples, *fact.evidence[older_evidence:])
    named = {item.episode_uuid for item in evidence}
    return fact.recast(
        AbridgedFact,
        evidence=evidence,
        history=(*versions, *fact.history[older_versions:]),
        abridgement=Abridgement(
            len(samples),
            len(versions),
            fact.episode_count - len(named),
            fact.episode_digest ^ digest_of(named),
            next_page,
            fact.abridgement.edition if isinstance(fact, AbridgedFact) else len(fact.history),
        ),
    )


def _at[T](items: Sequence[T], positions: Iterable[int]) -> list[T]:
    return [items[position] for position in sorted(set(positions))]


def _evidence_samples(fact: TrackedFact, evidence: Sequence[Evidence]) -> Iterator[int]:
    """Yield the positions of the evidence that some first, highest or latest value of the fact rests on."""
    vouches = fact.vouching()
    first_of_episode: dict[str, int] = {}
    first_with_tag: dict[str, int] = {}
    alike: dict[object, list[int]] = {}
    with_key: dict[str, list[int]] = {}
    for position, item in enumerate(evidence):
        first_of_episode.setdefault(item.episode_uuid, position)
        alike.setdefault((item.source, item.role is Role.ASSISTANT, vouches(item)), []).append(position)
        for tag in item.tags:
            first_with_tag.setdefault(tag, position)
        for key in item.metadata:
            with_key.setdefault(key, []).append(position)
    yield from islice(first_of_episode.values(), SHOWN_EPISODES)
    yield from first_with_tag.values()
    for positions in alike.values():
        yield positions[0]
        yield max(positions, key=lambda n: evidence[n].confidence)
        yield max(positions, key=lambda n: (evidence[n].reference_time, evidence[n].recorded_at))
    for positions in with_key.values():
        ranked = sorted(positions, key=lambda n: evidence[n].source.rank)
        yield from (ranked[0], ranked[-1])  # One gives the key its place, and the other its value.


def _version_samples(history: Sequence[Version]) -> Iterator[int]:
    """Yield the positions of the reviews, and of the first version that is approved."""
    yield from (n for n, version in enumerate(history) if version.action in (*REVIEWS, Action.REVIEW_UNDONE))
    yield from islice((n for n, version in enumerate(history) if version.approved), 1)
