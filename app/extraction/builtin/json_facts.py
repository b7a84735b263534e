"""Facts from JSON: each object is an entity, and each field says something about it."""

from collections.abc import Iterator
from itertools import batched

from app.domain.model.proposal import ProposedEntity, ProposedFact
from app.domain.model.records import Episode
from app.domain.model.vocabulary import Vocabulary
from app.extraction.builtin.ends import names_in
from app.extraction.builtin.entities import clean_name
from app.extraction.builtin.json_tree import Node
from app.extraction.builtin.relations import relation_from
from app.text.dates import named_period, named_times
from app.text.lexicon import FIXED_TAGS, listed_tag
from app.text.names import name_key, relation_name
from app.text.sentences import sentences_of

_NAME_KEYS = ("name", "full name", "display name", "title", "label", "username")
_OWNER_KEYS = ("company", "vendor", "customer", "user", "person", "product", "service", "account")
_ID_KEYS = ("id", "key", "sku", "email", "number")
_MAX_NAME_WORDS = 6
_MAX_NAME_CHARS = 80
_MAX_PATH_KEYS = 3
_MAX_LINKED_ITEMS = 100
_ITEMS_PER_FACT = 20
_MAX_NAMES_PER_SENTENCE = 3


def json_facts(root: Node, episode: Episode, vocabulary: Vocabulary) -> list[ProposedFact]:
    return list(_Document(episode, vocabulary).facts(root))


def _key_words(key: str) -> str:
    return relation_name(key[:_MAX_NAME_CHARS]).replace("_", " ").lower()


def _is_name_sized(text: str) -> bool:
    is_sentence = text.endswith((".", "!", "?", "。")) and text.count(" ") > 2
    return len(text) <= _MAX_NAME_CHARS and text.count(" ") < _MAX_NAME_WORDS and not is_sentence


def _naming_field(node: Node) -> Node | None:
    fields = {
        _key_words(child.key): child
        for child in node.children
        if child.text and _is_name_sized(child.text) and clean_name(child.text) and not _is_literal(child)
    }
    suffixed = [key for suffix in (" name", " id") for key in fields if key.endswith(suffix)]
    keys = (*_NAME_KEYS, *_ID_KEYS, *_OWNER_KEYS, *suffixed)
    return next((fields[key] for key in keys if key in fields), None)


def _is_literal(node: Node) -> bool:
    return not node.is_string and node.text in ("true", "false", "null")


class _Document:
    def __init__(self, episode: Episode, vocabulary: Vocabulary) -> None:
        self.episode = episode
        self.vocabulary = vocabulary

    def facts(self, root: Node) -> Iterator[ProposedFact]:
        # Each entry: a value, the nearest named object around it, and the keys that lead there from it.
        stack: list[tuple[Node, ProposedEntity | None, tuple[str, ...]]] = [(root, None, ())]
        while stack:
            node, owner, path = stack.pop()
            if node.text is not None:
                yield from self._scalar(node, owner or self._unnamed(path), path)
            elif not node.is_object:
                stack += [(item, owner, path) for item in reversed(_packed(node.children))]
            else:
                naming = _naming_field(node)
                if naming:
                    entity = self._named(naming, node.key)
                    yield from self._introduction(naming, entity, owner, path, node)
                    owner, path = entity, ()
                stack += [
                    (child, owner, (*path, _key_words(child.key))[-_MAX_PATH_KEYS:])
                    for child in reversed(node.children)
                    if child is not naming
                ]

    def _unnamed(self, path: tuple[str, ...]) -> ProposedEntity:
        return ProposedEntity(clean_name(self.episode.name or "") or (path[0] if path else "") or "record")

    def _named(self, naming: Node, key: str) -> ProposedEntity:
        name = clean_name(naming.text or "")
        if name.isdigit():  # A bare 7 would join every record that has this number.
            kind = _key_words(naming.key).removesuffix("id").strip() or _key_words(key) or "record"
            name = f"{kind} {name}"
        return self._entity(name)

    def _entity(self, name: str) -> ProposedEntity:
        return ProposedEntity(self.vocabulary.names.get(name_key(name), name))

    def _introduction(
        self,
        naming: Node,
        entity: ProposedEntity,
        owner: ProposedEntity | None,
        path: tuple[str, ...],
        node: Node,
    ) -> Iterator[ProposedFact]:
        if owner:
            yield self._fact(naming, owner, path, entity.name, entity)
        elif not any(child is not naming and child.text not in (None, "null", "") for child in node.children):
            yield self._fact(naming, entity, path or (_key_words(naming.key),), entity.name, entity)

    def _scalar(self, node: Node, owner: ProposedEntity, path: tuple[str, ...]) -> Iterator[ProposedFact]:
        text = node.text or ""
        if _is_literal(node):
            if text != "null":
                yield self._fact(node, owner, path, text, owner)
        elif not _is_name_sized(text):
            for sentence in sentences_of(text):
                for target in names_in(sentence)[:_MAX_NAMES_PER_SENTENCE] or [owner]:
                    yield self._fact(node, owner, path, sentence, target)
        elif name := clean_name(text):
            yield self._fact(node, owner, path, text.strip(), self._value(name, node))

    def _value(self, name: str, node: Node) -> ProposedEntity:
        if not node.is_string:
            return ProposedEntity(name, ("Quantity",))
        times = named_times(name, self.episode.reference_time)
        if times and times[0].absolute and times[0].end - times[0].start == len(name):
            return ProposedEntity(name, ("Date",))
        return self._entity(name)

    def _fact(
        self, node: Node, subject: ProposedEntity, path: tuple[str, ...], value: str, target: ProposedEntity
    ) -> ProposedFact:
        label = " ".join(path).strip()
        heading = label if f"{label} ".startswith(f"{subject.name} ") else f"{subject.name} {label}".strip()
        start, end = self._passage(node, value)
        return ProposedFact(
            text=f"{heading}: {value}",
            subject=subject,
            relation=self._relation(label),
            object=target,
            start=start,
            end=end,
            period=named_period(value, self.episode.reference_time),
        )

    def _passage(self, node: Node, value: str) -> tuple[int, int]:
        """The whole field, unless the value is only a part of a long one."""
        is_part = node.end - node.start > len(value) + _MAX_NAME_CHARS
        found = self.episode.content.find(value, node.start, node.end) if is_part else -1
        return (found, found + len(value)) if found >= 0 else (node.start, node.end)

    def _relation(self, label: str) -> str:
        if known := self.vocabulary.relations.get(name_key(label)):
            return known
        parts = label.split() or ["value"]
        is_verbal = listed_tag(parts[0]) == "VBZ" or FIXED_TAGS.get(parts[-1]) in ("IN", "TO")
        return relation_from(" ".join(parts if is_verbal else ["has", *parts]))


def _packed(items: list[Node]) -> list[Node]:
    """A long array of plain values becomes a few readable runs, not thousands of entities."""
    if len(items) <= _MAX_LINKED_ITEMS or any(item.text is None for item in items):
        return items
    return [
        Node(
            run[0].key, run[0].start, run[-1].end, ", ".join(item.text or "" for item in run), is_string=True
        )
        for run in batched(items, _ITEMS_PER_FACT)
    ]
