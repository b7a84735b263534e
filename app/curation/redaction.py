"""These functions apply a group's redaction policy to the texts that come with a change."""

from dataclasses import replace

from app.domain.model.policy import Policy
from app.domain.rules.revision import Revision
from app.extraction.redaction import Redactor, redacted
from app.store.write.commit import Plan


def give_reason(plan: Plan, reason: str | None) -> None:
    """Set the reason that the changed facts keep in their history."""
    plan.draft.reason = reason and redacted(plan.graph.policy, reason)


def redacted_revision(policy: Policy, revision: Revision) -> Revision:
    if not policy.redact:
        return revision
    redactor = Redactor(policy)
    return replace(
        revision,
        content=redactor.optional(revision.content),
        metadata=revision.metadata and redactor.metadata(revision.metadata),
        tags=revision.tags and redactor.each(revision.tags),
        applies_to=revision.applies_to and redactor.each(revision.applies_to),
    )
