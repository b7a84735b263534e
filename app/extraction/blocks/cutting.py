"""This module recognises an episode's structure, and cuts it into blocks."""

from dataclasses import replace

import regex

from app.domain.model.records import Episode, EpisodeKind, Role
from app.extraction.blocks.asides import without_footer
from app.extraction.blocks.block import Block, Context, RecordBlock, TextBlock
from app.extraction.blocks.document import document_blocks, titled
from app.extraction.blocks.echoes import without_echoes
from app.extraction.blocks.fields import is_status
from app.extraction.blocks.json_tree import parse_json
from app.extraction.blocks.mail import mail_blocks
from app.extraction.blocks.records import json_blocks
from app.text.lexicon import FIXED_TAGS, verb_base

_TITLE_LINE = regex.compile(r"\s*+(?P<title>[^\r\n]{1,200}+)\r?\n(?P<gap>[ \t]*+\r?\n)?\s*+(?=\S)")
_MAX_TITLE_WORDS = 10
_REPLACED = (
    r"(?:supersed+ed|superceded|deprecated|obsolete|withdrawn|outdated|out of date|replaced|retired|archived"
    r"|no longer (?:valid|current|in force|in use|applies|maintained)|ersetzt|veraltet|abgelöst|obsolet[oa]"
    r"|reemplazad[oa]|sustituid[oa]|remplacée?|obsolète)\b"
)
_REPLACED_STATUS = regex.compile(rf"\W*(?:status\W+)?{_REPLACED}", regex.IGNORECASE)
_REPLACED_TITLE = regex.compile(rf"[(\[]{_REPLACED}|^{_REPLACED}:|[-–—:] {_REPLACED}$", regex.IGNORECASE)
_REPLACED_NOTICE = regex.compile(
    rf"^\W*(?:\w+: )?(?:this (?:\w+ )?"
    rf"(?:document|page|policy|procedure|version|record|decision|guide|handbook"
    rf"|adr|rfc|runbook|spec\w*|article|notice|list|edition) (?:is|was|has been) (?:now )?{_REPLACED}"
    r"|(?:superseded|superceded|obsoleted) (?:by|on|in)\b|(?:superseded|deprecated|obsolete)[.:!])",
    regex.IGNORECASE,
)


def cut(episode: Episode) -> list[Block]:
    """Return the episode's blocks in order. Boilerplate and system turns give none."""
    context = _context_of(episode)
    if context.role is Role.SYSTEM:
        return []
    source = episode.name or context.title
    start = int(episode.content.startswith("\ufeff"))
    if root := parse_json(episode.content, start, len(episode.content)):
        return list(json_blocks(root, episode.content, context, source))
    content = " " * start + without_echoes(episode.content[start:])
    # A reference time that the caller gave counts for more than a mail's own date.
    latest = episode.created_at if episode.reference_time == episode.created_at else None
    if (blocks := mail_blocks(content, context, latest)) is not None:
        return blocks
    is_message = episode.kind is EpisodeKind.MESSAGE
    line = None if is_message or context.speaker else _TITLE_LINE.match(content)
    if line and _is_title(line, episode.name):
        under_title = titled(context, line["title"].strip())
        blocks = document_blocks(content, line.end(), len(content), under_title, source=source)
    blocks = blocks or document_blocks(
        content, 0, len(content), context, is_message=is_message, source=source
    )
    replaced = {block.context.title for block in blocks if _says_superseded(block)}
    return [
        replace(block, context=replace(block.context, superseded=True))
        if replaced & {block.context.title, ""}  # Front matter stands above the title.
        else block
        for block in without_footer(blocks, content)
    ]


def _context_of(episode: Episode) -> Context:
    role = episode.role
    if role is Role.TOOL:
        return Context(role=role, title="" if Role.named_by(episode.speaker) else episode.speaker or "")
    speaker = episode.speaker or (role.value if role else None)
    return Context(speaker=speaker, role=role, user_id=episode.user_id)


def _is_title(line: regex.Match[str], name: str | None) -> bool:
    """Tell whether a first line is a title: it is the episode's name, or stands apart and is no sentence."""
    title = line["title"].strip()
    if title == name:
        return True
    if not line["gap"] or not title[0].isupper() or title[-1] in ".!?,:;" or "|" in title:
        return False
    said = title.split()
    is_field = regex.match(r"\w+: (?!\p{Lu})", title) is not None
    is_personal = FIXED_TAGS.get(said[0].lower()) in ("PRP", "UH")
    return len(said) <= _MAX_TITLE_WORDS and not (is_field or is_personal or any(map(_may_be_finite, said)))


def _may_be_finite(word: str) -> bool:
    """Tell whether a word in lower case may be a sentence's verb: "is", "works" or "moved"."""
    if not word.islower() or word.endswith("ing"):
        return False
    return FIXED_TAGS.get(word, "").startswith(("VB", "MD")) or verb_base(word) not in (None, word)


def _says_superseded(block: Block) -> bool:
    """Tell whether a block says that its own document has been replaced. A row's status is only the row's."""
    context = block.context
    if context.is_chat or _REPLACED_TITLE.search(context.title):
        return not context.is_chat
    if isinstance(block, TextBlock):
        under_status = context.section.lower() in ("status", "estado", "statut")
        return bool(
            _REPLACED_NOTICE.match(block.text) or (under_status and _REPLACED_STATUS.match(block.text))
        )
    return _is_own_record(block) and any(
        _REPLACED_STATUS.match(field.value if is_status(field) else field.name) for field in block.fields
    )


def _is_own_record(record: RecordBlock) -> bool:
    return record.label == record.context.label() or (not record.context.title and not record.has_identity)
