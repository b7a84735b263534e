import re
import time

import pytest

from app.extraction.builtin.extractor import BuiltinExtractor
from app.extraction.extractor import ExtractionContext
from app.extraction.llm.extractor import llm_extractor
from tests.extraction.llm.known_memory import ListMemory, TrigramEmbedder
from tests.extraction.samples import episode

pytestmark = pytest.mark.llm

SENTENCE = "Acme upgraded to Enterprise on a 2-year term, closed by Dana."


def words(text):
    return set(re.findall(r"[a-z0-9]+", text.lower())) - {"a", "an", "the"}


@pytest.mark.parametrize("mode", ["compact", "graphiti"])
async def test_nothing_is_proposed_that_the_sentence_does_not_say(real_model, mode, capsys):
    extractor = llm_extractor(mode, real_model, TrigramEmbedder(), BuiltinExtractor())
    started = time.monotonic()
    proposal = await extractor.propose(episode(SENTENCE), ExtractionContext(ListMemory()))

    with capsys.disabled():
        print(f"\n{mode}: {time.monotonic() - started:.0f} s, {proposal.usage}")
        for fact in proposal.facts:
            print(f"  kept: {fact.subject.name} {fact.relation} {fact.object.name}: {fact.text}")
        for rejection in proposal.rejected:
            print(f"  rejected {rejection.kind}: {rejection.text} ({rejection.reason})")

    assert proposal.usage.calls >= 1
    assert proposal.usage.output_tokens > 0
    assert {"acme", "enterprise", "dana"} <= words(" ".join(fact.text for fact in proposal.facts))
    for fact in proposal.facts:
        assert words(fact.text) <= words(SENTENCE)
        assert (fact.valid_at, fact.invalid_at) == (None, None)
        for end in (fact.subject, fact.object):
            assert end.name in SENTENCE
            assert words(end.summary) <= words(SENTENCE)
