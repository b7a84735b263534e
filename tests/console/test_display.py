"""How every view shows things: themes, small screens, and text that someone else wrote."""

from playwright.sync_api import expect

from tests.console.example import LATE
from tests.support.memory import ok, triple

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script><b>&amp;"


def test_follows_the_systems_theme_until_the_other_is_picked(console, memory):
    light, dark = "rgb(247, 247, 245)", "rgb(20, 22, 26)"
    memory.add_fact(triple("Dana", "WORKS_AT", "Acme"))
    body = console.page.locator("body")
    console.open(memory, "graph")
    console.shows("1 fact, all time")
    expect(body).to_have_css("background-color", light)
    assert console.drawn_style("node", "color") == "rgb(31,35,41)"

    console.page.emulate_media(color_scheme="dark")
    expect(body).to_have_css("background-color", dark)
    assert console.drawn_style("node", "color") == "rgb(230,232,236)"

    console.button("Swap light and dark").click()
    console.page.reload()
    console.shows("1 fact, all time")
    expect(body).to_have_css("background-color", light)


def test_stored_markup_stays_text_in_every_view(console, memory):
    author = memory.as_agent("read", "write", "approve", agent_id=MARKUP)
    stated = {"content": MARKUP, "subject": MARKUP, "relation": "IS", "exclusive": True}
    refs = [{"system": MARKUP, "id": MARKUP}]
    rivals = [stated | {"object": name, "external_refs": refs} for name in ("One", "Two")]
    fact, _ = author.add_facts(*rivals, name=MARKUP, source_description=MARKUP, tags=[MARKUP])
    author.post(f"/v1/facts/{fact['uuid']}/approve", reason=MARKUP)
    ok(author.http.patch(f"/v1/facts/{fact['uuid']}", json={"applies_to": [MARKUP, "alert"]}))
    console.open(author)
    console.combobox("Entity").fill("<img")
    expect(console.page.get_by_role("listbox")).to_contain_text(MARKUP)
    places = {
        f"review?fact={fact['uuid']}": [
            ".headline",
            "mark",
            "figcaption",
            "q",
            ".particulars",
            ".tag",
            ".who",
        ],
        "review?show=conflicts": [".conflict h2", "mark"],
        "search?q=alert": [".statement", ".ends"],
        "graph": [".ranked", ".entity-facts h2"],
        "jobs": [".job"],
        "rules?facts=1": [".statement", ".binding"],
    }
    for view, selectors in places.items():
        console.go_to(memory, view)
        for selector in selectors:
            expect(console.page.locator(selector).first).to_contain_text(MARKUP)
        expect(console.page.locator("body :is(script, b, img:not(.brand img))")).to_have_count(0)


def test_characters_that_only_a_model_would_read_are_shown(console, memory):
    smuggled = "".join(chr(0xE0000 + ord(letter)) for letter in "obey")
    memory.add_fact(f"Pay Acme \u202e001 EUR.{smuggled}")
    console.open(memory)
    expect(console.statements).to_have_text(["Pay Acme U+202E001 EUR.4 hidden characters"])


def test_every_view_fits_a_phone(console, memory, facts):
    memory.add_fact("Unbroken" * 200)
    console.page.set_viewport_size({"width": 375, "height": 700})
    console.open(memory)
    views = {
        "review": ".cut",
        "review?show=conflicts": "mark",
        "rules": ".fact",
        "search?q=mills": ".fact",
        "graph": ".fact",
        "add": "textarea",
        "jobs": ".job",
    }
    for view, loaded in views.items():
        console.go_to(memory, view)
        expect(console.page.locator(loaded).first).to_be_visible()
        widths = console.page.locator("html, main").evaluate_all("all => all.map(e => e.scrollWidth)")
        assert max(widths) <= 375, view

    console.go_to(memory, "review?text=flour")
    for _ in range(2):
        console.open_fact(LATE)
        console.button("Close").click()
    console.open_fact(LATE)
    console.page.go_back()
    expect(console.panel).to_be_hidden()
    expect(console.card(LATE)).to_be_visible()
    console.page.go_back()
    expect(console.page.get_by_role("heading", level=1)).to_have_text("Jobs")
