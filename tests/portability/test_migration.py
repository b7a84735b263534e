"""An earlier storage format is migrated by itself, also on an outside store and when it is interrupted."""

import tarfile
from functools import partial

import pytest

from app.access.scopes import service_scope
from app.domain.model.tracked_fact import TrackedFact
from app.portability.migrations import Migrations
from app.store.graph.codec import Json
from app.store.graph.fact_codec import TRACKED_COLUMNS, tracked_of
from app.store.graph.groups import Groups
from app.store.graph.schema import FORMAT_VERSION
from app.store.graph.wire import rows_of
from app.store.redis.connection import Connection
from app.store.transfer import foreign_attributes, migration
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


def store_of(folder, scratch):
    store = FalkorServer(scratch / "store")
    with tarfile.open(FIXTURES / folder / "data.tar.gz") as archive:
        archive.extractall(scratch, filter="data")
    (scratch / "falkordb" / "appendonlydir").rename(store.folder / "appendonlydir")
    return store


def rows_in(store, cypher):
    return rows_of(store.client.execute_command("GRAPH.QUERY", GROUP_ID, cypher, "--compact"))


@pytest.mark.parametrize(
    ("folder", "preparation"),
    [
        ("format-1", VECTOR_INDEX),  # As a group of over 400 facts had it.
        ("format-2", "RETURN 1"),
        ("format-2", "MATCH (g:MemoryGroup) SET g.commit_id = NULL, g.next_fact_to_migrate = 12"),
    ],
    ids=["format 1", "format 2", "part of the way to format 2"],
)
async def test_a_migration_that_is_killed_again_and_again_ends_whole(
    tmp_path, monkeypatch, folder, preparation
):
    store = store_of(folder, tmp_path)
    query = partial(rows_in, store)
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
        query(preparation)
        records = query("MATCH ()-[e:RELATES_TO]->() RETURN e.record ORDER BY e.seq")
        connection = Connection(store.url, read_timeout_seconds=30, write_timeout_seconds=30)
        groups = Groups(connection, Migrations(connection, None).require)
        for _ in range(3):
            with pytest.raises(Killed):
                await groups.open(service_scope(GROUP_ID))
        await connection.close()
        assert len(migrated) == len(set(migrated)) > 4
        # An earlier release refuses the group from the first step on.
        assert query("MATCH (g:MemoryGroup) RETURN g.format, g.commit_id") == [[FORMAT_VERSION, None]]

        with Service(tmp_path / "service", {"FALKORDB_URL": store.url}) as service:
            memory = Memory(service, GROUP_ID)
            memory.get("/v1/group")
            rows = query(f"MATCH ()-[n:RELATES_TO]->() RETURN {TRACKED_COLUMNS} ORDER BY n.seq")
            assert list(map(tracked_of, rows)) == [Json(TrackedFact).load(record) for (record,) in records]
            check_contents(memory, folder)
        indexes = str(query("CALL db.indexes() YIELD types RETURN types"))
        assert "VECTOR" not in indexes
        assert "place" not in indexes
        left = "MATCH ()-[e:RELATES_TO]->() RETURN count(coalesce(e.traits, e.sketch, e.approved_embedding))"
        assert query(left) == [[0]]


async def test_foreign_attributes_with_names_that_format_1_used_are_kept(tmp_path):
    with store_of("format-2", tmp_path) as store:
        fact = "MATCH ()-[n:RELATES_TO]->() WHERE n.seq = 1"
        attributes = "n.traits = ['kind', 'tall'], n.sketch = 'pencil'"
        rows_in(store, f"{fact} SET {attributes}, n.{foreign_attributes.NAMES} = ['traits', 'sketch']")
        connection = Connection(store.url, read_timeout_seconds=30, write_timeout_seconds=30)
        graph = await Groups(connection, Migrations(connection, None).require).open(service_scope(GROUP_ID))
        await connection.close()

        assert graph.state.format == FORMAT_VERSION
        ((kept,),) = rows_in(store, f"{fact} RETURN {foreign_attributes.COLUMN}")
        assert dict(kept) == {"traits": ["kind", "tall"], "sketch": "pencil"}
