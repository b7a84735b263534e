"""This module builds the steps that store the pages of facts' older evidence and history."""

from collections.abc import Sequence

from app.domain.model.abridged_fact import AbridgedFact
from app.domain.model.records import Evidence
from app.domain.model.tracked_fact import TrackedFact
from app.domain.rules.draft import Edit
from app.store.graph import filter_tokens, lookup_tokens
from app.store.graph.codec import EVIDENCE_PAGE, Properties
from app.store.graph.paging import EvidencePage, JoinedFact, paged
from app.store.graph.statement import Step


def split(edits: Sequence[Edit[TrackedFact]]) -> tuple[Sequence[Edit[TrackedFact]], list[Step]]:
    """Return the edits with each fact as its own record is to hold it, and the steps for the pages."""
    heads, removed, created = [], list[str](), list[Properties]()
    for edit in edits:
        _require_whole_unless_added_to(edit)
        head, pages = (None, []) if edit.after is None else paged(edit.after)
        heads.append(edit if head is edit.after else Edit(edit.before, head))
        if pages or isinstance(edit.before, JoinedFact):
            old = _rows(edit.before, edit.before.pages) if isinstance(edit.before, JoinedFact) else {}
            new = _rows(edit.latest, pages)
            removed += [key for key, row in old.items() if new.get(key) != row]
            created += [_stored(key, *row) for key, row in new.items() if old.get(key) != row]
    return heads, [
        Step("MATCH (p:MemoryEvidence) WHERE p.key = row DELETE p", removed),
        Step("CREATE (p:MemoryEvidence) SET p = row", created),
    ]


def _require_whole_unless_added_to(edit: Edit[TrackedFact]) -> None:
    """Refuse a change that would leave the pages, which it has not read, at odds with the fact."""
    before, after = edit.before, edit.after
    if isinstance(before, AbridgedFact) and not (
        isinstance(after, AbridgedFact) and after.only_adds_to(before)
    ):
        raise TypeError("This change needs the whole fact, and an abridged one was loaded")


def _rows(fact: TrackedFact, pages: Sequence[EvidencePage]) -> dict[str, tuple[EvidencePage, Properties]]:
    """Return each page by its key, with the properties that also depend on the fact."""
    vouches = fact.vouching()

    def tokens(evidence: Sequence[Evidence]) -> dict[str, None]:
        sessions = (
            lookup_tokens.session(item.session_id) for item in evidence if item.session_id is not None
        )
        return dict.fromkeys([*sessions, *filter_tokens.tokens_of(list(filter(vouches, evidence)))])

    # The fact itself always has the tokens of its first evidence, which are often all that there are.
    own = tokens(fact.evidence[:1])
    return {
        f"{page.number} {fact.uuid}": (
            page,
            {
                "fact": fact.uuid,
                "marks": " ".join(token for token in tokens(page.evidence) if token not in own) or None,
                "numbers": filter_tokens.dump_numbers(list(filter(vouches, page.evidence))),
            },
        )
        for page in pages
    }


def _stored(key: str, page: EvidencePage, derived: Properties) -> Properties:
    episodes = list(dict.fromkeys(item.episode_uuid for item in page.evidence))
    return derived | {
        "key": key,
        "number": page.number,
        "record": EVIDENCE_PAGE.dump(page),
        "episodes": episodes,
    }
