"""This module applies what a step learnt about entities to the endpoints of facts."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from app.domain.model.proposal import ProposedEntity, ProposedFact


def with_endpoints(
    facts: Iterable[ProposedFact], changed: Callable[[ProposedEntity], ProposedEntity]
) -> list[ProposedFact]:
    return [replace(fact, subject=changed(fact.subject), object=changed(fact.object)) for fact in facts]
