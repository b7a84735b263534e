"""Tokens in the shapes of the common issuers, under the settings that docs/security.md gives for each."""

import time

import jwt
import pytest

from app.access.tokens import TokenVerifier
from app.domain.model.errors import Unauthenticated
from app.settings.loading import Settings
from app.wiring.access import claim_mapping

SECRET = "a-shared-secret-of-at-least-32-bytes"
ISSUERS = {
    "okta": (
        {"jwt_scopes_claim": "scp", "jwt_group_prefix": "memory-"},
        {"aud": "memory", "groups": ["Everyone", "memory-acme"], "scp": ["openid", "read", "write"]},
    ),
    "entra": (
        {"jwt_scopes_claim": "scp, roles", "jwt_groups_claim": "roles", "jwt_group_prefix": "group."},
        {"aud": "memory", "scp": "read", "roles": ["write", "group.acme"]},
    ),
    "auth0": (
        {"jwt_scopes_claim": "permissions", "jwt_groups_claim": "https://example.com/groups"},
        {
            "aud": ["memory", "userinfo"],
            "https://example.com/groups": ["acme"],
            "permissions": ["read", "write"],
            "scope": "admin",
        },
    ),
    "auth0 organisation": (
        {"jwt_groups_claim": "org_name"},
        {"aud": "memory", "org_name": "acme", "scope": "read write"},
    ),
    "keycloak": (
        {"jwt_scopes_claim": "resource_access.memory.api.roles", "jwt_group_prefix": "/"},
        {
            "aud": "memory",
            "groups": ["/acme"],
            "resource_access": {"memory.api": {"roles": ["read", "write"]}, "other": {"roles": ["admin"]}},
        },
    ),
    "cognito": (
        {
            "jwt_audience_claim": "client_id",
            "jwt_groups_claim": "cognito:groups",
            "jwt_scope_prefix": "memory/",
        },
        {"client_id": "memory", "cognito:groups": ["acme"], "scope": "memory/read memory/write admin"},
    ),
}


async def verified(settings, claims):
    verifier = TokenVerifier(
        issuer="platform",
        audience="memory",
        claims=claim_mapping(Settings(**settings)),
        leeway_seconds=0,
        secret=SECRET,
        published=None,
    )
    return await verifier.verify(
        jwt.encode({"iss": "platform", "sub": "bot", "exp": time.time() + 600, **claims}, SECRET)
    )


@pytest.mark.parametrize("issuer", ISSUERS)
async def test_each_issuers_token_gives_exactly_its_groups_and_scopes(issuer):
    credential = await verified(*ISSUERS[issuer])
    assert (credential.groups, credential.scopes) == (("acme",), ("read", "write"))


@pytest.mark.parametrize(
    "flaw", [{"client_id": "other"}, {"client_id": None}, {"cognito:groups": None}, {"scope": [1]}]
)
async def test_the_refusal_names_the_configured_claim(flaw):
    settings, claims = ISSUERS["cognito"]
    with pytest.raises(Unauthenticated, match=f"`{next(iter(flaw))}`"):
        await verified(settings, claims | {"aud": "memory"} | flaw)
