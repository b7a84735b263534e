"""The Python client drives the service. Faults are injected in its HTTP transport, around real requests."""

import pickle
import re
from datetime import UTC, datetime
from pathlib import Path

import httpx
import pytest

from benchmarks.service import ADMIN_KEY
from memory_sidecar import AsyncMemory, Memory, errors

CITIES = ["Oslo", "Lima", "Kyiv"]
OFFICES = [{"content": f"Acme has an office in {c}.", "subject": "Acme", "object": c} for c in CITIES]
LOST = "The service handles the request, and its reply is lost."


@pytest.fixture
def pauses(monkeypatch):
    monkeypatch.setattr("memory_sidecar._sync.transport.sleep", (taken := []).append)
    return taken


@pytest.fixture
def faulty(memory, pauses):
    """Returns a client whose first requests meet these faults."""

    def connect(*faults):
        waiting, network = list(faults), httpx.HTTPTransport(verify=False)

        def handle(request):
            fault = waiting.pop(0) if waiting else None
            if isinstance(fault, httpx.Response):
                return fault
            (response := network.handle_request(request)).read()
            if fault is LOST:
                raise httpx.ReadError("lost")
            return response

        http = httpx.Client(transport=httpx.MockTransport(handle))
        return Memory(memory.service.url, ADMIN_KEY, group=memory.group_id, http=http)

    return connect


def test_the_manuals_example_runs(memory, agent_key, capsys):
    page = (Path(__file__).parents[2] / "docs/clients.md").read_text()
    code = re.search(r"```python\n(from memory_sidecar import .*?)```", page, re.DOTALL)[1]
    exec(code, {"url": memory.service.url, "key": agent_key, "group": memory.group_id})
    assert capsys.readouterr().out == "Dana manages Acme.\ncurrent Dana manages Acme.\nnot_found\n"


def test_it_stores_filters_and_pages(client):
    at = datetime(2025, 3, 4, tzinfo=UTC)
    job = client.create_episode(content="Offices", external_facts=OFFICES, tags=["a", "b"], reference_time=at)
    assert client.wait_for(job).status == "done"
    found = list(client.items(client.list_facts, limit=2, tags=["a", "b"], created_after=at, approved=False))
    assert [(fact.target_entity.name, fact.valid_at) for fact in found] == [(city, at) for city in CITIES]
    pages = client.pages(client.expand_graph, seed_uuids=[found[0].source_entity.uuid], limit=2)
    assert [len(page.edges) for page in pages] == [2, 1]


def test_paging_the_change_feed_ends_with_a_cursor_for_later(client, memory):
    memory.add("Dana manages Acme.")
    memory.add("Omar manages Globex.")
    pages = list(client.pages(client.list_changes, limit=1))
    assert sum(len(page.items) for page in pages) == 2
    memory.add("Priya manages Initech.")
    assert len(list(client.items(client.list_changes, cursor=pages[-1].next_cursor))) == 1


async def test_the_async_client_does_the_same(memory, new_memory):
    async with AsyncMemory(memory.service.url, ADMIN_KEY, group=memory.group_id) as client:
        await client.wait_for(await client.create_episode(content="Offices", external_facts=OFFICES))
        copy = client.with_options(group=new_memory().group_id)
        assert (await copy.import_group(client.export_group())).fact_count == 3
        assert [fact.target_entity.name async for fact in copy.items(copy.list_facts, limit=2)] == CITIES
        assert (
            len((await copy.search_facts(query="Lima", group_ids=[memory.group_id], max_facts=1)).facts) == 1
        )
        with pytest.raises(errors.NotFound):
            await client.get_fact("unknown")


def test_it_uploads_a_file(client):
    result = client.upload_file(
        file=("notes.md", b"Dana manages Acme."), tags=["a", "b"], sheet=None, wait=True
    )
    assert [(edge.fact, edge.tags) for edge in result.jobs[0].edges] == [("Dana manages Acme.", ["a", "b"])]


def test_a_stale_etag_is_refused_and_none_is_sent_as_null(client, memory):
    fact = client.get_fact(memory.add_fact("Dana manages Acme.")["uuid"])
    assert client.invalidate_fact(fact.uuid, if_match=fact.etag).status == "ended"
    with pytest.raises(errors.PreconditionFailed):
        client.revise_fact(fact.uuid, tags=["a"], if_match=fact.etag)
    assert client.revise_fact(fact.uuid, invalid_at=None).status == "current"


def test_errors_are_typed_and_name_their_cause(client):
    with pytest.raises(errors.InvalidRequest, match="422 invalid_request: max_fact: unknown field") as caught:
        client.search_facts(query="Acme", max_fact=1)
    assert pickle.loads(pickle.dumps(caught.value)).request_id == caught.value.request_id is not None
    with pytest.raises(errors.Forbidden, match="admin"):
        client.delete_group()
    with pytest.raises(errors.InvalidRequest, match="content"):
        client.create_episode(content="half an emoji \ud83d")
    with pytest.raises(errors.BadRequest, match="invalid_group_id"):
        client.with_options(group="josé\n").get_group()
    with pytest.raises(TypeError, match="tag"):
        client.list_facts(tag="a")
    for odd in ("..", "a?b#c"):
        with pytest.raises(errors.NotFound, match="no fact"):
            client.get_fact(odd)


@pytest.mark.parametrize(
    "write",
    [
        lambda client: client.create_episode(content="Dana manages Acme."),
        lambda client: client.create_episodes(episodes=[{"content": "Dana manages Acme."}]),
        lambda client: client.create_messages(messages=[{"role": "user", "content": "I manage Acme."}]),
    ],
)
def test_a_write_whose_reply_is_lost_is_stored_once(faulty, memory, pauses, write):
    client = faulty(LOST, httpx.Response(502, text="<html>"), LOST)
    write(client)
    assert (len(pauses), len(memory.all("/v1/episodes"))) == (3, 1)
    write(client)
    assert len(memory.all("/v1/episodes")) == 2


def test_a_change_is_sent_again_only_if_it_cannot_have_happened(faulty, memory, pauses):
    uuid = memory.add_fact("Dana manages Acme.")["uuid"]
    with pytest.raises(errors.ConnectionFailed):
        faulty(LOST).revise_fact(uuid, content="Omar manages Acme.")
    with pytest.raises(errors.Unavailable):
        faulty(httpx.Response(504)).delete_fact(uuid)
    faulty(httpx.Response(429, headers={"Retry-After": "7"})).delete_fact(uuid)
    with pytest.raises(errors.RateLimited):
        faulty(httpx.Response(429, headers={"Retry-After": "3600"})).get_group()
    with pytest.raises(errors.RateLimited):
        faulty(httpx.Response(429)).import_group(iter([b"{}"]))
    assert pauses == [7]


def test_retries_back_off_and_end(dead_url, pauses):
    with pytest.raises(errors.ConnectionFailed, match=dead_url.removeprefix("http://")):
        Memory(dead_url, "key").delete_fact("some-id")
    assert len(pauses) == 3
    assert pauses == sorted(pauses)


def test_a_later_services_fields_and_choices_are_accepted_but_another_programs_reply_is_not(faulty, memory):
    fact = memory.add_fact("Dana manages Acme.") | {"status": "archived", "weight": 2}
    client = faulty(httpx.Response(200, json=fact), httpx.Response(200, text="<html>"))
    read = client.get_fact(fact["uuid"])
    assert (read.status, read.weight) == ("archived", 2)
    with pytest.raises(errors.UnexpectedReply):
        client.get_fact(fact["uuid"])
