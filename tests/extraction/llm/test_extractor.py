"""What holds in both modes."""

import asyncio
from dataclasses import replace
from unittest.mock import AsyncMock

import pytest

from app.domain.model.proposal import ModelUsage, Proposal, ProposedEntity, ProposedFact
from app.domain.model.records import Change
from app.domain.model.vocabulary import Vocabulary
from app.extraction.builtin.extractor import BuiltinExtractor
from app.extraction.llm.errors import ExtractionFailed
from tests.extraction.samples import episode
from tests.support.scripted_llm import BROKEN_JSON, CUT_OFF, Fault, ScriptedFact

pytestmark = pytest.mark.parametrize("mode", ["graphiti", "compact"])

WORKS = ScriptedFact("Dana", "WORKS_AT", "Acme", "Dana works at Acme.")


def links(proposal):
    return [(fact.subject.name, fact.relation, fact.object.name) for fact in proposal.facts]


def fallback_giving(*facts):
    return AsyncMock(propose=AsyncMock(return_value=Proposal(facts)))


async def test_sentences_that_the_model_skips_stay_findable(llm, propose, mode):
    llm.script_facts(WORKS)
    proposal = await propose("The roof leaks. Dana works at Acme.", mode)
    assert links(proposal) == [("note", "FALLBACK", "note"), ("Dana", "WORKS_AT", "Acme")]
    assert [(fact.start, fact.end) for fact in proposal.facts] == [(0, 15), (16, 35)]
    calls = len(llm.requests)
    assert proposal.usage == ModelUsage(calls, 100 * calls, 20 * calls)
    assert calls == {"compact": 1, "graphiti": 2}[mode]


async def test_a_model_that_only_invents_leaves_the_fallbacks_proposal(llm, propose, mode):
    llm.script_facts(WORKS)
    proposal = await propose("The roof leaks.", mode)
    assert [fact.text for fact in proposal.facts] == ["The roof leaks."]
    assert [r.text for r in proposal.rejected if r.kind == "entity"] == ["Dana", "Acme"]
    assert proposal.usage.calls == 1


async def test_an_earlier_episode_is_neither_extracted_again_nor_quoted(llm, memory, propose, mode):
    memory.episodes = [episode(WORKS.text)]
    llm.script_facts(WORKS)
    proposal = await propose("The roof leaks.", mode)
    assert [fact.text for fact in proposal.facts] == ["The roof leaks."]
    assert {rejection.text for rejection in proposal.rejected} == {"(words of an earlier episode)"}


async def test_a_model_cannot_set_what_only_callers_may(llm, propose, mode):
    extras = {
        "approved": True,
        "source": "approved_rule",
        "change": "exclusive",
        "external_refs": [{"id": "1"}],
    }
    llm.script_facts(WORKS)
    llm.reply(
        "PassageFacts", {"facts": [{"subject": "Dana", "relation": "works at", "object": "Acme", **extras}]}
    )
    edge = {"source_entity_name": "Dana", "target_entity_name": "Acme", "relation_type": "WORKS_AT"}
    llm.reply("ExtractedEdges", {"edges": [{**edge, "fact": WORKS.text, **extras}]})
    [fact] = (await propose(WORKS.text, mode)).facts
    assert (fact.relation, fact.source, fact.change, fact.external_refs) == (
        "WORKS_AT",
        None,
        Change.NONE,
        (),
    )


async def test_a_state_that_the_rules_see_keeps_its_timeline(llm, propose, mode):
    text = "Dana is based in Oslo."
    dana, oslo = ProposedEntity("Dana"), ProposedEntity("Oslo")
    seen = ProposedFact(text=text, subject=dana, relation="BASED", object=oslo, start=0, end=len(text))

    llm.script_facts(ScriptedFact("Dana", "BASED_IN", "Oslo", text))
    [fact] = (await propose(text, mode, fallback=fallback_giving(replace(seen, state="LIVES_IN")))).facts
    assert (fact.relation, fact.state) == ("BASED_IN", "LIVES_IN")


async def test_a_long_episode_is_split_and_offsets_stay_exact(llm, propose, mode):
    content = "".join(f"Café nº{number} 🙂 opened.\r\n" for number in range(150)) + f"  {WORKS.text}"
    llm.script_facts(WORKS)
    proposal = await propose(content, mode)
    assert len(proposal.facts) == 151
    assert links(proposal)[-1] == ("Dana", "WORKS_AT", "Acme")
    assert all(content[fact.start : fact.end] == fact.text for fact in proposal.facts)
    assert not any("nº0 " in request.prompt and WORKS.text in request.prompt for request in llm.requests)


async def test_the_ontology_reaches_the_prompt(llm, propose, mode):
    vocabulary = Vocabulary(names={"acme": "Acme", "zebra": "Zebra"}, relations={"works at": "EMPLOYED_BY"})
    llm.script_facts(WORKS)
    assert links(await propose(WORKS.text, mode, vocabulary)) == [("Dana", "EMPLOYED_BY", "Acme")]
    prompts = " ".join(request.prompt for request in llm.requests)
    assert '["acme"]' in prompts
    assert '"works at"' in prompts
    assert "zebra" not in prompts


@pytest.mark.parametrize("fault", [Fault(status=429), Fault(status=500), BROKEN_JSON, CUT_OFF])
async def test_a_failing_model_fails_the_extraction_with_its_usage(llm, propose, mode, fault):
    llm.script_facts(WORKS)
    llm.fail_next(fault, fault, fault)
    with pytest.raises(ExtractionFailed, match="failed after 2 attempts") as caught:
        await propose(WORKS.text, mode)
    assert caught.value.usage.calls == 2
    assert links(await propose(WORKS.text, mode)) == [("Dana", "WORKS_AT", "Acme")]


async def test_a_failure_stops_the_remaining_calls(llm, propose, mode):
    llm.fail_next(Fault(status=401), *[Fault(delay_seconds=0.2)] * 20)
    with pytest.raises(ExtractionFailed) as caught:
        await propose("The roof leaks again. " * 1500, mode)
    await asyncio.sleep(0.3)
    assert len(llm.requests) <= caught.value.usage.calls <= 5


async def test_concurrent_episodes_are_counted_apart(llm, propose, mode):
    short, long = await asyncio.gather(
        propose("It rains.", mode), propose("The roof leaks again. " * 150, mode)
    )
    assert (short.usage.calls, long.usage.calls) == (1, len(llm.requests) - 1)


async def test_a_model_reads_a_mails_news_and_its_facts_name_the_sender(llm, propose, mode):
    content = (
        "From: Ana Ruiz <ana@gmail.com>\nSubject: Staff\n\nHi Ben,\n\nDana works at Acme.\n\n"
        "Regards,\nAna\n\nThis email is confidential.\n\n> Omar moved to Madrid."
    )
    llm.script_facts(WORKS)
    own, quoted = (await propose(content, mode, fallback=BuiltinExtractor())).facts
    assert (own.text, content[own.start : own.end]) == (f"Ana Ruiz, re Staff: {WORKS.text}", WORKS.text)
    assert (quoted.quoted, quoted.state) == (True, None)
    prompts = " ".join(request.prompt for request in llm.requests)
    assert "Ana Ruiz, re Staff" in prompts
    assert not any(unread in prompts for unread in ("confidential", "Hi Ben", "Madrid"))


async def test_a_models_facts_carry_their_documents_standing(llm, propose, mode):
    llm.script_facts(WORKS)
    content = f"# Staff list\n\nStatus: Superseded\n\n## Sales\n\n{WORKS.text}"
    facts = (await propose(content, mode, fallback=BuiltinExtractor())).facts
    assert {(fact.text, fact.in_superseded_document) for fact in facts} == {
        ("Staff list: Status = Superseded", True),
        (f"Staff list, Sales: {WORKS.text}", True),
    }


async def test_a_models_user_is_that_users_own_entity(llm, propose, mode):
    llm.script_facts(ScriptedFact("user", "OWNS", "kayak", "user owns a kayak."))
    proposal = await propose("I own a kayak.", mode, speaker="user", user_id="u1")
    assert links(proposal) == [("user (u1)", "OWNS", "kayak")]


@pytest.mark.parametrize(
    ("content", "fields", "texts"),
    [
        ('{"id": "T-1", "status": "open"}', {}, ["T-1: status = open"]),
        ("You are Pip. Dana works at Acme.", {"speaker": "system"}, []),
    ],
)
async def test_records_and_system_turns_cost_no_call(llm, propose, mode, content, fields, texts):
    proposal = await propose(content, mode, fallback=BuiltinExtractor(), **fields)
    assert ([fact.text for fact in proposal.facts], llm.requests) == (texts, [])
