"""A submission is an episode as a caller sent it, with what its job will need."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.domain.model.authority import Source
from app.domain.model.jobs import ExternalFact
from app.domain.model.policy import Policy
from app.domain.model.records import Episode, EpisodeKind
from app.extraction.blocks.warnings import warnings_about
from app.extraction.redaction import MARKER, Redactor

_REDACTED = f"This group's policy has replaced a secret or a card number in the episode with {MARKER}."


@dataclass(frozen=True, slots=True, kw_only=True)
class Submission:
    episode: Episode
    external_facts: tuple[ExternalFact, ...] = ()
    replaces: bool = False
    # Beside an external id: the request as JSON, which is equal for two submissions of the same body.
    body: str | None = None
    # The external id is a digest of what the episode says, so any job that holds it answers for this one.
    id_is_digest: bool = False
    warnings: tuple[str, ...] = ()

    @property
    def body_hash(self) -> str | None:
        return None if self.body is None else hashlib.sha256(self.body.encode()).hexdigest()

    @property
    def highest_source(self) -> Source:
        sources = [self.episode.source, *(fact.source for fact in self.external_facts if fact.source)]
        return max(sources, key=lambda source: source.rank)


def redacted_submissions(policy: Policy, submissions: Sequence[Submission]) -> list[Submission]:
    """Return the submissions of one request as the policy lets them be stored."""
    redactor = Redactor(policy)
    redacted = [_redacted(redactor, submission) for submission in submissions]
    if redactor.found:
        redacted = [_redacted(redactor, submission) for submission in redacted]
    return [
        sent if kept == sent else _noted(policy, kept)
        for sent, kept in zip(submissions, redacted, strict=True)
    ]


def _noted(policy: Policy, submission: Submission) -> Submission:
    """Return the submission with a warning that it was redacted.

    The body is redacted too, since a short value could be guessed from its hash.
    """
    redactor, episode = Redactor(policy), submission.episode
    body = submission.body and redactor.json(redactor.json(submission.body))
    return replace(submission, body=body, warnings=(_REDACTED, *warnings_about(episode)))


def _redacted(redactor: Redactor, submission: Submission) -> Submission:
    """Return the submission without its secrets.

    Ids stay as they are, because callers look records up by them.
    """
    episode = submission.episode
    episode = replace(
        episode,
        content=(redactor.json if episode.kind is EpisodeKind.JSON else redactor.text)(episode.content),
        name=episode.name and redactor.json(episode.name),  # Graphiti's clients keep JSON in these two.
        source_description=episode.source_description and redactor.json(episode.source_description),
        speaker=redactor.optional(episode.speaker),
        tags=tuple(sorted(redactor.each(episode.tags))),
        metadata=redactor.metadata(episode.metadata),
        applies_to=redactor.each(episode.applies_to),
    )
    facts = tuple(_redacted_fact(redactor, fact) for fact in submission.external_facts)
    return replace(submission, episode=episode, external_facts=facts)


def _redacted_fact(redactor: Redactor, fact: ExternalFact) -> ExternalFact:
    # HAS_PASSWORD labels its object, but the object of RESET_PASSWORD may be a person.
    label = "" if (fact.object or "").replace(" ", "").isalpha() else fact.relation or ""
    return replace(
        fact,
        content=redactor.text(fact.content),
        subject=redactor.optional(fact.subject),
        object=fact.object and redactor.text(fact.object, label),
        subject_labels=redactor.each(fact.subject_labels),
        object_labels=redactor.each(fact.object_labels),
        applies_to=fact.applies_to and redactor.each(fact.applies_to),
        metadata=redactor.metadata(fact.metadata),
    )
