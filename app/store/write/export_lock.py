"""This module keeps a busy group at one revision while it is read.

FalkorDB has no snapshot that spans queries.
"""

import asyncio
from contextlib import AbstractAsyncContextManager

from app.store.redis import leases
from app.store.redis.connection import Connection, unavailable
from app.store.write.commit import Plan

_LONGEST_HOLD_SECONDS = 60.0
_POLL_SECONDS = 0.05


class ExportLock:
    """The export lock makes a group's commits wait, in every process."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def on(self, group_id: str) -> AbstractAsyncContextManager[None]:
        return leases.lease(self._connection, _lease_name(group_id))

    async def before_commit(self, plan: Plan) -> None:
        deadline = asyncio.get_running_loop().time() + _LONGEST_HOLD_SECONDS
        while await leases.is_held(self._connection, _lease_name(plan.graph.group_id)):
            if asyncio.get_running_loop().time() > deadline:
                raise unavailable("is busy exporting this group")
            await asyncio.sleep(_POLL_SECONDS)

    async def after_commit(self, plan: Plan) -> None:
        pass


def _lease_name(group_id: str) -> str:
    return f"snapshot:{group_id}"
