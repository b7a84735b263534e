"""A graph that graphiti-core writes itself, with its own driver and indexes."""

import asyncio
from contextlib import asynccontextmanager
from datetime import UTC, datetime

from falkordb.asyncio import FalkorDB
from graphiti_core.driver.falkordb_driver import FalkorDriver
from graphiti_core.edges import CommunityEdge, EntityEdge, EpisodicEdge
from graphiti_core.nodes import CommunityNode, EntityNode, EpisodeType, EpisodicNode
from graphiti_core.utils.bulk_utils import add_nodes_and_edges_bulk

VECTOR = [0.125] * 64  # Another size than ours.
MEETING = "Minutes of the weekly meeting. Will runs the IT desk. Will lives in Oslo."


def year(number):
    return datetime(number, 1, 1, tzinfo=UTC)


@asynccontextmanager
async def stock_driver(service, name):
    client = FalkorDB(unix_socket_path=str(service.socket))
    driver = FalkorDriver(falkor_db=client, database=name)
    await driver._init_task
    try:
        yield driver
    finally:
        await driver.close()


def write(service, name, *, more_facts=0, second_group_id=None):
    """Each uuid is a readable word."""
    asyncio.run(_write(service, name, more_facts, second_group_id))


async def _write(service, name, more_facts, second_group_id):
    episodes, entities, facts = _records(name)
    entities += [_entity(name, f"desk-{n}", f"Desk {n}") for n in range(min(more_facts, 7))]
    facts += [
        _fact(name, f"ticket-{n}", "will", "CLOSED", f"desk-{n % 7}", f"Will closed ticket {n}.", ["meeting"])
        for n in range(more_facts)
    ]
    if second_group_id:
        entities.append(_entity(second_group_id, "stranger", "Stranger"))
    stamp = {"group_id": name, "created_at": year(2021)}
    mentions = [
        EpisodicEdge(source_node_uuid="meeting", target_node_uuid=u, **stamp) for u in ("will", "alone")
    ]
    async with stock_driver(service, name) as driver:
        await add_nodes_and_edges_bulk(driver, episodes, mentions, entities, facts, None)
        await _fact(name, "triplet", "will-2", "plays", "it", "Will plays chess with IT.", []).save(driver)
        await _fact(name, "triplet", "will-2", "plays", "oslo", "Will plays chess in Oslo.", ["x"]).save(
            driver
        )
        team = CommunityNode(
            uuid="team", name="Help desk", summary="Will and IT.", name_embedding=VECTOR, **stamp
        )
        await team.save(driver)
        for member in ("will", "it"):
            await CommunityEdge(source_node_uuid="team", target_node_uuid=member, **stamp).save(driver)


def _records(name):
    episodes = [
        _episode(name, "meeting", MEETING, 2021, ["runs", "in-oslo"]),
        _episode(name, "move", "Will moved to Bergen.", 2023, ["in-bergen", "in-oslo"]),
    ]
    attributes = {"role": "lead", "seq": "A-7", "record": "clean"}
    entities = [
        _entity(name, "will", "Will", labels=["Person"], summary="Runs the desk.", attributes=attributes),
        _entity(name, "will-2", "will"),
        *(_entity(name, word.lower(), word) for word in ("IT", "Oslo", "Bergen", "Alone")),
    ]
    ended = {"valid_at": year(2019), "invalid_at": year(2023), "expired_at": year(2024)}
    claims = {"approved": True, "place": "second floor", "hours": [9, 17]}
    facts = [
        _fact(name, "runs", "will", "RUNS", "it", "Will runs the IT desk.", ["meeting"], attributes=claims),
        _fact(name, "in-oslo", "will", "LIVES_IN", "oslo", "Will lives in Oslo.", ["meeting"], **ended),
        _fact(name, "in-bergen", "will", "LIVES_IN", "bergen", "Will lives in Bergen.", ["move"]),
    ]
    return episodes, entities, facts


def _episode(name, uuid, content, said_in, fact_uuids):
    return EpisodicNode(
        uuid=uuid,
        group_id=name,
        name=uuid.title(),
        source=EpisodeType.text,
        source_description="notes",
        content=content,
        valid_at=year(said_in),
        created_at=year(said_in),
        entity_edges=fact_uuids,
    )


def _entity(name, uuid, own_name, **more):
    return EntityNode(
        uuid=uuid, group_id=name, name=own_name, created_at=year(2021), name_embedding=VECTOR, **more
    )


def _fact(name, uuid, subject, relation, object_, text, episodes, **more):
    return EntityEdge(
        uuid=uuid,
        group_id=name,
        source_node_uuid=subject,
        target_node_uuid=object_,
        name=relation,
        fact=text,
        fact_embedding=VECTOR,
        episodes=episodes,
        created_at=year(2021),
        **more,
    )
