"""Each group's ontology, ready for use, from a small cache keyed by its digest."""

import asyncio
from dataclasses import dataclass

from app.domain.ontology_index import OntologyIndex
from app.domain.vocabulary import Vocabulary
from app.store import ontologies
from app.store.graph import GroupGraph

_CACHED_GROUPS = 64
_CACHED_CONCEPTS = 200_000


@dataclass(frozen=True, slots=True)
class ActiveOntology:
    index: OntologyIndex
    episode_uuids: tuple[str, ...]
    # Its own and those of earlier ontologies. Evidence from any other episode is a mention.
    all_episode_uuids: frozenset[str]


class ActiveOntologies:
    def __init__(self) -> None:
        self._by_digest: dict[str, ActiveOntology] = {}  # The least recently used first.

    async def of(self, graph: GroupGraph) -> ActiveOntology | None:
        """It may be newer than `graph`. A commit that was planned on that is refused anyway."""
        digest = graph.state.ontology
        if (active := self._by_digest.pop(digest, None)) is None:
            digest, stored = await ontologies.load_with_digest(graph)
            if stored is None:
                return None
            index = await asyncio.to_thread(OntologyIndex, stored.ontology)
            every = frozenset((*stored.episode_uuids, *stored.retired_episode_uuids))
            active = ActiveOntology(index, stored.episode_uuids, every)
            self._make_room()
        self._by_digest[digest] = active
        return active

    async def vocabulary(self, graph: GroupGraph) -> Vocabulary:
        active = await self.of(graph)
        return Vocabulary() if active is None else active.index.vocabulary

    def _make_room(self) -> None:
        cached = self._by_digest
        while (
            len(cached) >= _CACHED_GROUPS
            or sum(len(active.index.concepts) for active in cached.values()) > _CACHED_CONCEPTS
        ):
            del cached[next(iter(cached))]
