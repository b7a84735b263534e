"""A fact comes back from its stored form whole, and is stored without repeating itself."""

from contextlib import closing
from dataclasses import fields, replace
from datetime import UTC, datetime

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from app.domain.model.records import Evidence, Fact, Version, new_uuid
from app.domain.model.tracked_fact import TrackedFact
from app.store.graph import lookup_tokens
from app.store.graph.codec import fact_properties
from app.store.graph.fact_codec import VIEW_COLUMNS, tracked_of, view_of
from benchmarks.service import wait_until
from tests.domain.drafts import Group
from tests.support.exports import export, records, sealed, upload
from tests.support.memory import Memory, ok, store_client, texts, triple
from tests.support.stored_facts import row_of

# Few values, so that a field often equals the one that it usually repeats, and often does not.
MOMENTS = [datetime(2024, 1, 1, tzinfo=UTC), datetime(2025, 6, 1, 12, 0, 0, 5, tzinfo=UTC)]
WORDS = ["", "a", 'Dana’s "東京" \\']
VALUES = {
    datetime: st.sampled_from(MOMENTS),
    str: st.sampled_from(WORDS),
    int: st.integers(0, 2),
    float: st.sampled_from([0.5, 1.0]),
}


def any_value(annotation):
    """Like `from_type`, but with every field of a dataclass drawn, and only from `VALUES`."""
    origin, arguments = getattr(annotation, "__origin__", None), getattr(annotation, "__args__", ())
    if hasattr(annotation, "__value__"):
        return any_value(annotation.__value__)
    if hasattr(annotation, "__dataclass_fields__"):
        return st.builds(annotation, **{field.name: any_value(field.type) for field in fields(annotation)})
    if origin is dict:
        return st.dictionaries(*map(any_value, arguments), max_size=2)
    if origin is list or ... in arguments:
        least = int(arguments[0] is Evidence)
        return st.lists(any_value(arguments[0]), min_size=least, max_size=2).map(origin)
    if origin is tuple:
        return st.tuples(*map(any_value, arguments))
    if arguments:
        return st.one_of(*map(any_value, arguments))
    return VALUES[annotation] if annotation in VALUES else st.from_type(annotation)


@settings(max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(any_value(TrackedFact))
def test_any_fact_and_its_view_are_read_as_they_were_written(fact):
    read, view = tracked_of(row_of(fact)), view_of(row_of(fact, VIEW_COLUMNS))
    assert (read, view) == (fact, fact.view())
    # Equality passes over an ending's authority, and takes 1 for True.
    assert [ending.authority for ending in read.endings] == [ending.authority for ending in fact.endings]
    assert repr(view.metadata) == repr(read.metadata) == repr(fact.metadata)
    assert vars(view).keys() == {field.name for field in fields(Fact)}
    assert all(type(version) is Version for version in read.history)


def test_a_plain_fact_repeats_none_of_graphitis_properties():
    fact = Group().say("Oslo")
    fact = replace(fact, subject=replace(fact.subject, uuid=new_uuid()))
    properties = fact_properties(fact)
    stored = properties["card"] + properties["record"]
    repeated = (fact.uuid, fact.text, fact.subject.uuid, *fact.episode_uuids, str(fact.created_at.date()))
    assert not [value for value in repeated if value in stored]


def test_a_search_returns_texts_whole_whatever_control_characters_they_hold(memory):
    stated = ["Dana packs\x1fboxes.", "Dana packs\nbags.", "Dana packs crates."]
    facts = memory.add_facts(*stated)
    assert sorted(texts(facts)) == sorted(stated)
    assert sorted(memory.search("Dana packs"), key=str) == sorted(facts, key=str)
    memory.delete(f"/v1/facts/{facts[texts(facts).index(stated[0])]['uuid']}")
    assert sorted(texts(memory.search("Dana packs"))) == stated[1:]


def with_equal_tokens(token_of):
    """Return two numbers whose tokens are the same."""
    seen = {}
    for number in range(100_000):
        if (first := seen.setdefault(token_of(number), number)) != number:
            return first, number
    raise AssertionError("Every number has tokens of its own")


def test_facts_that_share_their_identity_tokens_stay_apart(memory):
    known = memory.add_fact(triple("Acme", "SENT", "Dana"))
    ends = known["source_entity"]["uuid"], "SENT", known["target_entity"]["uuid"]
    numbers = with_equal_tokens(lambda number: lookup_tokens.identity((*ends, f"parcel {number}")))
    facts = [triple("Acme", "SENT", "Dana") | {"content": f"parcel {number}"} for number in numbers]
    first, second, again = (memory.add_fact(fact) for fact in (*facts, facts[0]))
    assert (second["episode_count"], again["uuid"], again["episode_count"]) == (1, first["uuid"], 2)


def test_statements_that_share_their_tokens_are_listed_and_approved_apart(memory, new_memory):
    source = new_memory()
    source.add_facts("Dana likes tea.", "Omar likes milk.")
    lines = records(export(source))
    numbers = with_equal_tokens(lambda number: lookup_tokens.statement(str(number)))
    for line, number in zip((line for line in lines if line.get("type") == "fact"), numbers, strict=True):
        line["record"]["statement_uuid"] = str(number)
    ok(upload(memory, sealed(lines)))
    first, second = memory.all("/v1/facts", one_per_statement=True, limit=1)
    memory.post(f"/v1/facts/{first['uuid']}/approve")
    assert not memory.get(f"/v1/facts/{second['uuid']}")["approved"]


def test_a_fact_and_its_links_share_their_strings_until_they_are_deleted(own_service):
    service = own_service()

    def shared():
        with store_client(service) as store:
            return store.execute_command("GRAPH.INFO", "ObjectPool")[1][0][1]

    with closing((memory := Memory(service, "acme")).http):
        job = memory.add("Dana works at Acme.", reference_time="2024-01-01T00:00:00Z")
        assert shared() == 3  # The group's id, and when it was said and stored.
        memory.delete(f"/v1/episodes/{job['episode_uuid']}")
        wait_until(lambda: shared() == 0)
