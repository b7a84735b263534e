"""This is the list of tools. Each runs the same code as its REST route, so the two cannot drift apart.

A tool result has no status or headers, so a route that sets them is given a `Response` that nobody reads.
"""

from typing import Any

from fastapi import Response
from pydantic import Field

from app.access.scopes import Caller
from app.answers.answerer import Answerer
from app.answers.recall import Recall
from app.api.routes import answers, episodes, explore, search
from app.api.schemas.answers import AnswerInput
from app.api.schemas.episodes import EpisodeInput
from app.api.schemas.explore import (
    BatchSearchInput,
    EvidenceInput,
    ExpandInput,
    StructureInput,
    SubgraphInput,
)
from app.api.schemas.jobs import Job
from app.api.schemas.recall import RecallInput
from app.api.schemas.search import FactSearchInput
from app.api.services import Services
from app.domain.model.scope import Permission
from app.explore.analysis import SubgraphAnalyzer
from app.explore.batch_search import BatchSearch
from app.explore.evidence import EvidenceReader
from app.explore.expansion import Expander
from app.explore.structure import Ranker
from app.ingest.intake import Intake
from app.ingest.job_status import JobTracker
from app.mcp.fact_tools import FACT_TOOLS
from app.mcp.tool import Tool
from app.retrieval.retriever import Retriever


class CreateMemoryInput(EpisodeInput):
    # A model has no tool for following a job, so it waits unless told otherwise.
    wait: bool = Field(True, exclude=True)
    """Waits a few seconds until the facts are searchable."""


async def _create(services: Services, caller: Caller, body: CreateMemoryInput) -> Job:
    scope, intake, tracker = caller.scope(Permission.WRITE), services[Intake], services[JobTracker]
    return await episodes.create_episode(body, scope, intake, tracker, Response(), body.wait)


TOOLS: tuple[Tool[Any], ...] = (
    Tool(
        name="search_longterm_memory",
        description=(
            "Start here to investigate what memory knows. Send several short queries in one call, each about "
            "one name or one idea. Each returns entities, whose uuids are seeds for "
            "expand_longterm_memory_graph, and facts, whose uuids open_longterm_memory_evidence takes. "
            "`cross_query_entities` are the entities that several queries share. Approved facts come first; "
            "facts that have ended are included, so check `status`. If a query finds little, shorten it. "
            "Pinned rules take places in every list: if they fill it, raise `limit_per_query`."
        ),
        permission=Permission.READ,
        arguments=BatchSearchInput,
        call=lambda services, caller, body: explore.search_batch(body, caller, services[BatchSearch]),
    ),
    Tool(
        name="expand_longterm_memory_graph",
        description=(
            "List the facts around entities that you have found, in both directions. Use it after a search "
            "to see history, causes, owners and dependencies. Begin at depth 1; use depth 2 with a filter. "
            "Approved facts come first, then the oldest stored. If `truncated` is true, narrow the filters "
            "or call again with `next_cursor`. The direction of an edge implies no cause: read its text."
        ),
        permission=Permission.READ,
        arguments=ExpandInput,
        call=lambda services, caller, body: explore.expand_graph(body, caller, services[Expander]),
    ),
    Tool(
        name="search_longterm_memory_structure",
        description=(
            "Rank entities by a count, for questions such as 'which system is in the most incidents?'. It "
            "takes no text. Metrics: relation_count (facts), distinct_neighbors (other entities), "
            "distinct_episode_count (supporting episodes, which need not be independent sources) and "
            "relation_type_count (kinds of relation). Each ranking is a separate list. Values and "
            "percentiles are measurements, not relevance: expand an entity before you draw a conclusion."
        ),
        permission=Permission.READ,
        arguments=StructureInput,
        call=lambda services, caller, body: explore.rank_structure(body, caller, services[Ranker]),
    ),
    Tool(
        name="analyze_longterm_memory_subgraph",
        description=(
            "Find what recurs around some entities, without reading every fact. It measures what "
            "expand_longterm_memory_graph would return: `seed_coverage` shows the entities that several "
            "seeds share, and the patterns list facts with the same relation and the same source or target. "
            "Give a pattern's `edge_uuids` to open_longterm_memory_evidence to read it. "
            "Use depth 1 and filters near a well-connected entity."
        ),
        permission=Permission.READ,
        arguments=SubgraphInput,
        call=lambda services, caller, body: explore.analyze_subgraph(
            body, caller, services[SubgraphAnalyzer]
        ),
    ),
    Tool(
        name="open_longterm_memory_evidence",
        description=(
            "Read the original passages behind facts, with who reported them and when. Use it when exact "
            "wording, chronology or a conflict matters, and before you quote. It takes the uuids of facts, "
            "not of entities or episodes. Episodes come by authority, then newest first. Several episodes "
            "may repeat one source."
        ),
        permission=Permission.READ,
        arguments=EvidenceInput,
        call=lambda services, caller, body: explore.open_evidence(body, caller, services[EvidenceReader]),
    ),
    Tool(
        name="create_longterm_memory",
        description=(
            "Store something in long-term memory. Call it only when you are asked to remember. Put the "
            "speaker's own words in `content`, with full names instead of pronouns, and set `reference_time` "
            "if it happened earlier. Facts are extracted from it, and a later fact ends those that it "
            "contradicts. Leave `source` alone unless you are told to set it. The status `queued` or "
            "`running` means that it is safely stored: do not send it again."
        ),
        permission=Permission.WRITE,
        arguments=CreateMemoryInput,
        call=_create,
    ),
    Tool(
        name="search_memory",
        description=(
            "Look up the facts that answer one question, such as a rule, an owner or a preference. Relevant "
            "approved facts come first and outrank the rest. Facts that have ended are included unless "
            "`as_of` names a time at which they must hold. To investigate history or causes, use "
            "search_longterm_memory instead."
        ),
        permission=Permission.READ,
        arguments=FactSearchInput,
        call=lambda services, caller, body: search.search_facts(body, caller, services[Retriever]),
    ),
    Tool(
        name="recall_longterm_memory",
        description=(
            "Get what memory holds true now about a topic, within a token budget. "
            "Use it before you start a task. Approved rules come first and outrank everything else. "
            "Ended facts are left out: use search_memory for the past."
        ),
        permission=Permission.READ,
        arguments=RecallInput,
        call=lambda services, caller, body: answers.recall(body, caller, Response(), services[Recall]),
    ),
    Tool(
        name="answer_from_longterm_memory",
        description=(
            "Ask memory one question, and get an answer with the facts or episodes that it rests on. "
            "The default type follows facts over several hops. Keep the same session_id to ask follow-up "
            "questions, or send null to keep no history. open_longterm_memory_evidence checks a cited fact."
        ),
        permission=Permission.READ,
        arguments=AnswerInput,
        call=lambda services, caller, body: answers.answer(body, caller, services[Answerer]),
    ),
    *FACT_TOOLS,
)
