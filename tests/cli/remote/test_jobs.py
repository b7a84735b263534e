from tests.support.memory import Memory
from tests.support.scripted_llm import Fault, ScriptedFact, ScriptedLlm


def test_failed_jobs_fail_the_ingest_and_can_be_retried_or_deleted(command_for, own_service):
    with ScriptedLlm() as llm:
        memory = Memory(own_service(LLM_BASE_URL=llm.base_url, LLM_MODEL="m", LLM_MODE="compact"), "acme")
        command = command_for(memory)
        llm.reply("PassageFacts", Fault(status=400))
        notes = "Dana works at Acme.\n\nOmar works at Globex."
        assert "2 jobs failed" in command.error("ingest", stdin=notes)
        assert "2 jobs failed" in command.error("ingest", stdin=notes)
        dana, omar = (job["uuid"] for job in command.json("jobs", "list", "--status", "failed")["items"])
        assert omar not in command.out("jobs", "list", "--limit", "1")

        command.out("jobs", "delete", omar)
        assert "1 of 1 failed again" in command.error("jobs", "retry", dana)
        llm.script_facts(ScriptedFact("Dana", "WORKS_AT", "Acme", "Dana works at Acme."))
        assert [job["status"] for job in command.json("jobs", "retry", "--all")["items"]] == ["done"]
        assert "Dana works at Acme" in command.out("jobs", "show", dana)
        assert "not_found" in command.error("jobs", "show", omar)
