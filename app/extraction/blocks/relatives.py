"""This module names the relative that a speaker means by "Mum", once they have said who it is."""

from dataclasses import replace

import regex

from app.domain.model.records import Episode
from app.extraction.blocks.block import TextBlock
from app.extraction.blocks.wording import is_quotation
from app.extraction.extractor import ExtractionContext

# A speaker has only one of each, which is not so of a brother or a friend.
_RELATIVES = {
    **dict.fromkeys(("mum", "mom", "mother", "mam"), "mother"),
    **dict.fromkeys(("dad", "father"), "father"),
    "wife": "wife",
    "husband": "husband",
}
_RELATIVE = rf"(?P<relative>{'|'.join([*_RELATIVES, *map(str.title, _RELATIVES)])})(?![\w'’-])"
_NAME = r"(?!(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)(?P<name>\p{Lu}\p{Ll}++)(?: \p{Lu}\p{Ll}++)?+"
_INTRODUCED = regex.compile(
    rf"\b[Mm]y {_RELATIVE}(?:, {_NAME}(?=[,.!]|$)|(?: is called| is named)? \(?{_NAME})"
    rf"|{_NAME} is my {_RELATIVE}"
)
# "His mum" and "a good father" are other people, so only "my" or no such word may stand before it.
_MENTIONED = regex.compile(
    r"(?:\b[Mm]y |(?<=^|[,;] |\b(?:if|and|but|that|so|when|with|for|to) )(?=[Mm][aou]m|[Dd]ad))"
    rf"{_RELATIVE}(?!,? \(?\p{{Lu}})"
)
_TURNS_FOR_LISTENERS = 3
_CANDIDATES = 10


async def with_relative_named(block: TextBlock, episode: Episode, context: ExtractionContext) -> TextBlock:
    """Return "Mum [Edith] has moved." for "Mum has moved.", once its speaker has said "my mum, Edith"."""
    said = block.context
    if not said.is_chat or said.quoted or block.is_code or block.has_quotation:
        return block
    found = _INTRODUCED.search(block.text) or _MENTIONED.search(block.text)
    if found is None:
        return block
    relative = _RELATIVES[found["relative"].casefold()]
    key = said.speaker, said.user_id, relative
    if name := found.groupdict().get("name"):
        context.relatives[key] = name
        return block
    if key not in context.relatives:
        facts = await context.memory.facts_about((), f"{said.speaker}: my {found['relative']}", _CANDIDATES)
        own = (fact for fact in facts if (fact.speaker, fact.user_id) == (said.speaker, said.user_id))
        introductions = (_INTRODUCED.search(fact.fact) for fact in own if not is_quotation(fact.fact))
        names = {
            one["name"] for one in introductions if one and _RELATIVES[one["relative"].casefold()] == relative
        }
        context.relatives[key] = names.pop() if len(names) == 1 else None
    name = context.relatives[key]
    if name is None or name in block.text:
        return block
    # In "I miss my dad, Sam", Sam may only be the one who listens.
    earlier = await context.memory.earlier_episodes(episode, _TURNS_FOR_LISTENERS)
    if any(name in (turn.speaker or "").split() for turn in earlier):
        return block
    return replace(block, text=f"{block.text[: found.end()]} [{name}]{block.text[found.end() :]}")
