import pytest

from app.domain.model.proposal import Proposal, ProposedEntity, ProposedFact
from app.domain.model.vocabulary import Vocabulary
from app.extraction.extractor import ExtractionContext
from app.extraction.llm.extractor import llm_extractor
from app.providers import retries
from app.providers.llm.config import LlmConfig
from app.providers.llm.model import open_language_model
from app.text.sentences import sentence_spans
from tests.extraction.llm.known_memory import ListMemory, TrigramEmbedder
from tests.extraction.samples import episode
from tests.support.scripted_llm import ScriptedLlm


class SentenceFallback:
    """One fact per sentence, with the relation FALLBACK."""

    uses_model = False

    async def propose(self, episode, context):
        note = ProposedEntity("note")
        facts = (
            ProposedFact(
                text=episode.content[s:e], subject=note, relation="FALLBACK", object=note, start=s, end=e
            )
            for s, e in sentence_spans(episode.content)
        )
        return Proposal(tuple(facts))


@pytest.fixture
def llm(monkeypatch):
    monkeypatch.setattr(retries, "FIRST_PAUSE_SECONDS", 0)
    with ScriptedLlm() as scripted:
        yield scripted


@pytest.fixture
def memory():
    known = ListMemory()
    yield known
    known.queries.assert_not_called()


@pytest.fixture
async def propose(llm, memory):
    model = open_language_model(LlmConfig(model="small", base_url=llm.base_url, max_attempts=2))

    async def proposal(content, mode="graphiti", vocabulary=None, fallback=None, **fields):
        extractor = llm_extractor(mode, model, TrigramEmbedder(), fallback or SentenceFallback())
        context = ExtractionContext(memory, vocabulary or Vocabulary())
        return await extractor.propose(episode(content, **fields), context)

    yield proposal
    await model.close()
