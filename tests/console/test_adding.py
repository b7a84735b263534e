"""Adding text and rules, and the jobs that follow."""

from playwright.sync_api import expect

from tests.support.memory import Memory, texts
from tests.support.scripted_llm import Fault, ScriptedFact, ScriptedLlm

TEXT = "Dana works at Acme."


def test_adds_text_and_shows_the_facts_that_came_of_it(console, memory):
    console.open(memory, "add")
    console.page.get_by_label("Text", exact=True).fill(TEXT)
    console.page.get_by_label("Title").fill("Staff list")
    console.page.get_by_label("Happened on").fill("2025-03-04")
    console.page.get_by_label("Tags").fill("People, hr,")
    console.button("Add text").click()
    expect(console.statements).to_have_text([TEXT])
    console.shows("1 fact · 2 entities")
    (episode,) = memory.all("/v1/episodes")
    assert [episode[name] for name in ("name", "source", "reference_time", "tags")] == [
        "Staff list",
        "user",
        "2025-03-04T00:00:00Z",
        ["hr", "people"],
    ]


def test_adds_a_rule_word_for_word_and_keeps_a_refused_one_in_the_form(console, memory):
    console.expects_failed_requests = True
    rule = "Never pay Acme in cash. Ask Dana first."
    console.open(memory, "add?kind=rule")
    console.page.keyboard.type(rule)
    console.page.get_by_label("Tags").fill("x" * 201)
    console.button("Add rule").click()
    expect(console.page.get_by_role("alert")).to_contain_text("tags[0]")
    console.page.get_by_label("Tags").clear()
    console.press("Control+Enter")
    expect(console.card(rule).locator(".badge")).to_have_text(["Approved", "Rule"])
    assert texts(memory.all("/v1/facts", approved=True)) == [rule]


def test_watches_jobs_fail_then_retries_one_and_deletes_another(own_service, console):
    # In this order, so that the page closes before the service that it polls.
    with ScriptedLlm() as llm:
        memory = Memory(own_service(LLM_BASE_URL=llm.base_url, LLM_MODEL="scripted", LLM_MODE="compact"), "a")
        console.open(memory, "jobs")
        console.shows("No jobs yet")
        llm.reply("PassageFacts", Fault(status=401))
        episodes = [{"content": TEXT}, {"content": "Omar works at Globex."}]
        failed = memory.post("/v1/episodes/bulk?wait=true", episodes=episodes)["jobs"]
        jobs = console.page.locator(".job")
        expect(jobs.locator(".badge")).to_have_text(["Failed", "Failed"])
        expect(jobs.first).to_contain_text(failed[0]["error"])

        llm.script_facts(ScriptedFact("Dana", "WORKS_AT", "Acme", TEXT))
        console.button("Retry", jobs.filter(has_text=TEXT)).click()
        expect(jobs.locator(".badge")).to_have_text(["Failed", "Done"])
        expect(jobs.last).to_be_focused()
        console.shows("1 failed")
        console.press("k", "d")
        console.confirm("Delete")
        expect(jobs.locator(".badge")).to_have_text(["Done"])
        assert [episode["content"] for episode in memory.all("/v1/episodes")] == [TEXT]
        assert texts(memory.all("/v1/facts")) == [TEXT]


def test_a_long_list_of_jobs_grows_on_request(console, memory):
    memory.add_all({"content": f"Rule {number}.", "source": "approved_rule"} for number in range(22))
    console.open(memory, "jobs?status=done")
    expect(console.page.locator(".job")).to_have_count(20)
    console.button("Show more").click()
    expect(console.page.locator(".job")).to_have_count(22)
    expect(console.button("Show more")).to_have_count(0)
