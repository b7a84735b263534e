import pytest

from app.domain.model.authority import Source
from app.domain.model.proposal import ProposedEntity
from app.domain.model.scope import Actor
from app.domain.rules.draft import Draft
from app.domain.rules.identity import resolve_entity
from app.extraction.builtin.endpoints import names_in
from tests.extraction.samples import WEDNESDAY


def new_draft():
    actor = Actor("test", None, Source.OBSERVATION)
    return Draft(group_id="g", now=WEDNESDAY, actor=actor, next_fact_seq=1, next_entity_seq=1)


def resolved(names):
    """The entity of each name, when each comes in an episode of its own."""
    draft = new_draft()
    return [resolve_entity(draft, *names_in(f"They mentioned {name} twice.")).name for name in names]


@pytest.mark.parametrize(
    "names",
    [
        ["checkout-api", "Checkout API", "checkout_api", "CheckoutAPI"],
        ["Peter Lund", "Peter K. Lund", "Dr. Peter Lund", "P. Lund", "Mr Lund", "Lund"],
        ["Dr. Peter K. Lund", "Peter Lund"],
        ["José García", "Jose Garcia"],
        ["Norvik Freight Ltd", "Norvik Freight", "Norvik Freight Limited", "Norvik"],
        ["order 5512", "Order #5512", "order no. 5512"],
        ["INC-2041", "INC2041"],
        ["Team Red", "Red"],
    ],
)
def test_variants_are_one_entity(names):
    assert set(resolved(names)) == {names[0]}


@pytest.mark.parametrize(
    "names",
    [
        ["Peter K. Lund", "Peter J. Lund"],
        ["Peter Lund", "Mrs Lund"],
        ["Mr Lund", "Mrs Lund"],
        ["Peter Lund", "Paula Lund", "P. Lund"],
        ["Acme Inc", "Acme GmbH"],
        ["Paula", "Paul A"],
        ["Plan B Ventures", "Plan Ventures"],
        ["Postgres 1.23", "Postgres 12.3"],
        ["INV-1-23", "INV-12-3"],
        ["C", "C++", "C#"],
        ["ana.b@example.com", "anab@example.com"],
        ["Lisbon", "Mr Lisbon"],
    ],
)
def test_look_alikes_stay_apart(names):
    assert resolved(names) == names


def test_an_initial_once_given_keeps_another_out():
    assert resolved(["Peter Lund", "Peter K. Lund", "Peter J. Lund", "Dr Peter J. Lund"]) == [
        *["Peter Lund"] * 2,
        *["Peter J. Lund"] * 2,
    ]


def test_a_callers_names_are_exact():
    draft = new_draft()
    assert len({resolve_entity(draft, ProposedEntity(name)) for name in ("user-1", "user_1", "USER-1")}) == 2
