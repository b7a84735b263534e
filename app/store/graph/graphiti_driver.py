"""This module gives Graphiti's extraction and resolution steps a driver for one group."""

from typing import Any

from graphiti_core.driver.driver import GraphDriver, GraphDriverSession
from graphiti_core.driver.falkordb_driver import FalkorDriver
from graphiti_core.utils.datetime_utils import convert_datetimes_to_strings

from app.store.graph.client import GroupGraph
from app.store.graph.wire import columns_of, rows_of


class GroupDriver(FalkorDriver):
    """This driver reads through our connection, and cannot write or leave its group."""

    def __init__(self, graph: GroupGraph) -> None:
        super().__init__(falkor_db=graph.client.connection, database=graph.group_id)
        self._graph = graph

    async def build_indices_and_constraints(self, delete_existing: bool = False) -> None:
        """Do nothing.

        The constructor calls this in the background, where it could bring a deleted graph back.

        `Groups` builds our indexes, under the lock that deletion also takes.
        """

    async def execute_query(self, cypher_query_: str, **kwargs: Any) -> Any:
        params = convert_datetimes_to_strings(  # type: ignore[no-untyped-call]
            {name: value for name, value in kwargs.items() if name != "routing_"}
        )
        reply = await self._graph.read_raw(cypher_query_, params)
        columns = columns_of(reply)
        return [dict(zip(columns, row, strict=True)) for row in rows_of(reply)], columns, None

    def session(self, database: str | None = None) -> GraphDriverSession:
        raise PermissionError("Graphiti's sessions write, and all writes go through a commit")

    def clone(self, database: str) -> GraphDriver:
        if database != self._graph.group_id:
            raise PermissionError("A group's driver cannot open another group")
        return self

    async def close(self) -> None:
        """Do nothing, since the connection is shared."""
