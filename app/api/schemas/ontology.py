"""Ontologies as replies."""

from datetime import datetime
from typing import Self

from app.api.schemas.common import Reply
from app.api.schemas.jobs import Job
from app.domain.model.jobs import JobReport
from app.domain.model.ontology import StoredOntology


class OntologySummary(Reply):
    title: str | None
    media_type: str
    """The format that the document was found to be in."""
    class_count: int
    individual_count: int
    property_count: int
    relation_count: int
    """The relations that it states between its classes and individuals."""
    updated_at: datetime
    applied: bool
    """Whether the entities that were stored before it are in line with it. New ones always are."""

    @classmethod
    def of_stored(cls, stored: StoredOntology, **more: object) -> Self:
        ontology = stored.ontology
        class_count = sum(concept.label is not None for concept in ontology.concepts)
        summary = {
            "title": ontology.title,
            "media_type": stored.media_type,
            "class_count": class_count,
            "individual_count": len(ontology.concepts) - class_count,
            "property_count": len(ontology.properties),
            "relation_count": len(ontology.links),
            "updated_at": stored.updated_at,
            "applied": stored.applied,
        }
        return cls.of(summary | more)


class Ontology(OntologySummary):
    """A group's ontology."""

    document: str
    """As it was uploaded."""


class OntologyUpload(OntologySummary):
    """An ontology that was accepted."""

    job: Job | None
    """The job that applies it to a large group's entities."""

    @classmethod
    def of_upload(cls, stored: StoredOntology, report: JobReport | None) -> Self:
        return cls.of_stored(stored, job=report and Job.of_report(report))
