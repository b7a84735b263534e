"""One more restatement of a fact costs the same however many came before, and loses nothing."""

import json
from statistics import mean

import pytest

from app.store.graph.wire import with_params
from benchmarks.service import wait_until
from tests.support import exports
from tests.support.memory import Memory, refused, store_client, triple
from tests.support.sample_group import everything

OWNS = triple("Dana", "OWNS", "billing")
MIDDLE = 40  # In a fact's first 100 restatements, this one is on a page and is no sample.


def restatement(number, **more):
    return {
        "content": f"Note {number}: Dana owns billing.",
        "external_facts": [OWNS],
        "external_id": f"note-{number}",
        "session_id": f"session-{number}",
        "user_id": f"user-{number}",
        "speaker": f"Speaker {number}",
        "metadata": {"ticket": number},
        **more,
    }


def restate(memory, numbers, **more):
    return [job["episode_uuid"] for job in memory.add_all(restatement(n, **more) for n in numbers)]


def only_fact(memory):
    (fact,) = memory.all("/v1/facts")
    return fact


def pages(memory):
    return [record for (record,) in memory.cypher("MATCH (p:MemoryEvidence) RETURN p.record")]


def seen(memory):
    """Returns all that readers see, without the cursors of long histories, which name the group."""
    histories = [memory.all(f"/v1/facts/{fact['uuid']}/history") for fact in memory.all("/v1/facts")]
    return everything(memory, ["billing"]) | {"history": histories}


def bytes_of_one_more(memory, first, source):
    """Returns the mean bytes that the store logs and sends, over as many restatements as fill a page."""

    def counts():
        logged = memory.service.store_info("persistence")["aof_current_size"]
        return logged, memory.service.store_info("stats")["total_net_output_bytes"]

    costs = []
    for number in range(first, first + 16):
        before = counts()
        memory.add(**restatement(number, source=source))
        costs.append([now - then for now, then in zip(counts(), before, strict=True)])
    return [mean(column) for column in zip(*costs, strict=True)]


def test_the_thousandth_restatement_logs_and_reads_as_much_as_the_fiftieth(own_service):
    service = own_service()
    for source in ("observation", "approved_rule"):
        memory = Memory(service, source)
        restate(memory, range(50), source=source)
        early_log, early_reads = bytes_of_one_more(memory, 50, source)
        restate(memory, range(66, 1_000), source=source)
        late_log, late_reads = bytes_of_one_more(memory, 1_000, source)
        assert only_fact(memory)["episode_count"] == 1_016
        assert 0 < late_log < 1.2 * early_log
        assert late_reads < 1.5 * early_reads  # The service's polling is counted too.


@pytest.fixture
def episodes(memory):
    """The uuids of 100 episodes that state one fact."""
    uuids = [uuid for start in (0, 30, 60) for uuid in restate(memory, range(start, start + 30))]
    uuids += [memory.add(**restatement(number))["episode_uuid"] for number in range(90, 100)]
    assert pages(memory)
    return uuids


def filters_that_find(memory, number):
    listed = {
        "session_id": f"session-{number}",
        "user_id": f"user-{number}",
        "speaker": f"Speaker {number}",
        "metadata": f"ticket:{number}",
        "external_id": f"note-{number}",
    }
    searched = {
        "user": {"user_id": f"user-{number}"},
        "speakers": {"speakers": [f"Speaker {number}"]},
        "value": {"metadata": {"ticket": number}},
        "range": {"metadata": {"ticket": {"gte": number, "lte": number}}},
    }
    return [
        *(name for name, value in listed.items() if memory.all("/v1/facts", **{name: value})),
        *(name for name, wanted in searched.items() if memory.search("Who owns billing?", filter=wanted)),
    ]


def test_readers_see_all_the_evidence_and_history(memory, episodes):
    fact, dana = only_fact(memory), memory.entity("Dana")
    assert (fact["episode_count"], fact["episode_uuids"]) == (100, episodes[:20])
    assert fact["metadata"] == {"ticket": 99}
    history = memory.all(f"/v1/facts/{fact['uuid']}/history", limit=30)
    assert [version["action"] for version in history] == ["created", *["restated"] * 99]
    (evidence,) = memory.post("/v1/evidence", edge_uuids=[fact["uuid"]], max_episodes_per_edge=20)["evidence"]
    assert evidence["episode_count"] == 100
    assert len({episode["uuid"] for episode in evidence["episodes"]} & set(episodes[60:])) == 20
    assert [episode["uuid"] for episode in memory.all("/v1/episodes", entity_uuid=dana["uuid"])] == episodes
    (then,) = memory.search("Who owns billing?", known_at=history[59]["at"])
    assert then["episode_count"] == 60
    rankings, filters = [{"metric": "distinct_episode_count"}], {"relation_types": ["OWNS"]}
    (ranking,) = memory.post("/v1/structure", rankings=rankings, filters=filters)["rankings"]
    assert [entity["value"] for entity in ranking["entities"]] == [100, 100]


def test_every_filter_finds_the_fact_until_the_episode_is_deleted(memory, episodes):
    memory.add_fact(triple("Omar", "OWNS", "billing"))
    assert len(filters_that_find(memory, MIDDLE)) == 9
    assert len(memory.all("/v1/facts", session_id=f"session-{MIDDLE}")) == 1
    assert f"user-{MIDDLE}" in "".join(pages(memory))

    memory.delete(f"/v1/episodes/{episodes[MIDDLE]}")

    assert filters_that_find(memory, MIDDLE) == []
    assert len(filters_that_find(memory, MIDDLE + 1)) == 9
    assert f"Speaker {MIDDLE}" not in "".join(pages(memory))
    assert episodes[MIDDLE] not in exports.export(memory).decode().split('"type":"entity"', 1)[1]
    counts = "MATCH (t:MemoryTally) RETURN t.name, t.distinct_episode_count ORDER BY t.name"
    assert memory.cypher(counts) == [["Dana", 99], ["Omar", 1], ["billing", 100]]


def test_a_replaced_episode_gives_way_to_its_replacement(memory, episodes):
    job = memory.add(**restatement(MIDDLE, replace=True, speaker="Ines"))
    assert only_fact(memory)["episode_count"] == 100
    assert memory.all("/v1/facts", speaker="Ines")
    assert not memory.all("/v1/facts", speaker=f"Speaker {MIDDLE}")
    assert memory.get(f"/v1/episodes/{job['episode_uuid']}")["fact_uuids"] == [only_fact(memory)["uuid"]]


def test_only_what_a_reviewer_saw_speaks_for_an_approved_fact(memory, episodes):
    uuid = only_fact(memory)["uuid"]
    memory.post(f"/v1/facts/{uuid}/approve")
    restate(memory, range(100, 160))
    assert memory.all("/v1/facts", user_id=f"user-{MIDDLE}")
    assert not memory.all("/v1/facts", user_id="user-120")
    refused(
        memory.as_agent("read", "write").http.delete(f"/v1/episodes/{episodes[MIDDLE]}"),
        403,
        "forbidden",
    )
    memory.post(f"/v1/facts/{uuid}/revoke")
    assert memory.all("/v1/facts", user_id="user-120")


def test_a_rule_does_not_take_over_paged_evidence_that_says_more(memory):
    notes = [restatement(number, metadata={"ticket": int(number == MIDDLE)}) for number in range(100)]
    memory.add_all(notes)
    rule = memory.add_fact(OWNS, source="approved_rule", metadata={"ticket": 0})
    assert rule["episode_count"] == 1
    memory.delete(f"/v1/facts/{rule['uuid']}")
    memory.delete(f"/v1/episodes/{memory.all('/v1/episodes', external_id=f'note-{MIDDLE}')[0]['uuid']}")
    assert memory.add_fact(OWNS, source="approved_rule", metadata={"ticket": 0})["episode_count"] == 100


def test_a_copy_is_equal_and_is_paged_too(memory, episodes, new_memory):
    memory.add_fact(triple("Omar", "OWNS", "billing"))
    memory.post(f"/v1/entities/{memory.entity('Dana')['uuid']}/merge", into=memory.entity("Omar")["uuid"])
    target = new_memory()
    exports.copy(memory, target)
    assert seen(target) == seen(memory)
    (exported, _) = (
        line["record"] for line in exports.records(exports.export(target)) if line.get("type") == "fact"
    )
    assert [item["episode_uuid"] for item in exported["evidence"]] == episodes
    assert len(pages(target)) == len(pages(memory))
    assert len(filters_that_find(target, MIDDLE)) == 9


def test_deleting_the_fact_leaves_no_page_and_no_link(memory, episodes):
    memory.delete(f"/v1/facts/{only_fact(memory)['uuid']}")
    assert pages(memory) == []
    assert memory.get(f"/v1/episodes/{episodes[MIDDLE]}")["fact_uuids"] == []
    assert memory.cypher("MATCH ()-[m:MENTIONS]->() RETURN count(m)") == [[0]]


def test_a_long_record_of_an_earlier_format_is_paged_by_its_next_change(memory, episodes):
    before = seen(memory)
    (record,) = (
        line["record"] for line in exports.records(exports.export(memory)) if line.get("type") == "fact"
    )
    to_format_2 = (
        "MATCH (p:MemoryEvidence) DELETE p WITH count(*) AS gone MATCH (g:MemoryGroup), ()-[e:RELATES_TO]->()"
        " SET e.record = $record, g.format = 2"
    )
    with store_client(memory.service) as store:
        whole = json.dumps(record, separators=(",", ":"))
        store.execute_command("GRAPH.QUERY", memory.group_id, with_params(to_format_2, {"record": whole}))
    wait_until(lambda: memory.http.get("/v1/facts").is_success, what="the migration")
    assert seen(memory) == before
    assert not pages(memory)

    restate(memory, [100])

    assert len(pages(memory)) == 6
    assert only_fact(memory)["episode_count"] == 101
    assert len(filters_that_find(memory, MIDDLE)) == 9
