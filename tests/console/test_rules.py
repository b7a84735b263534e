"""The Rules view."""

from playwright.sync_api import expect

from tests.support.memory import triple

CASH = "Never pay in cash."
REVISED = "Never pay in cash or by cheque."


def test_lists_rules_by_state_and_approves_a_proposal(console, memory):
    memory.add_facts(
        {"content": CASH, "valid_at": "2020-01-01"},
        {"content": "Send invoices by fax.", "valid_at": "2020-01-01", "invalid_at": "2021-01-01"},
        {"content": "Pay on the moon.", "valid_at": "2999-01-01"},
        source="approved_rule",
    )
    memory.post(f"/v1/facts/{memory.add_fact('Dana likes tea.')['uuid']}/approve")
    memory.add("Ask Dana first.", propose=True)
    console.open(memory, "rules")
    tabs = console.page.locator(".tabs a")
    expect(tabs).to_have_text(["In force1", "Future1", "Ended1", "Proposed1"])
    expect(console.statements).to_have_text([CASH])
    for tab, rule in {"Future": "moon", "Ended": "fax", "Proposed": "Ask Dana first."}.items():
        tabs.filter(has_text=tab).click()
        expect(console.statements).to_contain_text([rule])
        expect(console.statements).to_have_count(1)
    console.button("Approve").click()
    expect(tabs).to_have_text(["In force2", "Future1", "Ended1", "Proposed"])
    tabs.first.click()
    console.page.get_by_label("Include approved facts").check()
    expect(console.statements).to_have_text(["Ask Dana first.", "Dana likes tea.", CASH])
    console.page.get_by_label("Filter by text").fill("cash")
    expect(console.statements).to_have_text([CASH])


def test_a_rule_is_added_bound_pinned_tried_and_revised(console, memory):
    memory.add_fact(triple("Acme, Inc.", "SELLS", "Bolts"))
    console.open(memory, "rules")
    console.follow("Add a rule")
    console.page.get_by_label("Rule", exact=True).fill(CASH)
    console.page.get_by_label("In force from").fill("2025-01-01")
    console.combobox("Applies only to").fill("ac")
    console.page.get_by_role("option", name="Acme, Inc.").click()
    console.button("Add rule").click()
    expect(console.card(CASH).locator(".badge")).to_have_text(["Approved", "Rule", "Applies to Acme, Inc."])

    console.follow("Rules")
    rules, tried = (console.page.get_by_role("region", name=name) for name in ("In force", "Situation"))

    def try_situation(text, outcome):
        console.page.get_by_label("Try a situation").fill(text)
        console.press("Enter")
        expect(tried).to_contain_text(outcome)

    try_situation("Acme, Inc. has sent bolts", CASH)
    try_situation("Globex has sent nuts", "gets no rule")
    console.button("Bind", rules).click()
    console.button("Remove Acme, Inc.").click()
    console.page.keyboard.type("Globex\n")
    console.confirm("Save")
    expect(tried).to_contain_text("Applies to Globex")
    try_situation("The printer is jammed", "gets no rule")
    console.button("Pin", rules).click()
    expect(tried).to_contain_text("Pinned")

    console.button("Revise", rules).click()
    console.dialog.get_by_label("New words").fill(REVISED)
    console.confirm("Revise", "Cheques bounce.")
    expect(rules.locator(".statement")).to_have_text([REVISED])
    (rule,) = memory.all("/v1/facts", approved=True, status="current")
    assert (rule["fact"], rule["pinned"], rule["applies_to"]) == (REVISED, True, ["Globex"])
    console.button(REVISED, rules).click()
    expect(console.panel.locator(".version .stored")).to_have_text([REVISED, CASH])
    console.panel.locator(".version").last.click()
    expect(console.panel.locator(".headline")).to_have_text(CASH)
    expect(console.panel.locator(".version .stored")).to_have_text([REVISED, CASH])
