"""The five graph tools."""

from typing import Annotated

from fastapi import APIRouter

from app.api.guards import Reader
from app.api.schemas.explore import (
    BatchSearchInput,
    EvidenceInput,
    ExpandInput,
    StructureInput,
    SubgraphInput,
)
from app.api.schemas.explore_replies import (
    BatchSearchResult,
    EvidenceResult,
    Expansion,
    StructureResult,
    Subgraph,
)
from app.api.uses import service
from app.domain.model.scope import Permission
from app.explore.analysis import SubgraphAnalyzer
from app.explore.batch_search import BatchSearch
from app.explore.evidence import EvidenceReader
from app.explore.expansion import Expander
from app.explore.structure import Ranker

router = APIRouter(prefix="/v1", tags=["graph tools"])


@router.post("/search")
async def search_batch(
    body: BatchSearchInput, caller: Reader, batch: Annotated[BatchSearch, service(BatchSearch)]
) -> BatchSearchResult:
    """Finds entities and facts for each of several queries, and the entities that the results share."""
    scopes = caller.scopes(Permission.READ, body.group_ids)
    findings = await batch.search(
        scopes, body.queries, body.limit_per_query, body.to_filter(), with_profiles=body.include_profiles
    )
    return BatchSearchResult.of_findings(findings)


@router.post("/expand")
async def expand_graph(
    body: ExpandInput, caller: Reader, expander: Annotated[Expander, service(Expander)]
) -> Expansion:
    """Walks the facts around some entities in both directions, and reports them as stored."""
    scopes = caller.scopes(Permission.READ, body.group_ids)
    return Expansion.of(await expander.expand(scopes, body.to_walk(), body.limit, body.cursor))


@router.post("/structure")
async def rank_structure(
    body: StructureInput, caller: Reader, ranker: Annotated[Ranker, service(Ranker)]
) -> StructureResult:
    """Ranks entities by structural counts, in a separate list for each."""
    scopes = caller.scopes(Permission.READ, body.group_ids)
    asked = [(ranking.metric, ranking.top_k) for ranking in body.rankings]
    return StructureResult.of(await ranker.rank(scopes, asked, body.to_filter()))


@router.post("/subgraph")
async def analyze_subgraph(
    body: SubgraphInput, caller: Reader, analyzer: Annotated[SubgraphAnalyzer, service(SubgraphAnalyzer)]
) -> Subgraph:
    """Measures what `expand` would return, up to 5,000 facts."""
    scopes = caller.scopes(Permission.READ, body.group_ids)
    return Subgraph.of(await analyzer.analyse(scopes, body.to_walk()))


@router.post("/evidence")
async def open_evidence(
    body: EvidenceInput, caller: Reader, reader: Annotated[EvidenceReader, service(EvidenceReader)]
) -> EvidenceResult:
    """Quotes the episodes that support some facts."""
    scopes = caller.scopes(Permission.READ, body.group_ids)
    return EvidenceResult.of(
        await reader.open(scopes, body.edge_uuids, body.max_episodes_per_edge, body.max_excerpt_chars)
    )
