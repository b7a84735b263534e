from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.service import wait_until
from tests.support.memory import ok, refused, store_client

WANTED = {"agent_id": "child", "groups": ["one"], "scopes": ["read"]}


def test_a_key_is_shown_once_stored_hashed_and_revoked_at_once(service):
    admin = service.client()
    created = ok(admin.post("/v1/keys", json=WANTED), 201)
    client = service.client(key=created["key"])
    assert ok(client.get("/v1/credential"))["agent_id"] == "child"
    assert created["key"] not in admin.get("/v1/keys?limit=1000").text
    assert created["key"] not in str(store_client(service).hgetall("memory:keys"))

    ok(admin.delete(f"/v1/keys/{created['uuid']}"), 204)
    refused(client.get("/v1/group"), 401, "unauthenticated")


def test_a_key_expires(service):
    soon = (datetime.now(UTC) + timedelta(seconds=2)).isoformat()
    client = service.client(key=service.new_key(["one"], ["read"], expires_at=soon))
    wait_until(lambda: client.get("/v1/group").status_code == 401)
    assert "expired" in client.get("/v1/group").json()["detail"]


@pytest.mark.parametrize(
    "more",
    [
        {"groups": ["*"]},
        {"groups": ["one", "two"]},
        {"scopes": ["approve"]},
        {"max_source": "application"},
        {"user_id": "someone-else"},
        {"expires_at": "2999-01-01"},
    ],
)
def test_no_key_grants_more_than_it_holds(service, more):
    limits = {"max_source": "user", "user_id": "me", "expires_at": "2900-01-01"}
    issuer = service.client(key=service.new_key(["one"], ["admin", "read"], **limits))
    assert next(iter(more)) in refused(issuer.post("/v1/keys", json=WANTED | more), 403, "forbidden")
    granted = ok(issuer.post("/v1/keys", json=WANTED), 201)
    assert (granted["user_id"], granted["expires_at"]) == ("me", "2900-01-01T00:00:00Z")


def test_no_key_manages_more_than_it_holds(memory):
    manager = memory.as_agent("admin", "read")
    admin = memory.service.client()
    own, wider, stronger = (
        ok(admin.post("/v1/keys", json=WANTED | {"groups": [memory.group_id]} | more), 201)["uuid"]
        for more in ({}, {"groups": [memory.group_id, "two"]}, {"scopes": ["write"]})
    )
    listed = [key["uuid"] for key in manager.all("/v1/keys", limit=1)]
    assert len(listed) == 2
    assert own in listed
    for uuid in (wider, stronger):
        refused(manager.http.delete(f"/v1/keys/{uuid}"), 404, "not_found")
    manager.delete(f"/v1/keys/{own}")
