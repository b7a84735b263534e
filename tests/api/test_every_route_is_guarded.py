"""Walks the OpenAPI document, so that a new route cannot be forgotten."""

import json
import re
from pathlib import Path

import pytest
from fastapi import FastAPI

from app.api.graphiti import routes as graphiti
from app.api.guards import guarded_routes
from tests.support.memory import ok, refused

DOCUMENT = json.loads((Path(__file__).parents[2] / "openapi" / "openapi.json").read_text())
OPERATIONS = {
    f"{method.upper()} {path}": operation
    for path, methods in DOCUMENT["paths"].items()
    for method, operation in methods.items()
}
PUBLIC = {"GET /healthz", "GET /readyz", "GET /metrics"}
GUARDED = sorted(OPERATIONS.keys() - PUBLIC)
SCOPES = {"read", "write", "approve", "admin"}
# The contract's scopes, stated here so that the document cannot vouch for itself. Any other route reads.
WRITES = re.compile(
    r"POST /v1/(episodes|messages|files|jobs|communities|forget)|DELETE /v1/(episodes|facts|entities|jobs)"
    r"|PATCH /v1/facts|.*/(merge|invalidate)$"
)
APPROVES = re.compile(r".*/(approve|revoke|review|resolve)$")
ADMINISTERS = re.compile(
    r".* /v1/(keys|export|import|audit|webhooks)|DELETE /v1/group$|PUT /v1/group/policy"
    r"|(PUT|DELETE) /v1/ontology"
)
ABOUT_KEYS = re.compile(r".* /v1/(audit/)?keys")
ABOUT_THE_CALLER = {"GET /v1/credential", "GET /v1/groups"}


def sufficient_scopes(route):
    if route.startswith("GET /v1/jobs"):
        return {"read", "write"}
    if route in ("GET /v1/ontology", "GET /v1/group/policy"):
        return {"read", "admin"}
    for pattern, scope in ((WRITES, "write"), (APPROVES, "approve"), (ADMINISTERS, "admin")):
        if pattern.match(route):
            return {scope}
    return {"read"}


def call(client, route, **options):
    method, path = route.split()
    return client.request(method, re.sub(r"\{.*?\}", "some-id", path), **{"json": {}, **options})


def test_the_committed_document_has_not_drifted(service):
    assert ok(service.client(key=None).get("/openapi.json")) == DOCUMENT, "Run `make openapi`."


@pytest.mark.parametrize("route", [*GUARDED, "POST /mcp", "GET /v1/no-such-route"])
@pytest.mark.parametrize("key", [None, "msk_unknown", "not.a.token"])
def test_without_a_valid_credential(service, route, key):
    response = call(service.client("walk", key), route)
    refused(response, 401, "unauthenticated")
    assert response.headers["www-authenticate"] == "Bearer"


@pytest.mark.parametrize("route", sorted(set(GUARDED) - ABOUT_THE_CALLER))
def test_with_every_scope_but_the_needed_one(service, route):
    key = service.new_key(["walk"], sorted(SCOPES - sufficient_scopes(route)))
    assert "scope" in refused(call(service.client("walk", key), route), 403, "forbidden")


@pytest.mark.parametrize("route", [*GUARDED, "POST /mcp"])
def test_with_another_groups_credential(service, route):
    key = service.new_key(["someone-else"], sorted(SCOPES))
    assert "walk" in refused(call(service.client("walk", key), route), 403, "forbidden")


@pytest.mark.parametrize("route", [*GUARDED, "POST /mcp"])
def test_with_another_prefix(service, route):
    key = service.new_key(["walk_*", "wal"], sorted(SCOPES), read_groups=["walk-*"])
    assert "walk" in refused(call(service.client("walk", key), route), 403, "forbidden")


@pytest.mark.parametrize("route", [route for route in GUARDED if not ABOUT_KEYS.match(route)])
def test_in_a_read_only_group(service, route):
    key = service.new_key(["mine_*"], sorted(SCOPES), read_groups=["wal*"])
    response = call(service.client("walk", key), route)
    if "read" in sufficient_scopes(route):
        assert response.status_code in (200, 404, 422), response.text
    else:
        assert "only read the group walk" in refused(response, 403, "forbidden")


def body_fields(route):
    body = OPERATIONS[route].get("requestBody", {}).get("content", {}).get("application/json", {})
    name = body.get("schema", {}).get("$ref", "").rpartition("/")[2]
    return DOCUMENT["components"]["schemas"].get(name, {"properties": {}})


@pytest.mark.parametrize(
    "route", [route for route in GUARDED if "group_ids" in body_fields(route)["properties"]]
)
def test_with_another_group_named_in_the_body(service, route):
    client = service.client(key=service.new_key(["mine"], sorted(SCOPES)))
    example = body_fields(route)["examples"][0]
    refused(call(client, route, json=example | {"group_ids": ["mine", "walk"]}), 403, "forbidden")
    both = call(client, route, json=example | {"group_ids": ["mine"]}, headers={"X-Group-Id": "mine"})
    refused(both, 422, "invalid_request")


# The document leaves Graphiti's routes out, so their router is walked. A new one must be listed here.
GRAPHITI_SCOPES = {
    "read": {"search", "get_memory", "get_entity_edge", "get_episodes"},
    "write": {"add_messages", "add_entity_node", "delete_entity_edge", "delete_episode"},
    "admin": {"delete_group", "clear"},
}
GRAPHITI_BODY = {"group_id": "walk", "messages": [], "query": "Acme", "uuid": "some-id", "name": "Acme"}


@pytest.mark.parametrize(
    "route", [route for route in graphiti.router.routes if route.name != "healthcheck"], ids=lambda r: r.name
)
def test_graphitis_routes(service, route):
    (needed,) = [scope for scope, names in GRAPHITI_SCOPES.items() if route.name in names]
    (method,) = route.methods
    target = f"{method} {route.path.replace('{group_id}', 'walk')}?last_n=1"

    def refusal(key, status, header="walk"):
        (detail,) = ok(call(service.client(header, key), target, json=GRAPHITI_BODY), status).values()
        return detail

    for key in (None, "msk_unknown"):
        refusal(key, 401)
    assert "scope" in refusal(service.new_key(["walk"], sorted(SCOPES - {needed})), 403)
    foreign = service.new_key(["someone-else"], sorted(SCOPES))
    assert "walk" in refusal(foreign, 403)
    if route.body_field or "{group_id}" in route.path:
        assert "walk" in refusal(foreign, 403, header=None)


def test_a_route_without_a_guard_stops_the_service_from_starting():
    app = FastAPI()
    app.get("/v1/forgotten")(lambda: None)
    with pytest.raises(TypeError, match="/v1/forgotten"):
        guarded_routes(app)


def test_only_access_issues_scopes():
    source = Path(__file__).parents[2] / "app"
    issuers = {
        path.relative_to(source) for path in source.rglob("*.py") if re.search(r"\bScope\(", path.read_text())
    }
    assert issuers == {Path("access/scopes.py")}
