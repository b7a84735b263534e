"""A bearer token in, a credential out."""

import hmac

from app.access.keys import KEY_PREFIX, secret_hash
from app.access.scopes import unrestricted
from app.access.tokens import TokenVerifier
from app.domain.model.clock import utc_now
from app.domain.model.errors import Unauthenticated
from app.domain.model.scope import Credential
from app.store.keyspace.api_keys import KeyStore

_ADMIN = unrestricted("admin")


class Authenticator:
    def __init__(self, admin_key: str | None, keys: KeyStore, tokens: TokenVerifier | None) -> None:
        self._admin_hash = None if admin_key is None else secret_hash(admin_key)
        self._keys = keys
        self._tokens = tokens

    async def authenticate(self, authorization: str | None) -> Credential:
        """Keys are looked up on every request, so a revocation holds at once on every replica."""
        scheme, _, token = (authorization or "").partition(" ")
        if scheme.lower() != "bearer" or not (token := token.strip()):
            raise Unauthenticated("Send an API key or a JWT as `Authorization: Bearer <token>`.")
        token_hash = secret_hash(token)
        if self._admin_hash is not None and hmac.compare_digest(token_hash, self._admin_hash):
            return _ADMIN
        if self._tokens is not None and token.count(".") == 2:
            return await self._tokens.verify(token)
        key = await self._keys.find(token_hash) if token.startswith(KEY_PREFIX) else None
        if key is None:
            raise Unauthenticated("The key is unknown or was revoked.")
        if key.credential.expires_at is not None and key.credential.expires_at <= utc_now():
            raise Unauthenticated("The key has expired.")
        return key.credential
