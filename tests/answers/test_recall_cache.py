import random
from datetime import UTC, datetime, timedelta

from benchmarks.service import wait_until
from tests.support.memory import ok, state, texts, triple


def recall_with_outcome(memory, **options):
    response = memory.http.post("/v1/recall", json={"query": "Acme pays", "limit": 50, **options})
    return ok(response), response.headers["x-cache"]


def test_the_cache_never_serves_a_deleted_revoked_or_ended_fact(memory):
    rng, held = random.Random(3), {}
    for step in range(30):
        move = rng.choice(["add", "add", "approve", "revoke", "invalidate", "delete"]) if held else "add"
        uuid = rng.choice(sorted(held, key=lambda uuid: held[uuid][0])) if held else None
        if step == 20:
            memory.delete("/v1/group")
            held = {}
        elif move == "add":
            source = rng.choice(["observation", "approved_rule"])
            fact = memory.add_fact(triple("Acme", "PAYS", f"bill {step}"), source=source)
            held[fact["uuid"]] = step, fact["approved"]
        elif move == "delete":
            memory.delete(f"/v1/facts/{uuid}")
            del held[uuid]
        else:
            memory.post(f"/v1/facts/{uuid}/{move}")
            held[uuid] = held[uuid][0], move == "approve"
            if move == "invalidate":
                del held[uuid]
        (first, _), (second, outcome) = recall_with_outcome(memory), recall_with_outcome(memory)
        assert {f["uuid"]: f["approved"] for f in first["facts"]} == {u: item[1] for u, item in held.items()}
        assert (second, outcome) == (first, "hit")


def test_a_cached_fact_gives_way_when_it_ends(memory):
    euros = memory.add_fact(state("Acme", "PAYS_IN", "euros", "2020-01-01"))
    soon = (datetime.now(UTC) + timedelta(seconds=2)).isoformat()
    memory.add_fact(state("Acme", "PAYS_IN", "yen", soon))

    def has_changed():
        began = datetime.now(UTC)
        found = texts(recall_with_outcome(memory, cache={"ttl_seconds": 600})[0]["facts"])
        assert found == ["Acme pays in yen."] or (found == texts([euros]) and began.isoformat() < soon)
        return found != texts([euros])

    wait_until(has_changed, pause_seconds=0.2)


def test_a_ttl_of_zero_bypasses_the_cache(memory):
    outcomes = [recall_with_outcome(memory, cache={"ttl_seconds": ttl})[1] for ttl in (0, 600, 600, 0)]
    assert outcomes == ["bypass", "miss", "hit", "bypass"]
