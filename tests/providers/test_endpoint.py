import httpx
import pytest

from app.domain.model.errors import ProviderUnavailable, StartupError
from app.providers.endpoint import Endpoint
from app.providers.http_embedder import HttpEmbedder
from app.providers.http_reranker import HttpReranker
from app.providers.llm.config import LlmConfig
from app.providers.llm.model import open_language_model
from tests.support.scripted_llm import Fault

OPENERS = {
    "EMBEDDING": lambda url, key: HttpEmbedder(url, "small", key, 5),
    "RERANKER": lambda url, key: HttpReranker(url, "small", key, 5),
    "LLM": lambda url, key: open_language_model(LlmConfig(model="small", base_url=url, api_key=key)),
}


async def rerank(server, timeout=5.0):
    server.on_rerank = lambda body: {"echo": body["query"]}
    endpoint = Endpoint(server.base_url, "/rerank", None)
    try:
        return await endpoint.call({"query": "secret"}, what="The reranker", timeout_seconds=timeout)
    finally:
        await endpoint.close()


async def test_passing_faults_are_retried(server):
    server.fail_next(Fault(status=503), Fault(body="<html>"))
    assert await rerank(server) == {"echo": "secret"}
    assert len(server.requests) == 3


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


async def test_a_failed_connection_is_reported(server, monkeypatch):
    async def refuse(*_):
        raise httpx.ConnectError("refused")

    monkeypatch.setattr(httpx.AsyncHTTPTransport, "handle_async_request", refuse)
    with pytest.raises(ProviderUnavailable, match="3 attempts: it could not be reached"):
        await rerank(server)


@pytest.mark.parametrize(
    ("base_url", "url"),
    [
        ("http://models/v1/", "http://models/v1/rerank"),
        ("http://models/v1/rerank", "http://models/v1/rerank"),
        ("http://rerank", "http://rerank/rerank"),
        ("http://models/a%2Fb?api-version=2", "http://models/a%2Fb/rerank?api-version=2"),
    ],
)
def test_the_route_goes_at_the_end_of_the_path(base_url, url):
    assert str(Endpoint(base_url, "/rerank", None).url) == url


@pytest.mark.parametrize("provider", OPENERS)
@pytest.mark.parametrize(
    ("url", "key", "setting"),
    [
        ("models/v1", None, "BASE_URL"),
        ("http://", None, "BASE_URL"),
        ("http://127.0.0.1:port", None, "BASE_URL"),
        ("http://127.0.0.1", "k3y\n", "API_KEY"),
        ("http://127.0.0.1", "“k3y”", "API_KEY"),
    ],
)
def test_an_unusable_address_or_key_stops_the_start(provider, url, key, setting):
    with pytest.raises(StartupError, match=f"MEMORY_{provider}_{setting}"):
        OPENERS[provider](url, key)


@pytest.mark.parametrize(
    ("query", "key", "azure_key"),
    [
        ("?api-version=2024-10-21", "k3y", "k3y"),
        ("?api-version=1", "an.entra.token", None),
        ("", "k3y", None),
    ],
)
async def test_azure_also_gets_its_key_in_its_own_header(server, query, key, azure_key):
    endpoint = Endpoint(f"{server.origin}/openai/deployments/small{query}", "/embeddings", key)
    await endpoint.post_once({})
    await endpoint.close()
    sent = server.requests[0].headers
    assert (sent["authorization"], sent.get("api-key")) == (f"Bearer {key}", azure_key)
