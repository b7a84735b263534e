"""Credentials, limits and the audit trails."""

import os
from datetime import timedelta

import structlog

from app.access.audit import GroupAudit
from app.access.authenticator import Authenticator
from app.access.keys import Keys, new_secret
from app.access.rate_limiter import RateLimiter
from app.access.tokens import TokenRules, TokenVerifier
from app.curation.eraser import Eraser
from app.settings.data_folder import ADMIN_KEY_FILE
from app.settings.loading import Settings, revealed
from app.store.keyspace.api_keys import KeyStore
from app.store.keyspace.audit import Retention
from app.wiring.core import Core

log = structlog.get_logger()


def install(core: Core) -> None:
    settings = core.settings
    retention = Retention(settings.audit_max_events, timedelta(days=settings.audit_retention_days))
    store = KeyStore(core.connection, retention)
    core.services.add(
        Authenticator(_admin_key(settings), store, _token_verifier(settings)),
        GroupAudit(core.groups, core.cursors, retention),
        Keys(store, core.cursors),
        RateLimiter(core.connection, settings.rate_limit_per_minute),
    )


def audit_changes(core: Core) -> None:
    """Comes after the features, so that the audit sees what their observers add to a change."""
    audit = core.services[GroupAudit]
    core.committer.observers.append(audit)
    core.services[Eraser].group_witnesses.append(audit.around_group_deletion)


def _admin_key(settings: Settings) -> str | None:
    if settings.admin_key is not None or settings.falkordb_url is not None:
        return revealed(settings.admin_key)
    path = settings.data_dir.resolve() / ADMIN_KEY_FILE
    if not path.exists() or not path.read_text().strip():
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
            file.write(f"{new_secret()}\n")
    log.warning("admin_key", message=f"The admin key is in {path}")
    return path.read_text().strip()


def _token_verifier(settings: Settings) -> TokenVerifier | None:
    if not (settings.jwt_secret or settings.jwt_jwks_url):
        return None
    rules = TokenRules(
        issuer=settings.jwt_issuer or "",
        audience=settings.jwt_audience or "",
        secret=revealed(settings.jwt_secret),
        jwks_url=settings.jwt_jwks_url,
    )
    return TokenVerifier(rules)
