import json
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from mcp.shared.auth import ProtectedResourceMetadata

from app.access.protected_resource import ProtectedResource
from benchmarks.service import Service
from tests.support.memory import ok, refused

ISSUER = "https://login.example.com"
SECRET = "a-shared-secret-of-at-least-32-bytes"
SIGNING_KEY, OTHER_KEY = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jwt")
    public = jwt.algorithms.ECAlgorithm.to_jwk(SIGNING_KEY.public_key(), as_dict=True) | {"kid": "one"}
    (folder / "jwks.json").write_text(json.dumps({"keys": [public]}))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as issuer:
        Thread(target=issuer.serve_forever, daemon=True).start()
        settings = {
            "JWT_SECRET": SECRET,
            "JWT_JWKS_URL": f"http://127.0.0.1:{issuer.server_port}/jwks.json",
            "JWT_ISSUER": ISSUER,
            "JWT_AUDIENCE": "memory",
        }
        with Service(folder, settings) as running:
            yield running
        issuer.shutdown()


def token(key=SECRET, algorithm="HS256", kid=None, **changes):
    claims = {
        "iss": ISSUER,
        "aud": "memory",
        "exp": time.time() + 600,
        "sub": "bot",
        "groups": ["a"],
        "scopes": ["read"],
    }
    kept = {name: value for name, value in (claims | changes).items() if value is not None}
    return jwt.encode(kept, key, algorithm, headers={"kid": kid} if kid else None)


@pytest.mark.parametrize("signed", [{}, {"key": SIGNING_KEY, "algorithm": "ES256", "kid": "one"}])
def test_a_token_carries_its_agent_groups_and_scopes(service, signed):
    bearer = token(**signed)
    assert ok(service.client(key=bearer).get("/v1/group"))["group_id"] == "a"
    refused(service.client("b", bearer).get("/v1/group"), 403, "forbidden")
    refused(service.client(key=bearer).post("/v1/episodes", json={"content": "x"}), 403, "forbidden")


def test_oauth_scope_strings_and_limits_are_read(service):
    bearer = token(scopes=None, scope="openid write", agent_id="writer", max_source="user", user_id="u1")
    credential = ok(service.client(key=bearer).get("/v1/credential"))
    assert {
        "agent_id": "writer",
        "scopes": ["write"],
        "max_source": "user",
        "user_id": "u1",
    }.items() <= credential.items()


@pytest.mark.parametrize(
    "flaw",
    [
        {"exp": 1},
        {"exp": None},
        {"iss": "other"},
        {"aud": "other"},
        {"aud": None},
        {"sub": None},
        {"groups": None},
        {"groups": "abc"},
        {"key": SECRET.upper()},
        {"key": None, "algorithm": "none"},
        {"key": OTHER_KEY, "algorithm": "ES256", "kid": "one"},
        {"key": SIGNING_KEY, "algorithm": "ES256", "kid": "two"},
    ],
)
def test_a_flawed_token_is_refused(service, flaw):
    refused(service.client("a", token(**flaw)).get("/v1/group"), 401, "unauthenticated")


@pytest.mark.parametrize(
    ("claim", "seconds", "status"),
    [("iat", 30, 200), ("nbf", 30, 200), ("exp", -10, 200), ("nbf", 600, 401), ("exp", -61, 401)],
)
def test_a_minute_of_clock_skew_is_allowed(service, claim, seconds, status):
    ok(service.client(key=token(**{claim: time.time() + seconds})).get("/v1/group"), status)


@pytest.mark.parametrize(("path", "resource"), [("/mcp", "/mcp"), ("/v1/episodes", "")])
def test_a_client_without_a_token_is_led_to_the_issuer(service, path, resource):
    stranger = service.client(key=None)
    url = f"{service.url}/.well-known/oauth-protected-resource{resource}"
    assert stranger.post(path).headers["www-authenticate"] == f'Bearer resource_metadata="{url}"'
    metadata = ProtectedResourceMetadata.model_validate(ok(stranger.get(url)))
    assert str(metadata.resource) == service.url + resource
    assert list(map(str, metadata.authorization_servers)) == [ISSUER]
    assert metadata.scopes_supported == ["read", "write"]


def test_behind_a_proxy_the_metadata_names_the_public_address():
    resource = ProtectedResource(ISSUER, "", "https://memory.example.com/")
    assert resource.metadata("http://pod:8000/", "/mcp")["resource"] == "https://memory.example.com/mcp"
    assert '"https://memory.example.com/.well-known/' in resource.challenge("http://pod:8000/", "/mcp")
