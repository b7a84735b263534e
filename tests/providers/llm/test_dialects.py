"""Stand-ins that behave as the real providers are documented to."""

import json

import pytest
from graphiti_core.prompts.extract_edges import ExtractedEdges

from app.domain.model.errors import ProviderUnavailable
from app.extraction.llm.prompts import PassageFacts
from tests.providers.llm.city import City
from tests.support.scripted_llm import CUT_OFF, OUTPUT_TOKENS, Fault

OSLO = {"name": "Oslo"}


def quota_error(delay):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay}]
    return {"error": {"code": 429, "message": "Quota", "status": "RESOURCE_EXHAUSTED", "details": details}}


@pytest.mark.parametrize(
    ("provider", "body"), [("gemini", quota_error("123.2s")), ("openai", [quota_error("123.2s")])]
)
async def test_geminis_wait_is_read_from_the_body_and_a_long_one_is_passed_on(
    server, open_model, provider, body
):
    server.fail_next(Fault(status=429, body=json.dumps(body)))
    with pytest.raises(ProviderUnavailable, match="after 1 attempt") as caught:
        await open_model(provider).ask("", "Where?", City)
    assert caught.value.retry_after_seconds == 124


@pytest.mark.parametrize(
    ("fault", "wait"), [(Fault(status=529), 1), (Fault(status=401), None), (CUT_OFF, None)]
)
async def test_only_an_outage_says_when_to_try_again(server, open_model, fault, wait):
    server.fail_next(fault)
    with pytest.raises(ProviderUnavailable) as caught:
        await open_model(max_attempts=1).ask("", "Where?", City)
    assert caught.value.retry_after_seconds == wait


@pytest.mark.parametrize(
    ("refused", "message", "calls"),
    [
        ("tool_choice", 'tool_choice: type "tool" and "any" are not supported for this model.', 2),
        ("output_config", "This model does not support output format.", 3),
    ],
)
async def test_new_and_old_claude_models_are_each_asked_their_way(
    server, open_model, refused, message, calls
):
    server.reply("City", lambda asked: Fault(status=400, message=message) if refused in asked.body else OSLO)
    model = open_model("anthropic", max_attempts=1)
    assert [(await model.ask("", "Where?", City)).name for _ in range(2)] == ["Oslo", "Oslo"]
    assert len(server.requests) == calls


@pytest.mark.parametrize("provider", ["openai", "anthropic", "gemini"])
async def test_the_schema_is_in_the_prompt_for_a_server_that_ignores_the_format(server, open_model, provider):
    await open_model(provider).ask("", "Where?", City)
    assert json.dumps(City.model_json_schema()) in server.requests[0].prompt


def breaks_strict_mode(node):
    if isinstance(node, list):
        return any(map(breaks_strict_mode, node))
    if not isinstance(node, dict):
        return False
    is_open = node.get("type") == "object" and (
        node.get("additionalProperties") is not False or set(node["required"]) != set(node["properties"])
    )
    return (
        is_open
        or "default" in node
        or ("$ref" in node and len(node) > 1)
        or breaks_strict_mode([*node.values()])
    )


@pytest.mark.parametrize("schema", [ExtractedEdges, PassageFacts])
async def test_strict_mode_is_tried_first_with_a_schema_that_it_accepts(server, open_model, schema):
    await open_model().ask("", "Dana joined Acme.", schema)
    sent = server.requests[0].body["response_format"]["json_schema"]
    assert breaks_strict_mode(schema.model_json_schema())
    assert sent["strict"] is True and not breaks_strict_mode(sent["schema"])


async def test_a_server_without_strict_mode_still_gets_the_schema(server, open_model):
    def lax(request):
        is_strict = "strict" in request.body["response_format"]["json_schema"]
        return Fault(status=400, message="Unknown field: strict") if is_strict else OSLO

    server.reply("City", lax)
    model = open_model(max_attempts=1)
    assert [(await model.ask("", "Where?", City)).name for _ in range(2)] == ["Oslo", "Oslo"]
    assert len(server.requests) == 3


async def test_content_may_be_a_list_of_parts(server, open_model):
    parts = [
        {"type": "thinking", "thinking": [{"type": "text", "text": '{"name": "Rome"}?'}]},
        {"type": "text", "text": '{"name": '},
        {"type": "text", "text": '"Oslo"}'},
    ]
    server.fail_next(Fault(body=json.dumps({"choices": [{"message": {"content": parts}}]})))
    assert (await open_model(max_attempts=1).ask("", "Where?", City)).name == "Oslo"


@pytest.mark.parametrize(
    ("asked", "then"), [(OUTPUT_TOKENS - 1, 900), (OUTPUT_TOKENS, OUTPUT_TOKENS)], ids=["reasons", "rambled"]
)
async def test_a_raised_token_limit_is_kept_if_the_reply_needed_it(server, open_model, asked, then):
    model = open_model(max_output_tokens=900)
    server.fail_next(CUT_OFF)
    for _ in range(2):
        await model.ask("", "Where?", City, max_tokens=asked)
    assert [request.body["max_tokens"] for request in server.requests] == [asked, 900, then]
