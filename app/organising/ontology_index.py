"""This module arranges an ontology for look-up: what a name matches, and what an entity gains by it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from app.domain.model.ontology import Link, Ontology
from app.domain.model.records import Entity
from app.domain.model.vocabulary import Vocabulary
from app.text.names import name_key

MAX_LABELS_PER_ENTITY = 100
# One mention of a hub, such as a country, must not pull in the whole ontology.
MAX_LINKS_PER_CONCEPT = 100
# An evidence episode is no longer than any other, and its facts can be removed in one commit.
_PART_CHARS, _PART_LINKS = 200_000, 500


class Passage(NamedTuple):
    """A passage is where an episode spells out a link."""

    part: int
    start: int
    end: int


def spell_out(links: Sequence[Link]) -> tuple[list[str], dict[Link, Passage]]:
    """Return the contents of the evidence episodes, with one link to a line, and each link's passage."""
    parts: list[list[str]] = []
    passages = {}
    start = 0
    for link in links:
        if not parts or len(parts[-1]) == _PART_LINKS or start + len(link.text) > _PART_CHARS:
            parts.append([])
            start = 0
        parts[-1].append(link.text)
        passages[link] = Passage(len(parts) - 1, start, start + len(link.text))
        start += len(link.text) + 1
    return ["\n".join(lines) for lines in parts], passages


class OntologyIndex:
    def __init__(self, ontology: Ontology) -> None:
        self.concepts = ontology.concepts
        self.passages = spell_out(ontology.links)[1]
        self._named = self._by_name()
        self._links: defaultdict[int, list[Link]] = defaultdict(list)
        for link in ontology.links:
            self._links[link.subject].append(link)
        for link in ontology.links:
            self._links[link.object].append(link)
        self.vocabulary = Vocabulary(
            names={key: self.concepts[first].name for key, (first, *_) in self._named.items()},
            relations={name_key(name): p.relation for p in ontology.properties for name in p.names},
            classes={c.label: c.description or c.name for c in self.concepts if c.label is not None},
        )

    def matches(self, entity: Entity) -> list[int]:
        keys = map(name_key, (entity.name, *entity.aliases))
        return list(dict.fromkeys(concept for key in keys for concept in self._named.get(key, ())))

    def names_for(self, concept: int) -> list[str]:
        """Return the names by which an entity matches the concept, the preferred one first."""
        names = (self.concepts[concept].name, *self.concepts[concept].synonyms)
        return [name for name in names if concept in self._named[name_key(name)]]

    def links(self, entity: Entity) -> list[Link]:
        """Return the entity's links. Those that start at it come before those that end at it."""
        own = (self._links.get(concept, [])[:MAX_LINKS_PER_CONCEPT] for concept in self.matches(entity))
        return list(dict.fromkeys(link for links in own for link in links))

    def enriched(self, entity: Entity) -> Entity:
        """Return the entity with this ontology's labels in place of any other's.

        Labels that it has by itself stay its own.
        """
        matched = self.matches(entity)
        own = [label for label in entity.labels if label not in entity.ontology_labels]
        added = tuple(label for label in dict.fromkeys(self._labels(matched)) if label not in own)
        if bool(matched) == entity.ontology_valid and added == entity.ontology_labels:
            return entity
        return replace(entity, labels=(*own, *added), ontology_labels=added, ontology_valid=bool(matched))

    def _by_name(self) -> dict[str, list[int]]:
        """Return the concepts by name. A concept's own name goes before another's synonym."""
        preferred: defaultdict[str, list[int]] = defaultdict(list)
        synonyms: defaultdict[str, list[int]] = defaultdict(list)
        for position, concept in enumerate(self.concepts):
            preferred[name_key(concept.name)].append(position)
            for synonym in concept.synonyms:
                synonyms[name_key(synonym)].append(position)
        return {**synonyms, **preferred}

    def _labels(self, matched: Iterable[int]) -> Iterator[str]:
        """Yield the labels of the matched concepts' classes, nearest first.

        Each is visited once, so a cycle ends.
        """
        reached = list(matched)
        seen, count = set(reached), 0
        for position in reached:
            concept = self.concepts[position]
            if concept.label is not None:
                yield concept.label
                count += 1
            if count == MAX_LABELS_PER_ENTITY:
                return
            reached += [parent for parent in concept.classes if parent not in seen]
            seen.update(concept.classes)
