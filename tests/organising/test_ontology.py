import json
import select
import socket

import pytest

from app.organising.ontologies import MAX_ONTOLOGY_BYTES
from tests.support.memory import ok, refused, triple
from tests.support.ontologies import CARS, PREFIXES, names, put, stated, upload

NORDWAGEN = ["Nordwagen based in Malmö.", "Nordwagen produces Polar Coupé."]
VISIT = triple("Dana", "VISITED", "nw motors", object_labels=["Customer"])


@pytest.mark.parametrize("ontology_first", [True, False])
def test_an_entity_gains_classes_and_relations_whichever_came_first(memory, ontology_first):
    if ontology_first:
        put(memory)
    memory.as_agent("write").add(VISIT["content"], external_facts=[VISIT], tags=["trip"])
    if not ontology_first:
        put(memory)

    assert {e["name"]: (e["ontology_valid"], e["labels"]) for e in memory.all("/v1/entities")} == {
        "Dana": (False, []),
        "nw motors": (True, ["Customer", "CarMaker", "Company"]),
        "Malmö": (True, ["City"]),
        "Polar Coupé": (True, ["Car", "Vehicle"]),
    }
    assert stated(memory) == NORDWAGEN
    assert memory.cypher("MATCH (n:Company) RETURN n.name") == [["nw motors"]]
    fact = memory.search("Who produces the Polar Coupé?")[0]
    assert (fact["relation"], fact["source_entity"]["name"], fact["approved"]) == (
        "PRODUCES",
        "nw motors",
        False,
    )
    (episode,) = memory.post("/v1/evidence", edge_uuids=[fact["uuid"]])["evidence"][0]["episodes"]
    assert (episode["name"], episode["source"]) == ("Cars", "application")
    assert episode["excerpt"][episode["passage_start"] : episode["passage_end"]] == fact["fact"]


def test_it_guides_the_built_in_extractor(memory):
    put(memory)
    job = memory.add("NW Motors builds an automobile.")
    assert [
        (f["source_entity"]["name"], f["relation"], f["target_entity"]["name"]) for f in job["edges"]
    ] == [("Nordwagen", "PRODUCES", "Car")]
    assert all(node["ontology_valid"] for node in job["nodes"])


def test_relations_follow_what_is_mentioned(memory):
    put(memory)
    visit = memory.add_fact(VISIT)
    memory.add_fact(triple("Ali", "CALLED", "nw motors"))
    assert stated(memory) == NORDWAGEN
    home = memory.add_fact(triple("Ali", "LIVES_IN", "Malmö"))
    assert stated(memory) == ["Malmö twinned with Tallinn.", *NORDWAGEN]

    agent = memory.as_agent("write")
    agent.delete(f"/v1/facts/{visit['uuid']}")
    agent.delete(f"/v1/episodes/{home['episode_uuids'][0]}")
    assert stated(memory) == NORDWAGEN
    agent.delete(f"/v1/entities/{memory.entity('Ali')['uuid']}")
    assert names(memory) == stated(memory) == []


def test_one_busy_entity_does_not_make_the_next_count_as_mentioned(memory):
    memory.add_facts(*(triple(f"Guest {n}", "VISITED", "Nordwagen") for n in range(5)))
    put(memory)
    put(memory)
    assert stated(memory) == NORDWAGEN


def test_a_deleted_fact_or_evidence_stays_away_until_the_next_upload(memory):
    put(memory)
    memory.add_fact(VISIT)
    memory.delete(f"/v1/entities/{memory.entity('Polar Coupé')['uuid']}")
    memory.add_fact(triple("Ali", "CALLED", "nw motors"))
    assert stated(memory) == NORDWAGEN[:1]

    (evidence,) = [episode for episode in memory.all("/v1/episodes") if episode["name"] == "Cars"]
    memory.delete(f"/v1/episodes/{evidence['uuid']}")
    memory.add_fact(triple("Ali", "SAW", "Tallinn"))
    assert stated(memory) == []
    put(memory)
    assert stated(memory) == ["Malmö twinned with Tallinn.", *NORDWAGEN]


def test_a_merge_brings_the_classes_and_relations_along(memory):
    put(memory)
    memory.add_facts(VISIT, triple("Ali", "CALLED", "The Supplier"))
    into = memory.entity("The Supplier")["uuid"]
    merged = memory.post(f"/v1/entities/{memory.entity('nw motors')['uuid']}/merge", into=into)
    assert (merged["ontology_valid"], merged["labels"]) == (True, ["Customer", "CarMaker", "Company"])
    assert stated(memory) == NORDWAGEN


def test_replacing_and_deleting_take_back_what_was_added(memory):
    memory.add_fact(triple("Dana", "VISITED", "Nordwagen", object_labels=["Company"]))
    before = [memory.all(path) for path in ("/v1/entities", "/v1/facts", "/v1/episodes")]
    put(memory)
    kept = memory.post(f"/v1/facts/{memory.search('based in Malmö')[0]['uuid']}/approve")

    put(memory, PREFIXES + ":basedIn a owl:ObjectProperty . :Nordwagen a :Supplier ; :basedIn :Malmö .")
    assert stated(memory) == NORDWAGEN[:1]
    assert (memory.fact(kept)["approved"], memory.fact(kept)["episode_count"]) == (True, 1)
    assert memory.entity("Nordwagen")["labels"] == ["Company", "Supplier"]
    assert names(memory) == ["Dana", "Malmö", "Nordwagen"]

    memory.delete("/v1/ontology")
    assert [memory.all(path) for path in ("/v1/entities", "/v1/facts", "/v1/episodes")] == before
    assert memory.cypher("MATCH (n) WHERE n:Supplier OR n:MemoryOntology RETURN n") == []
    refused(memory.http.get("/v1/ontology"), 404, "not_found")


def test_the_same_upload_again_changes_no_record(memory):
    memory.add_fact(VISIT)
    put(memory)
    before = [memory.all(path) for path in ("/v1/entities", "/v1/facts", "/v1/episodes")]
    put(memory, CARS + "# A comment.\n")
    assert [memory.all(path) for path in ("/v1/entities", "/v1/facts", "/v1/episodes")] == before


def test_a_large_group_is_brought_in_line_by_a_job(memory):
    memory.add_facts(*(triple(f"p{n}", "HAS", f"car{n}") for n in range(510)))
    cars = "".join(f":car{n} a :Car .\n" for n in range(300))
    uploaded = put(memory, CARS + cars + ":car7 :basedIn :Malmö .")
    assert (uploaded["applied"], uploaded["job"]["status"]) == (True, "done")
    assert memory.cypher("MATCH (n:Vehicle) RETURN count(n)") == [[300]]
    assert stated(memory) == ["car7 based in Malmö."]
    memory.delete("/v1/ontology")
    assert not any(entity["ontology_valid"] or entity["labels"] for entity in memory.all("/v1/entities"))
    assert memory.get("/v1/group")["fact_count"] == 510


def test_a_broken_file_leaves_the_old_ontology(memory):
    uploaded = put(memory)
    counts = [uploaded[f"{kind}_count"] for kind in ("class", "individual", "property", "relation")]
    assert counts == [5, 4, 3, 5]
    assert "line 6" in refused(upload(memory, PREFIXES + ":a a :B .\n:c :d .\n"), 422, "invalid_request")
    assert "empty" in refused(upload(memory, " "), 422, "invalid_request")
    assert "no class" in refused(upload(memory, PREFIXES), 422, "invalid_request")
    assert "form" in refused(memory.http.put("/v1/ontology", files={"file": CARS}), 422, "invalid_request")
    refused(upload(memory, b"#" * (MAX_ONTOLOGY_BYTES + 1)), 413, "too_large")
    del uploaded["job"]
    assert memory.as_agent("read").get("/v1/ontology") == uploaded | {"document": CARS}


def test_its_facts_need_the_callers_authority(memory):
    low, high = memory.as_agent("admin"), memory.as_agent("admin", max_source="application")
    memory.add_fact(VISIT)
    refused(upload(memory.as_agent("read", "write", "approve"), CARS), 403, "forbidden")
    refused(upload(low, CARS), 403, "forbidden")
    put(high)
    refused(upload(low, PREFIXES + ":Dana a :Person ."), 403, "forbidden")
    refused(low.http.delete("/v1/ontology"), 403, "forbidden")
    memory.post(f"/v1/facts/{memory.search('based in Malmö')[0]['uuid']}/approve")
    refused(high.http.delete("/v1/ontology"), 403, "forbidden")
    assert stated(memory) == NORDWAGEN
    assert memory.get("/v1/ontology")["document"] == CARS


def test_it_belongs_to_one_group_and_goes_with_it(memory, new_memory):
    put(memory)
    other = new_memory()
    other.delete("/v1/ontology")
    other.add_fact(VISIT)
    memory.delete("/v1/group")
    memory.add_fact(VISIT)
    for group in (other, memory):
        refused(group.http.get("/v1/ontology"), 404, "not_found")
        assert not group.entity("nw motors")["ontology_valid"]


def test_parsing_fetches_and_expands_nothing(memory, tmp_path):
    secret = tmp_path / "context.json"
    secret.write_text('{"@context": {"@vocab": "https://example.org/from-the-file#"}}')
    rdf = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">&a;</rdf:RDF>'
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/context"
        for document in (
            json.dumps({"@context": url, "@id": "urn:a", "@type": "B"}),
            json.dumps({"@context": [{"@import": secret.as_uri()}], "@id": "urn:a", "@type": "B"}),
            json.dumps({"@context": {"p": {"@id": "urn:p", "@context": [[url]]}}, "p": {"@id": "urn:a"}}),
            f'<!DOCTYPE r [<!ENTITY a SYSTEM "{secret.as_uri()}">]>{rdf}',
            f'<!DOCTYPE r [<!ENTITY b "bb"><!ENTITY a "&b;&b;">]>{rdf}',
            f'<!DOCTYPE r SYSTEM "{url}">{rdf}',
        ):
            detail = refused(upload(memory, document), 422, "invalid_request")
            assert "line 1" in detail and "never" in detail
        importing = f"{PREFIXES}<urn:o> a owl:Ontology ; owl:imports <{url}>, <{secret.as_uri()}> . :a a :B ."
        assert ok(upload(memory, importing))["class_count"] == 1
        assert not select.select([listener], [], [], 0)[0], "something connected"
