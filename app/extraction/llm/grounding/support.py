"""These rules tell whether a passage supports a wording or a relation name.

Shared words are not enough: "Dana hired Bob" has those of "Bob hired Dana". Words must come in the passage's
order, and only what belongs to another statement may be left out between them.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from app.extraction.llm.grounding import lexicon
from app.extraction.llm.grounding.slots import OBJECT, SUBJECT, Slot, matches, qualifiers
from app.extraction.llm.grounding.words import words_of

_LINKS = lexicon.JOINERS | {","}
_MAY_PRECEDE = lexicon.STOPS | lexicon.JOINERS | lexicon.ADVERBS
_MAY_FOLLOW = _MAY_PRECEDE | lexicon.PREPOSITIONS | {"last", "this", "next"}
_UNSPOKEN = lexicon.STOPS - {"?"}


def supports_wording(passage: Sequence[Slot], wording: Sequence[Slot]) -> bool:
    """The wording must be a whole statement of the passage, with its negations, hedges and limits."""
    changes_meaning = lexicon.HEDGES | lexicon.LIMITS
    if qualifiers(passage, changes_meaning) != qualifiers(wording, changes_meaning):
        return False
    pattern = [slot for slot in wording if slot.key not in _UNSPOKEN]
    return any(
        (found.start == 0 or passage[found.start - 1].key in _MAY_PRECEDE)
        and (found.stop == len(passage) or passage[found.stop].key in _MAY_FOLLOW)
        for found in matches(pattern, passage, _says, _is_aside)
    )


def supports_relation(passage: Sequence[Slot], relation: str) -> bool:
    """The passage must link subject to object by the relation's words, and assert no less than they do."""
    words = [Slot(word.key) for word in words_of(relation.lower()) if word.key not in lexicon.SILENT]
    asserted = qualifiers(words, lexicon.HEDGES)
    keys = [word.key for word in words if word.key not in lexicon.NEGATIONS]
    core = [key for key in keys if key not in lexicon.AUXILIARIES] or keys
    if not core or passage[-1].key == "?":
        return False
    joins_itself = any(not slot.key and len(slot.roles) == 2 for slot in passage)
    patterns = [[SUBJECT, *core]] if joins_itself else _word_orders(core)
    return any(
        qualifiers(passage[: found.stop], lexicon.HEDGES) == asserted
        and not _is_about_another(passage, found)
        for pattern in patterns
        for found in matches(pattern, passage, Slot.fits, _stays_in_statement)
    )


def supports_gist(statement: Sequence[Slot], gist: Sequence[Slot]) -> bool:
    """A looser test for summaries, which may drop details and change the small words."""
    if qualifiers(statement, lexicon.HEDGES) != qualifiers(gist, lexicon.HEDGES):
        return False
    ignored = _UNSPOKEN | lexicon.AUXILIARIES | lexicon.ADVERBS
    pattern = [slot.key for slot in gist if slot.key not in ignored]
    return bool(matches(pattern, statement, Slot.fits, _stays_in_statement))


def _word_orders(core: list[str]) -> Iterator[list[str]]:
    *head, last = core
    yield [SUBJECT, *core, OBJECT]
    if head and last == "by":
        yield [OBJECT, *head, SUBJECT]  # FOUNDED_BY: "Dana founded Acme"
    elif head and last == "of":
        yield [SUBJECT, OBJECT, "'s", *head]  # CTO_OF: "Dana is Acme's CTO"
        yield [OBJECT, "'s", *head, SUBJECT]  # "Acme's CTO is Dana"
    elif last not in lexicon.PREPOSITIONS:
        yield [OBJECT, *core, "by", SUBJECT]  # FOUNDED: "Acme was founded by Dana"
        yield [SUBJECT, "'s", *core, OBJECT]  # HAS_CTO: "Acme's CTO is Dana"


def _is_about_another(passage: Sequence[Slot], found: range) -> bool:
    """As with "the brother of Dana" or "Bob's sister"."""
    before, after = passage[: found.start][-1:], passage[found.stop :][:1]
    return any(slot.key == "of" for slot in before) or any(slot.key == "'s" for slot in after)


def _says(slot: Slot, wanted: Slot) -> bool:
    if not wanted.key:
        return bool(slot.roles & wanted.roles)
    # "I work" becomes "Dana works". Other endings carry tense, so they have to agree.
    inflects = slot.key.isalpha() and len(slot.key) > 1 and not slot.is_name
    return wanted.key == slot.key or (inflects and wanted.key in (f"{slot.key}s", f"{slot.key}es"))


def _is_aside(gap: Sequence[Slot], _following: Slot) -> bool:
    """An adverb, an insertion between commas, another item of a list, or an earlier half of "… and …"."""
    keys = [slot.key for slot in gap if slot.key not in lexicon.ADVERBS]
    if set(keys) <= {","} or keys[0] == keys[-1] == ",":
        return True
    if all(slot.is_name or slot.key in _LINKS for slot in gap):
        return keys[0] in lexicon.JOINERS or keys[-1] in _LINKS
    return keys[-1] in lexicon.JOINERS and not _changes_subject(gap)


def _stays_in_statement(gap: Sequence[Slot], following: Slot) -> bool:
    if _is_aside(gap, following) or [slot.key for slot in gap] == [":"]:  # A field and its value.
        return True
    if _changes_subject(gap) or gap[-1].key in ("by", "'s"):
        return False
    # A name in between would be the real subject or object, unless a further phrase begins after it.
    return gap[-1].key == "," or following.key in lexicon.PREPOSITIONS or not any(s.is_name for s in gap)


def _changes_subject(gap: Sequence[Slot]) -> bool:
    return (
        gap[0].key == "'s"
        or any(slot.key in lexicon.CLAUSE_OPENERS for slot in gap)
        or any(link.key in _LINKS and slot.is_name for link, slot in pairwise(gap))
    )
