import pytest

from app.domain.model.vocabulary import Vocabulary
from app.extraction.builtin.extractor import extract
from tests.extraction.samples import episode


@pytest.fixture(scope="session")
def facts_of():
    return lambda content, **fields: extract(episode(content, **fields), Vocabulary()).facts


@pytest.fixture(scope="session")
def links_of(facts_of):
    def links(content, **fields):
        return [
            f"{fact.subject.name} {fact.relation} {fact.object.name}" for fact in facts_of(content, **fields)
        ]

    return links


@pytest.fixture(scope="session")
def texts_of(facts_of):
    return lambda content, **fields: list(dict.fromkeys(fact.text for fact in facts_of(content, **fields)))
