"""Issuing, listing and revoking API keys."""

import hashlib
import secrets
from dataclasses import replace

from app.access.trails import log_event, page_of_trail
from app.domain.model.api_keys import ApiKey
from app.domain.model.clock import utc_now
from app.domain.model.errors import Forbidden, InvalidRequest, NotFound
from app.domain.model.records import Page, new_uuid
from app.domain.model.scope import Credential
from app.domain.rules.audit import AuditAction, AuditEvent, AuditFilter, audit_event
from app.store.keyspace.api_keys import KeyStore
from app.store.keyspace.cursors import Cursors

KEY_PREFIX = "msk_"


def new_secret() -> str:
    return KEY_PREFIX + secrets.token_urlsafe(32)


def secret_hash(secret: str) -> str:
    """A fast hash is enough: the secret is 256 random bits, not a password."""
    return hashlib.sha256(secret.encode()).hexdigest()


def _excess(holder: Credential, other: Credential) -> str | None:
    """What `other` has that `holder` lacks, if anything."""
    outlives = holder.expires_at is not None and (
        other.expires_at is None or other.expires_at > holder.expires_at
    )
    checks = {
        "groups": not all(map(holder.covers, other.groups)),
        "read_groups": not all(map(holder.reaches, other.read_groups)),
        "scopes": not set(other.scopes) <= set(holder.scopes),
        "max_source": other.actor.max_source.rank > holder.actor.max_source.rank,
        "user_id": holder.user_id not in (None, other.user_id),
        "expires_at": outlives,
    }
    return next((field for field, exceeds in checks.items() if exceeds), None)


def _manages(manager: Credential, key: Credential) -> bool:
    """A short-lived token may still revoke a key that outlives it."""
    return not _excess(replace(manager, expires_at=None), key)


class Keys:
    def __init__(self, store: KeyStore, cursors: Cursors) -> None:
        self._store = store
        self._cursors = cursors

    async def create(self, issuer: Credential, wanted: Credential) -> tuple[ApiKey, str]:
        """The key and its secret. It inherits the issuer's user and expiry unless it names its own."""
        uuid = new_uuid()
        credential = replace(
            wanted,
            user_id=wanted.user_id or issuer.user_id,
            expires_at=wanted.expires_at or issuer.expires_at,
            rate_bucket=uuid,
        )
        if field := _excess(issuer, credential):
            raise Forbidden(f"A key cannot grant more than it holds: narrow `{field}`.")
        if wanted.expires_at is not None and wanted.expires_at <= utc_now():
            raise InvalidRequest("expires_at is in the past.")
        key, secret = ApiKey(uuid, credential, utc_now()), new_secret()
        event = audit_event(AuditAction.KEY_CREATED, issuer.actor, uuid, key=credential)
        await self._store.add(secret_hash(secret), key, event)
        log_event(event)
        return key, secret

    async def managed_by(self, manager: Credential, limit: int, cursor: str | None) -> Page[ApiKey]:
        keys = (await self._manageable(manager)).values()
        return await self._cursors.page(
            "keys", keys, lambda key: f"{key.created_at} {key.uuid}", limit, cursor
        )

    async def revoke(self, manager: Credential, uuid: str) -> None:
        for stored_hash, key in (await self._manageable(manager)).items():
            if key.uuid == uuid:
                event = audit_event(AuditAction.KEY_REVOKED, manager.actor, uuid, key=key.credential)
                await self._store.remove(stored_hash, event)
                return log_event(event)
        raise NotFound("This credential manages no key with that uuid.")

    async def audit_page(
        self, manager: Credential, wanted: AuditFilter, limit: int, cursor: str | None
    ) -> Page[AuditEvent]:
        def shown(event: AuditEvent) -> bool:
            return event.key is not None and _manages(manager, event.key) and wanted.admits(event)

        return await page_of_trail(
            self._store.trail, self._cursors, ["key audit", wanted], shown, limit, cursor
        )

    async def _manageable(self, manager: Credential) -> dict[str, ApiKey]:
        keys = await self._store.by_hash()
        return {stored_hash: key for stored_hash, key in keys.items() if _manages(manager, key.credential)}
