"""The queue, conflicts, and a fact's evidence and history."""

from playwright.sync_api import expect

from tests.console.example import LATE, NET_14, NET_30, NEW_CONTACT, OLD_CONTACT, RULE
from tests.support.memory import texts

THREE = ["Ann likes tea.", "Bob likes milk.", "Cy likes juice."]


def approved(memory):
    return texts(memory.all("/v1/facts", approved=True))


def test_approves_and_revokes_with_reasons_that_the_history_shows(console, memory, facts):
    console.open(memory)
    console.button(LATE).click()
    console.button("With a reason…", console.panel).click()
    console.confirm("Approve", "Checked the delivery note.")
    expect(console.card(LATE)).to_have_count(0)
    assert approved(memory) == [RULE, LATE]

    console.page.get_by_role("link", name="Approved", exact=True).click()
    expect(console.statements).to_have_text([RULE, LATE])
    console.button("Revoke", console.card(LATE)).click()
    console.confirm("Revoke", "Wrong month.")
    expect(console.statements).to_have_text([RULE])
    assert approved(memory) == [RULE]

    console.follow("Unapproved")
    console.button(LATE).click()
    expect(console.panel.locator(".event strong")).to_have_text(["Learned", "Approved", "Approval revoked"])
    expect(console.panel.locator(".event q")).to_have_text(["Checked the delivery note.", "Wrong month."])
    expect(console.panel.locator(".event").last).to_contain_text("admin")


def test_the_queue_is_worked_by_keyboard_alone(console, memory):
    memory.add_facts(*THREE)
    console.open(memory)
    expect(console.statements).to_have_text(THREE)
    console.press("j", "j", "k", "Enter")
    expect(console.panel).to_be_focused()
    expect(console.panel.locator("mark")).to_have_text(THREE[0])

    console.press("a")
    expect(console.card(THREE[1])).to_be_focused()
    expect(console.panel.locator("mark")).to_have_text(THREE[1])
    assert approved(memory) == THREE[:1]
    console.press("u")
    expect(console.statements).to_have_text(THREE)
    assert approved(memory) == []

    console.press("Escape", "d")
    expect(console.panel).to_be_hidden()
    expect(console.dialog).to_contain_text(THREE[1])
    console.press("Enter")  # Cancel has the focus.
    expect(console.dialog).to_have_count(0)
    assert texts(memory.all("/v1/facts")) == THREE
    console.press("d", "Tab", "Enter")
    expect(console.card(THREE[2])).to_be_focused()
    assert texts(memory.all("/v1/facts")) == [THREE[0], THREE[2]]

    console.press("?")
    expect(console.dialog).to_contain_text("Keyboard shortcuts")
    console.press("Escape", "/")
    console.page.keyboard.type("a 1 jade")
    expect(console.page.get_by_label("Query")).to_have_value("a 1 jade")


def test_a_held_key_or_a_slow_double_click_approves_one_fact(console, memory):
    memory.add_facts(*THREE)
    console.open(memory)
    expect(console.statements).to_have_text(THREE)
    console.press("j")
    console.page.keyboard.down("a")
    expect(console.statements).to_have_text(THREE[1:])
    console.page.keyboard.down("a")
    console.page.keyboard.up("a")
    console.button("Approve").first.hover()
    console.page.mouse.down(click_count=2)
    console.page.mouse.up(click_count=2)
    assert sum(url.endswith("/approve") for url in console.urls) == 1


def test_filters_by_tag_and_shows_ended_facts_on_request(console, memory, facts):
    console.open(memory)
    expect(console.card(NEW_CONTACT)).to_be_visible()
    expect(console.card(OLD_CONTACT)).to_have_count(0)
    console.page.get_by_label("Include ended").check()
    expect(console.card(OLD_CONTACT)).to_be_visible()
    console.page.get_by_label("Filter by tags").fill("Finance")
    console.press("Enter")
    expect(console.statements).to_have_text([NET_30, NET_14])
    console.page.reload()
    expect(console.statements).to_have_text([NET_30, NET_14])


def test_a_long_queue_pages_past_a_whole_page_of_ended_facts(console, memory):
    span = {"valid_at": "2020-01-01", "invalid_at": "2021-01-01"}
    ended = [{"content": f"Oven {number} was lit.", **span} for number in range(50)]
    holding = [f"Shelf {number} is full." for number in range(53)]
    memory.add_facts(*ended, *holding)
    console.open(memory)
    expect(console.statements).to_have_text(holding[:50])
    console.button("Show more").click()
    expect(console.statements).to_have_text(holding)
    expect(console.card(holding[50])).to_be_focused()


def test_resolves_a_conflict_side_by_side(console, memory, facts):
    console.open(memory, "review?show=conflicts")
    console.shows("1 conflict")
    expect(console.page.locator(".conflict mark")).to_have_text([NET_30, NET_14])
    left, right = console.card(NET_30).bounding_box(), console.card(NET_14).bounding_box()
    assert left["y"] == right["y"] and left["x"] < right["x"]

    console.press("j", "j", "c")
    expect(console.dialog.locator("blockquote")).to_have_text([NET_14, NET_30])
    expect(console.dialog).to_contain_text("End as of 12 May 2025")
    console.confirm("Resolve", "Confirmed by phone.")
    console.shows("No open conflicts")
    expect(console.page.get_by_text("1 conflict")).to_have_count(0)
    assert memory.fact(facts[NET_30])["invalid_at"] == "2025-05-12T00:00:00Z"
    assert memory.fact(facts[NET_14])["invalid_at"] is None


def test_deleting_a_fact_clears_its_rival_and_can_reopen_what_it_ended(console, memory, facts):
    console.open(memory)
    expect(console.card(NET_30)).to_contain_text("In conflict")
    console.button("Delete", console.card(NET_14)).click()
    console.confirm("Delete")
    expect(console.card(NET_30)).not_to_contain_text("In conflict")

    console.button("Delete", console.card(NEW_CONTACT)).click()
    console.dialog.get_by_role("checkbox").check()
    console.confirm("Delete")
    assert memory.fact(facts[OLD_CONTACT])["invalid_at"] is None


def test_a_refused_change_keeps_its_dialog_and_says_why(console, memory, facts):
    console.expects_failed_requests = True
    console.open(memory)
    console.button("End", console.card(LATE)).click()
    console.dialog.get_by_label("Ended on").fill("2020-01-01")
    console.button("End", console.dialog).click()
    expect(console.dialog.get_by_role("alert")).to_contain_text("before the fact's valid_at")
    console.dialog.get_by_label("Ended on").fill("2025-04-01")
    console.confirm("End")
    expect(console.card(LATE)).to_have_count(0)
    assert memory.fact(facts[LATE])["invalid_at"] == "2025-04-01T00:00:00Z"


def test_marks_the_passage_in_an_excerpt_and_in_the_whole_text(console, memory):
    # Each loaf is one code point, and two units of a JavaScript string.
    content = f"{'Bread 🍞🍞 again. ' * 60}{LATE} {'More 🥐 pastry. ' * 60}The end."
    memory.add(content, name="Diary", external_facts=[{"content": LATE}])
    console.open(memory)
    console.button(LATE).click()
    expect(console.panel.locator("figcaption")).to_contain_text("Diary")
    assert console.panel.locator("mark").text_content() == LATE
    expect(console.panel.locator("blockquote")).not_to_contain_text("The end.")

    console.button("Show the whole text").click()
    expect(console.panel.locator("blockquote")).to_have_text(content)
    assert console.panel.locator("mark").text_content() == LATE
    console.press("Escape")
    expect(console.card(LATE)).to_be_focused()
