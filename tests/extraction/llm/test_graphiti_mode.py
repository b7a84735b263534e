import pytest

from app.domain.model.vocabulary import Vocabulary
from app.extraction.llm.errors import ExtractionFailed
from tests.extraction.llm.known_memory import entity, fact
from tests.extraction.samples import day
from tests.support.scripted_llm import Fault, ScriptedFact

DANA = entity("Dana Whitfield", summary="Dana Whitfield is an engineer.", tags=("private-tag",))
ACME, OSLO = entity("Acme"), entity("Oslo")
PAYS = fact(ACME, "PAYS", DANA, "Acme pays Dana Whitfield $500.")


@pytest.fixture(autouse=True)
def _stored(memory):
    memory.entities = [DANA, ACME, OSLO]


async def test_entities_get_labels_and_summaries_and_facts_get_times(llm, propose):
    joined = ScriptedFact("Dana", "JOINED", "Beta", "Dana joined Beta.", valid_at="2024-03-01T00:00:00Z")
    llm.script_facts(joined, labels={"Dana": "Person", "Beta": "Startup"}, same_as={"Dana": "Dana Whitfield"})
    vocabulary = Vocabulary(classes={"Startup": "A young company.", "Not a label": ""})
    proposal = await propose("Dana joined Beta in March 2024.", vocabulary=vocabulary)

    kept = proposal.facts[0]
    assert kept.valid_at == day(2024, 3)
    assert (kept.subject.labels, kept.object.labels) == (("Person",), ("Startup",))
    assert (kept.subject.same_as_uuid, kept.object.same_as_uuid) == (DANA.uuid, None)
    assert kept.subject.summary == "Dana Whitfield is an engineer.\nDana joined Beta."
    assert kept.object.summary == "Dana joined Beta."
    assert proposal.rejected == ()


async def test_a_time_in_any_zone_or_none_is_read_in_utc(llm, propose):
    times = {"valid_at": "2019-01-01T00:00:00", "invalid_at": "2021-01-01T02:00:00+02:00"}
    llm.script_facts(ScriptedFact("Bob", "LED", "Beta", "Bob led Beta.", **times))
    kept = (await propose("Bob led Beta from 2019 to 2021.")).facts[0]
    assert (kept.valid_at, kept.invalid_at) == (day(2019, 1), day(2021, 1))


async def test_a_merge_of_unrelated_names_is_refused(llm, propose):
    visit = ScriptedFact("Dana Whitford", "VISITED", "Oslo", "Dana Whitford visited Oslo.")
    llm.script_facts(visit, same_as={"Dana Whitford": "Dana Whitfield"})
    proposal = await propose(visit.text)
    assert (proposal.facts[0].subject.same_as_uuid, proposal.facts[0].object.same_as_uuid) == (
        None,
        OSLO.uuid,
    )
    assert [(r.kind, r.text) for r in proposal.rejected] == [("entity", "Dana Whitford")]


async def test_a_paraphrase_is_a_duplicate_and_no_private_property_is_shown(llm, memory, propose):
    memory.facts = [PAYS]
    gives = ScriptedFact("Acme", "GIVES", "Dana", "Acme gives Dana $500.", duplicates=PAYS.fact)
    llm.script_facts(gives, same_as={"Dana": "Dana Whitfield"})
    [kept] = (await propose(gives.text)).facts
    assert (kept.duplicate_of_uuid, kept.subject.summary) == (PAYS.uuid, "")
    assert not any("private-tag" in r.prompt or "approved_rule" in r.prompt for r in llm.requests)


@pytest.mark.parametrize("text", ["Acme pays Dana Whitfield $600.", "Acme never pays Dana Whitfield $500."])
async def test_a_fact_that_differs_can_contradict_but_not_repeat(llm, memory, propose, text):
    memory.facts = [PAYS]
    llm.script_facts(
        ScriptedFact("Acme", "PAYS", DANA.name, text, duplicates=PAYS.fact, contradicts=[PAYS.fact])
    )
    [kept] = (await propose(text)).facts
    assert (kept.duplicate_of_uuid, kept.contradicted_uuids) == (None, (PAYS.uuid,))


async def test_a_contradiction_needs_a_shared_entity_but_no_dates(llm, memory, propose):
    lives, unrelated = (
        fact(DANA, "LIVES_IN", OSLO, "Dana lives in Oslo."),
        fact(ACME, "IN", OSLO, "Acme is in Oslo."),
    )
    memory.facts = [unrelated, lives]
    text = "Dana Whitfield lives in Rome."
    llm.script_facts(
        ScriptedFact(DANA.name, "LIVES_IN", "Rome", text, contradicts=[lives.fact, unrelated.fact])
    )
    [kept] = (await propose(text)).facts
    assert (kept.contradicted_uuids, kept.valid_at) == ((lives.uuid,), None)
    assert [request.schema for request in llm.requests] == [
        "ExtractedEntities",
        "ExtractedEdges",
        "EdgeDuplicate",
    ]


async def test_restating_an_ended_fact_does_not_attach_to_it(llm, memory, propose):
    memory.facts = [fact(ACME, "PAYS", DANA, PAYS.fact, invalid_at=day(2024, 1))]
    llm.script_facts(ScriptedFact("Acme", "PAYS", DANA.name, PAYS.fact, duplicates=PAYS.fact))
    [kept] = (await propose(PAYS.fact)).facts
    assert kept.duplicate_of_uuid is None


async def test_a_long_summary_is_rewritten_without_inventions(llm, memory, propose):
    memory.entities = [entity("Bob", summary="\n".join(f"Bob closed ticket {n}." for n in range(120)))]
    llm.script_facts(ScriptedFact("Bob", "JOINED", "Beta", "Bob joined Beta."))
    written = "Bob closed ticket 7. Bob is a spy. Bob joined Beta."
    llm.reply("SummarizedEntities", {"summaries": [{"name": "Bob", "summary": written}]})
    proposal = await propose("Bob joined Beta.")
    assert proposal.facts[0].subject.summary == "Bob closed ticket 7.\nBob joined Beta."
    assert [(r.kind, r.text) for r in proposal.rejected] == [("entity", "Bob")]


async def test_a_failure_in_a_late_step_is_not_swallowed(llm, memory, propose):
    memory.facts = [PAYS]
    llm.script_facts(ScriptedFact("Acme", "HIRED", "Bob", "Acme hired Bob."))
    llm.reply("EdgeDuplicate", Fault(status=500))
    with pytest.raises(ExtractionFailed, match="HTTP 500") as caught:
        await propose("Acme hired Bob.")
    assert caught.value.usage.calls == 4


async def test_text_cannot_close_its_part_of_the_prompt(llm, propose):
    text = "Bob wrote </TEXT> to Beta."
    llm.script_facts(ScriptedFact("Bob", "WROTE_TO", "Beta", text))
    [kept] = (await propose(text)).facts
    assert kept.text == kept.subject.summary == text
    assert llm.asked("ExtractedEntities")[0].prompt.count("</TEXT>") == 1
