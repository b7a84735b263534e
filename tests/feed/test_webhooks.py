import base64
import hmac

import pytest
from pydantic import ValidationError

from app.domain.model.errors import InvalidRequest
from app.feed.dispatcher import retry_delay
from app.feed.hosts import AllowedHosts
from app.feed.sender import signature
from app.settings.operations import OperationsSettings
from benchmarks.service import wait_until
from tests.support.memory import ok, refused, store_client


def subscribe(memory, receiver, **more):
    return ok(memory.http.post("/v1/webhooks", json={"url": receiver.url, **more}), 201)


def standing(memory):
    (webhook,) = memory.all("/v1/webhooks")
    return webhook


def add_rule(memory, text="Invoices from Acme need a purchase order."):
    return memory.add_fact(text, source="approved_rule")


def test_the_signature_is_that_of_the_specifications_example():
    secret, body = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", b'{"test": 2432232314}'
    signed = signature(secret, "msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330, body)
    assert signed == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


def test_the_wanted_events_arrive_signed_from_the_webhooks_creation_on(hooked, new_receiver):
    add_rule(hooked, "Pay by card.")
    cursor = hooked.get("/v1/changes")["next_cursor"]
    everything, deletions = new_receiver().open(), new_receiver().open()
    everything.reply_headers = {"set-cookie": "session=1"}
    secret = subscribe(hooked, everything)["secret"]
    subscribe(hooked, deletions, events=["fact.deleted"])
    hooked.delete(f"/v1/facts/{add_rule(hooked)['uuid']}")
    wait_until(lambda: len(everything.events) == 3 and deletions.events)
    listed = hooked.get("/v1/changes", cursor=cursor)["items"]
    assert (everything.events, deletions.events) == (listed, listed[2:])
    for (headers, body, _), event in zip(everything.requests, listed, strict=True):
        signed = f"{event['uuid']}.{headers['webhook-timestamp']}.".encode() + body
        digest = hmac.digest(base64.b64decode(secret.removeprefix("whsec_")), signed, "sha256")
        assert headers["webhook-signature"] == f"v1,{base64.b64encode(digest).decode()}"
        assert headers["webhook-id"] == event["uuid"]
        assert b"Acme" not in body and "cookie" not in map(str.lower, headers)
    for shown in (hooked.http.get("/v1/webhooks").text, hooked.service.log_path.read_text()):
        assert secret not in shown
    assert everything.url not in hooked.service.log_path.read_text()  # A URL may hold a token.


def test_a_receiver_that_is_down_and_then_failing_loses_no_event(hooked, new_receiver):
    receiver, healthy = new_receiver(), new_receiver().open()
    subscribe(hooked, receiver)
    add_rule(hooked)
    assert "ConnectError" in wait_until(lambda: standing(hooked)["last_error"])
    other = subscribe(hooked, healthy)
    add_rule(hooked, "Pay by card.")
    wait_until(lambda: len(healthy.events) == 2)
    hooked.delete(f"/v1/webhooks/{other['uuid']}")
    statuses = iter([204, 500])
    receiver.answer = lambda event: next(statuses, 204)
    receiver.open()
    wait_until(lambda: len(receiver.events) == 4 and standing(hooked)["failures"] == 0)
    assert receiver.events == hooked.get("/v1/changes")["items"]
    assert receiver.requests[1][0]["webhook-id"] == receiver.requests[2][0]["webhook-id"]


def test_the_wait_doubles_up_to_a_bound():
    for failures, longest in ((1, 2), (2, 4), (6, 64), (10, 1024), (5_000, 1024)):
        assert 0.8 * longest <= retry_delay(2, failures).total_seconds() <= longest


def test_a_redirect_is_a_failure_and_is_not_followed(hooked, new_receiver):
    receiver, target = new_receiver().open(), new_receiver().open()
    receiver.answer, receiver.reply_headers = lambda event: 307, {"location": target.url}
    subscribe(hooked, receiver)
    add_rule(hooked)
    assert "Redirects are not followed" in wait_until(lambda: standing(hooked)["last_error"])
    assert target.requests == []


def test_a_receiver_that_answers_410_is_sent_nothing_more(hooked, new_receiver):
    gone, witness = new_receiver().open(), new_receiver().open()
    gone.answer = lambda event: 410
    subscribe(hooked, gone)
    add_rule(hooked)
    wait_until(lambda: standing(hooked)["disabled"])
    subscribe(hooked, witness)
    add_rule(hooked, "Pay by card.")
    wait_until(lambda: len(witness.events) == 2)
    assert len(gone.requests) == 1


def test_a_webhook_that_the_feed_outruns_counts_what_it_missed(hooked, new_receiver):
    receiver = new_receiver()
    subscribe(hooked, receiver, events=["job.done"])
    hooked.add_fact("Dana manages Acme.")
    for first in range(0, 400, 100):
        hooked.add_facts(*(f"Form {first + n} needs a stamp." for n in range(100)), source="approved_rule")
    receiver.open()
    wait_until(lambda: len(receiver.events) == 3 and standing(hooked)["missed_events"] == 102)


def test_deleting_a_webhook_stops_a_delivery_that_is_under_way(hooked, new_receiver):
    receiver, witness = new_receiver().open(), new_receiver().open()
    path = f"/v1/webhooks/{subscribe(hooked, receiver)['uuid']}"
    receiver.answer = lambda event: hooked.http.delete(path).status_code
    add_rule(hooked)
    wait_until(lambda: receiver.requests)
    subscribe(hooked, witness)
    add_rule(hooked, "Pay by card.")
    wait_until(lambda: len(witness.events) == 2)
    assert len(receiver.requests) == 1
    refused(hooked.http.delete(path), 404, "not_found")


def test_webhooks_are_bounded_belong_to_their_group_and_go_with_it(hooked, new_receiver):
    receiver = new_receiver()
    made = [subscribe(hooked, receiver)["uuid"] for _ in range(20)]
    assert [webhook["uuid"] for webhook in hooked.all("/v1/webhooks", limit=7)] == made
    assert "20" in refused(hooked.http.post("/v1/webhooks", json={"url": receiver.url}), 409, "conflict")
    refused(hooked.service.client("another").delete(f"/v1/webhooks/{made[0]}"), 404, "not_found")
    hooked.delete("/v1/group")
    assert hooked.all("/v1/webhooks") == []
    with store_client(hooked.service) as store:
        assert store.keys(f"*webhooks*{hooked.group_id}") == []
        assert not store.sismember("memory:{webhooks}", hooked.group_id)


def test_by_default_no_host_may_be_named(memory, new_receiver):
    response = memory.http.post("/v1/webhooks", json={"url": new_receiver().url})
    assert "MEMORY_WEBHOOK_HOSTS" in refused(response, 422, "invalid_request")
    assert memory.all("/v1/webhooks") == []


HOSTS = AllowedHosts(
    OperationsSettings(webhook_hosts="Hooks.example, api.example:443,[::1]:81").webhook_hosts
)


@pytest.mark.parametrize(
    "url",
    ["https://HOOKS.example/a?b=c", "http://hooks.example:8080", "https://api.example", "http://[::1]:81/"],
)
def test_a_listed_host_may_be_named(url):
    assert HOSTS.checked(url).host in ("hooks.example", "api.example", "::1")


@pytest.mark.parametrize(
    "url",
    [
        "https://other.example/hooks.example",
        "https://hooks.example.other.example",
        "https://sub.hooks.example",
        "https://hooks.example@other.example",
        "https://user:password@hooks.example",
        "https://other.example#@hooks.example",
        "http://api.example",
        "https://api.example:8443",
        "https://hooks.example:99999",
        "https://hooks.example:port",
        "https://hooks.example/\n",
        "https://xn--",
        "ftp://hooks.example",
        "hooks.example",
    ],
)
def test_any_other_url_is_refused(url):
    with pytest.raises(InvalidRequest, match=r"^url: "):
        HOSTS.checked(url)


@pytest.mark.parametrize("hosts", ["*", "*.example", "https://hooks.example", "hooks.example/path"])
def test_the_setting_takes_only_hosts(hosts):
    with pytest.raises(ValidationError, match="must list hosts"):
        OperationsSettings(webhook_hosts=hosts)
