"""A search filter, as the store applies it."""

from dataclasses import dataclass

from app.domain.model.clock import to_micros
from app.domain.model.filters import SearchFilter
from app.store.graph import lookup_tokens


@dataclass(frozen=True, slots=True)
class Restriction:
    """In the forms that the full-text and the vector index need."""

    marked: str  # The full-text query for the part that marks can express.
    timed: str  # A condition on `n` for the rest.
    whole: str  # A condition on `n` for all of it.
    params: dict[str, object]

    @property
    def restricts(self) -> bool:
        return self.whole != "true"


def restriction(wanted: SearchFilter) -> Restriction:
    tags = list(map(lookup_tokens.tag, wanted.tags))
    # Each inner list needs one of its tokens.
    needed = [[tag] for tag in tags] if wanted.tag_mode == "all" else [tags]
    if wanted.session_ids:
        needed.append([*map(lookup_tokens.session, wanted.session_ids), lookup_tokens.APPROVED])
    needed.append(list(map(lookup_tokens.end, wanted.entity_uuids)))
    needed = [tokens for tokens in needed if tokens]
    params: dict[str, object] = {"needed": needed} if needed else {}
    timed = []
    if wanted.known_at is not None:
        params["known_at"] = to_micros(wanted.known_at)
        timed.append("n.created_us <= $known_at")
    if wanted.as_of is not None:
        params["as_of"] = to_micros(wanted.as_of)
        # A fact that changed since `known_at` is judged later, from its history.
        changed = "" if wanted.known_at is None else " OR n.changed_us > $known_at"
        timed.append(f"n.valid_us <= $as_of AND (n.invalid_us IS NULL OR n.invalid_us > $as_of{changed})")
    has_marks = (
        ["all(tokens IN $needed WHERE any(token IN tokens WHERE n.marks CONTAINS token))"] if needed else []
    )
    return Restriction(
        marked=lookup_tokens.both(*map(lookup_tokens.any_of, needed)),
        timed=" AND ".join(timed) or "true",
        whole=" AND ".join(timed + has_marks) or "true",
        params=params,
    )
