from datetime import UTC, datetime

import pytest

from benchmarks.calls import submit
from benchmarks.corpus import Corpus
from benchmarks.service import wait_until
from tests.support.falkordb_servers import rewrite_log
from tests.support.memory import Memory, state, store_client, texts, triple

SECRET = "zanzibar"


@pytest.mark.parametrize("reopen", [False, True])
def test_deleting_an_episode_removes_only_what_it_alone_supported(memory, reopen):
    oslo = memory.add_fact(state("Dana", "LIVES_IN", "Oslo", "2020-01-01"))
    shared = triple("Dana", "KNOWS", "Omar")
    memory.add_facts(shared, triple("Omar", "OWNS", "a boat"))
    rome, _ = sorted(
        memory.add_facts(state("Dana", "LIVES_IN", "Rome", "2021-01-01"), shared),
        key=lambda f: f["episode_count"],
    )

    memory.delete(f"/v1/episodes/{rome['episode_uuids'][0]}", reopen=reopen)

    facts = memory.all("/v1/facts")
    assert texts(facts) == ["Dana lives in Oslo.", "Dana knows Omar.", "Omar owns a boat."]
    assert [fact["episode_count"] for fact in facts] == [1, 1, 1]
    assert (memory.fact(oslo)["invalid_at"] is None) is reopen
    assert "Rome" not in memory.http.get("/v1/entities").text


def test_deleting_an_entity_removes_its_facts_but_not_its_episodes(memory):
    job = memory.add("Dana works at Acme. Omar lives in Oslo.")
    memory.delete(f"/v1/entities/{memory.entity('Dana')['uuid']}")
    assert [entity["name"] for entity in memory.all("/v1/entities")] == ["Omar", "Oslo"]
    assert texts(memory.get(f"/v1/jobs/{job['uuid']}")["edges"]) == ["Omar lives in Oslo."]
    assert len(memory.get(f"/v1/episodes/{job['episode_uuid']}")["fact_uuids"]) == 1


def everything_in(service):
    with store_client(service, decode=False) as store:
        return b"".join(key + (store.dump(key) or b"") for key in store.scan_iter()).lower()


def files_with_the_secret(service):
    try:
        return [
            p.name
            for p in service.data_dir.rglob("*")
            if p.is_file() and SECRET.encode() in p.read_bytes().lower()
        ]
    except FileNotFoundError:
        return ["a file that is being replaced"]


def test_erased_text_is_in_no_reply_no_key_and_no_file(own_service):
    service = own_service(LOG_REWRITE_INTERVAL_SECONDS=0.2)
    by_episode, by_group = Memory(service, "episode"), Memory(service, "group")
    for memory in (by_episode, by_group):
        memory.add_fact(state("Dana", "LIVES_IN", "Oslo", "2020-01-01"))
        told = memory.add(
            f"Dana hides gold in {SECRET.title()}.",
            tags=[SECRET],
            session_id="s",
            name=SECRET,
            external_id=SECRET,
        )
        stated = memory.add_fact(state("Dana", "LIVES_IN", f"{SECRET} town", "2020-01-01"))
        memory.post(f"/v1/facts/{stated['uuid']}/approve", reason=f"Seen in {SECRET}.")
        assert SECRET in memory.post("/v1/answer", query="Where does Dana hide gold?")["answer"].lower()
        memory.post("/v1/recall", query="Dana's gold", cache={"ttl_seconds": 600})
        memory.post("/v1/communities/build?wait=true")
        if memory is by_episode:
            erased = [told["episode_uuid"], stated["episode_uuids"][0]]
    before = datetime.now(UTC).isoformat()
    assert SECRET.encode() in everything_in(service)
    assert files_with_the_secret(service)

    for uuid in erased:
        by_episode.delete(f"/v1/episodes/{uuid}")
    by_group.delete("/v1/group")

    lists = (
        "facts",
        "entities",
        "episodes",
        "jobs",
        "conflicts",
        "tags",
        "communities",
        "sessions",
        "export",
        "audit",
    )
    replies = [by_episode.http.get(f"/v1/{name}").raise_for_status().text for name in lists]
    replies += [
        by_episode.search("Dana gold", known_at=before),
        by_episode.post("/v1/recall", query="Dana's gold", cache={"ttl_seconds": 600}),
    ]
    assert SECRET not in str(replies).lower()
    assert SECRET.encode() not in everything_in(service)
    wait_until(lambda: not files_with_the_secret(service), what="the log to be rewritten")
    assert texts(by_episode.all("/v1/facts")) == ["Dana lives in Oslo."]


@pytest.mark.parametrize("done_first", [0, 1])
def test_deleting_a_group_while_its_jobs_run_does_not_bring_it_back(memory, done_first):
    submit(memory.http, Corpus(1500).episodes())
    wait_until(lambda: memory.get("/v1/group")["fact_count"] >= done_first)
    assert memory.get("/v1/group")["pending_jobs"] > 0

    memory.delete("/v1/group")

    store = store_client(memory.service)
    wait_until(lambda: not store.exists(f"memory:lease:jobs:{memory.group_id}"), what="the worker to let go")
    assert not store.exists(memory.group_id)
    assert (
        texts([memory.add_fact("Dana starts afresh.")])
        == texts(memory.search("Dana"))
        == texts(memory.all("/v1/facts"))
    )


def test_the_unused_room_in_the_stores_files_holds_no_freed_memory(own_service):
    service = own_service()
    memory = Memory(service, "room")
    tags = [f"{SECRET}-{number}" for number in range(20)]
    orders = (triple(f"{SECRET} {number}", "ORDERED", f"Part {number}") for number in range(200))
    memory.add_fact(triple("Dana", "OWNS", "billing"), tags=["kept"])
    erased = memory.add(SECRET, external_facts=list(orders), tags=tags)
    memory.delete(f"/v1/episodes/{erased['episode_uuid']}")
    rewrite_log(service)

    (saved,) = service.data_dir.rglob("*.base.rdb")
    assert b"\xaa" * 8 in saved.read_bytes()  # The allocator fills what it hands out with this byte.
    assert not files_with_the_secret(service)
