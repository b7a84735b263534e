"""JWTs, signed with a shared secret or a key from a JWKS."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Annotated, Any

import jwt
from pydantic import BaseModel, StringConstraints, ValidationError

from app.access.jwks import PublishedKeys
from app.domain.model.authority import Source
from app.domain.model.errors import Unauthenticated
from app.domain.model.scope import Credential, Permission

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
_LATEST_EXPIRY = datetime(9999, 1, 1, tzinfo=UTC).timestamp()

type _Id = Annotated[str, StringConstraints(pattern=r"^[^\x00]{1,256}$")]


@dataclass(frozen=True, slots=True, kw_only=True)
class TokenRules:
    issuer: str
    audience: str
    secret: str | None = field(default=None, repr=False)
    jwks_url: str | None = None


class _Claims(BaseModel):
    exp: float
    sub: _Id | None = None
    agent_id: _Id | None = None
    groups: list[str]
    scopes: list[str] | str = ""
    scope: str = ""
    max_source: Source = Source.OBSERVATION
    user_id: _Id | None = None


class TokenVerifier:
    def __init__(self, rules: TokenRules) -> None:
        self._rules = rules
        self._published = None if rules.jwks_url is None else PublishedKeys(rules.jwks_url)

    async def verify(self, token: str) -> Credential:
        try:
            key, algorithms = await self._key_for(jwt.get_unverified_header(token))
            payload = jwt.decode(
                token,
                key,
                algorithms,
                issuer=self._rules.issuer,
                audience=self._rules.audience,
                options={"require": ["exp", "iss", "aud"]},
            )
            return _credential(_Claims.model_validate(payload))
        except jwt.PyJWTError as error:
            raise Unauthenticated(f"The token was refused: {type(error).__name__}.") from None
        except ValidationError as error:
            claim = error.errors()[0]["loc"][0]
            raise Unauthenticated(f"The token's `{claim}` claim is missing or invalid.") from None

    async def _key_for(self, header: dict[str, Any]) -> tuple[str | jwt.PyJWK, list[str]]:
        """The algorithm picks the kind of key, so a public key is never tried as a shared secret."""
        if header.get("alg") in _SECRET_ALGORITHMS and self._rules.secret:
            return self._rules.secret, _SECRET_ALGORITHMS
        if header.get("alg") in _PUBLIC_ALGORITHMS and self._published is not None:
            return await self._published.key_for(header), _PUBLIC_ALGORITHMS
        raise jwt.InvalidKeyError


def _credential(claims: _Claims) -> Credential:
    agent_id = claims.agent_id or claims.sub
    if agent_id is None:
        raise Unauthenticated("The token needs an `agent_id` or `sub` claim.")
    named = [
        *(claims.scopes.split() if isinstance(claims.scopes, str) else claims.scopes),
        *claims.scope.split(),
    ]
    return Credential(
        agent_id=agent_id,
        groups=tuple(dict.fromkeys(claims.groups)),
        scopes=tuple(permission for permission in Permission if permission in named),
        max_source=claims.max_source,
        user_id=claims.user_id,
        expires_at=datetime.fromtimestamp(min(claims.exp, _LATEST_EXPIRY), UTC),
        rate_bucket=f"token:{agent_id}",
    )
