"""This module turns a verified token's claims into a credential, wherever its issuer puts them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import BaseModel, StringConstraints, ValidationError

from app.domain.model.authority import Source
from app.domain.model.errors import Unauthenticated
from app.domain.model.scope import Credential, Permission

_LATEST_EXPIRY = datetime(9999, 1, 1, tzinfo=UTC).timestamp()

type _Id = Annotated[str, StringConstraints(pattern=r"^[^\x00]{1,256}$")]


class _FixedClaims(BaseModel):
    exp: float
    sub: _Id | None = None
    agent_id: _Id | None = None
    max_source: Source = Source.OBSERVATION
    user_id: _Id | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class ClaimMapping:
    """A claim mapping names the claims to read, each by its name or by a path with dots.

    Only values with the prefix count.
    """

    audience_claim: str
    groups_claim: str
    read_groups_claim: str
    group_prefix: str
    scopes_claims: tuple[str, ...]
    scope_prefix: str

    def audiences(self, payload: Mapping[str, Any]) -> list[str]:
        value = _claim(payload, self.audience_claim)
        return _strings(self.audience_claim, [value] if isinstance(value, str) else value)

    def credential(self, payload: Mapping[str, Any]) -> Credential:
        try:
            claims = _FixedClaims.model_validate(payload)
        except ValidationError as error:
            raise _invalid(str(error.errors()[0]["loc"][0])) from None
        agent_id = claims.agent_id or claims.sub
        if agent_id is None:
            raise Unauthenticated("The token needs an `agent_id` or `sub` claim.")
        scopes = _unprefixed(self._scopes(payload), self.scope_prefix)
        read_groups = _groups(payload, self.read_groups_claim, required=False)
        groups = _groups(payload, self.groups_claim, required=not read_groups)
        return Credential(
            agent_id=agent_id,
            groups=_unprefixed(groups, self.group_prefix),
            read_groups=_unprefixed(read_groups, self.group_prefix),
            scopes=tuple(permission for permission in Permission if permission in scopes),
            max_source=claims.max_source,
            user_id=claims.user_id,
            expires_at=datetime.fromtimestamp(min(claims.exp, _LATEST_EXPIRY), UTC),
            rate_bucket=f"token:{agent_id}",
        )

    def _scopes(self, payload: Mapping[str, Any]) -> Iterable[str]:
        for name in self.scopes_claims:
            if (value := _claim(payload, name)) is not None:
                yield from _strings(name, value.split() if isinstance(value, str) else value)


def _groups(payload: Mapping[str, Any], name: str, *, required: bool) -> list[str]:
    value = _claim(payload, name)
    if value is None and not required:
        return []
    names_one_tenant = isinstance(value, str) and name not in ("groups", "read_groups")  # As `org_id` does.
    return _strings(name, [value] if names_one_tenant else value)


def _claim(payload: Mapping[str, Any], name: str) -> Any:
    if name in payload:  # Auth0's claims are named by URLs, which have dots too.
        return payload[name]
    for outer, inner in payload.items():
        if isinstance(inner, dict) and name.startswith(f"{outer}."):
            return _claim(inner, name.removeprefix(f"{outer}."))
    return None


def _strings(name: str, value: Any) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise _invalid(name)
    return value


def _unprefixed(values: Iterable[str], prefix: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(value.removeprefix(prefix) for value in values if value.startswith(prefix)))


def _invalid(claim: str) -> Unauthenticated:
    return Unauthenticated(f"The token's `{claim}` claim is missing or invalid.")
