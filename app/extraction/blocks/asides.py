"""These rules find small talk and page furniture by where they stand, whatever their wording.

A sentence is left out only if it opens or closes a mail or closes a document, in a paragraph without names or
figures, and its words point the same way.
"""

from collections.abc import Sequence
from itertools import pairwise

import regex

from app.extraction.blocks.block import Block, TextBlock
from app.extraction.blocks.phrasebook import BUSINESS_WORDS, PASTIME_WORDS, SOCIAL_WORDS
from app.text.lexicon import FIXED_TAGS

_WORD = regex.compile(r"\p{L}{2,}")
_PARAGRAPH_BREAK = regex.compile(r"\n[ \t\r]*+\n")
_SPECIFIC = regex.compile(r"\d|@|(?<=[\w,] )(?!I\b|Christmas|Easter|New Year)\p{Lu}")
_ABOUT_THE_PAGE = regex.compile(
    r"\bth(?:is|ese) (?:page|article|document|doc|wiki|guide|template)s?\b"
    r"|^[*_<].*\b(?:feedback|subscribe)\b",
    regex.IGNORECASE,
)
_STEM_CHARS = 5


def without_small_talk(blocks: Sequence[Block], content: str, subject: str) -> list[Block]:
    """Leave out the chatter in a mail's first and last paragraph that has nothing to do with the rest."""
    paragraphs = _paragraphs(blocks, content)
    edges = [_sentences(paragraph) for paragraph in (*paragraphs[:1], *paragraphs[1:][-1:])]
    vague = [edge for edge in edges if edge and not any(_SPECIFIC.search(block.text) for block in edge)]
    suspects = {block for edge in vague for block in edge}
    rest = [block for block in blocks if block not in suspects]
    if not rest:
        return list(blocks)
    topics = _stems(" ".join([subject, *(block.text for block in rest if isinstance(block, TextBlock))]))
    return [
        block
        for block in blocks
        if not (isinstance(block, TextBlock) and block in suspects and _is_idle(block.text, topics))
    ]


def without_footer(blocks: Sequence[Block], content: str) -> list[Block]:
    """Leave out a document's last paragraph if it only talks about the page itself."""
    paragraphs = _paragraphs(blocks, content)
    last = _sentences(paragraphs[-1]) if len(paragraphs) > 1 else []
    if not last or not last[0].context.title or last[0].context.speaker:
        return list(blocks)
    # Its first sentence may be boilerplate that is already gone.
    line_start = content.rfind("\n", 0, last[0].start) + 1
    written = content[line_start : last[-1].end]
    is_set_apart = written.startswith(("*", "_", "<")) and not written.startswith(("* ", "**"))
    is_set_apart |= content[:line_start].rstrip().endswith(("---", "***")) or "?" in written
    is_footer = is_set_apart and _ABOUT_THE_PAGE.search(written) and not regex.search(r"\d", written)
    return list(blocks[: -len(last)] if is_footer else blocks)


def _paragraphs(blocks: Sequence[Block], content: str) -> list[list[Block]]:
    paragraphs = [[block] for block in blocks[:1]]
    for earlier, later in pairwise(blocks):
        if _PARAGRAPH_BREAK.search(content, earlier.end, max(earlier.end, later.start)):
            paragraphs.append([])
        paragraphs[-1].append(later)
    return paragraphs


def _sentences(paragraph: Sequence[Block]) -> list[TextBlock]:
    """Return the paragraph's sentences, or nothing if it holds code or a record."""
    sentences = [block for block in paragraph if isinstance(block, TextBlock) and not block.is_code]
    return sentences if len(sentences) == len(paragraph) else []


def _is_idle(sentence: str, topics: set[str]) -> bool:
    said = set(_WORD.findall(sentence.lower()))
    has_cue = sentence.endswith("!") or not PASTIME_WORDS.isdisjoint(said)
    is_serious = not BUSINESS_WORDS.isdisjoint(said) or regex.search(r"(?:ca|wo|is)n['’]t", sentence)
    return has_cue and not is_serious and topics.isdisjoint(_stems(sentence))


def _stems(text: str) -> set[str]:
    said = _WORD.findall(text.lower())
    return {word[:_STEM_CHARS] for word in said if word not in FIXED_TAGS and word not in SOCIAL_WORDS}
