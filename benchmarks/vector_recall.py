"""The vector index against an exact scan."""

from collections.abc import Sequence

import numpy as np

from app.access.scopes import service_scope
from app.domain.model.filters import SearchFilter
from app.providers.embedder import Embedder, unit_rows
from app.retrieval.gathering import look_up_keywords, nearest_candidates
from app.retrieval.retriever import Retriever
from app.store.common_terms import CommonTerms
from app.store.graph import lookup
from app.store.graph.groups import Groups


async def vector_recall(groups: Groups, embedder: Embedder, group_id: str, queries: Sequence[str]) -> float:
    """The share of the exact top 10 by cosine that a search's vector lanes find."""
    (graph,) = await groups.open_all([service_scope(group_id)])
    seqs: list[int] = []
    blocks = []
    async for rows in lookup.scan(graph, lookup.FACTS, "n.seq, n.fact_embedding", window=1_000):
        seqs += [seq for seq, _ in rows]
        blocks.append(np.array([vector for _, vector in rows], dtype=np.float32))
    vectors, found = unit_rows(np.concatenate(blocks)), []
    for text in queries:
        query = await Retriever(groups, embedder).analyse(text)
        without_keywords = await look_up_keywords(graph, [], 10, SearchFilter(), CommonTerms())
        nearest = await nearest_candidates(without_keywords, query, 10)
        exact = {seqs[row] for row in np.argpartition(vectors @ query.vector, -10)[-10:]}
        found.append(len(exact.intersection(candidate.traits.seq for candidate in nearest)) / len(exact))
    return float(np.mean(found))
