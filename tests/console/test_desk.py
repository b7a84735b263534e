"""Two reviewers at one desk of 2,000 facts."""

import pytest
from playwright.sync_api import expect

from tests.console.desk import NORTHWIND, VENDORS, load_desk
from tests.support.memory import Memory, texts


@pytest.fixture(scope="module")
def desk(service):
    memory = Memory(service, "console-desk")
    load_desk(memory, Memory(service, "console-desk-last-week"))
    assert memory.get("/v1/group")["fact_count"] == 2_000
    return memory


@pytest.fixture(scope="module")
def first(desk):
    return desk.as_agent("read", "approve", agent_id="first-reviewer")


@pytest.fixture(scope="module")
def second(desk):
    return desk.as_agent("read", "write", "approve", agent_id="second-reviewer")


def vendor(desk, name):
    """Return the vendor's uuid, and the texts of its facts as the queue lists them."""
    uuid = desk.get("/v1/entities/completions", prefix=name)["items"][0]["uuid"]
    return uuid, texts(desk.all("/v1/facts", entity_uuid=uuid, order="newest"))


def test_one_vendors_facts_of_today_are_cleared_in_six_actions(console, desk, first):
    uuid, facts = vendor(desk, NORTHWIND)
    console.open(first)
    expect(console.statements).to_have_count(50)
    expect(console.page.get_by_text(NORTHWIND)).to_have_count(0)

    console.combobox("Entity").click()
    console.page.keyboard.type("north")
    console.press("Enter")
    expect(console.page.get_by_role("option", name="Today (12)")).to_have_count(1)
    console.page.get_by_label("Came in").select_option("today")
    expect(console.statements).to_have_text(facts[:12])
    console.page.get_by_label("Select all").check()
    console.button("Approve", console.bulk).click()

    expect(console.toast).to_contain_text("Approved 12 facts")
    expect(console.total).to_have_text("0 facts")
    assert texts(desk.all("/v1/facts", entity_uuid=uuid, reviewed=False, order="newest")) == facts[12:]
    assert texts(desk.all("/v1/facts", entity_uuid=uuid, approved=True, order="newest")) == facts[:12]


def test_filters_narrow_and_count_on_the_server_and_survive_a_reload(console, desk, first):
    console.expects_failed_requests = True
    console.open(first)
    console.page.get_by_label("Text").fill("CREDIT alder")
    expect(console.total).to_have_text("50 facts")
    expect(console.page.get_by_role("option", name="Application (10)")).to_have_count(1)
    console.combobox("Tags").click()
    expect(console.page.get_by_role("listbox").get_by_role("option")).to_have_text(["#mail40", "#erp10"])
    for typed, total in (("#Mail", "40 facts"), ("erp", "10 facts")):
        console.combobox("Tags").fill(typed)
        console.press("Enter")
        expect(console.total).to_have_text(total)
    console.page.reload()
    expect(console.statements).to_have_count(10)
    console.page.get_by_label("Source").select_option("observation")
    console.shows("No fact matches")
    console.combobox("Tags").fill("x" * 201)
    console.press("Enter")
    console.shows("“Tags” should have at most 200 characters")

    console.button("Clear filters").click()
    day = desk.get("/v1/facts", approved=False, limit=1)["items"][0]["created_at"][:10]
    console.page.get_by_label("Came in").select_option("between")
    for label in ("From", "To"):
        console.page.get_by_label(label, exact=True).fill(day)
    expect(console.total).to_have_text("28 facts")
    assert not any("limit=1000" in url for url in console.urls)


def test_a_selection_reaches_past_the_page_and_undo_restores_the_order(console, desk, first):
    facts = texts(desk.all("/v1/facts", text="Birch", order="newest"))
    console.open(first, "review?text=Birch")
    console.page.get_by_label("Select all").check()
    console.button("Select all 200 facts").click()
    expect(console.bulk).to_contain_text("200 selected")
    console.button("Dismiss", console.bulk).click()
    console.shows("No fact matches")
    assert len(desk.all("/v1/facts", text="Birch", reviewed=True, approved=False)) == 200
    console.press("u")
    expect(console.statements).to_have_text(facts)

    console.card(facts[1]).get_by_label("Select").click()
    console.card(facts[4]).get_by_label("Select").click(modifiers=["Shift"])
    console.button("Reject", console.bulk).click()
    console.confirm("Reject", "Duplicates.")
    expect(console.total).to_have_text("196 facts")
    assert texts(desk.all("/v1/facts", text="Birch", status="ended", order="newest")) == facts[1:5]


def test_two_reviewers_do_not_undo_each_other(console, colleague, desk, first, second):
    uuid, facts = vendor(desk, VENDORS[10])
    console.expects_failed_requests = colleague.expects_failed_requests = True
    for tab, reviewer in ((console, first), (colleague, second)):
        tab.open(reviewer, f"review?entity={uuid}")
        expect(tab.statements).to_have_text(facts)
    expect(console.combobox("Entity")).to_have_value(VENDORS[10])

    def decided(tab, verb, text):
        tab.button(verb, tab.card(text)).click()
        expect(tab.card(text)).to_have_count(0)

    # An approval of what the colleague has ended.
    colleague.card(facts[0]).press("e")
    colleague.confirm("End")
    decided(console, "Approve", facts[0])
    expect(console.toast).to_contain_text(
        f"“{facts[0]}” has changed since you saw it (Ended: second-reviewer"
    )

    # An approval of what the colleague has approved leaves nothing to undo.
    decided(colleague, "Approve", facts[1])
    decided(console, "Approve", facts[1])
    expect(console.toast).to_contain_text("(Approved: second-reviewer")
    expect(console.button("Undo")).to_have_count(0)

    # An undo after the colleague has revoked and approved again, which leaves the ETag as it was.
    decided(console, "Approve", facts[2])
    (fact,) = desk.all("/v1/facts", entity_uuid=uuid, text=facts[2])
    for verb in ("revoke", "approve"):
        second.post(f"/v1/facts/{fact['uuid']}/{verb}")
    console.button("Undo").click()
    expect(console.toast).to_contain_text(f"Nothing was done, because “{facts[2]}” has changed")

    # A selection with stale rows is refused whole, and the rest of it stays selected.
    console.page.get_by_label("Select all").check()
    for text in facts[3:5]:
        decided(colleague, "Dismiss", text)
    console.button("Approve", console.bulk).click()
    expect(console.toast).to_contain_text("(Dismissed: second-reviewer")
    expect(console.bulk).to_contain_text("35 selected")
    expect(console.statements).to_have_text(facts[5:])
    assert texts(desk.all("/v1/facts", entity_uuid=uuid, approved=True, order="newest")) == facts[1:3]


def test_a_stale_search_result_is_refreshed_and_not_acted_on(console, desk, second):
    console.expects_failed_requests = True
    console.open(second, f"search?q={VENDORS[15]}")
    expect(console.statements).to_have_count(30)
    rejected, deleted = desk.search(VENDORS[15], max_facts=30)[:2]
    desk.post("/v1/facts/review", uuids=[rejected["uuid"]], decision="reject")
    desk.delete(f"/v1/facts/{deleted['uuid']}")

    console.button("Approve", console.card(rejected["fact"])).click()
    expect(console.toast).to_contain_text("(Rejected: admin")
    expect(console.card(rejected["fact"])).to_contain_text("Never held")
    assert not desk.fact(rejected)["approved"]
    console.card(deleted["fact"]).press("e")
    console.button("End", console.dialog).click()
    expect(console.dialog.get_by_role("alert")).to_contain_text("has been deleted")
    console.confirm("Close")
    expect(console.card(deleted["fact"])).to_have_count(0)
