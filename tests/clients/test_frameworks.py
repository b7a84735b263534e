"""The adapters run in the real frameworks, with their own test models, against the service."""

import json
import re
from pathlib import Path

import pytest

from memory_sidecar import Memory, errors
from memory_sidecar.agents import AgentMemory
from tests.support.memory import texts

pytestmark = pytest.mark.slow  # The frameworks take seconds to import.

PAGE = (Path(__file__).parents[2] / "docs/agent-frameworks.md").read_text()


def example(heading):
    return re.search(rf"## {heading}\n.*?```python\n(.*?)```", PAGE, re.DOTALL)[1]


class Framework:
    """Its model follows a script of texts and (tool, arguments) calls, and notes what it is shown."""

    def __init__(self):
        self.script, self.prompts, self.results = [], [], []

    def next_step(self):
        return self.script.pop(0) if self.script else "Noted."


class LangChain(Framework):
    heading = "LangChain"

    def model(self):
        from langchain_core.language_models import GenericFakeChatModel
        from langchain_core.messages import AIMessage

        def answers():
            while True:
                step = self.next_step()
                calls = [] if isinstance(step, str) else [{"name": step[0], "args": step[1], "id": "call"}]
                yield AIMessage("" if calls else step, tool_calls=calls)

        class Model(GenericFakeChatModel):
            def bind_tools(model, tools, **options):
                return model

            def _generate(model, messages, *args, **options):
                self.prompts.append("".join(m.text for m in messages if m.type == "system"))
                self.results += [m.text for m in messages[-1:] if m.type == "tool"]
                return super()._generate(messages, *args, **options)

        return Model(messages=answers())

    async def talk(self, memory, *turns, user_id="u-17"):
        from langchain.agents import create_agent
        from langgraph.checkpoint.memory import InMemorySaver

        from memory_sidecar.langchain import MemoryMiddleware

        middleware = [MemoryMiddleware(memory)]
        agent = create_agent(
            self.model(), system_prompt="Be brief.", middleware=middleware, checkpointer=InMemorySaver()
        )
        for said in turns:
            state = await agent.ainvoke(
                {"messages": said}, {"configurable": {"user_id": user_id, "thread_id": "s-1"}}
            )
        return state["messages"][-1].text


class PydanticAI(Framework):
    heading = "Pydantic AI"

    def model(self):
        from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
        from pydantic_ai.models.function import FunctionModel

        def answer(messages, info):
            self.prompts.append(info.instructions or "")
            self.results += [part.content for part in messages[-1].parts if part.part_kind == "tool-return"]
            step = self.next_step()
            return ModelResponse([TextPart(step) if isinstance(step, str) else ToolCallPart(*step)])

        return FunctionModel(answer)

    async def talk(self, memory, *turns, user_id="u-17"):
        from pydantic_ai import Agent

        from memory_sidecar.pydantic_ai import MemoryCapability

        agent = Agent(self.model(), instructions="Be brief.", capabilities=[MemoryCapability(memory)])
        history = []
        for said in turns:
            result = await agent.run(said, user_id=user_id, conversation_id="s-1", message_history=history)
            history = result.all_messages()
        return result.output


@pytest.fixture(params=[LangChain, PydanticAI])
def framework(request):
    return request.param()


@pytest.fixture
def environment(memory, agent_key, monkeypatch):
    monkeypatch.setenv("MEMORY_URL", memory.service.url)
    monkeypatch.setenv("MEMORY_KEY", agent_key)
    monkeypatch.delenv("MEMORY_GROUP", raising=False)


def assert_knows_only_the_correction(prompts):
    assert "seats" not in prompts[0]
    assert "I now prefer window seats" in prompts[-1]
    assert "I prefer aisle seats" not in prompts[-1]
    assert 'user_id is "u-17"' in prompts[-1]


def test_the_manuals_ten_lines_remember_a_corrected_preference(framework, environment, memory):
    code = example(framework.heading)
    assert len(code.splitlines()) <= 10
    exec(code, {"model": framework.model()})
    assert_knows_only_the_correction(framework.prompts)
    assert len({episode["session_id"] for episode in memory.all("/v1/episodes")}) == 3


def test_the_manuals_node_works_in_a_graph(environment):
    from langgraph.graph import MessagesState, StateGraph

    framework = LangChain()
    exec(example("LangGraph"), names := {"model": framework.model()})
    graph = StateGraph(MessagesState).add_node(names["chat"]).set_entry_point("chat").compile()
    for said in (
        "I prefer aisle seats.",
        "I now prefer window seats, not aisle seats.",
        "Which seats do I prefer?",
    ):
        graph.invoke({"messages": said}, {"configurable": {"user_id": "u-17"}})
    assert_knows_only_the_correction(framework.prompts)


async def test_each_turn_is_stored_once_and_rules_join_the_agents_own_prompt(framework, client, memory):
    memory.add("Refunds need a manager's approval.", source="approved_rule")
    framework.script = ["Hello!", ("search_memory", {"query": "refunds"}), "Ask a manager."]
    await framework.talk(AgentMemory(client, tags=["chat"]), "I live in Bergen.", "Can I give a refund?")
    stored = memory.all("/v1/episodes", session_id="s-1", tags="chat")
    assert [(e["role"], e["user_id"], e["content"]) for e in stored] == [
        ("user", "u-17", "I live in Bergen."),
        ("assistant", "u-17", "Hello!"),
        ("user", "u-17", "Can I give a refund?"),
        ("assistant", "u-17", "Ask a manager."),
    ]
    for prompt in framework.prompts[1:]:
        assert prompt.startswith("Be brief.")
        assert prompt.count("Refunds need a manager's approval.") == 1
    assert json.loads(framework.results[0])[0]["approved"]


async def test_the_tools_change_memory_and_report_refusals_to_the_model(framework, client, memory):
    old, unwanted = memory.add_facts("Acme pays by cheque.", "Globex is late.")
    (rule,) = memory.add("Refunds need approval.", source="approved_rule")["edges"]
    framework.script = [
        ("add_memory", {"content": "Initech uses Postgres."}),
        ("correct_memory", {"fact_uuid": old["uuid"], "content": "Acme pays by transfer."}),
        ("forget_memory", {"fact_uuid": unwanted["uuid"]}),
        ("forget_memory", {"fact_uuid": rule["uuid"]}),
    ]
    await framework.talk(AgentMemory(client, raise_errors=True), "Thanks!")
    current = [fact for fact in memory.all("/v1/facts") if fact["status"] == "current"]
    assert texts(current) == ["Refunds need approval.", "Initech uses Postgres.", "Acme pays by transfer."]
    assert framework.results[-1].startswith("Refused:")


async def test_a_group_for_each_user_keeps_them_apart_and_shares_the_rules(framework, memory):
    memory.add("Never promise a refund.", source="approved_rule", pinned=True)
    company = memory.group_id
    key = memory.service.new_key([f"{company}_*"], ["read", "write"], read_groups=[company])
    options = AgentMemory(
        Memory(memory.service.url, key), group=company + "_{user_id}", shared_groups=[company]
    )
    await framework.talk(options, "I live in Bergen.", user_id="a")
    for user in "ba":
        await framework.talk(options, "Do I live in Norway or in Bergen?", user_id=user)
    assert ["Bergen" in prompt for prompt in framework.prompts] == [False, False, True]
    assert all("Never promise a refund." in prompt for prompt in framework.prompts)
    with pytest.raises(ValueError, match="needs a user_id"):
        await framework.talk(options, "Hello", user_id=None)


async def test_an_outage_fails_the_turn_only_if_asked_to(framework, dead_url, caplog):
    down = Memory(dead_url, "key")
    framework.script = [("search_memory", {"query": "Acme"}), "I cannot tell."]
    assert await framework.talk(AgentMemory(down), "How does Acme pay?") == "I cannot tell."
    assert framework.prompts == ["Be brief."] * 2
    assert framework.results[0].startswith("Memory is unavailable.")
    warnings = [record.args[0] for record in caplog.records if record.name == "memory_sidecar"]
    assert warnings == [
        "the model gets no context",
        "search_memory did nothing",
        "this turn may not be stored",
    ]
    with pytest.raises(errors.ConnectionFailed):
        await framework.talk(AgentMemory(down, raise_errors=True), "How does Acme pay?")
