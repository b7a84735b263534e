"""This module reads what mem0 and the MCP memory server export.

Their memories are stored as facts, word for word.
"""

import re
from collections.abc import Iterator
from typing import Any

from app.readers.dates import Dates
from app.readers.json_values import metadata_of, objects_in, text_in
from app.readers.reading import Choices, Contents, Entry, Unreadable, at
from app.readers.tables.rows import triple_text

type _Records = list[tuple[str, dict[str, Any]]]

_LISTS = ("results", "memories", "entities", "relations")


def read_memory_export(values: list[tuple[int, Any]], choices: Choices) -> Contents | None:
    """Return None if the JSON is no such export."""
    records = list(_records(values))
    if any(record.keys() & {"content", "text", "messages"} for _, record in records):
        return None
    if any(record.keys() & {"entityType", "relationType"} for _, record in records):
        return _read_knowledge_graph(records)
    if any(isinstance(record.get("memory"), str) for _, record in records):
        return _read_mem0(records, choices)
    return None


def _records(values: list[tuple[int, Any]]) -> Iterator[tuple[str, dict[str, Any]]]:
    for line, value in values:
        if isinstance(value, list):
            yield from ((f"item {number}", item) for number, item in enumerate(objects_in(value), 1))
        elif isinstance(value, dict) and value.keys() & _LISTS and "messages" not in value:
            for key in _LISTS:
                items = enumerate(objects_in(value.get(key)), 1)
                yield from ((f"{key}, item {number}", item) for number, item in items)
        elif isinstance(value, dict):
            yield f"line {line}", value


def _read_mem0(records: _Records, choices: Choices) -> Contents:
    dates, contents = Dates((), choices), Contents()
    for place, record in records:
        with at(place):
            if "relationship" in record:
                target = record.get("target") or record.get("destination")
                fact = _relation(record.get("source"), record["relationship"], target)
                contents.entries.append(_entry(place, fact))
            elif memory := text_in(record.get("memory")):
                contents.entries.append(_memory(place, memory, record, dates, contents))
            else:
                contents.left_out["records without a memory"] += 1
    return contents


def _memory(place: str, memory: str, record: dict[str, Any], dates: Dates, contents: Contents) -> Entry:
    user_id = text_in(record.get("user_id"))
    owner = user_id or text_in(record.get("agent_id"))
    fact = _about(owner, memory) if owner else {"content": memory}
    if expiry := record.get("expiration_date"):
        fact["invalid_at"] = dates.read(expiry)
    # mem0 rewrites a memory in place, so its present words date from the last update.
    stamp = record.get("updated_at") or record.get("created_at")
    categories = record.get("categories")
    return _entry(
        place,
        fact,
        content=memory,
        user_id=user_id,
        session_id=text_in(record.get("run_id")),
        reference_time=dates.read(stamp) if stamp else None,
        tags=list(filter(None, map(text_in, categories))) if isinstance(categories, list) else None,
        metadata=metadata_of(record.get("metadata"), contents),
    )


def _read_knowledge_graph(records: _Records) -> Contents:
    types = {text_in(record.get("name")): text_in(record.get("entityType")) for _, record in records}
    contents = Contents()
    for place, record in records:
        with at(place):
            facts = _graph_facts(record)
        for fact in facts:
            for end in ("subject", "object"):
                if end in fact and (kind := types.get(fact[end])):
                    fact[f"{end}_labels"] = ["".join(word[0].upper() + word[1:] for word in kind.split())]
            contents.entries.append(_entry(place, fact))
    return contents


def _graph_facts(record: dict[str, Any]) -> list[dict[str, Any]]:
    if "relationType" in record:
        return [_relation(record.get("from"), record["relationType"], record.get("to"))]
    name, observations = text_in(record.get("name")), record.get("observations") or []
    if not name or not isinstance(observations, list) or not all(isinstance(o, str) for o in observations):
        raise Unreadable("an entity needs a name, and its observations must be a list of texts")
    # An entity exists only through its facts, so one without observations gets its type as one.
    said = list(filter(None, map(text_in, observations))) or [text_in(record.get("entityType")) or name]
    return [_about(name, text) for text in said]


def _about(name: str, text: str) -> dict[str, Any]:
    """Put the name in front of a text such as "Lives in Leeds", which cannot be read alone."""
    is_named = re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.IGNORECASE)
    return {"content": text if is_named else f"{name}: {text}", "subject": name}


def _relation(*parts: object) -> dict[str, Any]:
    subject, relation, object_ = map(text_in, parts)
    if not (subject and relation and object_):
        raise Unreadable("a relation needs a type and both of its ends")
    content = triple_text(subject, relation, object_)
    return {"content": content, "subject": subject, "relation": relation, "object": object_}


def _entry(place: str, fact: dict[str, Any], **fields: object) -> Entry:
    return Entry(place, {"content": fact["content"], "external_facts": [fact]} | fields)
