import pytest

from app.access.scopes import service_scope
from app.store.common_terms import CommonTerms
from benchmarks.inside import inside


@pytest.fixture
async def reopen(memory):
    memory.add_facts(*(f"Parcel {number} is labelled zq7." for number in range(200)))
    async with inside(memory.service) as (groups, _):
        yield lambda: groups.open(service_scope(memory.group_id))


async def test_a_term_is_known_again_once_it_has_proved_common_after_a_deletion(memory, reopen):
    doomed, common = (
        memory.add("Cranes lift containers.", external_facts=[{"content": "Cranes lift."}]),
        CommonTerms(),
    )
    assert await common.measure(await reopen(), ["zq7"]) == {"zq7": 200 / 201}
    memory.delete(f"/v1/episodes/{doomed['episode_uuid']}")
    graph = await reopen()
    assert common.known(graph, ["zq7"]) == {}
    assert await common.measure(graph, ["zq7"]) == common.known(graph, ["zq7"]) == {"zq7": 200 / 201}


async def test_a_term_is_counted_again_when_the_group_has_grown(memory, reopen):
    common = CommonTerms()
    assert await common.measure(await reopen(), ["zq7"]) == {"zq7": 1.0}
    memory.add_facts(*(f"Crane {number} lifts containers." for number in range(50)))
    graph = await reopen()
    assert common.known(graph, ["zq7"]) == {}
    assert await common.measure(graph, ["zq7"]) == {"zq7": 0.8}
