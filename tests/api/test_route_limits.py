import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.api.json_shape import MAX_DEPTH, MAX_FIELDS, JsonShape
from app.api.route_limits import largest_body
from app.api.schemas.search import FactSearchInput
from app.domain.model.errors import InvalidRequest
from tests.support.memory import ok, refused

JSON = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}


def wide(count, value=0):
    return {f"f{number}": value for number in range(count)}


def feed(value, chunk_bytes, encoding="utf-8"):
    body, shape = json.dumps(value, ensure_ascii=False).encode(encoding), JsonShape()
    for start in range(0, len(body), chunk_bytes):
        shape.feed(body[start : start + chunk_bytes])


def test_the_largest_search_fits_its_route_and_a_larger_body_does_not(memory):
    astral = "\U00020000"  # Twelve bytes as JSON.
    body = {"query": astral * 10_000, "tags": [astral * 198 + f"{number:02}" for number in range(100)]}
    ok(memory.http.post("/v1/facts/search", content=json.dumps(body, indent=8), headers=JSON))
    padded = b'{"query": "Acme"}' + b" " * largest_body(FactSearchInput)
    for content in (padded, iter([padded])):  # With a declared length, and without.
        response = memory.http.post("/v1/facts/search", content=content, headers=JSON)
        assert "this route's limit" in refused(response, 413, "too_large")


@pytest.mark.parametrize(
    "path", ["/v1/facts/search", "/v1/episodes", "/v1/episodes/bulk", "/v1/keys", "/mcp"]
)
def test_very_many_unknown_fields_are_refused_before_parsing(memory, path):
    unfinished = json.dumps({"episodes": [wide(5_000)]})[:-9]  # A parser would report this instead.
    response = memory.http.post(path, content=unfinished, headers=JSON)
    assert "over 1,000 fields" in refused(response, 422, "invalid_request")


@settings(max_examples=25)
@given(st.text('"\\{}:é∢', max_size=6), st.integers(4, 3_000), st.sampled_from(["utf-8", "utf-16"]))
def test_only_an_objects_own_fields_count_however_the_body_is_cut(text, chunk_bytes, encoding):
    inner = {text: text * 3}
    widest = wide(MAX_FIELDS - 1) | {"last": [inner, inner, ":" * 2_000, text]}
    feed([inner, widest, inner], chunk_bytes, encoding)
    with pytest.raises(InvalidRequest, match="over 1,000 fields"):
        feed([inner, widest | {"more": inner}], chunk_bytes, encoding)


@pytest.mark.parametrize("chunk_bytes", [7, 10_000])
def test_objects_that_are_nested_too_deeply_are_refused(chunk_bytes):
    value = 0
    for _ in range(MAX_DEPTH - 1):
        value = {"a": value}
    feed(value, chunk_bytes)
    with pytest.raises(InvalidRequest, match="nested over 100"):
        feed({"a": {"a": {"a": value}}}, chunk_bytes)


def test_a_large_body_is_refused_in_the_same_words_and_order_as_a_small_one(memory):
    def post(caller, padding, query=""):
        episodes = [{"content": "x" * padding}, {"content": "Dana left.", "kind": "poem"}]
        return caller.http.post(f"/v1/episodes/bulk{query}", json={"episodes": episodes})

    for query in ("", "?wait=perhaps"):
        small, large = (refused(post(memory, size, query), 422, "invalid_request") for size in (1, 50_000))
        assert large == small
        assert "kind" in large
        assert ("wait" in large) is bool(query)
    refused(post(memory.as_agent("read"), 50_000), 403, "forbidden")


def test_a_large_conversation_is_stored_once(memory):
    messages = [{"role": "user", "content": f"Turn {number}.".ljust(6_000)} for number in range(3)]
    assert len(ok(memory.http.post("/v1/messages", json={"messages": messages}), 202)["jobs"]) == 3
