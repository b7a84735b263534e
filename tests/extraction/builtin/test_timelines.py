import pytest

from tests.extraction.samples import day


@pytest.mark.parametrize(
    ("text", "state"),
    [
        ("Dana lives in Oslo.", "LIVES_IN"),
        ("Acme is based in Oslo.", "LIVES_IN"),
        ("Dana works for Acme.", "WORKS_AT"),
        ("Dana now works at Globex.", "WORKS_AT"),
        ("Ana and Ben own Acme.", "OWNS"),
        ("Acme's CEO is now Lee.", "HAS_CEO"),
        ("Dana visited Oslo.", None),
        ("Dana no longer works at Acme.", None),
        ("Dana might live in Oslo.", None),
        ("Ben heard that Dana lives in Oslo.", None),
    ],
)
def test_only_what_holds_is_a_state(facts_of, text, state):
    assert facts_of(text)[0].state == state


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
