"""These records hold a group's ontology, in a form that is the same for every RDF format."""

from dataclasses import dataclass
from datetime import datetime

ONTOLOGY_JOB = "ontology"


@dataclass(frozen=True, slots=True, kw_only=True)
class Concept:
    """A concept is a class or an individual. Others refer to it by its position in `Ontology.concepts`."""

    name: str
    synonyms: tuple[str, ...] = ()
    label: str | None = None  # What entities of this class are labelled. None for an individual.
    classes: tuple[int, ...] = ()  # Those that it directly belongs to, or is a subclass of.
    description: str = ""


@dataclass(frozen=True, slots=True)
class ObjectProperty:
    relation: str
    names: tuple[str, ...]


@dataclass(frozen=True, slots=True, order=True)
class Link:
    """A link is a relation that the ontology states between two concepts."""

    subject: int
    relation: str
    object: int
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Ontology:
    title: str | None = None
    concepts: tuple[Concept, ...] = ()
    properties: tuple[ObjectProperty, ...] = ()
    links: tuple[Link, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredOntology:
    """This is a group's ontology as it is stored.

    One without a document was deleted, and stays only until what it added has been taken back.
    """

    ontology: Ontology
    document: str
    media_type: str
    updated_at: datetime
    # The episodes that spell out its links, and are the evidence for their facts.
    episode_uuids: tuple[str, ...] = ()
    # Those of earlier ontologies, which are yet to be removed.
    retired_episode_uuids: tuple[str, ...] = ()
    applied: bool = False  # Whether the entities that were stored before it are in line with it.
