import pytest

from tests.support.memory import Memory, refused, texts, triple
from tests.support.ontologies import names

DEAL = triple("Dana", "CLOSED", "Acme")
TICKET = triple("Ali", "HELPED", "Acme")
BOTH = triple("Dana", "CALLED", "Ali")


def uses(memory, **params):
    found = memory.all("/v1/tags", **params)
    return [(tag["name"], tag["episode_count"], tag["entity_count"], tag["fact_count"]) for tag in found]


def fill(memory):
    memory.add_fact(DEAL, tags=["  Sales ", "SALES"])
    memory.add_fact(TICKET, tags=["support"])
    memory.add_fact(BOTH, tags=["sales", "support"])
    memory.add_fact(triple("Kim", "LEFT", "Acme"))
    return memory


@pytest.fixture(scope="module", params=[0, 410], ids=["small", "grown"])
def tagged(request, service):
    memory = Memory(service, f"tagged-{request.param}")
    if request.param:
        memory.add_facts(*(triple("Acme", "CALLED", "Acme", content=f"Acme call {n}.") for n in range(410)))
    return fill(memory)


def test_tags_are_normalised_counted_and_inherited(tagged):
    assert uses(tagged) == uses(tagged, limit=1) == [("sales", 2, 3, 2), ("support", 2, 3, 2)]
    assert {e["name"]: e["tags"] for e in tagged.all("/v1/entities")} == {
        **dict.fromkeys(["Acme", "Ali", "Dana"], ["sales", "support"]),  # noqa: RUF024
        "Kim": [],
    }
    members = (
        "MATCH (n)-[:belongs_to_set]->(:NodeSet {name: 'sales'}) RETURN n:Entity, count(n) ORDER BY count(n)"
    )
    assert tagged.cypher(members) == [["false", 2], ["true", 3]]


@pytest.mark.parametrize(
    ("wanted", "facts"),
    [
        ({"tags": [" SALES"]}, [DEAL, BOTH]),
        ({"tags": ["sales", "support"]}, [BOTH]),
        ({"tags": ["sales", "support"], "tag_mode": "any"}, [DEAL, TICKET, BOTH]),
        ({"tags": ["unknown"]}, []),
    ],
)
def test_tags_filter_every_list_and_search(tagged, wanted, facts):
    expected = sorted(fact["content"] for fact in facts)
    query = "Dana called Ali, closed Acme and helped Acme"
    assert sorted(texts(tagged.all("/v1/facts", **wanted))) == expected
    assert sorted(episode["content"] for episode in tagged.all("/v1/episodes", **wanted)) == expected
    assert names(tagged, **wanted) == (["Acme", "Ali", "Dana"] if facts else [])
    assert sorted(texts(tagged.search(query, **wanted))) == expected
    assert sorted(texts(tagged.post("/v1/recall", query=query, **wanted)["facts"])) == expected
    assert sorted(texts(tagged.post("/v1/graph/search", query=query, **wanted)["edges"])) == expected
    prompt = tagged.post("/v1/context", query=query, token_budget=2_000, **wanted)["system_prompt"]
    assert [fact for fact in (DEAL, TICKET, BOTH) if fact["content"] in prompt] == facts
    cited = tagged.post("/v1/answer", query=query, session_id=None, **wanted)["citations"]
    assert bool(cited) == bool(facts)
    assert set(texts(map(tagged.fact, cited))) <= set(expected)


def test_tags_and_communities_never_count_in_the_graph_tools(memory, new_memory):
    plain = new_memory()
    for fact in (DEAL, TICKET, BOTH, triple("Kim", "LEFT", "Acme")):
        plain.add_fact(fact)
    fill(memory).post("/v1/communities/build?wait=true")

    def seen(group):
        seeds = {"seed_uuids": [group.entity("Kim")["uuid"]], "depth": 2}
        ranked = group.post("/v1/structure", rankings=[{"metric": "distinct_neighbors"}])["rankings"][0]
        expanded, measured = group.post("/v1/expand", **seeds), group.post("/v1/subgraph", **seeds)
        matches = group.post("/v1/search", queries=["sales"], limit_per_query=50)["results"][0]["matches"]
        return (
            [(e["name"], e["value"], e["profile"]["relation_histogram"]) for e in ranked["entities"]],
            ranked["entities"][0]["profile"]["percentile_scope"]["entity_count"],
            sorted(node["name"] for node in expanded["nodes"]),
            (measured["node_count"], measured["edge_count"]),
            sorted(match.get("name") or match["fact"] for match in matches),
        )

    assert seen(memory) == seen(plain)


def test_a_tag_leaves_with_what_carried_it(memory):
    deal = memory.add_fact(DEAL, tags=["sales"])
    memory.add_fact(TICKET, tags=["support"])
    memory.delete(f"/v1/facts/{deal['uuid']}")
    assert memory.entity("Acme")["tags"] == ["support"]
    assert uses(memory) == [("sales", 1, 0, 0), ("support", 1, 2, 1)]
    memory.delete(f"/v1/episodes/{deal['episode_uuids'][0]}")
    assert uses(memory) == [("support", 1, 2, 1)]


def test_tags_in_any_script_are_paged_in_order(memory, new_memory):
    tags = sorted(["a", "it", "c++", "q3 plan", 'o\'neil "x" \\', "é", "москва", "東京", "🙂"])
    memory.add_fact(DEAL, tags=tags)
    assert uses(memory, limit=2) == [(tag, 1, 2, 1) for tag in tags]
    other = new_memory()
    assert other.get("/v1/tags") == {"items": [], "next_cursor": None}
    cursor = memory.get("/v1/tags", limit=1)["next_cursor"]
    refused(other.http.get("/v1/tags", params={"cursor": cursor}), 400, "invalid_cursor")


def test_entities_with_different_tags_gain_and_lose_their_own_links(memory):
    def links():
        query = "MATCH (n:Entity)-[:belongs_to_set]->(s) RETURN n.name, s.name"
        return sorted(map(tuple, memory.cypher(query)))

    tagged_facts = [(DEAL, ["a", "b"]), (TICKET, ["b", "c"])]
    first, _ = memory.add_all(
        {"content": fact["content"], "external_facts": [fact], "tags": tags} for fact, tags in tagged_facts
    )
    memory.add_facts(DEAL)
    expected = {
        (fact[end], tag) for fact, tags in tagged_facts for end in ("subject", "object") for tag in tags
    }
    assert links() == sorted(expected)
    memory.delete(f"/v1/episodes/{first['episode_uuid']}")
    assert links() == sorted((TICKET[end], tag) for end in ("subject", "object") for tag in "bc")
