"""This module reads Markdown with its front matter.

The readers of other documents convert to Markdown and end here.
"""

import re
from dataclasses import replace
from typing import Any

import yaml

from app.domain.model.authority import Source
from app.readers.dates import Dates
from app.readers.documents.outline import outline, parts, title_of
from app.readers.documents.passages import read_rules
from app.readers.json_values import metadata_of, text_in
from app.readers.reading import Choices, Contents, Entry, Unreadable, word_key

_FRONT_MATTER = re.compile(r"\A\n*--- *\n(?=[\w-]+:)(.*?)\n(?:---|\.\.\.) *$", re.DOTALL | re.MULTILINE)
_TOP_HEADING = re.compile(r"\s*# .*")
_DATE_KEYS = ("date", "created", "published", "createdat", "datecreated")
# Code is matched first, so that brackets in it stay as they are.
_WIKI_LINK = re.compile(
    r"^```.*?^```|`[^`\n]+`|(?<![\w\]])!?\[\[(?P<page>[^\W_][^][|\n]{0,200}?)(?:\\?\|(?P<shown>[^][\n]{1,200}))?\]\]",
    re.DOTALL | re.MULTILINE,
)


def read_markdown(text: str, choices: Choices) -> Contents:
    contents = Contents()
    front: dict[str, Any] = {}
    if found := _FRONT_MATTER.match(text):
        front = _front_matter(found[1], contents)
        text = "\n" * found[0].count("\n") + text[found.end() :]
    keys = {word_key(key): key for key in front}

    def take(*names: str) -> Any:
        return next((front.pop(keys[name]) for name in names if name in keys), None)

    title, fields = text_in(take("title")), {"tags": _tags(take("tags", "tag"))}
    date = _date(take(*_DATE_KEYS), choices, contents)
    if choices.source is not Source.APPROVED_RULE:
        # The extractor reads a document's status from its text.
        successor, status = text_in(take("supersededby")), text_in(take("status"))
        status = f"Superseded by {successor}" if successor else status
        if status:
            below_title = top.end() if (top := _TOP_HEADING.match(text)) else 0
            text = f"{text[:below_title]}\nStatus: {status}\n\n{text[below_title:]}"
        text = _WIKI_LINK.sub(_link_text, text)
    described = {"reference_time": date, "metadata": metadata_of(front, contents)} | fields
    add_document(text, title, choices, contents)
    contents.entries = [replace(entry, episode=entry.episode | described) for entry in contents.entries]
    return contents


def add_document(markdown: str, title: str | None, choices: Choices, contents: Contents) -> Contents:
    """Add the document as one episode, or as several if it is long, or as one for each rule."""
    if choices.source is Source.APPROVED_RULE:
        rules = read_rules(markdown, choices)
        contents.entries += rules.entries
        contents.notes += rules.notes
        return contents
    blocks = outline(markdown, title, contents.left_out)
    for line, content in parts(blocks):
        contents.entries.append(Entry(f"line {line}", {"content": content, "name": title_of(blocks)}))
    return contents


def _front_matter(source: str, contents: Contents) -> dict[str, Any]:
    try:
        # This loader builds only strings, lists and mappings, so a date or "no" stays as it was written.
        front = yaml.load(source, yaml.BaseLoader)
    except yaml.YAMLError:
        front = None
    if not isinstance(front, dict):
        contents.notes.append("left out the front matter, which is not valid YAML")
        return {}
    return front


def _tags(value: object) -> list[str]:
    if isinstance(value, str):
        value = value.split("," if "," in value else None)
    named = map(text_in, value) if isinstance(value, list) else ()
    return [tag for name in named if name and (tag := name.lstrip("#"))]


def _date(value: object, choices: Choices, contents: Contents) -> str | None:
    if not (written := text_in(value)):
        return None
    try:
        return Dates([written], choices).read_local(written)
    except Unreadable as error:
        contents.notes.append(f"left out the date of the front matter: {error}")
        return None


def _link_text(link: re.Match[str]) -> str:
    """Write a wiki link as it is shown, but keep the page's whole name where the link only shortens it."""
    if link["page"] is None:
        return link[0]
    page = link["page"].partition("#")[0].strip()
    return page if not link["shown"] or link["shown"] in page.split() else link["shown"]
