import asyncio
from types import SimpleNamespace

import pytest

from app.access.scopes import service_scope
from app.domain.model.filters import SearchFilter
from app.retrieval.retriever import Retriever
from app.store.vector_walks import VectorWalks
from benchmarks.calls import load
from benchmarks.corpus import Corpus
from benchmarks.inside import inside

INDEX = ("group", "fact_embedding")


async def test_searches_at_once_find_what_each_finds_alone(memory):
    corpus = Corpus(1_000)
    load(memory.http, corpus.episodes())
    async with inside(memory.service) as (groups, embedder):
        graphs, retriever = (
            await groups.open_all([service_scope(memory.group_id)]),
            Retriever(groups, embedder),
        )
        queries = [await retriever.analyse(text) for text in corpus.queries(20)]
        for query in queries:
            alone = await retriever.facts(graphs, query, 10, SearchFilter())
            at_once = await asyncio.gather(
                *(retriever.facts(graphs, query, 10, SearchFilter()) for _ in range(6))
            )
            assert at_once == [alone] * 6


@pytest.mark.parametrize(
    ("replies", "listed", "expected"),
    [
        ([[1, 1, 2], [1, 2, 3]], [], [1, 2, 3]),
        ([[1, 2, 1]], [1], [1, 2, 1]),
        ([[1, 1, 1], [1, 2, 1]], [1], [1, 2, 1]),
        ([[1, 1], [2, 2], [1, 1], [3, 3], [2, 2]], [], [1, 2, 3]),
    ],
    ids=["disturbed once", "also listed", "listed and disturbed", "always disturbed"],
)
async def test_a_walk_is_made_again_while_it_shows_repeats(replies, listed, expected):
    unread = list(replies)

    async def walk():
        return [SimpleNamespace(traits=SimpleNamespace(seq=seq)) for seq in unread.pop(0)]

    assert [found.traits.seq for found in await VectorWalks().undisturbed(INDEX, walk, listed)] == expected
    assert unread == []


async def test_a_stalled_walk_does_not_hold_up_the_next_for_good():
    walks, second_ran = VectorWalks(), asyncio.Event()

    async def stalled():
        await second_ran.wait()
        return []

    async def second():
        second_ran.set()
        return []

    async with asyncio.timeout(60):
        assert await asyncio.gather(walks.undisturbed(INDEX, stalled), walks.undisturbed(INDEX, second)) == [
            [],
            [],
        ]
