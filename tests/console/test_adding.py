"""Adding text and rules, and the jobs that follow."""

from playwright.sync_api import expect

from benchmarks.service import ADMIN_KEY
from tests.support.memory import Memory, texts
from tests.support.scripted_llm import Fault, ScriptedFact, ScriptedLlm

TEXT = "Dana works at Acme."


def test_adds_text_and_shows_the_facts_that_came_of_it(console, memory):
    console.open(memory, "add")
    console.page.get_by_label("Text", exact=True).fill(TEXT)
    console.page.get_by_label("Title").fill("Staff list")
    console.page.get_by_label("Happened on").fill("2025-03-04")
    console.page.get_by_label("Tags").fill("People, #hr,")
    console.button("Add text").click()
    expect(console.statements).to_have_text([TEXT])
    console.shows("1 fact, 2 entities")
    (episode,) = memory.all("/v1/episodes")
    assert [episode[name] for name in ("name", "source", "reference_time", "tags")] == [
        "Staff list",
        "user",
        "2025-03-04T00:00:00Z",
        ["hr", "people"],
    ]
    for label in ("Text", "Title", "Happened on", "Tags"):
        expect(console.page.get_by_label(label, exact=True)).to_have_value("")


def test_a_draft_outlives_tabs_a_new_sign_in_a_lost_reply_and_a_slow_save(console, memory):
    console.expects_failed_requests = True
    text, tags = console.page.get_by_label("Text", exact=True), console.page.get_by_label("Tags")
    console.open(memory, "add")
    text.fill(TEXT)
    tags.fill("people")
    console.page.get_by_role("link", name="Rule", exact=True).click()
    expect(console.page.get_by_label("Rule", exact=True)).to_have_value("")
    console.follow("Text")
    console.button("Sign out").click()
    console.page.reload()
    console.sign_in(ADMIN_KEY)
    expect(text).to_have_value(TEXT)
    expect(tags).to_have_value("people")

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    console.page.route("**/v1/episodes", lose_the_reply, times=1)
    console.button("Add text").click()
    console.shows("may or may not have been made")
    release = console.hold("**/v1/episodes")
    console.button("Add text").click()
    text.fill("Omar works at")
    release()
    expect(console.statements).to_have_text([TEXT])
    expect(text).to_have_value("Omar works at")
    assert len(memory.all("/v1/episodes")) == 1


def test_takes_dropped_files_and_keeps_one_that_is_refused(console, memory):
    console.expects_failed_requests = True
    console.open(memory, "add")
    files = {"staff.md": TEXT, "scan.pdf": "No PDF at all."}
    script = """files => {
        const transfer = new DataTransfer();
        for (const [name, text] of Object.entries(files)) transfer.items.add(new File([text], name));
        return transfer;
    }"""
    console.page.dispatch_event(
        "textarea", "drop", {"dataTransfer": console.page.evaluate_handle(script, files)}
    )
    console.page.get_by_label("Tags").fill("people")
    console.button("Add 2 files").click()
    expect(console.page.get_by_role("alert")).to_contain_text("scan.pdf")
    expect(console.page.locator(".chip")).to_have_text(["scan.pdf"])
    expect(console.card(TEXT)).to_contain_text("#people")


def test_adds_a_rule_word_for_word_and_keeps_a_refused_one_in_the_form(console, memory):
    console.expects_failed_requests = True
    rule = "Never pay Acme in cash. Ask Dana first."
    console.open(memory, "add?kind=rule")
    console.page.keyboard.type(rule)
    console.page.get_by_label("Tags").fill("x" * 201)
    console.button("Add rule").click()
    expect(console.page.get_by_role("alert")).to_have_text("“Tags” should have at most 200 characters")
    console.page.get_by_label("Tags").clear()
    console.press("Control+Enter")
    expect(console.card(rule).locator(".badge")).to_have_text(["Approved", "Rule"])
    assert texts(memory.all("/v1/facts", approved=True)) == [rule]


def test_watches_jobs_fail_then_retries_one_and_deletes_another(own_service, console, colleague):
    # In this order, so that the page closes before the service that it polls.
    with ScriptedLlm() as llm:
        memory = Memory(own_service(LLM_BASE_URL=llm.base_url, LLM_MODEL="scripted", LLM_MODE="compact"), "a")
        console.open(memory, "jobs")
        console.shows("No jobs yet")
        llm.reply("PassageFacts", Fault(status=401))
        long = f"{TEXT} {'The weather was fine all week. ' * 8}The end."
        episodes = [{"content": long}, {"content": "Omar works at Globex.", "source": "application"}]
        failed = memory.post("/v1/episodes/bulk?wait=true", episodes=episodes)["jobs"]
        jobs = console.page.locator(".job")
        expect(jobs.locator(".badge")).to_have_text(["Failed", "Failed"])
        expect(jobs.last).to_contain_text(failed[0]["error"])

        colleague.page.set_viewport_size({"width": 375, "height": 700})
        colleague.open(memory.as_agent("read", "write"), "jobs")
        above_the_key, own = colleague.page.locator(".job").first, colleague.page.locator(".job").last
        expect(own.get_by_role("button")).to_have_text(["Retry", "Delete"])
        expect(above_the_key.get_by_role("button")).to_have_count(0)
        assert own.locator(".problem").bounding_box()["width"] > 300
        own.get_by_text("The whole text").click()
        expect(own.locator("blockquote")).to_have_text(long)

        invented = ScriptedFact("Zed", "OWNS", "Initech", "Zed owns Initech.")
        llm.script_facts(ScriptedFact("Dana", "WORKS_AT", "Acme", TEXT), invented)
        console.button("Retry", jobs.last).click()
        expect(jobs.locator(".badge")).to_have_text(["Failed", "Done"])
        expect(jobs.last).to_be_focused()
        console.shows("1 failed")
        console.press("k", "d")
        console.confirm("Delete")
        expect(jobs.locator(".badge")).to_have_text(["Done"])
        assert [episode["content"] for episode in memory.all("/v1/episodes")] == [long]
        jobs.get_by_text("What was rejected").click()
        (rejection, *_) = memory.get(f"/v1/jobs/{failed[0]['uuid']}")["rejected"]
        expect(jobs.get_by_role("listitem").first).to_have_text(rejection["text"] + rejection["reason"])


def test_a_long_list_of_jobs_grows_on_request(console, memory):
    memory.add_all({"content": f"Rule {number}.", "source": "approved_rule"} for number in range(22))
    console.open(memory, "jobs?status=done")
    expect(console.page.locator(".job")).to_have_count(20)
    expect(console.page.locator(".job").first).to_contain_text("Rule 21.")
    console.button("Show more").click()
    expect(console.page.locator(".job")).to_have_count(22)
    expect(console.button("Show more")).to_have_count(0)
