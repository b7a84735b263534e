"""Embedding and reranking servers that take few inputs in a call."""

import pytest

from app.domain.model.errors import ProviderUnavailable
from app.providers.http_embedder import HttpEmbedder
from app.providers.http_reranker import HttpReranker
from tests.support.scripted_llm import Fault

NUMBERS = [str(number) for number in range(70)]


@pytest.fixture
async def embedder(server):
    embedder = HttpEmbedder(server.base_url, "small", None, 5)
    embedder.dimension = 2
    yield embedder
    await embedder.close()


@pytest.fixture
async def reranker(server):
    reranker = HttpReranker(server.base_url, "small", None, 5)
    yield reranker
    await reranker.close()


def embeddings(limit, status):
    def reply(body):
        if len(body["input"]) > limit or "too long" in body["input"]:
            return Fault(status=status)
        return {"data": [{"embedding": [int(text), 1]} for text in body["input"]]}

    return reply


@pytest.mark.parametrize(("limit", "status", "calls"), [(32, 413, 3), (10, 400, 9), (1, 422, 70)])
async def test_the_batch_size_that_works_is_found_and_kept(server, embedder, limit, status, calls):
    server.on_embeddings = embeddings(limit, status)
    vectors = await embedder.embed(NUMBERS)
    assert [round(x / y) for x, y in vectors] == list(range(70))
    server.requests.clear()
    await embedder.embed(NUMBERS)
    assert len(server.requests) == calls


async def test_a_text_that_is_rejected_does_not_shrink_later_batches(server, embedder):
    server.on_embeddings = embeddings(32, 413)
    with pytest.raises(ProviderUnavailable, match="HTTP 413"):
        await embedder.embed([*NUMBERS[:20], "too long"])
    server.requests.clear()
    await embedder.embed(NUMBERS[:32])
    assert len(server.requests) == 1


async def test_a_cohere_style_reranker_gets_documents_in_one_call(server, reranker):
    server.on_rerank = lambda body: {
        "results": [{"index": n, "relevance_score": int(text)} for n, text in enumerate(body["documents"])]
    }
    assert await reranker.score("query", NUMBERS) == list(range(70))
    assert len(server.requests) == 1


async def test_teis_reranker_gets_texts_in_batches(server, reranker):
    def tei(body):
        if "texts" not in body:
            return Fault(status=422, message="missing field `texts`")
        if len(body["texts"]) > 32:
            return Fault(status=413)
        return [{"index": n, "score": int(text)} for n, text in enumerate(body["texts"])][::-1]

    server.on_rerank = tei
    for _ in range(2):
        assert await reranker.score("query", NUMBERS) == list(range(70))
    assert len(server.requests) == 1 + 2 * 3
