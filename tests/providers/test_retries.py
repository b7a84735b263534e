import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import httpx
import pytest

from app.domain.errors import ProviderUnavailable
from app.providers import retries
from app.providers.retries import post_json, retry_after_seconds
from tests.support.scripted_llm import Fault, ScriptedLlm


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(retries, "FIRST_PAUSE_SECONDS", 0)
    with ScriptedLlm() as scripted:
        scripted.on_rerank = lambda body: {"echo": body["query"]}
        yield scripted


async def rerank(server, timeout=5.0):
    async with httpx.AsyncClient(timeout=timeout) as client:
        return await post_json(client, f"{server.base_url}/rerank", {"query": "secret"}, what="the reranker")


async def test_passing_faults_are_retried(server):
    server.fail_next(Fault(status=503), Fault(body="<html>"))
    assert await rerank(server) == {"echo": "secret"}
    assert len(server.requests) == 3


async def test_retry_after_is_waited_for(server):
    server.fail_next(Fault(status=429, headers={"Retry-After": "0.3"}))
    started = time.monotonic()
    await rerank(server)
    assert time.monotonic() - started >= 0.3


async def test_the_last_failure_is_named_without_the_providers_words(server):
    last = Fault(status=429, headers={"Retry-After": "7"}, message="secret")
    server.fail_next(Fault(status=500), Fault(status=500), last)
    with pytest.raises(ProviderUnavailable) as caught:
        await rerank(server)
    assert caught.value.detail == "The reranker failed after 3 attempts: it answered HTTP 429."
    assert caught.value.retry_after_seconds == 7


async def test_a_refused_key_is_not_retried(server):
    server.fail_next(Fault(status=401))
    with pytest.raises(ProviderUnavailable, match="1 attempt: it answered HTTP 401; check the API key"):
        await rerank(server)


async def test_a_slow_provider_meets_the_deadline(server):
    server.fail_next(*[Fault(delay_seconds=30)] * 3)
    with pytest.raises(ProviderUnavailable, match="3 attempts: it timed out"):
        await rerank(server, timeout=0.1)


async def test_a_failed_connection_is_reported(server):
    def refuse(request):
        raise httpx.ConnectError("refused")

    async with httpx.AsyncClient(transport=httpx.MockTransport(refuse)) as client:
        with pytest.raises(ProviderUnavailable, match="2 attempts: it could not be reached"):
            await post_json(client, server.base_url, {}, what="the reranker", attempts=2)


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("2", 2), ("86400", 60), ("-1", 0), ("Mon, 01 Jan 2001 00:00:00 GMT", 0), ("soon", None), ("nan", None)],
)
def test_retry_after_is_read_and_capped(header, seconds):
    assert retry_after_seconds(header) == seconds


def test_retry_after_may_be_a_date():
    header = format_datetime(datetime.now(UTC) + timedelta(seconds=30), usegmt=True)
    assert retry_after_seconds(header) == pytest.approx(30, abs=2)
