"""A fact's `ETag` lets a caller change it only if it is still as they read it."""

from collections.abc import Iterable
from dataclasses import replace
from hashlib import blake2b

import orjson

from app.domain.model.errors import PreconditionFailed
from app.domain.model.records import Fact
from app.domain.rules.draft import Draft


def etag_of(fact: Fact) -> str:
    state = replace(fact, group_id="")  # So that a group's copy gives the same replies.
    digest = blake2b(orjson.dumps(state, option=orjson.OPT_SORT_KEYS), digest_size=8)
    return f'"{digest.hexdigest()}"'


def require_match(draft: Draft, uuids: Iterable[str], if_match: str | None) -> None:
    """Raise `PreconditionFailed` unless the `If-Match` header, if there is one, names each fact's tag."""
    if if_match is None or if_match.strip() == "*":
        return
    # A proxy that compresses a reply marks its tag as weak, though the fact is the same.
    named = {tag.strip().removeprefix("W/").strip('"') for tag in if_match.split(",")}
    for uuid in uuids:
        if etag_of(draft.fact(uuid).view()).strip('"') not in named:
            raise PreconditionFailed(f"Fact {uuid} has changed since that ETag. Read it again.")
