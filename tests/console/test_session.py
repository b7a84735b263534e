"""Signing in, groups, scopes, and losing the key or the service."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.service import ADMIN_KEY
from tests.console.example import LATE, NET_30, RULE
from tests.support.memory import ok

DECISIONS = ["Approve", "Dismiss", "Reject"]


def test_signs_in_picks_a_group_and_keeps_the_key_in_the_tab_only(console, service, memory):
    memory.add_fact(LATE)
    key = service.new_key([memory.group_id, "another"], ["read"])
    console.visit(service)
    console.sign_in(f" {key} ")
    expect(console.page.locator(".choice")).to_have_text(["another", memory.group_id])
    console.press("j", "j", "Enter")
    expect(console.statements).to_have_text([LATE])

    console.page.reload()
    expect(console.statements).to_have_text([LATE])
    assert key not in str([console.page.context.storage_state(), console.urls, console.page.url])

    console.page.get_by_title("Switch group").click()
    console.visit(service, "/console/#/elsewhere/review")
    console.shows("This key has no access to the group “elsewhere”.")
    console.page.reload()
    console.shows("This key has no access to the group “elsewhere”.")
    console.follow("another")
    console.shows("Nothing to review")
    console.button("Sign out").click()
    console.page.reload()
    expect(console.page.get_by_label("API key or token")).to_be_focused()


def test_a_key_for_all_groups_opens_a_new_one_whose_views_say_what_to_do(console, service, memory):
    console.visit(service)
    console.sign_in(ADMIN_KEY)
    console.page.get_by_label("Group id").fill(memory.group_id)
    console.press("Enter")
    console.shows("Nothing to review")
    for link, advice in {
        "Conflicts": "No open conflicts",
        "Rules": "No rule is in force",
        "Graph": "Nothing to draw yet",
        "Jobs": "No jobs yet",
        "Search": "Ask in your own words",
    }.items():
        console.follow(link)
        console.shows(advice)
    console.page.keyboard.type("anything\n")
    console.shows("Nothing found")


def test_a_wrong_key_is_explained_and_a_revoked_one_ends_the_session(console, service, memory):
    console.expects_failed_requests = True
    issued = ok(
        memory.http.post("/v1/keys", json={"agent_id": "a", "groups": [memory.group_id], "scopes": ["read"]}),
        201,
    )
    console.visit(service)
    console.sign_in("“quoted”")
    console.shows("That is not a key")
    console.sign_in("wrong")
    console.shows(service.client(key="wrong").get("/v1/credential").json()["detail"])
    console.sign_in(issued["key"])
    console.shows("Nothing to review")  # Its only group opens by itself.

    memory.delete(f"/v1/keys/{issued['uuid']}")
    console.press("6")
    console.shows("The key has expired or was revoked")
    assert console.page.evaluate("sessionStorage.length") == 0


@pytest.mark.parametrize(
    ("scopes", "views", "on_observation", "on_application", "on_rule"),
    [
        (["read"], "Review Rules Search Graph Jobs", [], [], []),
        (["read", "write"], "Review Rules Search Graph Add Jobs", ["End", "Delete"], [], []),
        (["read", "approve"], "Review Rules Search Graph Jobs", DECISIONS, DECISIONS, ["Revoke"]),
    ],
)
def test_offers_only_what_the_key_allows(
    console, memory, facts, scopes, views, on_observation, on_application, on_rule
):
    console.open(memory.as_agent(*scopes), "search?q=Harbor Mills")
    expect(console.page.locator(".views a")).to_have_text([re.compile(view) for view in views.split()])
    for text, actions in {LATE: on_observation, NET_30: on_application, RULE: on_rule}.items():
        expect(console.card(text)).to_be_visible()
        expect(console.card(text).get_by_role("button").filter(has_not_text=text)).to_have_text(actions)


def test_a_prefix_opens_its_groups_and_a_read_group_offers_no_changes(console, service, memory):
    memory.add_fact(LATE)
    key = service.new_key(["desk_*"], ["read", "write", "approve"], read_groups=[memory.group_id])
    console.go_to(memory, "review")
    console.sign_in(key)
    expect(console.card(LATE).get_by_role("button")).to_have_text([LATE])
    expect(console.page.locator(".who small")).to_have_text("read")
    console.page.get_by_title("Switch group").click()
    console.page.get_by_label("Group id").fill("desk_new")
    console.press("Enter")
    console.shows("Add text or a rule")


def test_a_key_that_only_writes_can_add_observations_and_nothing_else(console, memory):
    console.open(memory.as_agent("write"))
    expect(console.page.locator(".views a")).to_have_text(["Add", "Jobs"])
    expect(console.page.get_by_role("option")).to_have_text(["Observation"])
    expect(console.page.get_by_role("link", name="Rule", exact=True)).to_have_count(0)
    console.page.keyboard.type("Dana works at Acme.")
    console.press("Control+Enter")
    expect(console.page.locator(".job .badge")).to_have_text("Done")


def test_an_outage_is_explained_and_can_be_retried(console, memory):
    console.expects_failed_requests = True
    memory.add_fact(LATE)
    console.page.route("**/v1/facts?*", lambda route: route.abort(), times=1)
    console.open(memory)
    console.shows("The service cannot be reached")
    console.page.route("**/v1/facts?*", lambda route: route.fulfill(status=502, body="<h1>Down"), times=1)
    console.button("Try again").click()
    console.shows("The reply (HTTP 502) did not come from the memory service.")
    console.button("Try again").click()
    expect(console.statements).to_have_text([LATE])

    console.page.goto(f"{console.page.url}?fact=unknown")
    expect(console.panel).to_contain_text("This is not in memory")
