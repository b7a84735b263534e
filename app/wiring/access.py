"""Credentials, limits and the audit trails."""

import os
from datetime import timedelta

import structlog

from app.access.audit import GroupAudit
from app.access.authenticator import Authenticator
from app.access.claims import ClaimMapping
from app.access.jwks import REFRESH_SECONDS, PublishedKeys
from app.access.keys import Keys, new_secret
from app.access.protected_resource import ProtectedResource
from app.access.rate_limiter import RateLimiter
from app.access.tokens import TokenVerifier
from app.settings.data_folder import ADMIN_KEY_FILE
from app.settings.loading import Settings, revealed
from app.store.keyspace.api_keys import KeyStore
from app.store.keyspace.audit import Retention
from app.wiring import background, policy
from app.wiring.core import Core

log = structlog.get_logger()


def install(core: Core) -> None:
    settings = core.settings
    retention = Retention(settings.audit_max_events, timedelta(days=settings.audit_retention_days))
    store = KeyStore(core.connection, retention)
    core.services.add(
        Authenticator(_admin_key(settings), store, _token_verifier(core)),
        GroupAudit(core.groups, core.cursors, retention),
        Keys(store, core.cursors),
        RateLimiter(core.connection, settings.rate_limit_per_minute),
    )
    if settings.jwt_issuer:
        core.services.add(
            ProtectedResource(settings.jwt_issuer, settings.jwt_scope_prefix, settings.public_url)
        )
    policy.install(core)


def _admin_key(settings: Settings) -> str | None:
    if settings.admin_key is not None or settings.falkordb_url is not None:
        return revealed(settings.admin_key)
    path = settings.data_dir.resolve() / ADMIN_KEY_FILE
    if not path.exists() or not path.read_text().strip():
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
            file.write(f"{new_secret()}\n")
    log.warning("admin_key", message=f"The admin key is in {path}")
    return path.read_text().strip()


def _token_verifier(core: Core) -> TokenVerifier | None:
    settings = core.settings
    if not (settings.jwt_secret or settings.jwt_jwks_url):
        return None
    published = None
    if settings.jwt_jwks_url is not None:
        published = PublishedKeys(settings.jwt_jwks_url)
        background.repeat(core, published.refresh, REFRESH_SECONDS)
    return TokenVerifier(
        issuer=settings.jwt_issuer or "",
        audience=settings.jwt_audience or "",
        claims=claim_mapping(settings),
        leeway_seconds=settings.jwt_leeway_seconds,
        secret=revealed(settings.jwt_secret),
        published=published,
    )


def claim_mapping(settings: Settings) -> ClaimMapping:
    return ClaimMapping(
        audience_claim=settings.jwt_audience_claim,
        groups_claim=settings.jwt_groups_claim,
        read_groups_claim=settings.jwt_read_groups_claim,
        group_prefix=settings.jwt_group_prefix,
        scopes_claims=tuple(name.strip() for name in settings.jwt_scopes_claim.split(",")),
        scope_prefix=settings.jwt_scope_prefix,
    )
