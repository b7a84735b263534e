"""Issuing, listing and revoking API keys."""

from fastapi import APIRouter

from app.api.guards import Administrator, AnyCaller
from app.api.schemas.keys import ApiKey, ApiKeyPage, Credential, KeyInput, NewApiKey
from app.api.uses import PageParameters, PathUuid, UsesKeys

router = APIRouter(prefix="/v1", tags=["keys"])


@router.post("/keys", status_code=201)
async def create_key(body: KeyInput, caller: Administrator, keys: UsesKeys) -> NewApiKey:
    """Issues a key, which can hold no more than its issuer does."""
    key, secret = await keys.create(caller.credential, body.to_credential())
    return NewApiKey.of_key(key, key=secret)


@router.get("/keys")
async def list_keys(query: PageParameters, caller: Administrator, keys: UsesKeys) -> ApiKeyPage:
    """Lists the keys that hold no more than the caller does, without their secrets."""
    page = await keys.managed_by(caller.credential, query.limit, query.cursor)
    return ApiKeyPage(items=list(map(ApiKey.of_key, page.items)), next_cursor=page.next_cursor)


@router.delete("/keys/{uuid}", status_code=204)
async def delete_key(uuid: PathUuid, caller: Administrator, keys: UsesKeys) -> None:
    """Revokes a key at once, on every replica."""
    await keys.revoke(caller.credential, uuid)


@router.get("/credential")
async def get_credential(caller: AnyCaller) -> Credential:
    """Describes the key or token that the request carries."""
    return Credential.of(caller.credential)
