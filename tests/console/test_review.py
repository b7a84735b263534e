"""The queue, conflicts, and a fact's evidence and history."""

from datetime import UTC, datetime

from playwright.sync_api import expect

from tests.console.example import (
    LATE,
    NET_14,
    NET_30,
    NEW_CONTACT,
    NEW_PRICE,
    OLD_CONTACT,
    OLD_PRICE,
    RULE,
    load_likely_change,
)
from tests.support.memory import state, texts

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
    expect(console.statements).to_have_text([LATE, RULE])
    console.button("Revoke", console.card(LATE)).click()
    console.confirm("Revoke", "Wrong month.")
    expect(console.statements).to_have_text([RULE])
    assert approved(memory) == [RULE]

    console.follow("Set aside")
    console.button(LATE).click()
    expect(console.panel.locator(".event strong")).to_have_text(["Learned", "Approved", "Approval revoked"])
    expect(console.panel.locator(".event q")).to_have_text(["Checked the delivery note.", "Wrong month."])
    expect(console.panel.locator(".event").last).to_contain_text("admin")


def test_the_queue_is_worked_by_keyboard_alone(console, memory):
    memory.add_facts(*reversed(THREE))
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
    expect(console.card(THREE[0])).to_be_focused()
    assert texts(memory.all("/v1/facts", reviewed=False, order="newest")) == THREE

    console.press("j", "Escape", "d")
    expect(console.panel).to_be_hidden()
    expect(console.dialog).to_contain_text(THREE[1])
    console.press("Enter")  # Cancel has the focus.
    expect(console.dialog).to_have_count(0)
    assert texts(memory.all("/v1/facts", order="newest")) == THREE
    console.press("d", "Tab", "Enter")
    expect(console.card(THREE[2])).to_be_focused()
    assert texts(memory.all("/v1/facts")) == [THREE[2], THREE[0]]
    console.press("x", "k", "x", "s")
    console.shows("Nothing to review")
    assert [fact["reviewed"] for fact in memory.all("/v1/facts", approved=False)] == [True, True]

    console.press("?")
    expect(console.dialog).to_contain_text("Keyboard shortcuts")
    console.press("Escape", "/")
    console.page.keyboard.type("a 1 jade")
    expect(console.page.get_by_label("Query")).to_have_value("a 1 jade")


def test_a_held_key_or_a_slow_double_click_approves_one_fact(console, memory):
    memory.add_facts(*reversed(THREE))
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
    assert sum(url.endswith("/facts/review") for url in console.urls) == 1


def test_proposals_and_conflicts_lead_and_a_statement_is_listed_once(console, memory, facts):
    proposal, twins = "Ask for a credit note after a late delivery.", "Dana sells bolts and nuts."
    memory.add(proposal, propose=True)
    sold = [
        {"content": twins, "subject": "Dana", "relation": "SELLS", "object": o} for o in ("Bolts", "Nuts")
    ]
    memory.add_facts(*sold)
    console.open(memory)
    expect(console.total).to_have_text("11 facts")
    assert console.page.locator("main .statement").all_text_contents()[:4] == [
        proposal,
        NET_30,
        NET_14,
        twins,
    ]
    expect(console.card(twins)).to_contain_text("Came in today")
    console.page.get_by_label("Include ended").check()
    expect(console.card(OLD_CONTACT)).to_be_visible()

    console.page.get_by_label("Select all").check()
    console.button("Approve", console.bulk).click()
    expect(console.statements).to_have_text([proposal])
    expect(console.page.get_by_text("Nothing to review")).to_be_hidden()
    console.button("Approve", console.card(proposal)).click()
    expect(console.statements).to_have_count(0)
    console.button("Undo").click()
    expect(console.card(proposal)).to_contain_text("Proposed rule")


def test_the_queue_notices_new_facts(console, memory):
    console.page.clock.install()
    console.open(memory)
    console.shows("Nothing to review")
    memory.add_fact(THREE[2])
    console.page.clock.run_for(4000)
    expect(console.statements).to_have_text(THREE[2:])
    memory.add_facts(THREE[1], THREE[0])
    console.page.clock.run_for(4000)
    expect(console.button("Show 2 new facts")).to_be_visible()
    expect(console.statements).to_have_text(THREE[2:])
    console.button("Show 2 new facts").click()
    expect(console.statements).to_have_text(THREE)

    # The facts of a list that is slow to load are not new.
    release = console.hold("**/v1/facts?*proposed=false*")
    console.page.get_by_label("Include ended").check()
    console.page.clock.run_for(4000)
    release()
    expect(console.total).to_have_text("3 facts")
    assert console.page.locator(".arrivals").text_content() == ""


def test_a_likely_change_shows_old_beside_new_and_is_confirmed_or_denied(console, memory):
    old = load_likely_change(memory)
    console.open(memory, "review?show=changes")
    newer = console.card(OLD_PRICE).locator(".newer")
    expect(newer).to_contain_text(NEW_PRICE)
    assert console.statements.bounding_box()["x"] + 300 < newer.bounding_box()["x"]
    console.button("End the old one").click()
    console.shows("No likely changes")
    assert memory.fact(old)["invalid_at"] == "2025-06-01T00:00:00Z"
    console.button("Undo").click()
    expect(console.toast).to_contain_text("holds again")
    assert memory.fact(old)["invalid_at"] is None


def test_both_facts_of_a_likely_change_can_hold(console, memory):
    old = load_likely_change(memory)
    console.open(memory)
    console.button("Both hold").click()
    expect(console.card(OLD_PRICE)).not_to_contain_text("Probably")
    assert (memory.fact(old)["outdated_by"], memory.fact(old)["invalid_at"]) == (None, None)


def test_resolves_a_conflict_side_by_side(console, memory, facts):
    other = memory.add_fact(state("Ann", "DESK", "North", "2024-01-01"), source="application")
    memory.add_fact(state("Ann", "DESK", "South", "2025-01-01"))
    console.open(memory, f"review?fact={other['uuid']}")
    console.shows("2 conflicts")
    console.follow("Compare them")
    expect(console.statements).to_have_text(["Ann desk North.", "Ann desk South."])
    console.press("j", "c")
    console.confirm("Resolve")
    console.shows("This conflict is settled")
    console.follow("Show all conflicts")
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
    console.card(NET_14).press("d")
    console.confirm("Delete")
    expect(console.card(NET_30)).not_to_contain_text("In conflict")

    console.card(NEW_CONTACT).press("d")
    console.dialog.get_by_role("checkbox").check()
    console.confirm("Delete")
    assert memory.fact(facts[OLD_CONTACT])["invalid_at"] is None


def test_end_takes_today_a_past_day_or_a_future_one(console, memory):
    console.expects_failed_requests = True
    new, later = memory.add_facts(*THREE[:2])
    old = memory.add_fact(LATE, reference_time="2025-03-18")
    console.open(memory)
    day = console.dialog.get_by_label("Ends on")
    console.card(LATE).press("e")
    day.fill("2020-01-01")
    console.button("End", console.dialog).click()
    refusal = "“Ends on” is before the fact's start (18 Mar 2025, 00:00 UTC)."
    expect(console.dialog.get_by_role("alert")).to_have_text(refusal)
    day.fill("2025-04-01")
    console.confirm("End")
    assert memory.fact(old)["invalid_at"] == "2025-04-01T00:00:00Z"

    console.card(THREE[0]).press("e")
    day.fill(datetime.now(UTC).date().isoformat())
    console.confirm("End")
    ended = memory.fact(new)
    assert ended["status"] == "ended" and ended["invalid_at"] != ended["valid_at"]

    console.card(THREE[1]).press("e")
    day.fill("2999-01-01")
    console.confirm("End")
    expect(console.toast).to_have_text(f"“{THREE[1]}” still holds until 1 Jan 2999.")
    expect(console.statements).to_have_text([later["fact"]])


def test_a_change_that_has_been_sent_cannot_be_cancelled_or_land_in_another_group(
    console, memory, new_memory
):
    first, second = memory.add_facts(*THREE[:2])
    console.open(memory)
    release = console.hold("**/invalidate")
    console.card(THREE[0]).press("e")
    console.button("End", console.dialog).click()
    expect(console.button("Cancel")).to_be_disabled()
    console.press("Escape", "Escape", "Escape")
    expect(console.dialog).to_be_visible()
    release()
    expect(console.toast).to_have_text(f"Ended “{first['fact']}”")

    release = console.hold("**/facts/review")
    console.button("Approve").click()
    console.go_to(new_memory(), "review")
    console.shows("Nothing to review")
    release()
    expect(console.toast).to_contain_text(f"In {memory.group_id}: Approved “{THREE[1]}”")
    console.button("Undo").click()
    expect(console.toast).to_contain_text("Undone")
    assert memory.fact(second) == second
    expect(console.statements).to_have_count(0)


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
