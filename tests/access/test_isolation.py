from concurrent.futures import ThreadPoolExecutor

from tests.support.memory import Memory, refused, store_client, texts


def test_concurrent_writers_in_twenty_groups_leak_nothing(new_memory):
    tenants = [new_memory().as_agent("read", "write") for _ in range(20)]

    def statements(tenant):
        return [f"Dana sent Acme the code {tenant.group_id}-{number}." for number in range(3)]

    with ThreadPoolExecutor(30) as pool:
        work = [
            pool.submit(tenant.add_fact, statements(tenant)[n], external_id=f"same-{n}")
            for n in range(3)
            for tenant in tenants
        ]
        for write in work:
            write.result()

    for tenant in tenants:
        assert sorted(texts(tenant.search("Dana sent Acme the code", max_facts=50))) == statements(tenant)
        assert sorted(episode["content"] for episode in tenant.all("/v1/episodes")) == statements(tenant)
        entities = tenant.all("/v1/entities")
        assert [entity["name"] for entity in entities].count("Dana") == 1
        assert {entity["group_id"] for entity in entities} == {tenant.group_id}


def test_another_groups_id_looks_exactly_like_an_unknown_one(new_memory):
    theirs, mine, empty = new_memory(), new_memory(), new_memory()
    job = theirs.add("Dana works at Acme.")
    mine.add("Dana works at Acme.")
    ids = {
        "jobs": job["uuid"],
        "episodes": job["episode_uuid"],
        "facts": job["edges"][0]["uuid"],
        "entities": job["nodes"][0]["uuid"],
    }
    for kind, uuid in ids.items():
        for method in ("GET", "DELETE"):
            asked = [(mine, uuid), (mine, "unknown"), (empty, uuid)]
            responses = [who.http.request(method, f"/v1/{kind}/{id_}") for who, id_ in asked]
            assert len({refused(response, 404, "not_found") for response in responses}) == 1
    refused(mine.http.post(f"/v1/facts/{ids['facts']}/approve"), 404, "not_found")
    refused(
        mine.http.post(f"/v1/entities/{mine.entity('Dana')['uuid']}/merge", json={"into": ids["entities"]}),
        404,
        "not_found",
    )
    assert theirs.fact(job["edges"][0]) == job["edges"][0]


def test_group_ids_are_case_sensitive_and_can_be_read_together(memory):
    upper = Memory(memory.service, memory.group_id.upper())
    memory.add_fact("The lower group keeps its invoices in Oslo.")
    upper.add_fact("The upper group keeps its invoices in Rome.", source="approved_rule")
    assert len(memory.search("where invoices are kept")) == 1

    joint = Memory(memory.service, None).search(
        "invoices", group_ids=[memory.group_id, upper.group_id, "empty"]
    )
    assert [fact["group_id"] for fact in joint] == [upper.group_id, memory.group_id]


def test_reading_an_empty_group_creates_nothing(memory):
    assert memory.search("anything") == []
    for path in ("/v1/facts", "/v1/entities", "/v1/episodes", "/v1/jobs", "/v1/conflicts"):
        assert memory.get(path) == {"items": [], "next_cursor": None}
    refused(memory.http.delete("/v1/facts/none"), 404, "not_found")
    assert store_client(memory.service).keys(f"*{memory.group_id}*") == []
