"""A small group with one of everything, and all that a caller can see of a group."""

import json

from benchmarks.calls import wait_for_jobs
from tests.support.memory import state, triple

RULE = "Refunds above $500 need approval from Finance."
NOTE = {"content": "Acme upgraded to Enterprise, closed by Dana.", "external_id": "crm-17", "tags": ["sales"]}
ONTOLOGY = """@prefix : <urn:example:> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Company a owl:Class .
:ownedBy a owl:ObjectProperty .
:Globex a :Company ; rdfs:label "Globex" ; :ownedBy :Hooli .
:Hooli a :Company ; rdfs:label "Hooli" .
"""
QUERIES = ("Where does Dana live?", "refund approval", "東京", "Acme plan", "Will", "Who supplies paper?")


def fill(memory):
    memory.add(**NOTE, session_id="call-1")
    memory.add(RULE, source="approved_rule", tags=["finance"])
    memory.add_fact(state("Dana", "LIVES_IN", "Oslo", "2020-01-01"), source="user")
    memory.add_fact(state("Dana", "LIVES_IN", "Bergen", "2023-01-01"), source="user")
    memory.add_fact(state("Dana", "LIVES_IN", "Paris", "2024-01-01"))  # Too weak to end Bergen: a conflict.
    refs = [{"system": "erp", "id": "V-1"}]
    supplies = triple("Globex", "SUPPLIES", "paper", subject_labels=["Vendor"], external_refs=refs)
    approved = memory.add_fact(supplies, tags=["vendors"])
    memory.add_fact(supplies, tags=["office"])
    memory.post(f"/v1/facts/{approved['uuid']}/approve", reason="Checked the contract.")
    memory.add_facts(triple("Will", "RUNS", "IT"), '佐藤さんは東京で働いています。\n"Quoted" \\ \u2028 😀')
    memory.add_fact(triple("William", "OWNS", "a bicycle"))
    memory.post(f"/v1/entities/{memory.entity('William')['uuid']}/merge", into=memory.entity("Will")["uuid"])
    erased = memory.add("Zed hid the key under the mat.", external_id="gone")
    memory.delete(f"/v1/episodes/{erased['episode_uuid']}")
    assert memory.http.put(
        "/v1/ontology", content=ONTOLOGY, headers={"Content-Type": "text/turtle"}
    ).is_success
    wait_for_jobs(memory.http)
    assert memory.post("/v1/communities/build?wait=true")["status"] == "done"


def everything(memory, queries=QUERIES):
    """With the group's id masked, so that a copy compares equal."""
    lists = ("facts", "entities", "episodes", "jobs", "conflicts", "tags", "communities")
    seen = {name: memory.all(f"/v1/{name}", limit=1000) for name in lists}
    # A copy has had other requests, and its records hold another group id.
    varying = ("size_bytes", "read_requests", "write_requests")
    seen["group"] = {name: value for name, value in memory.get("/v1/group").items() if name not in varying}
    seen["ontology"] = memory.http.get("/v1/ontology").json()
    seen["history"] = [memory.get(f"/v1/facts/{fact['uuid']}/history") for fact in seen["facts"][:30]]
    seen["search"] = {query: memory.search(query) for query in queries}
    seen["counts"] = memory.cypher(
        "MATCH (t:MemoryTally) RETURN t.uuid, t.relation_count, t.distinct_neighbors,"
        " t.distinct_episode_count, t.relation_type_count ORDER BY t.uuid"
    )
    seen["links"] = memory.cypher(
        "MATCH (a)-[e]->(b) RETURN type(e) AS link, a.uuid, b.name ORDER BY link, a.uuid, b.name"
    )
    return json.loads(json.dumps(seen).replace(f'"group_id": "{memory.group_id}"', '"group_id": null'))
