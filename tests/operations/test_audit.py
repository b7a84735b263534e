"""Approvals and deletions leave a bounded trail without text, which outlives crashes and the group."""

import json

from tests.support.memory import Memory, ok, refused, store_client, triple


def deeds(memory, **filters):
    """Oldest first."""
    events = memory.all("/v1/audit", **filters)
    return [(event["action"], event["agent_id"], event["target_uuids"]) for event in reversed(events)]


def forget_filed_events(memory):
    """Leaves the store as a process does that dies between a commit and the filing of its events."""
    with store_client(memory.service) as store:
        assert store.delete(f"memory:audit:group:{memory.group_id}")


def test_approvals_and_deletions_name_their_author_and_target(memory):
    fact = memory.add_fact(triple("Dana", "LEADS", "Billing"))
    uuid, reviewer = fact["uuid"], memory.as_agent("approve", "write", agent_id="reviewer", user_id="u-1")
    assert deeds(memory) == []

    for verb in ("approve", "approve", "revoke"):
        reviewer.post(f"/v1/facts/{uuid}/{verb}")
    reviewer.delete(f"/v1/episodes/{fact['episode_uuids'][0]}")

    assert deeds(memory)[:2] == [
        ("facts_approved", "reviewer", [uuid]),
        ("facts_revoked", "reviewer", [uuid]),
    ]
    assert sorted(deeds(memory)[2:]) == [
        ("episodes_deleted", "reviewer", fact["episode_uuids"]),
        ("facts_deleted", "reviewer", [uuid]),
    ]
    assert {event["user_id"] for event in memory.all("/v1/audit")} == {"u-1"}
    assert len(deeds(memory, target_uuid=uuid)) == 3
    assert deeds(memory, action="facts_revoked") == [("facts_revoked", "reviewer", [uuid])]


def test_rules_and_replacements_name_the_writer_and_not_the_worker(memory):
    author = memory.as_agent("read", "write", "approve", agent_id="legal")
    (old,) = author.add("Pay Acme in 30 days.", source="approved_rule", external_id="terms")["edges"]
    (new,) = author.add("Pay Acme in 60 days.", source="approved_rule", external_id="terms", replace=True)[
        "edges"
    ]
    assert sorted(deeds(memory)) == sorted(
        [
            ("facts_approved", "legal", [old["uuid"]]),
            ("facts_approved", "legal", [new["uuid"]]),
            ("facts_deleted", "legal", [old["uuid"]]),
            ("episodes_deleted", "legal", old["episode_uuids"]),
        ]
    )


def test_a_refused_change_leaves_no_event(memory):
    (rule,) = memory.add("Pay Acme in 30 days.", source="approved_rule")["edges"]
    refused(memory.as_agent("write").http.delete(f"/v1/facts/{rule['uuid']}"), 403, "forbidden")
    assert deeds(memory) == [("facts_approved", "admin", [rule["uuid"]])]


def test_a_large_deletion_names_every_fact_across_pages(memory):
    facts = memory.add_facts(*(triple("Acme", "SELLS", f"Part {number}") for number in range(230)))
    memory.delete(f"/v1/entities/{memory.entity('Acme')['uuid']}")
    events = memory.all("/v1/audit", limit=1)
    assert sorted(len(event["target_uuids"]) for event in events) == [30, 100, 100]
    assert {uuid for event in events for uuid in event["target_uuids"]} == {fact["uuid"] for fact in facts}


def test_the_trail_outlives_the_group_and_holds_no_text(memory):
    fact = memory.add_fact(triple("Zanzibar", "HIDES", "Quokka"))
    memory.post(f"/v1/facts/{fact['uuid']}/approve", reason="Zanzibar told me")
    memory.delete("/v1/group")
    assert [action for action, *_ in deeds(memory)][::2] == ["facts_approved", "group_deleted"]
    with store_client(memory.service) as store:
        stored = store.zrange(f"memory:audit:group:{memory.group_id}", 0, -1)
        assert not store.exists(memory.group_id)
    assert stored and "Zanzibar" not in json.dumps(stored)


def test_events_that_were_committed_but_never_filed_are_not_lost(memory):
    uuid = memory.add_fact("Dana leads billing.")["uuid"]
    approved, revoked = ("facts_approved", "admin", [uuid]), ("facts_revoked", "admin", [uuid])
    memory.post(f"/v1/facts/{uuid}/approve")
    forget_filed_events(memory)
    assert deeds(memory) == [approved]
    memory.post(f"/v1/facts/{uuid}/revoke")
    assert deeds(memory) == [approved, revoked]
    forget_filed_events(memory)
    memory.delete("/v1/group")
    assert deeds(memory) == [revoked, ("group_deletion_started", "admin", []), ("group_deleted", "admin", [])]


def test_only_the_groups_admin_reads_its_trail(memory, new_memory):
    memory.add_facts("Pay in 30 days.", source="approved_rule")
    memory.add_facts("Ship on Mondays.", source="approved_rule")
    assert len(deeds(memory.as_agent("admin"))) == 2
    refused(memory.as_agent("read", "write", "approve").http.get("/v1/audit"), 403, "forbidden")
    stranger = new_memory().as_agent("admin")
    assert deeds(stranger) == []
    refused(stranger.http.get("/v1/audit", headers={"X-Group-Id": memory.group_id}), 403, "forbidden")
    cursor = memory.get("/v1/audit", limit=1)["next_cursor"]
    refused(stranger.http.get("/v1/audit", params={"cursor": cursor}), 400, "invalid_cursor")


def test_keys_are_audited_for_those_who_could_manage_them(memory, new_memory):
    owner = memory.as_agent("admin", "read", agent_id="owner")
    wanted = {"agent_id": "reader", "groups": [memory.group_id], "scopes": ["read"]}
    key = ok(owner.http.post("/v1/keys", json=wanted), 201)
    owner.delete(f"/v1/keys/{key['uuid']}")

    events = owner.all("/v1/audit/keys", limit=2)
    assert [(event["action"], event["agent_id"], event["key"]["agent_id"]) for event in events] == [
        ("key_revoked", "owner", "reader"),
        ("key_created", "owner", "reader"),
        ("key_created", "admin", "owner"),
    ]
    assert events[0]["target_uuids"] == [key["uuid"]]
    assert key["key"] not in json.dumps(events)
    stranger = new_memory().as_agent("admin", "read")
    assert stranger.all("/v1/audit/keys", target_uuid=key["uuid"]) == []


def test_a_trail_is_bounded_and_a_busy_group_spares_the_others(own_service):
    service = own_service(AUDIT_MAX_EVENTS=3, AUDIT_RETENTION_DAYS=2)
    quiet, busy = Memory(service, "quiet"), Memory(service, "busy")
    quiet.add_fact("Pay in 30 days.", source="approved_rule")
    uuids = [busy.add_fact(f"Rule {number} holds.", source="approved_rule")["uuid"] for number in range(5)]
    assert [targets for *_, targets in deeds(busy)] == [[uuid] for uuid in uuids[2:]]
    assert len(deeds(quiet)) == 1

    with store_client(service) as store:
        trail = "memory:audit:group:quiet"
        assert 86_400 < store.ttl(trail) <= 2 * 86_400
        (entry,) = store.zrange(trail, 0, -1)
        store.zadd(trail, {f"{int(entry[:17]) - 3 * 86_400 * 10**6:017}{entry[17:]}": 0})
        assert len(deeds(quiet)) == 1
        quiet.add_fact("Ship on Mondays.", source="approved_rule")
        assert store.zcard(trail) == 2


def test_an_import_is_on_record_and_a_refused_one_is_not(memory, new_memory):
    memory.add_fact("Pay in 30 days.", source="approved_rule")
    export, copy = memory.http.get("/v1/export").content, new_memory()
    headers = {"Content-Type": "application/x-ndjson"}
    refused(copy.http.post("/v1/import", content=export[:-20], headers=headers), 422, "invalid_request")
    copy.http.post("/v1/import", content=export, headers=headers).raise_for_status()
    assert deeds(copy) == [("import_started", "admin", []), ("imported", "admin", [])]
