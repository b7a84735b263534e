"""Storage format 1 becomes format 2 by itself, also on an outside store and when it is interrupted."""

import tarfile

import pytest

from app.access.scopes import service_scope
from app.portability.migrations import Migrations
from app.store.graph.groups import Groups
from app.store.redis.connection import Connection
from app.store.transfer import migration
from benchmarks.service import Service
from tests.support.falkordb_servers import FalkorServer
from tests.support.format_fixtures import FIXTURES, GROUP_ID, check_contents
from tests.support.memory import Memory

VECTOR_INDEX = (
    "CREATE VECTOR INDEX FOR ()-[e:RELATES_TO]-() ON (e.fact_embedding, e.approved_embedding)"
    " OPTIONS {dimension: 384, similarityFunction: 'cosine'}"
)


class Killed(Exception):
    pass


async def test_a_migration_that_is_killed_again_and_again_ends_whole(tmp_path, monkeypatch):
    store = FalkorServer(tmp_path / "store")
    with tarfile.open(FIXTURES / "format-1" / "data.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    (tmp_path / "falkordb" / "appendonlydir").rename(store.folder / "appendonlydir")

    def query(cypher):
        return store.client.execute_command("GRAPH.QUERY", GROUP_ID, cypher)[-2]

    derive, windows, migrated = migration._derived, [], []

    def die_in_every_second_window(part, rows):
        windows.append(rows)
        if len(windows) % 2 == 0:
            raise Killed
        migrated.extend(uuid for uuid, *_ in rows)
        return derive(part, rows)

    monkeypatch.setattr(migration, "_WINDOW", 4)
    monkeypatch.setattr(migration, "_derived", die_in_every_second_window)
    with store:
        store.client.execute_command(
            "GRAPH.QUERY", GROUP_ID, VECTOR_INDEX
        )  # As a group of over 400 facts had it.
        records = query("MATCH ()-[e:RELATES_TO]->() RETURN e.record ORDER BY e.seq")
        connection = Connection(store.url, read_timeout_seconds=30, write_timeout_seconds=30)
        groups = Groups(connection, Migrations(connection, None).require)
        for _ in range(3):
            with pytest.raises(Killed):
                await groups.open(service_scope(GROUP_ID))
        await connection.close()
        assert len(migrated) == len(set(migrated)) > 4
        # An earlier release refuses the group from the first step on.
        assert query("MATCH (g:MemoryGroup) RETURN g.format, g.commit_id") == [[2, None]]

        with Service(tmp_path / "service", {"FALKORDB_URL": store.url}) as service:
            memory = Memory(service, GROUP_ID)
            memory.get("/v1/group")
            assert query("MATCH ()-[e:RELATES_TO]->() RETURN e.record ORDER BY e.seq") == records
            check_contents(memory, "format-1")
        assert "VECTOR" not in str(query("CALL db.indexes() YIELD types RETURN types"))
        left = "MATCH ()-[e:RELATES_TO]->() RETURN count(coalesce(e.traits, e.sketch, e.approved_embedding))"
        assert query(left) == [[0]]
