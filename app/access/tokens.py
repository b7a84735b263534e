"""This module verifies JWTs that are signed with a shared secret or with a key from a JWKS."""

from dataclasses import dataclass, field
from typing import Any

import jwt

from app.access.claims import ClaimMapping
from app.access.jwks import PublishedKeys
from app.domain.model.errors import Unauthenticated
from app.domain.model.scope import Credential

_SECRET_ALGORITHMS = ["HS256", "HS384", "HS512"]
_PUBLIC_ALGORITHMS = [
    "RS256",
    "RS384",
    "RS512",
    "PS256",
    "PS384",
    "PS512",
    "ES256",
    "ES384",
    "ES512",
    "EdDSA",
]


@dataclass(frozen=True, slots=True, kw_only=True)
class TokenVerifier:
    issuer: str
    audience: str
    claims: ClaimMapping
    leeway_seconds: float
    secret: str | None = field(repr=False)
    published: PublishedKeys | None

    async def verify(self, token: str) -> Credential:
        try:
            key, algorithms = await self._key_for(jwt.get_unverified_header(token))
            payload = jwt.decode(
                token,
                key,
                algorithms,
                issuer=self.issuer,
                leeway=self.leeway_seconds,
                # The audience is checked below, because it need not be in `aud`.
                options={"require": ["exp", "iss"], "verify_aud": False},
            )
        except jwt.PyJWTError as error:
            raise Unauthenticated(f"The token was refused: {type(error).__name__}.") from None
        if self.audience not in self.claims.audiences(payload):
            raise Unauthenticated(f"The token's `{self.claims.audience_claim}` claim names another service.")
        return self.claims.credential(payload)

    async def _key_for(self, header: dict[str, Any]) -> tuple[str | jwt.PyJWK, list[str]]:
        """The algorithm picks the kind of key, so a public key is never tried as a shared secret."""
        if header.get("alg") in _SECRET_ALGORITHMS and self.secret:
            return self.secret, _SECRET_ALGORITHMS
        if header.get("alg") in _PUBLIC_ALGORITHMS and self.published is not None:
            return await self.published.key_for(header), _PUBLIC_ALGORITHMS
        raise jwt.InvalidKeyError
