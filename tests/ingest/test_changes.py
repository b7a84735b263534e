import json
from itertools import permutations

import pytest

from tests.support.memory import texts

JANUARY, MARCH, JUNE = "2024-01-10", "2024-03-10", "2024-06-10"


def tell(memory, said, when, **more):
    """Store a text, or a chat turn given as (speaker, text), and return its facts."""
    speaker, content = said if isinstance(said, tuple) else (None, said)
    chat = {"kind": "message", "speaker": speaker} if speaker else {}
    return memory.add(content, reference_time=when, **chat, **more)["edges"]


def now(memory, facts, field):
    return {memory.fact(fact)[field] for fact in facts}


def successor_text(memory, facts, field):
    (uuid,) = now(memory, facts, field)
    return uuid and memory.fact({"uuid": uuid})["fact"]


@pytest.mark.parametrize("arrival", ["in order", "reversed", "in one batch"])
@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Acme's plan is Starter.", "Acme's plan changed to Enterprise."),
        ("Edith takes warfarin 3mg at night.", "Edith no longer takes warfarin."),
        ("Omar Haddad works at Globex in Berlin.", "Omar Haddad now works at Initech in Paris."),
    ],
)
def test_a_worded_change_ends_every_fact_of_the_earlier_statement(memory, earlier, later, arrival):
    episodes = [{"content": earlier, "reference_time": JANUARY}, {"content": later, "reference_time": JUNE}]
    if arrival == "in one batch":
        memory.add_all(episodes)
    else:
        for episode in episodes if arrival == "in order" else reversed(episodes):
            memory.add(**episode)
    old = [fact for fact in memory.all("/v1/facts") if fact["fact"] == earlier]
    assert {fact["invalid_at"] for fact in old} == {f"{JUNE}T00:00:00Z"}
    assert successor_text(memory, old, "superseded_by") == later
    assert set(texts(memory.post("/v1/recall", query=earlier)["facts"])) == {later}


def test_the_answer_gives_the_new_account(memory):
    tell(memory, "Brindlecote Freight's bank account is 7730019942.", JANUARY)
    tell(memory, "Brindlecote Freight's bank account changed to 5501287736.", JUNE)
    answer = memory.post("/v1/answer", query="What is Brindlecote Freight's bank account?")["answer"]
    assert "5501287736" in answer
    assert "7730019942" not in answer


def test_a_speaker_can_take_back_a_liking(memory):
    old = tell(memory, ("Nora", "I like drinking cola."), JANUARY)
    tell(memory, ("Nora", "I do not like cola anymore."), JUNE)
    assert now(memory, old, "status") == {"ended"}


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("The gateway timeout is 30 seconds.", "The gateway timeout is 10 seconds."),
        ("Edith takes metformin 500mg twice a day.", "Dr Okoro upped her metformin to 1000mg twice a day."),
    ],
)
def test_a_likely_change_links_and_ends_nothing(memory, earlier, later):
    old, new = tell(memory, earlier, JANUARY), tell(memory, later, JUNE)
    assert now(memory, old, "status") == {"current"}
    assert successor_text(memory, old, "outdated_by") in texts(new)
    assert memory.search(earlier)[0]["fact"] in texts(new)


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_each_value_points_at_the_next_in_any_order_of_arrival(memory, order):
    said = [
        (f"The gateway timeout is {n} seconds.", when) for n, when in ((30, JANUARY), (20, MARCH), (10, JUNE))
    ]
    stored = {index: tell(memory, *said[index]) for index in order}
    assert [successor_text(memory, stored[index], "outdated_by") for index in range(3)] == [
        said[1][0],
        said[2][0],
        None,
    ]


def test_a_value_that_is_said_again_is_current_again(memory):
    first = tell(memory, "The gateway timeout is 30 seconds.", JANUARY)
    second = tell(memory, "The gateway timeout is 10 seconds.", MARCH)
    tell(memory, "The gateway timeout is 30 seconds.", JUNE)
    assert now(memory, first, "outdated_by") == {None}
    assert successor_text(memory, second, "outdated_by") == first[0]["fact"]


def test_an_announced_change_takes_effect_on_its_day(memory):
    old = tell(memory, "The day rate is $400.", JANUARY)
    tell(memory, "Effective 1 July, the day rate is $450.", JUNE)
    assert now(memory, old, "invalid_at") == {"2024-07-01T00:00:00Z"}


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Ember uses Snowflake.", "Ember now uses Slack for support."),
        (("Nora", "I live in Bergen."), ("Nora", "> I moved to Madrid.")),
        (("Nora", "I live in Bergen."), ("Nora", 'Omar wrote: "I moved to Madrid."')),
        (("Nora", "I live in Bergen."), ("Nora", 'Omar wrote: "Big news. I moved to Madrid. Come soon."')),
        (("Nora", "I live in Bergen."), ("Nora", 'Translate: "I moved to Madrid."')),
        (("user", "I live in Bergen."), ("assistant", "The user moved to Madrid.")),
        ("Dana Ortiz lives in Oslo.", ("Nora", "My daughter Dana moved to Leeds.")),
        ("The VAT rate is 20%.", "In 2010 the VAT rate rose to 17.5%."),
    ],
)
def test_a_look_alike_leaves_the_earlier_statement_alone(memory, earlier, later):
    old = tell(memory, earlier, JANUARY)
    tell(memory, later, JUNE)
    assert now(memory, old, "invalid_at") == now(memory, old, "outdated_by") == {None}


def test_two_users_called_user_are_two_people(memory):
    first, second = (memory.as_agent("read", "write", user_id=user_id) for user_id in ("u1", "u2"))
    bergen = tell(first, ("user", "I live in Bergen."), JANUARY)
    tell(second, ("user", "I moved to Madrid."), MARCH)
    assert now(memory, bergen, "invalid_at") == now(memory, bergen, "outdated_by") == {None}
    tell(first, ("user", "I moved to Lyon."), JUNE)
    assert now(memory, bergen, "status") == {"ended"}


@pytest.mark.parametrize("later", ["Acme's plan changed to Enterprise.", "Acme's plan is Enterprise."])
def test_lower_authority_only_opens_a_conflict(memory, later):
    old = tell(memory, "Acme's plan is Starter.", JANUARY, source="application")
    tell(memory.as_agent("read", "write"), later, JUNE)
    assert now(memory, old, "invalid_at") == now(memory, old, "outdated_by") == {None}
    (conflict,) = memory.all("/v1/conflicts")
    assert texts(conflict["facts"]) == ["Acme's plan is Starter.", later]


def test_external_facts_take_part_unless_they_are_of_other_records(memory):
    def price(amount, record):
        return {
            "content": f"The unit price is now ${amount}.",
            "external_refs": [{"system": "erp", "id": record}],
        }

    first = memory.add_fact(price(5, "a"), reference_time=JANUARY)
    memory.add_fact(price(6, "b"), reference_time=MARCH)
    assert memory.fact(first)["status"] == "current"
    last = memory.add_fact(price(7, "a"), reference_time=JUNE)
    assert memory.fact(first)["superseded_by"] == last["uuid"]


@pytest.mark.parametrize("reverse", [False, True])
def test_a_record_seen_again_ends_only_its_own_changed_field(memory, reverse):
    seen = [("VR-3317", "open", JANUARY), ("VR-3302", "open", JANUARY), ("VR-3317", "paid", JUNE)]
    for number, state, when in reversed(seen) if reverse else seen:
        record = {"invoice_number": number, "vendor": "Vantrell Resins", "state": state}
        memory.add(json.dumps(record), kind="json", reference_time=when)
    (ended,) = {fact["fact"] for fact in memory.all("/v1/facts") if fact["status"] == "ended"}
    assert "VR-3317" in ended
    assert "open" in ended


def test_a_partial_update_outdates_a_record_without_losing_its_other_fields(memory):
    old = memory.add('{"sku": "LMP-882", "weight": 3, "on_hand": 64}', kind="json", reference_time=JANUARY)[
        "edges"
    ]
    memory.add('{"sku": "LMP-882", "on_hand": 9}', kind="json", reference_time=JUNE)
    assert now(memory, old, "status") == {"current"}
    assert "on hand = 9" in successor_text(memory, old, "outdated_by")


def test_a_record_read_many_times_in_one_batch_forms_a_timeline(memory):
    readings = [{"sku": "LMP-882", "on_hand": count} for count in (5, 4, 3, 2)]
    memory.add_all(
        {"content": json.dumps(reading), "kind": "json", "reference_time": f"2024-01-0{day}"}
        for day, reading in enumerate(readings, 1)
    )
    spans = {
        (fact["valid_at"][9], fact["invalid_at"] and fact["invalid_at"][9])
        for fact in memory.all("/v1/facts")
    }
    assert spans == {("1", "2"), ("2", "3"), ("3", "4"), ("4", None)}


def test_a_sentence_outdates_a_field_of_a_record_in_its_batch(memory):
    record = {"account_id": "AC-7", "name": "Tarn Hotels", "type": "trade", "account_manager": "Fenna Droz"}
    later = "Zoran Pell is now the account manager for Tarn Hotels."
    old, _ = memory.add_all(
        [
            {"content": json.dumps(record), "kind": "json", "reference_time": JANUARY},
            {"content": later, "reference_time": JUNE},
        ]
    )
    stale = [fact for fact in old["edges"] if "Fenna" in fact["fact"]]
    assert successor_text(memory, stale, "outdated_by") == later


def test_a_rule_that_differs_only_in_a_value_opens_a_conflict(memory):
    rules = [f"Invoices over ${amount} need the CFO's approval." for amount in ("10,000", "15,000")]
    for rule in (*rules, "Refunds over $500 need the CFO's approval."):
        memory.add(rule, source="approved_rule")
    (conflict,) = memory.all("/v1/conflicts")
    assert sorted(texts(conflict["facts"])) == rules
    assert {fact["status"] for fact in memory.all("/v1/facts")} == {"current"}


def test_yesterday_is_the_senders(memory):
    facts = tell(memory, ("Nora", "I moved to Denver yesterday."), "2026-04-22T22:30:00-04:00")
    assert {fact["valid_at"] for fact in facts} == {"2026-04-21T00:00:00Z"}


def test_until_includes_its_last_day(memory):
    tell(memory, ("Nora", "I work at Contoso until 31 December 2026."), JANUARY)
    assert memory.search("Where does Nora work?", as_of="2026-12-31T18:00:00Z")
    assert not memory.search("Where does Nora work?", as_of="2027-01-01T00:00:00Z")


def test_a_question_about_a_day_finds_that_day(memory):
    tell(memory, "The billing export failed.", "2024-03-18T09:00:00Z")
    tell(memory, "The office plants were watered.", "2024-05-02T09:00:00Z")
    assert texts(memory.search("What happened on March 18, 2024?"))[:1] == ["The billing export failed."]
