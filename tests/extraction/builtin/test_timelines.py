import pytest

from app.domain.model.records import Change
from tests.extraction.samples import day


@pytest.mark.parametrize(
    ("text", "state", "change"),
    [
        ("Dana lives in Oslo.", "LIVES_IN", Change.NONE),
        ("Acme is based in Oslo.", "LIVES_IN", Change.NONE),
        ("Dana works for Acme.", "WORKS_AT", Change.NONE),
        ("Ana and Ben own Acme.", "OWNS", Change.NONE),
        ("Dana moved to Oslo.", "LIVES_IN", Change.REPLACES),
        ("Acme has relocated to Austin, Texas.", "LIVES_IN", Change.REPLACES),
        ("Dana now works at Globex.", "WORKS_AT", Change.REPLACES),
        ("Dana reports to Omar now.", "REPORTS_TO", Change.REPLACES),
        ("Acme switched to Postgres.", "USES", Change.REPLACES),
        ("Acme's CEO is now Lee.", "HAS_CEO", Change.REPLACES),
        ("Dana no longer works at Acme.", "WORKS_AT", Change.NEGATES),
        ("Dana left Acme.", "WORKS_AT", Change.NEGATES),
        ("Acme stopped using Jenkins.", "USES", Change.NEGATES),
        ("Acme switched from Jenkins to Buildkite.", "USES", Change.NEGATES),
        ("Dana doesn't own Acme anymore.", "OWNS", Change.NEGATES),
        ("Dana is no longer CEO of Acme.", "IS_CEO_OF", Change.NEGATES),
        ("Dana visited Oslo.", None, Change.NONE),
    ],
)
def test_states_and_plain_changes(facts_of, text, state, change):
    first, *others = facts_of(text)
    assert (first.state, first.change) == (state, change)
    assert all(fact.change is Change.NONE for fact in others)


@pytest.mark.parametrize(
    "text",
    [
        "Has Dana moved to Oslo?",
        "Dana might move to Oslo.",
        "Dana plans to move to Oslo.",
        "Dana is moving to Oslo next month.",
        "If Dana moved to Oslo, Ben would follow.",
        "Ben heard that Dana moved to Oslo.",
        "Dana has not moved to Oslo.",
        "Dana never stopped using Vim.",
        "Dana moved the meeting to Oslo.",
        "Dana moved to Marketing.",
        "Dana's sister moved to Oslo.",
        "Dana now also works at Globex.",
        "Dana now likes tea.",
        "Alice met Priya. She moved to Oslo.",
    ],
)
def test_ends_nothing_when_unsure(facts_of, text):
    assert {fact.change for fact in facts_of(text)} == {Change.NONE}


@pytest.mark.parametrize(
    ("text", "valid_at", "invalid_at"),
    [
        ("Dana has lived in Oslo since March 2024.", day(2024, 3), None),
        ("Yesterday Dana moved to Oslo.", day(2024, 6, 11), None),
        ("Dana moved to Oslo today.", None, None),
        ("Dana worked at Acme from 2019 to 2021.", day(2019, 1), day(2021, 1)),
        ("Dana works at Acme until December 2025.", None, day(2026, 1)),
        ("Dana works at Acme until 31 December 2026.", None, day(2027, 1)),
        ("Dana worked at Acme from 3 May 2021 to 9 May 2021.", day(2021, 5, 3), day(2021, 5, 10)),
        ("Dana will visit Oslo next week.", None, None),
    ],
)
def test_times_come_from_the_statement(facts_of, text, valid_at, invalid_at):
    fact = facts_of(text)[0]
    assert (fact.valid_at, fact.invalid_at) == (valid_at, invalid_at)


def test_a_plan_has_a_period(facts_of):
    assert facts_of("Dana will visit Oslo next week.")[0].period == (day(2024, 6, 17), day(2024, 6, 24))


def test_a_dated_state_is_one_fact_so_that_all_of_it_can_end(links_of):
    assert links_of("Dana has lived in Oslo since March 2024.") == ["Dana LIVES_IN Oslo"]
