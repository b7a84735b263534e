"""Search and the graph."""

from playwright.sync_api import expect

from tests.console.example import (
    LATE,
    NET_14,
    NET_30,
    NEW_CONTACT,
    OLD_CONTACT,
    OLD_PRICE,
    RULE,
    load_likely_change,
)
from tests.support.memory import texts, triple


def test_search_shows_approval_source_and_validity_in_the_apis_order(console, memory, facts):
    load_likely_change(memory)
    future = memory.add_fact({"content": "Harbor Mills closes its old site.", "valid_at": "2999-01-01"})[
        "fact"
    ]
    console.open(memory, "search")
    console.page.keyboard.type("Harbor Mills\n")
    expect(console.statements).to_have_text(texts(memory.search("Harbor Mills", max_facts=30)))
    for text, standing in {
        RULE: ["Approved", "Rule", "Since 3 Jun 2024"],
        NET_14: ["Unapproved", "Observation", "In conflict", "Since 12 May 2025"],
        OLD_CONTACT: ["Unapproved", "User", "Ended", "1 Feb 2024 – 1 Apr 2025"],
        OLD_PRICE: ["Unapproved", "Observation", "Probably outdated", "Since 1 Jan 2025"],
        future: ["Unapproved", "Observation", "Not yet in force", "From 1 Jan 2999"],
    }.items():
        expect(console.card(text).locator(".standing > *")).to_have_text(standing)

    console.button("Approve", console.card(LATE)).click()
    expect(console.card(LATE).locator(".badge").first).to_have_text("Approved")


def test_search_narrows_by_day_and_tag_and_survives_a_reload(console, memory, facts):
    console.open(memory, "search?q=Harbor Mills")
    console.page.get_by_label("Held on").fill("2024-03-01")
    expect(console.statements).to_have_count(2)
    assert set(console.statements.all_text_contents()) == {NET_30, OLD_CONTACT}
    console.page.get_by_label("Tags").fill("finance")
    console.press("Enter")
    expect(console.statements).to_have_text([NET_30])
    console.page.reload()
    console.shows("1 fact that held on 1 Mar 2024")


def test_the_graph_opens_on_the_top_entity_and_expands_by_click(console, memory, facts):
    console.open(memory, "graph")
    console.shows("7 facts, all time")
    expect(console.page.locator(".ranked").first).to_have_text("Harbor Mills7")
    assert console.drawn("node.expanded") == ["Harbor Mills"]
    assert console.drawn("edge.approved") == ["needs signature of"]
    assert console.drawn("edge.conflict") == ["payment terms"] * 2
    assert console.drawn("edge.ended") == ["contact"]

    console.click_drawn("Canal Street Bakery")
    console.shows("11 facts, all time")
    assert "Hotel Alder" in console.drawn("node")

    console.button("Zoom out").click()
    zoom = console.zoom()
    console.click_drawn("delivered late")
    expect(console.panel.locator("mark")).to_have_text(LATE)
    console.await_canvas_width()
    assert console.zoom() == zoom
    console.button("Approve", console.panel).click()
    expect(console.button("Revoke", console.panel)).to_be_visible()
    assert console.drawn("edge.approved") == ["delivered late", "needs signature of"]
    console.button("Delete", console.panel).click()
    console.confirm("Delete")
    console.shows("10 facts, all time")
    assert "Rye flour" not in console.drawn("node")


def test_the_date_control_shows_what_held_then(console, memory, facts):
    console.open(memory, "graph")
    day = console.page.get_by_label("Held on")
    console.shows("7 facts, all time")
    console.page.get_by_role("slider").press("Home")
    expect(day).to_have_value("2024-02-01")
    console.shows("2 of 7 facts held")
    assert console.drawn("edge") == ["contact", "payment terms"]

    day.fill("2025-03-31")
    console.page.reload()
    expect(console.card(OLD_CONTACT)).to_be_visible()
    assert console.drawn("node.absent") == ["Mira Okafor", "Net 14"]
    console.page.get_by_role("slider").press("ArrowRight")
    expect(console.card(NEW_CONTACT)).to_be_visible()
    assert console.drawn("node.absent") == ["Net 14", "Tomas Reyes"]

    console.button("All time").click()
    expect(console.statements).to_have_count(7)
    assert len(console.drawn("edge")) == 7


def test_rankings_names_and_links_all_lead_into_the_graph_by_keyboard(console, memory, facts):
    current = console.page.locator(".entity-facts h2")
    console.open(memory)
    console.card(LATE).get_by_role("link", name="Rye flour").press("Enter")
    expect(current).to_have_text("Rye flour")
    console.button("Seeded rye loaf").press("Enter")
    expect(current).to_have_text("Seeded rye loaf")
    assert console.drawn("node.expanded") == ["Rye flour", "Seeded rye loaf"]
    console.page.reload()
    expect(current).to_have_text("Seeded rye loaf")

    console.page.get_by_label("Or rank by").select_option("relation_type_count")
    expect(console.page.locator(".ranked").first).to_have_text("Harbor Mills5")
    console.page.get_by_label("Find an entity").fill("fern")
    expect(console.page.locator(".ranked").first).to_have_text("Fernhill Dairy")
    console.press("Tab", "Tab", "Enter")
    expect(current).to_have_text("Fernhill Dairy")
    assert console.drawn("node") == ["Canal Street Bakery", "Fernhill Dairy"]


def test_the_graph_recovers_from_a_deleted_entity(console, memory, facts):
    console.expects_failed_requests = True
    current = console.page.locator(".entity-facts h2")
    hotel, dairy, loaf = (
        memory.entity(n)["uuid"] for n in ("Hotel Alder", "Fernhill Dairy", "Seeded rye loaf")
    )
    memory.delete(f"/v1/entities/{hotel}")
    console.open(memory, f"graph?entity={hotel}")
    expect(console.toast).to_contain_text("has been deleted")
    expect(current).to_have_text("Harbor Mills")

    expect(console.page.locator(".ranked", has_text="Seeded rye loaf")).to_be_visible()
    memory.delete(f"/v1/entities/{loaf}")
    console.page.locator(".ranked", has_text="Seeded rye loaf").click()
    expect(console.toast).to_have_text("“Seeded rye loaf” has been deleted or merged.")
    expect(console.page.locator(".ranked", has_text="Seeded rye loaf")).to_have_count(0)

    console.go_to(memory, f"graph?entity={dairy}")
    console.card("Fernhill Dairy").press("d")
    console.confirm("Delete")
    expect(current).to_have_text("Harbor Mills")


def test_a_hub_is_drawn_a_page_at_a_time(console, memory):
    memory.add_facts(*(triple("Depot", "STOCKS", f"Item {number}") for number in range(30)))
    console.open(memory, "graph")
    console.shows("25 facts, all time")
    console.button("Draw more of its facts").click()
    console.shows("30 facts, all time")
    assert len(console.drawn("node")) == 31
    expect(console.button("Draw more of its facts")).to_have_count(0)
