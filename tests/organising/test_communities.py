import json
import random
import threading
from itertools import combinations

import pytest

from app.organising.clustering import clusters
from benchmarks.service import Service, wait_until
from tests.support.memory import Memory, ok, state, store_client, triple
from tests.support.ontologies import put
from tests.support.scripted_llm import Fault, ScriptedFact, ScriptedLlm

CHOIR = [triple(a, "SINGS_WITH", b) for a, b in combinations(["Ana", "Bo", "Cem", "Dee"], 2)]
SERVERS = [triple(a, "REPLICATES_TO", b) for a, b in combinations(["Ledger", "Vault", "Archive"], 2)]
PAIR = [triple("Dana", "WORKS_AT", "Acme"), triple("Acme", "PAYS", "Dana")]


def build(memory):
    job = memory.post("/v1/communities/build?wait=true")
    assert job["status"] == "done", job
    return memory.all("/v1/communities")


def stored_text(memory):
    return json.dumps(memory.cypher("MATCH (c:Community) RETURN c.name, c.summary, c.terms")).lower()


def test_two_entities_joined_by_two_facts_are_one_community(memory):
    memory.add_facts(*PAIR, triple("Solo", "IS", "Solo"))
    (community,) = build(memory)
    assert (community["name"], community["member_count"]) == ("Acme, Dana", 2)
    assert community["summary"] == "Acme pays Dana. Dana works at Acme."


def test_clusters_are_listed_found_and_replaced(memory):
    memory.add_facts(*SERVERS, *CHOIR, triple("Ana", "RUNS", "Ledger"))
    choir, servers = build(memory)
    assert (choir["member_count"], servers["member_count"]) == (4, 3)
    assert memory.all("/v1/communities", limit=1) == [choir, servers]
    members = (
        f"MATCH (:Community {{uuid: '{servers['uuid']}'}})-[m:HAS_MEMBER]->(n:Entity) WHERE m.uuid <> ''"
    )
    assert memory.cypher(f"{members} RETURN n.name ORDER BY n.name") == [["Archive"], ["Ledger"], ["Vault"]]
    for query, best in (("people making music together", choir), ("vault", servers)):
        assert memory.post("/v1/graph/search", query=query)["communities"][0]["uuid"] == best["uuid"]

    memory.add_facts(*PAIR)
    assert [community["name"] for community in build(memory)] == [
        choir["name"],
        servers["name"],
        "Acme, Dana",
    ]


def test_a_community_of_many_members_is_stored_and_replaced_whole(memory):
    memory.add_facts(*(triple("Hub", "HAS", str(number)) for number in range(450)))
    for _ in range(2):
        assert [community["member_count"] for community in build(memory)] == [451]
        assert memory.cypher("MATCH ()-[m:HAS_MEMBER]->(n) RETURN count(m), count(DISTINCT n)") == [
            [451, 451]
        ]


def test_an_empty_group_has_none(memory):
    assert memory.get("/v1/communities") == {"items": [], "next_cursor": None}
    assert build(memory) == []


def test_the_same_facts_give_the_same_clusters():
    rng = random.Random(1)
    rows = [[seq, rng.randrange(300), rng.randrange(300), 0] for seq in range(900)]
    found = clusters([json.dumps(rows)], 1_000)
    assert len(found) > 3
    assert clusters([json.dumps(rows[500:]), json.dumps(rows[:500])], 1_000) == found
    assert clusters([json.dumps(rows)], 2) == found[:2]
    for members, central in found:
        assert central and all(set(rows[seq][1:3]) <= set(members) for seq in central)


@pytest.mark.parametrize("deleted", ["fact", "entity", "episode"])
def test_deleted_text_leaves_with_its_record(memory, deleted):
    memory.add_facts(*PAIR)
    secret = memory.add_fact(triple("Dana", "HIDES", "Zanzibar"))
    (before,) = build(memory)
    assert "Zanzibar" in before["name"] and "Zanzibar" in before["summary"]
    paths = {
        "fact": f"facts/{secret['uuid']}",
        "entity": f"entities/{secret['target_entity']['uuid']}",
        "episode": f"episodes/{secret['episode_uuids'][0]}",
    }
    memory.delete(f"/v1/{paths[deleted]}")
    (after,) = memory.all("/v1/communities")
    assert (after["uuid"], after["member_count"]) == (before["uuid"], 2)
    assert "zanzibar" not in stored_text(memory) and "works at" in after["summary"]

    memory.delete(f"/v1/entities/{memory.entity('Dana')['uuid']}")
    assert memory.all("/v1/communities") == []


def test_deleted_text_leaves_an_imported_community_too(memory, new_memory):
    *_, secret = memory.add_facts(*PAIR, triple("Dana", "HIDES", "Zanzibar"))
    build(memory)
    copy = new_memory()
    copy.http.post("/v1/import", content=memory.http.get("/v1/export").content).raise_for_status()
    assert "zanzibar" in stored_text(copy)
    copy.delete(f"/v1/facts/{secret['uuid']}")
    assert "zanzibar" not in stored_text(copy)


def test_descriptions_follow_endings_and_merges(memory):
    memory.add_facts(state("Dana", "WORKS_AT", "Acme", "2020-01-01"), triple("Ali", "KNOWS", "Kim"))
    build(memory)
    memory.add_fact(state("Dana", "WORKS_AT", "Initech", "2024-01-01"))
    memory.post(f"/v1/entities/{memory.entity('Kim')['uuid']}/merge", into=memory.entity("Initech")["uuid"])
    assert [(community["name"], community["summary"]) for community in memory.all("/v1/communities")] == [
        ("Dana, Acme", "No longer holds: Dana works at Acme."),
        ("Ali, Initech", "Ali knows Kim."),
    ]


def test_one_that_stock_graphiti_built_goes_with_any_deletion_around_it(memory):
    fact, _ = memory.add_facts(*PAIR)
    with store_client(memory.service) as store:
        store.execute_command(
            "GRAPH.QUERY",
            memory.group_id,
            "MATCH (n:Entity {name: 'Dana'}) CREATE (:Community"
            " {uuid: 'c', group_id: n.group_id, name: 'Staff', summary: 'At Acme'})-[:HAS_MEMBER]->(n)",
        )
    assert [community["name"] for community in memory.all("/v1/communities")] == ["Staff"]
    memory.delete(f"/v1/facts/{fact['uuid']}")
    assert memory.all("/v1/communities") == []


class TestWithAModel:
    @pytest.fixture(scope="class")
    @staticmethod
    def running(tmp_path_factory):
        with ScriptedLlm() as llm:
            settings = {"LLM_BASE_URL": llm.base_url, "LLM_MODEL": "scripted"}
            with Service(tmp_path_factory.mktemp("modelled"), settings) as service:
                yield service, llm

    @pytest.fixture
    def llm(self, running):
        running[1].requests.clear()
        return running[1]

    @pytest.fixture
    def memory(self, running, request):
        return Memory(running[0], request.node.name)

    def test_only_what_the_facts_support_is_kept(self, memory, llm):
        memory.add_facts(*PAIR)
        summary = "Dana works at Acme. Acme is going bankrupt."
        llm.reply("CommunityProfile", {"name": "Working at Acme", "summary": summary})
        assert [(c["name"], c["summary"]) for c in build(memory)] == [
            ("Working at Acme", "Dana works at Acme.")
        ]
        llm.reply("CommunityProfile", {"name": "Globex scandal", "summary": "Globex fired Dana."})
        assert [(c["name"], c["summary"]) for c in build(memory)] == [
            ("Acme, Dana", "Acme pays Dana. Dana works at Acme.")
        ]

    def test_calls_are_bounded_and_a_failure_keeps_the_old_ones(self, memory, llm):
        memory.add_facts(*(triple(f"a{n}", "KNOWS", f"b{n}") for n in range(30)))
        llm.reply("CommunityProfile", {"name": "", "summary": ""})
        assert memory.post("/v1/communities/build?wait=true")["usage"]["calls"] == len(llm.requests) == 20
        before = memory.all("/v1/communities")
        assert len(before) == 30

        llm.reply("CommunityProfile", Fault(status=401))
        job = ok(memory.http.post("/v1/communities/build"), 202)
        wait_until(lambda: memory.get(f"/v1/jobs/{job['uuid']}")["error"])
        memory.delete(f"/v1/jobs/{job['uuid']}")
        assert memory.all("/v1/communities") == before

    def test_text_deleted_during_a_build_is_not_stored(self, memory, llm):
        *_, secret = memory.add_facts(*PAIR, triple("Dana", "HIDES", "Zanzibar"))
        deleting = threading.Lock()

        def reply(request):
            if "Zanzibar" in request.prompt and deleting.acquire(blocking=False):
                memory.delete(f"/v1/facts/{secret['uuid']}")
            return {"name": "Zanzibar", "summary": "Dana hides Zanzibar."}

        llm.reply("CommunityProfile", reply)
        (community,) = build(memory)
        assert deleting.locked() and community["member_count"] == 2
        assert "zanzibar" not in stored_text(memory)

    def test_the_ontology_guides_the_model(self, memory, llm):
        put(memory)
        llm.script_facts(ScriptedFact("NW Motors", "builds", "automobile", "NW Motors builds an automobile."))
        (fact,) = memory.add("NW Motors builds an automobile.")["edges"]
        assert (fact["source_entity"]["name"], fact["relation"]) == ("Nordwagen", "PRODUCES")
        assert any("Nordwagen" in request.prompt for request in llm.requests)
