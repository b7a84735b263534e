"""This module makes records of JSON objects, table rows and lines of `Name: value`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import batched

from app.extraction.blocks.block import Block, Context, Field, RecordBlock
from app.extraction.blocks.echoes import without_echoes
from app.extraction.blocks.fields import (
    id_field,
    is_name_sized,
    is_prose,
    name_field,
    party_field,
    with_full_name,
)
from app.extraction.blocks.json_tree import Node
from app.extraction.blocks.paragraphs import sentence_blocks
from app.extraction.blocks.wording import ID
from app.text.excerpts import shortened
from app.text.listings import words
from app.text.names import relation_name

_MAX_KEY_CHARS = 60
_MAX_ROW_LABEL_CHARS = 100
_MAX_PATH_KEYS = 3
_ITEMS_PER_FIELD = 20
# These keys only wrap a payload, so they do not say what kind of thing it is.
_WRAPPERS = words(
    "result response data payload body output content item record row entry value hit object node edge "
    "attribute property field detail list match"
)
_CALL_KEYS = ("tool", "tool name", "function", "action", "event", "type")
# These fields describe a call, and say nothing about what it returned.
_TRANSPORT = frozenset(
    [
        "request id",
        "trace id",
        "span id",
        "correlation id",
        "call id",
        "tool call id",
        "latency",
        "latency ms",
        "elapsed ms",
        "took",
        "took ms",
        "next page",
        "next cursor",
        "cursor",
        "has more",
        "page",
        "per page",
        "page size",
        "offset",
        "jsonrpc",
        "etag",
        "api version",
    ]
)
_SUCCESS = words("ok success succeeded true 200")
_OWN_FACT_KEYS = {"fact", "uuid", "valid_at"}


@dataclass(frozen=True, slots=True)
class _Place:
    """A place says where in a document an object lies."""

    kind: str = ""  # What its key calls it: "invoice" for an item of "invoices".
    source: str = ""  # The tool or episode that it came from.
    owner: RecordBlock | None = None


def record_of(fields: Sequence[Field], context: Context, kind: str = "", source: str = "") -> RecordBlock:
    """Name a record by its id or name, or else by what it concerns and where it came from."""
    identified, name = id_field(fields, kind), name_field(fields, kind)
    record = RecordBlock(fields=tuple(fields), context=context, label="", subject="")
    if identified:
        key, thing = identified
        name = name or name_field(fields, thing)
        # Among "payments", a "customer id" is the id of something else.
        is_own = not kind or not thing or thing in kind or kind in thing or (key is fields[0] and bool(name))
        if is_own or not name:
            is_bare_number = key.value.isdigit() and not thing
            label = f"{source or 'record'} {key.value}" if is_bare_number else f"{thing} {key.value}".strip()
            known_as = key.value if ID.fullmatch(key.value) else label  # A bare 7 would join every other 7.
            return replace(
                record,
                fields=tuple(field for field in fields if field not in (key, name)) or (name or key,),
                label=label if is_own else f"{kind} of {label}",
                subject=name.value if name else known_as,
                kind=thing,
                key=known_as,
                notes=(name.value,) if name else (),
                has_identity=is_own and bool(name or source or not is_bare_number),
            )
    if name:
        rest = tuple(field for field in fields if field is not name)
        return replace(record, fields=rest or (name,), label=name.value, subject=name.value, kind=kind)
    party = party_field(fields)
    label = kind or source
    subject = party.value if party else source or kind or fields[0].name or "record"
    return replace(
        record, label=label or (party.value if party else "record"), subject=subject, has_identity=False
    )


def row_record(cells: Sequence[Field], context: Context, is_unique: bool) -> RecordBlock:
    """Make a record of a table's row, which is known by its first cell if no other row shares that."""
    first = cells[0]
    has_words = first.value[0].isalpha() or (first.value.istitle() and first.value.count(" ") > 1)
    heading = first.value if has_words else f"{first.name} {first.value}".strip()
    is_short = is_name_sized(first.value) and has_words
    is_name = is_short and (ID.fullmatch(first.value) or first.value.istitle() or not context.subject)
    is_labelled = len(cells) > 1 and len(heading) <= _MAX_ROW_LABEL_CHARS
    label = ", ".join(filter(None, (context.label(), heading if is_labelled else "")))
    return RecordBlock(
        fields=tuple(cells[1:] if is_labelled else cells),
        context=context,
        label=label or first.name or "row",
        subject=first.value if is_name else context.subject or first.name or "row",
        part_of=(context.subject, "") if is_name and context.subject else None,
        has_identity=is_labelled and is_unique,
    )


def with_prose_apart(record: RecordBlock, content: str) -> Iterator[Block]:
    """Yield the record with its short fields, and the sentences of its long ones."""
    if short := tuple(field for field in record.fields if field.items or not is_prose(field.value)):
        yield replace(record, fields=short)
    title = f"{record.label} ({record.notes[0]})" if record.notes else record.label
    about = Context(title=title, subject=record.subject, quoted=record.context.quoted)
    for field in record.fields:
        if field.items or not is_prose(field.value):
            continue
        position = field.start
        for block in sentence_blocks(without_echoes(field.value), 0, replace(about, section=field.name)):
            written = field.value[block.start : block.end]
            # Escapes can make a sentence differ from what is written. The rest of the field then stands in.
            found = content.find(written, position, min(field.end, position + 4 * len(written) + 2_000))
            position = max(position, found)
            start, end = (found, found + len(written)) if found >= 0 else (position, field.end)
            yield replace(block, start=start, end=end)


def json_blocks(root: Node, content: str, context: Context, source: str) -> Iterator[Block]:
    """Yield a record for each object that has a name or an id, or is an item of a list."""
    if _is_own_reply(root):
        return
    stack = [(root, _Place(source=source))]
    while stack:
        node, place = stack.pop()
        fields, nested = _flattened(node)
        call = next((field for key in _CALL_KEYS for field in fields if field.name == key), None)
        if call and not place.owner and is_name_sized(call.value):
            place = replace(place, source=call.value)
        record = record_of(fields, context, place.kind, place.source) if fields else None
        if nested and not (record and record.has_identity):
            fields = [field for field in fields if field is not call and field.value.lower() not in _SUCCESS]
            record = record_of(fields, context, place.kind, place.source) if fields else None
        if record and call and record.label == call.value and len(fields) > 1:
            record = replace(record, fields=tuple(field for field in record.fields if field is not call))
        if record:
            yield from with_prose_apart(_within(record, place), content)
        owner = record if record and (record.has_identity or party_field(fields)) else place.owner
        stack += [(child, _Place(_kind(child.key), place.source, owner)) for child in reversed(nested)]


def _within(record: RecordBlock, place: _Place) -> RecordBlock:
    """Say which record this one is a part of."""
    if (owner := place.owner) is None:
        return record
    whole = owner.label if owner.subject in owner.label else f"{owner.label} {owner.subject}"
    if not record.has_identity:
        return replace(record, label=f"{whole}, {place.kind or 'item'}", subject=owner.subject)
    # The same product on two orders is two records, or one order's quantity would replace the other's.
    part = record.label if record.key or not place.kind else f"{place.kind} {record.label}"
    return replace(record, label=f"{shortened(whole, 80)}, {part}", part_of=(owner.subject, place.kind))


def _flattened(node: Node) -> tuple[list[Field], list[Node]]:
    """Return an object's fields, with those of unnamed objects inside it, and the records inside it."""
    fields: list[Field] = []
    nested: list[Node] = []
    stack: list[tuple[Node, tuple[str, ...]]] = [(node, ())]
    while stack:
        value, path = stack.pop()
        name = " ".join(path)
        if value.text is not None:
            if _says_something(value) and name not in _TRANSPORT:
                fields.append(Field(name, value.text.strip(), value.start, value.end))
        elif not value.is_object:
            items = [_unwrapped(item) for item in value.children]
            scalars = [item for item in items if item.text is not None and _says_something(item)]
            fields += _list_fields(name or "values", scalars)
            nested += [item for item in items if item.text is None]
        elif value is not node and _is_record(value):
            nested.append(value)
        else:
            stack += [(child, _path_to(child, path)) for child in reversed(_with_named_cells(value))]
    return with_full_name(fields), nested


def _unwrapped(item: Node) -> Node:
    """Read an item such as {"name": "bug"} as its name."""
    is_only_a_name = item.is_object and [child.key for child in item.children] == ["name"]
    return item.children[0] if is_only_a_name else item


def _with_named_cells(node: Node) -> list[Node]:
    """Return an object's children. Rows that come with a list of columns are made objects."""
    columns = next((child for child in node.children if child.key in ("columns", "headers", "header")), None)
    names = [column.text or "" for column in map(_unwrapped, columns.children)] if columns else []
    for rows in node.children:
        if names and rows.children and all(_is_row(row, len(names)) for row in rows.children):
            named = [
                replace(
                    row,
                    is_object=True,
                    children=[replace(c, key=n) for c, n in zip(row.children, names, strict=True)],
                )
                for row in rows.children
            ]
            others = (child for child in node.children if child is not rows and child is not columns)
            return [*others, replace(rows, children=named)]
    return node.children


def _is_row(node: Node, width: int) -> bool:
    return not node.is_object and len(node.children) == width


def _path_to(child: Node, path: tuple[str, ...]) -> tuple[str, ...]:
    key = _key_words(child.key)
    is_wrapper = child.is_object and not _kind(child.key)
    return path if is_wrapper else (*path, key or "value")[-_MAX_PATH_KEYS:]


def _list_fields(name: str, items: Sequence[Node]) -> Iterator[Field]:
    if not all(is_name_sized(item.text or "") for item in items):
        yield from (Field(name, (item.text or "").strip(), item.start, item.end) for item in items)
        return
    for run in batched(items, _ITEMS_PER_FIELD):
        values = tuple((item.text or "").strip() for item in run)
        yield Field(name, ", ".join(values), run[0].start, run[-1].end, values)


def _is_record(node: Node) -> bool:
    fields = [Field(_key_words(child.key), child.text, 0, 0) for child in node.children if child.text]
    kind = _kind(node.key)
    return bool(name_field(fields, kind) or id_field(fields, kind))


def _says_something(scalar: Node) -> bool:
    return bool((scalar.text or "").strip()) and (scalar.is_string or scalar.text != "null")


def _is_own_reply(root: Node) -> bool:
    """Tell whether the JSON is this service's own list of facts, as a tool's result holds it."""
    items = (item for child in root.children if child.key in ("facts", "edges") for item in child.children)
    return any({field.key for field in item.children} >= _OWN_FACT_KEYS for item in items)


def _key_words(key: str) -> str:
    return relation_name(key[:_MAX_KEY_CHARS]).replace("_", " ").lower()


def _kind(key: str) -> str:
    """Return the singular of a key, or nothing if the key only wraps a payload."""
    kind = _key_words(key)
    if kind.endswith("ies"):
        kind = f"{kind[:-3]}y"
    elif kind.endswith(("sses", "ches", "shes", "xes")):
        kind = kind[:-2]
    elif not kind.endswith(("ss", "us", "is")):
        kind = kind.removesuffix("s")
    return "" if kind in _WRAPPERS else kind
