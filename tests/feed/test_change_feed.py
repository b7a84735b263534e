from concurrent.futures import ThreadPoolExecutor

from app.store.records.jobs import lease_name
from benchmarks.service import wait_until
from tests.support.memory import ok, refused, state, store_client, triple


class Follower:
    """Reads the feed as a client does, keeping its cursor."""

    def __init__(self, memory):
        self._memory = memory
        self.cursor = memory.get("/v1/changes", start="now")["next_cursor"]

    def news(self, limit=100):
        events, has_more = [], True
        while has_more:
            page = self._memory.get("/v1/changes", cursor=self.cursor, limit=limit)
            events += page["items"]
            self.cursor, has_more = page["next_cursor"], page["has_more"]
        return events

    def happened(self):
        return [(event["type"], event["data"]) for event in self.news()]


def ids(fact, **more):
    return {"fact_uuid": fact["uuid"], "statement_uuid": fact["statement_uuid"], **more}


def rules(first, count):
    return [f"Form {number} needs a stamp." for number in range(first, first + count)]


def test_the_life_of_a_rule_is_reported_by_ids_alone(memory):
    feed = Follower(memory)
    job = memory.add("Invoices from Acme need a purchase order.", propose=True)
    (fact,) = job["edges"]
    done = {"job_uuid": job["uuid"], "episode_uuid": job["episode_uuid"]}
    assert feed.happened() == [("fact.proposed", ids(fact)), ("job.done", done)]
    for action, type_ in (("approve", "fact.approved"), ("invalidate", "fact.ended")):
        memory.post(f"/v1/facts/{fact['uuid']}/{action}")
        assert feed.happened() == [(type_, ids(fact))]
    ok(memory.http.patch(f"/v1/facts/{fact['uuid']}", json={"invalid_at": None}))
    assert feed.happened() == [("fact.reopened", ids(fact))]
    memory.post(f"/v1/facts/{fact['uuid']}/revoke")
    assert feed.happened()[0] == ("fact.revoked", ids(fact))
    memory.delete(f"/v1/episodes/{job['episode_uuid']}")
    gone = {"episode_uuid": job["episode_uuid"]}
    assert feed.happened() == [("fact.deleted", ids(fact)), ("episode.deleted", gone)]
    assert feed.happened() == []
    assert "Acme" not in memory.http.get("/v1/changes").text


def test_a_replaced_fact_names_its_successor_and_a_conflict_is_reported_once(memory):
    old = memory.add_fact(state("Dana", "LIVES_IN", "Oslo", "2020-01-01"))
    feed = Follower(memory)
    new = memory.add_fact(state("Dana", "LIVES_IN", "Rome", "2021-01-01"), source="approved_rule")
    assert ("fact.ended", ids(old, superseded_by=new["uuid"])) in feed.happened()
    rival = memory.add_fact(state("Dana", "LIVES_IN", "Bern", "2022-01-01"))
    (conflict_uuid,) = rival["conflict_uuids"]
    first, second = sorted([new["uuid"], rival["uuid"]])
    conflict = {"conflict_uuid": conflict_uuid, "fact_uuid": first, "conflicting_fact_uuid": second}
    assert feed.happened()[:-1] == [("conflict.opened", conflict)]
    memory.delete(f"/v1/facts/{rival['uuid']}")
    assert feed.happened() == [("fact.deleted", ids(rival)), ("conflict.closed", conflict)]


def test_a_failed_job_is_reported_and_nothing_that_it_planned(memory):
    pinned = {"source": "approved_rule", "pinned": True}
    memory.add_facts(*rules(0, 49), **pinned)
    memory.add_facts(*rules(49, 46), source="approved_rule")  # The failure will fill the feed's first page.
    other = memory.add_fact("Pay on time.", source="approved_rule")
    with store_client(memory.service) as store:
        # The job waits while the last free pin is taken.
        lease = f"memory:lease:{lease_name(memory.group_id)}"
        wait_until(lambda: store.set(lease, "test", nx=True))
        job = ok(memory.http.post("/v1/episodes", json={"content": "Pay by card.", **pinned}), 202)
        ok(memory.http.patch(f"/v1/facts/{other['uuid']}", json={"pinned": True}))
        feed = Follower(memory)
        store.delete(lease)
    failed = {"job_uuid": job["uuid"], "episode_uuid": job["episode_uuid"]}
    assert wait_until(feed.happened) == [("job.failed", failed)]
    assert memory.get(f"/v1/jobs/{job['uuid']}")["status"] == "failed"
    assert memory.cypher("MATCH (page:MemoryChanges) RETURN page.last") == [[100]]


def test_a_refused_change_and_another_groups_change_leave_no_event(new_memory):
    memory, other = new_memory(), new_memory()
    rule = memory.add_fact("Pay by card.", source="approved_rule")
    feed = Follower(memory)
    other.add("Dana manages Acme.")
    refused(memory.as_agent("write").http.delete(f"/v1/facts/{rule['uuid']}"), 403, "forbidden")
    assert feed.news() == []
    refused(other.http.get("/v1/changes", params={"cursor": feed.cursor}), 400, "invalid_cursor")


def test_concurrent_writers_leave_no_gap_and_no_repeat(memory):
    feed = Follower(memory)
    with ThreadPoolExecutor(4) as pool:
        batches = pool.map(
            lambda n: memory.add_facts(*rules(n, 30), source="approved_rule"), range(0, 240, 30)
        )
        seen = feed.news(limit=7)
        facts = [fact for batch in batches for fact in batch]
    seen += feed.news(limit=7)
    assert [event["sequence"] for event in seen] == list(range(1, 249))
    approved = [event["data"]["fact_uuid"] for event in seen if event["type"] == "fact.approved"]
    assert sorted(approved) == sorted(fact["uuid"] for fact in facts)
    assert memory.get("/v1/changes", limit=1_000)["items"] == seen


def test_the_feed_is_bounded_and_says_when_a_cursor_has_fallen_off(hooked):
    late, prompt = Follower(hooked), Follower(hooked)
    for first in range(0, 500, 100):
        hooked.add_facts(*rules(first, 100), source="approved_rule")
        assert len(prompt.news()) == 101
    kept = hooked.get("/v1/changes", limit=1_000)["items"]
    assert [event["sequence"] for event in kept] == list(range(203, 506))
    expired = hooked.http.get("/v1/changes", params={"cursor": late.cursor})
    assert "202 events" in refused(expired, 410, "cursor_expired")


def test_deleting_the_group_removes_its_feed(memory):
    memory.add_fact(triple("Dana", "MANAGES", "Acme"))
    cursor = Follower(memory).cursor
    memory.delete("/v1/group")
    assert memory.get("/v1/changes")["items"] == []
    for _ in range(2):  # Before the group is made anew, and after.
        expired = memory.http.get("/v1/changes", params={"cursor": cursor})
        assert "deleted" in refused(expired, 410, "cursor_expired")
        memory.add_fact(triple("Dana", "MANAGES", "Acme"))
