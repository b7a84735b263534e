"""This module embeds a group's next batch of stated facts while the current batch is being committed."""

import asyncio
from collections.abc import Collection, Sequence

from app.domain.model.errors import ServiceError
from app.domain.model.jobs import Task
from app.domain.model.vectors import Vector
from app.ingest.runner import BATCH_WEIGHT
from app.providers.embedder import Embedder
from app.store.graph.client import GroupGraph
from app.store.records import jobs
from app.store.redis.errors import CommandRefused

# Another worker may take the next batch, or its episodes may be deleted.
_KEEP_SECONDS = 30.0

type _Vectors = dict[str, Vector]


class Lookahead:
    """A lookahead embeds the next batch's texts early.

    It holds only vectors by text and claims no job, so a wrong guess costs time and nothing else.
    """

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._by_group: dict[str, tuple[asyncio.Task[_Vectors], asyncio.TimerHandle]] = {}

    async def embed(
        self, graph: GroupGraph, texts: Collection[str], running: Sequence[Task] = ()
    ) -> _Vectors:
        """Return a vector for each text, and embed only those that were not foreseen.

        If the `running` batch is given, the embedder goes straight on with the one that follows it.
        """
        ahead = self._take(graph.group_id) if graph.group_id in self._by_group else None
        turn = asyncio.Event()
        if running:
            self._start(graph, running, turn)
        try:
            foreseen = await ahead if ahead else {}
            known = {text: foreseen[text] for text in texts if text in foreseen}
            return known | await self._embedded([text for text in texts if text not in known])
        finally:
            turn.set()

    def _start(self, graph: GroupGraph, running: Sequence[Task], turn: asyncio.Event) -> None:
        ahead = asyncio.create_task(self._embed_next(graph, {task.job.uuid for task in running}, turn))
        expiry = ahead.get_loop().call_later(_KEEP_SECONDS, self._drop, graph.group_id)
        self._by_group[graph.group_id] = ahead, expiry

    def _take(self, group_id: str) -> asyncio.Task[_Vectors]:
        ahead, expiry = self._by_group.pop(group_id)
        expiry.cancel()
        return ahead

    def _drop(self, group_id: str) -> None:
        if group_id in self._by_group:
            self._take(group_id).cancel()

    async def _embed_next(self, graph: GroupGraph, running: Collection[str], turn: asyncio.Event) -> _Vectors:
        try:
            waiting = await jobs.next_due(graph, BATCH_WEIGHT, apart_from=running)
            orders = await jobs.orders(graph, (item.job.uuid for item in waiting if item.verbatim))
            texts = {fact.content: None for order in orders for fact in order.external_facts}
            await turn.wait()
            return await self._embedded(list(texts))
        except (ServiceError, CommandRefused):  # The batch itself will meet the fault, and report it.
            return {}

    async def _embedded(self, texts: Sequence[str]) -> _Vectors:
        return dict(zip(texts, await self._embedder.embed(texts), strict=True)) if texts else {}
