from datetime import UTC, datetime

import pytest

from app.domain.records import Episode
from app.domain.vocabulary import Vocabulary
from app.extraction.builtin.extractor import extract

WEDNESDAY = datetime(2024, 6, 12, 15, 30, tzinfo=UTC)


@pytest.fixture(scope="session")
def episode_of():
    def build(content, **fields):
        return Episode(
            uuid="e", group_id="g", content=content, reference_time=WEDNESDAY, created_at=WEDNESDAY, **fields
        )

    return build


@pytest.fixture(scope="session")
def facts_of(episode_of):
    return lambda content, **fields: extract(episode_of(content, **fields), Vocabulary()).facts


@pytest.fixture(scope="session")
def links_of(facts_of):
    def links(content, **fields):
        return [
            f"{fact.subject.name} {fact.relation} {fact.object.name}" for fact in facts_of(content, **fields)
        ]

    return links
