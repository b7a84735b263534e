import stat

import httpx

from tests.support.memory import ok, refused


def test_memory_is_off_unless_switched_on(own_service):
    service = own_service(GRAPHITI_ENABLED=None)
    client = service.client("a")
    assert ok(client.get("/healthz")) == {"status": "ok"}
    assert ok(client.get("/readyz")) == {"status": "disabled"}
    for path in ("/v1/facts/search", "/mcp"):
        assert "MEMORY_GRAPHITI_ENABLED" in refused(client.post(path, json={}), 503, "memory_disabled")
    assert not service.data_dir.exists()


def test_the_generated_admin_key_is_private_and_has_no_limits(own_service):
    service = own_service(ADMIN_KEY=None, RATE_LIMIT_PER_MINUTE=5, MAX_BODY_BYTES=1000)
    key_file = service.data_dir / "admin.key"
    admin = service.client("a", key_file.read_text().strip())
    assert stat.S_IMODE(key_file.stat().st_mode) == 0o600
    assert str(key_file) in service.log_path.read_text()
    assert key_file.read_text().strip() not in service.log_path.read_text()
    ok(admin.post("/v1/episodes", json={"content": "long " * 1000}), 202)
    assert {admin.get("/v1/group").status_code for _ in range(15)} == {200}

    def agent() -> httpx.Client:
        body = {"agent_id": "x", "groups": ["a"], "scopes": ["read", "write"]}
        return service.client("a", ok(admin.post("/v1/keys", json=body), 201)["key"])

    refused(agent().post("/v1/episodes", json={"content": "long " * 1000}), 413, "too_large")
    undeclared = iter([b'{"content": "', b"long " * 1000, b'"}'])
    refused(
        agent().post("/v1/episodes", content=undeclared, headers={"Content-Type": "application/json"}),
        413,
        "too_large",
    )

    eager = agent()
    responses = [eager.get("/v1/group") for _ in range(11)]  # More than two windows' worth.
    assert [response.status_code for response in responses[:5]] == [200] * 5
    limited = next(response for response in responses if not response.is_success)
    refused(limited, 429, "rate_limited")
    assert 1 <= int(limited.headers["retry-after"]) <= 60
    ok(agent().get("/v1/group"))
