"""This module builds recall, context, answers and graph search."""

from app.answers.answerer import Answerer
from app.answers.context import ContextBuilder
from app.answers.floor import Floor
from app.answers.graph_search import GraphSearch
from app.answers.recall import Recall
from app.answers.recall_cache import RecallCache
from app.answers.sessions import Sessions
from app.answers.turn_eraser import TurnEraser
from app.answers.writers import ModelWriter
from app.curation.eraser import Eraser
from app.store.keyspace.borrowers import Borrowers
from app.store.keyspace.sessions import TurnStore
from app.wiring.core import Core
from app.wiring.models import open_reranker, open_token_counter


async def install(core: Core) -> None:
    settings, groups, retriever = core.settings, core.groups, core.retriever
    counter, reranker = await open_token_counter(settings), await open_reranker(settings)
    if reranker is not None:
        core.stack.push_async_callback(reranker.close)
    turns = TurnStore(
        core.connection,
        settings.session_ttl_seconds,
        settings.session_max_turns,
        settings.max_sessions_per_user,
    )
    borrowers = Borrowers(core.connection)
    eraser = TurnEraser(groups, turns, borrowers)
    core.services[Eraser].group_cleaners.append(eraser.clean_group)
    writer = None if core.model is None else ModelWriter(core.model, counter, settings.answer_prompt_tokens)
    floor = Floor(settings.min_similarity, is_cosine="min_similarity" in settings.model_fields_set)
    cache = RecallCache(settings.recall_cache_entries)
    core.services.add(
        eraser,
        GraphSearch(retriever, reranker),
        Recall(groups, retriever, counter, cache, floor, settings.recall_cache_ttl_seconds),
        ContextBuilder(groups, retriever, turns, counter, floor),
        Answerer(groups, retriever, turns, borrowers, writer, floor),
        Sessions(groups, turns, core.cursors),
    )
