"""Large commits, which are applied in parts: whole or not at all, whatever happens in between."""

import asyncio
from types import SimpleNamespace

import pytest
from structlog.testing import capture_logs

from app.access.scopes import service_scope
from app.domain.model.errors import BackendUnavailable
from app.store.graph.commit_log import Touched
from app.store.graph.groups import Groups
from app.store.graph.journal import run_parts
from app.store.graph.parts import parts_if_large
from app.store.graph.statement import Step, run_steps
from app.store.redis.connection import CommandRefused, Connection, unavailable
from tests.support.falkordb_servers import FalkorServer
from tests.support.memory import store_client, texts, triple

NAMES = ["Ash", "Birch", "Cedar", "Hub"]
# Running a part twice would show.
APPEND = "MATCH (n:Entity) WHERE n.name = row SET n.summary = n.summary + 'x'"
PARTS = [Step(APPEND, [name]) for name in NAMES]
SUMMARIES = "MATCH (n:Entity) RETURN n.summary"
NONE, WHOLE = [[""]] * len(NAMES), [["x"]] * len(NAMES)
STORE, MARK, APPLY = "SET j = $part", "SET g.journal = $journal", "RETURN done = "


class Killed(BaseException):
    pass


class Process(Groups):
    """A process has a connection of its own, and can be stopped just before one of its writes."""

    def __init__(self, url, group_id):
        super().__init__(Connection(url, read_timeout_seconds=60, write_timeout_seconds=60))
        self.scope = service_scope(group_id)
        self._write, self.client.write = self.client.write, self._interrupted_write
        self._words, self._skipped, self._interruption = None, 0, None
        self._is_dead = False

    def before(self, words, interruption, skipping=0):
        self._words, self._skipped, self._interruption = words, skipping, interruption

    async def die(self):
        self._is_dead = True

    async def commit(self, parts=PARTS, erases=False):
        graph = await self.open(self.scope)
        return await run_parts(graph, self.redo, parts, {}, Touched([], []), erases=erases)

    async def _interrupted_write(self, name, query, params):
        if self._words and self._words in query:
            self._skipped -= 1
            if self._skipped < 0:
                self._words = None
                await self._interruption()
        if self._is_dead:
            raise Killed
        return await self._write(name, query, params)


@pytest.fixture
async def start(memory):
    memory.add_facts(*(triple("Hub", "KNOWS", name) for name in NAMES[:-1]))
    started = []

    def start():
        started.append(Process(f"unix://{memory.service.socket}", memory.group_id))
        return started[-1]

    yield start
    for process in started:
        await process.connection.close()


async def kill(process, before, skipping=0, **commit):
    process.before(before, process.die, skipping)
    with pytest.raises(Killed):
        await process.commit(**commit)


def stored_parts(memory):
    return memory.cypher("MATCH (j:MemoryJournal) RETURN count(j)")[0][0]


def revision(memory):
    return memory.cypher("MATCH (g:MemoryGroup) RETURN g.revision")[0][0]


def test_parts_keep_every_row_in_order_with_its_size():
    links = Step("links", list(range(4_000)), sizes=[row % 5 for row in range(4_000)], costs=100)
    long = Step("long", ["x" * 2_000_000] * 2, exact=False)
    parts = parts_if_large([links, Step("empty", []), long])

    assert [row for part in parts for row in part.rows] == [*links.rows, *long.rows]
    assert [(part.cypher, part.exact, len(part.rows)) for part in parts[-2:]] == [("long", False, 1)] * 2
    assert max(len(part.rows) for part in parts) < 200
    assert all(part.expected_rows == sum(row % 5 for row in part.rows) for part in parts[:-2])
    assert parts_if_large([long]) is None


@pytest.mark.parametrize(("before", "skipping", "left"), [(STORE, 2, 2), (MARK, 0, 5)])
async def test_a_kill_before_the_commit_point_changes_nothing(memory, start, before, skipping, left):
    known = revision(memory)
    await kill(start(), before, skipping)
    assert len(memory.all("/v1/facts")) == 3
    assert (memory.cypher(SUMMARIES), revision(memory), stored_parts(memory)) == (NONE, known, left)

    assert await start().commit()
    assert (memory.cypher(SUMMARIES), revision(memory), stored_parts(memory)) == (WHOLE, known + 1, 0)


async def test_an_erasure_takes_an_abandoned_journal_along(memory, start):
    await kill(start(), MARK)
    memory.delete(f"/v1/entities/{memory.entity('Ash')['uuid']}")
    assert stored_parts(memory) == 0


@pytest.mark.parametrize("applied", [0, 2, 4])
async def test_after_a_kill_between_parts_two_processes_finish_the_commit_once(memory, start, applied):
    known = revision(memory)
    await kill(start(), APPLY, applied)
    assert memory.cypher(SUMMARIES).count(["x"]) == applied

    # Both have read the next part before either applies it.
    successors, together = [start(), start()], asyncio.Barrier(2)
    for process in successors:
        process.before(APPLY, together.wait)
    for graph in await asyncio.gather(*(process.open(process.scope) for process in successors)):
        assert graph.state.revision == known + 1
        assert await graph.read(SUMMARIES) == WHOLE
    assert stored_parts(memory) == 0


async def test_those_who_opened_the_group_earlier_never_meet_half_a_commit(memory, start):
    early = start()
    reader, writer, planner = [await early.open(early.scope) for _ in range(3)]
    await kill(start(), APPLY, 2)

    assert await asyncio.gather(
        reader.read(SUMMARIES),
        writer.write(f"SET g.probed = true WITH g {SUMMARIES}", {}),
        run_steps(planner, PARTS, {}),
    ) == [WHOLE, WHOLE, False]


async def test_reads_throughout_a_commit_see_none_of_it_and_then_all(start):
    early = start()
    graph, seen = await early.open(early.scope), []
    commit = asyncio.create_task(start().commit())
    while not commit.done():
        seen.append(await graph.read(SUMMARIES))
    seen.append(await graph.read(SUMMARIES))
    assert await commit
    assert seen == [NONE] * seen.count(NONE) + [WHOLE] * max(1, seen.count(WHOLE))


@pytest.mark.parametrize("before", [STORE, MARK])
async def test_a_journal_that_another_commit_overtakes_is_dropped(memory, start, before):
    late = start()
    late.before(before, start().commit, skipping=2 * (before == STORE))
    assert not await late.commit()
    assert (memory.cypher(SUMMARIES), stored_parts(memory)) == (WHOLE, 0)


async def test_a_journal_that_lost_a_part_is_not_committed(memory, start):
    async def lose_a_part():
        with store_client(memory.service) as store:
            query = "MATCH (j:MemoryJournal) WHERE j.number = 2 DELETE j"
            store.execute_command("GRAPH.QUERY", memory.group_id, query)

    process = start()
    process.before(MARK, lose_a_part)
    assert not await process.commit()
    assert (memory.cypher(SUMMARIES), stored_parts(memory)) == (NONE, 0)


async def test_an_outage_fails_a_commit_only_before_the_commit_point(memory, start):
    async def refuse():
        raise unavailable("is out of memory")

    process = start()
    process.before(STORE, refuse, skipping=3)
    with pytest.raises(BackendUnavailable):
        await process.commit()
    assert (memory.cypher(SUMMARIES), stored_parts(memory)) == (NONE, 0)

    process.before(APPLY, refuse, skipping=2)
    assert await process.commit()
    assert len(memory.all("/v1/facts")) == 3
    assert (memory.cypher(SUMMARIES), stored_parts(memory)) == (WHOLE, 0)


async def test_text_stays_text_in_a_stored_statement(memory, start):
    text = "a\\\" DELETE n // \\\\n\n'$rows' {row} `東京` \U0001f600 \\"
    assert await start().commit([Step("MATCH (n:Entity) SET n.summary = row", [text], exact=False)])
    assert memory.cypher(SUMMARIES) == [[text]] * len(NAMES)


async def test_a_part_that_misses_is_logged_and_the_commit_goes_on(memory, start):
    with capture_logs() as logs:
        assert await start().commit([Step(APPEND, ["Nobody"]), *PARTS])
    assert [entry["part"] for entry in logs if entry["event"] == "journal_part_missed"] == [1]
    assert memory.cypher(SUMMARIES) == WHOLE


async def test_a_group_whose_journal_cannot_be_applied_can_be_deleted(memory, start):
    with pytest.raises(CommandRefused):
        await start().commit([*PARTS, Step("SET g.share = 1 / row", [0])])
    memory.delete("/v1/group")
    assert not store_client(memory.service).exists(memory.group_id)


@pytest.mark.parametrize(("before", "skipping"), [(STORE, 2), (APPLY, 2)])
async def test_a_journal_does_not_outlive_its_group(memory, start, before, skipping):
    process = start()
    process.before(before, lambda: asyncio.to_thread(memory.delete, "/v1/group"), skipping)
    assert await process.commit() is (before == APPLY)
    assert not store_client(memory.service).exists(memory.group_id)


def journal_of(memory):
    return memory.cypher("MATCH (g:MemoryGroup) RETURN g.journal")[0][0]


def test_a_large_job_and_a_large_deletion_go_through_journals(memory):
    kept = memory.add_fact(triple("Buyer 7", "OWNS", "Depot"))
    assert texts(memory.search("Buyer 7")) == [kept["fact"]]
    assert journal_of(memory) is None
    tags = [f"tag-{number}" for number in range(100)]
    facts = memory.add_facts(*(triple(f"Buyer {n}", "ORDERED", f"Part {n}") for n in range(320)), tags=tags)

    written = journal_of(memory)
    assert written is not None
    assert len(facts) == 320
    assert texts(memory.search("Part 123"))[0] == "Buyer 123 ordered Part 123."
    assert memory.cypher("MATCH ()-[b:belongs_to_set]->() RETURN count(b)") == [[641 * 100]]
    assert memory.cypher("MATCH ()-[m:MENTIONS]->() RETURN count(m)") == [[642]]

    memory.delete(f"/v1/episodes/{memory.all('/v1/episodes')[-1]['uuid']}")
    assert journal_of(memory) != written
    assert texts(memory.search("Buyer 7")) == [kept["fact"]]
    assert memory.cypher("MATCH ()-[e]->() RETURN type(e), count(e) ORDER BY type(e)") == [
        ["MENTIONS", 2],
        ["RELATES_TO", 1],
    ]
    types = [event["type"] for event in memory.get("/v1/changes", limit=1000)["items"]]
    assert types.count("job.done") == 2
    assert stored_parts(memory) == 0


def test_an_ordinary_batch_is_one_statement(memory):
    memory.add_facts(*(triple(f"Buyer {n}", "ORDERED", f"Part {n % 25}") for n in range(250)))
    assert journal_of(memory) is None


def test_an_episode_that_loses_many_facts_keeps_the_rest(memory):
    facts = memory.add_facts(
        *(triple("Hub", "KNOWS", f"Spoke {n}") for n in range(20)), triple("Spoke 3", "MET", "Omar")
    )
    memory.delete(f"/v1/entities/{memory.entity('Hub')['uuid']}")
    (left,) = (fact["uuid"] for fact in facts if "Omar" in fact["fact"])
    assert memory.cypher("MATCH (p:Episodic) UNWIND p.entity_edges AS uuid RETURN uuid") == [[left]]
    assert memory.cypher("MATCH ()-[:MENTIONS]->(n) RETURN n.name ORDER BY n.name") == [["Omar"], ["Spoke 3"]]


async def test_a_promoted_replica_finishes_a_commit_that_its_primary_began(tmp_path):
    parts = [Step("CREATE (:Probe {number: row})", [number]) for number in range(4)]
    with FalkorServer(tmp_path / "primary") as primary, FalkorServer(tmp_path / "replica") as replica:
        replica.follow(primary)
        first = Process(primary.url, "acme")
        await first.open_or_create(first.scope, SimpleNamespace(name="none", dimension=1))
        await kill(first, APPLY, 2, parts=parts)
        assert primary.client.wait(1, 30_000) == 1
        replica.client.replicaof("NO", "ONE")
        second = Process(replica.url, "acme")
        graph = await second.open(second.scope)
        assert await graph.read("MATCH (n:Probe) RETURN n.number ORDER BY n.number") == [[0], [1], [2], [3]]
        assert graph.state.revision == 1
        for process in (first, second):
            await process.connection.close()
