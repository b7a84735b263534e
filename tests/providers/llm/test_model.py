import asyncio
import sys
import time

import pytest
from graphiti_core.prompts.models import Message

from app.domain.model.errors import ProviderUnavailable, StartupError
from app.domain.model.proposal import ModelUsage
from app.providers.llm.config import LlmConfig
from app.providers.llm.model import open_language_model
from app.providers.llm.usage import UsageMeter
from tests.providers.llm.city import City
from tests.support.scripted_llm import BROKEN_JSON, CUT_OFF, WRONG_SCHEMA, Fault

every_provider = pytest.mark.parametrize("provider", ["openai", "anthropic", "gemini"])


@every_provider
async def test_a_reply_is_validated_and_counted(server, open_model, provider):
    meter = UsageMeter()
    reply = await open_model(provider, api_key="k3y").ask("Be brief.", "Where?", City, meter=meter)
    assert reply == City(name="Oslo")
    assert meter.usage == ModelUsage(1, 100, 20)
    assert "Where?" in server.requests[0].prompt
    assert "k3y" in str(server.requests[0].headers)


@every_provider
@pytest.mark.parametrize(
    ("fault", "outcome", "tokens"),
    [
        (Fault(status=429, message="tenant text"), "rate_limited", 0),
        (Fault(status=500, message="tenant text"), "server_error", 0),
        (Fault(body="tenant text"), "invalid_reply", 0),
        (BROKEN_JSON, "invalid_reply", 100),
        (WRONG_SCHEMA, "invalid_reply", 100),
        (CUT_OFF, "cut_off", 100),
    ],
)
async def test_a_fault_is_retried_and_then_reported(server, open_model, provider, fault, outcome, tokens):
    calls, meter = [], UsageMeter()
    model = open_model(provider, lambda *call: calls.append(call[:2]), max_attempts=2)
    server.fail_next(fault, fault, fault)

    with pytest.raises(ProviderUnavailable, match="after 2 attempts") as caught:
        await model.ask("", "tenant text", City, meter=meter)
    assert "tenant" not in caught.value.detail
    assert len(server.requests) == meter.usage.calls == 2
    assert meter.usage.input_tokens == 2 * tokens

    assert (await model.ask("", "Where?", City)).name == "Oslo"
    assert calls == [(outcome, tokens)] * 3 + [("ok", 100)]


@every_provider
async def test_a_slow_model_meets_the_deadline(server, open_model, provider):
    server.reply("City", Fault(delay_seconds=30))
    with pytest.raises(ProviderUnavailable, match="2 attempts: it timed out"):
        await open_model(provider, timeout_seconds=0.1, max_attempts=2).ask("", "Where?", City)


@every_provider
async def test_retry_after_is_waited_for(server, open_model, provider):
    model = open_model(provider)
    server.fail_next(Fault(status=429, headers={"Retry-After": "0.3"}))
    started = time.monotonic()
    await model.ask("", "Where?", City)
    assert time.monotonic() - started >= 0.3


@every_provider
async def test_a_key_in_the_environment_is_never_sent(server, open_model, provider, monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GOOGLE_API_KEY"):
        monkeypatch.setenv(name, "ambient")
    await open_model(provider).ask("", "Where?", City)
    assert "ambient" not in str(server.requests[0])


async def test_concurrency_is_bounded_and_jobs_are_counted_apart(server, open_model):
    model, first, second = open_model(max_concurrency=2), UsageMeter(), UsageMeter()
    server.fail_next(*[Fault(delay_seconds=0.1)] * 5)
    await asyncio.gather(*(model.ask("", "Where?", City, meter=m) for m in [first, second] * 2 + [first]))
    assert server.most_at_once == 2
    assert (first.usage, second.usage) == (ModelUsage(3, 300, 60), ModelUsage(2, 200, 40))


async def test_fields_that_an_endpoint_refuses_are_dropped_for_good(server, open_model):
    def picky(request):
        for name in ("max_tokens", "temperature", "response_format"):
            if name in request.body:
                return Fault(status=400, message=f"Unsupported parameter: '{name}'")
        return {"name": "Oslo"}

    server.reply("City", picky)
    model = open_model(max_attempts=1)
    await model.ask("", "Where?", City)
    server.requests.clear()

    assert (await model.ask("", "Where?", City, max_tokens=50)).name == "Oslo"
    [request] = server.requests
    assert request.body["max_completion_tokens"] == 50


async def test_a_prompt_that_is_too_long_does_not_lift_the_token_limit(server, open_model):
    server.fail_next(Fault(status=400, message="max_tokens and the prompt exceed the context length"))
    with pytest.raises(ProviderUnavailable, match="1 attempt: it answered HTTP 400"):
        await open_model().ask("", "Where?", City)


async def test_a_cut_off_reply_gets_more_room(server, open_model):
    server.fail_next(CUT_OFF)
    await open_model(max_output_tokens=900).ask("", "Where?", City, max_tokens=50)
    assert [request.body["max_tokens"] for request in server.requests] == [50, 900]


async def test_wrapping_and_unstorable_characters_are_removed(server, open_model):
    server.fail_next(Fault(content='<think>{hm}</think>\n```json\n{"name": "Os\\ud800\\u0000lo"}\n```'))
    assert await open_model(max_attempts=1).ask("", "Where\udc00?", City) == City(name="Oslo")


async def test_graphiti_calls_share_our_limits(server, open_model):
    meter = UsageMeter()
    client = open_model(max_output_tokens=900).graphiti_client(meter, "A note.")
    server.fail_next(WRONG_SCHEMA)
    messages = [Message(role="system", content="Be brief."), Message(role="user", content="Where?")]
    assert await client.generate_response(messages, City, max_tokens=16384) == {"name": "Oslo"}
    assert meter.usage.calls == 2
    assert server.requests[0].body["max_tokens"] == 900
    assert "A note." in server.requests[0].prompt


@pytest.mark.parametrize(("provider", "package"), [("anthropic", "anthropic"), ("gemini", "google.genai")])
async def test_a_missing_extra_says_what_to_install(open_model, monkeypatch, provider, package):
    monkeypatch.delitem(sys.modules, f"app.providers.llm.{provider}_backend", raising=False)
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(StartupError, match=rf"memory-sidecar\[{provider}\]"):
        open_model(provider)


def test_neither_an_address_nor_a_key_stops_the_start():
    with pytest.raises(StartupError, match="needs MEMORY_LLM_BASE_URL"):
        open_language_model(LlmConfig(model="small"))


def test_the_key_is_not_printed():
    assert "k3y" not in repr(LlmConfig(model="small", api_key="k3y"))
