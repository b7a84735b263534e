"""Each group's ontology, ready for use, from a small cache keyed by its digest."""

import asyncio
from dataclasses import dataclass

from cachetools import LRUCache

from app.domain.model.vocabulary import Vocabulary
from app.organising.ontology_index import OntologyIndex
from app.store.graph.client import GroupGraph
from app.store.write import ontologies

_CACHED_CONCEPTS = 250_000
# What the smallest ontology counts as, so that at most 64 are kept.
_LEAST_WEIGHT = _CACHED_CONCEPTS // 64


@dataclass(frozen=True, slots=True)
class ActiveOntology:
    index: OntologyIndex
    episode_uuids: tuple[str, ...]
    # Its own and those of earlier ontologies. Evidence from any other episode is a mention.
    all_episode_uuids: frozenset[str]


class ActiveOntologies:
    def __init__(self) -> None:
        self._by_digest: LRUCache[str, ActiveOntology] = LRUCache(_CACHED_CONCEPTS, _weight)

    async def of(self, graph: GroupGraph) -> ActiveOntology | None:
        """It may be newer than `graph`. A commit that was planned on that is refused anyway."""
        if (active := self._by_digest.get(graph.state.ontology)) is None:
            digest, stored = await ontologies.load_with_digest(graph)
            if stored is None:
                return None
            index = await asyncio.to_thread(OntologyIndex, stored.ontology)
            every = frozenset((*stored.episode_uuids, *stored.retired_episode_uuids))
            active = self._by_digest[digest] = ActiveOntology(index, stored.episode_uuids, every)
        return active

    async def vocabulary(self, graph: GroupGraph) -> Vocabulary:
        active = await self.of(graph)
        return Vocabulary() if active is None else active.index.vocabulary


def _weight(active: ActiveOntology) -> int:
    """Capped, because the cache refuses an entry that is heavier than itself."""
    return min(max(len(active.index.concepts), _LEAST_WEIGHT), _CACHED_CONCEPTS)
