"""Applies what a step learnt about entities to the facts that they are the ends of."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from app.domain.model.proposal import ProposedEntity, ProposedFact


def with_ends(
    facts: Iterable[ProposedFact], changed: Callable[[ProposedEntity], ProposedEntity]
) -> list[ProposedFact]:
    return [replace(fact, subject=changed(fact.subject), object=changed(fact.object)) for fact in facts]
