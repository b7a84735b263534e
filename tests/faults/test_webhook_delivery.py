import signal
import threading
import time

from benchmarks.service import wait_until
from tests.support.memory import Memory, ok
from tests.support.receiver import Receiver


def subscribed(service, receiver):
    memory = Memory(service, "acme")
    ok(memory.http.post("/v1/webhooks", json={"url": receiver.url}), 201)
    return memory


def test_a_worker_that_is_killed_in_a_delivery_loses_no_event(own_service):
    service = own_service(WEBHOOK_HOSTS="127.0.0.1")
    reached, killed = threading.Event(), threading.Event()

    def answer(event):
        if event["sequence"] == 3 and not killed.is_set():
            reached.set()
            killed.wait(60)
            return 500
        return 204

    with Receiver() as receiver:
        receiver.answer = answer
        memory = subscribed(service, receiver.open())
        memory.add_facts(*(f"Form {number} needs a stamp." for number in range(5)), source="approved_rule")
        assert reached.wait(60)
        service.stop(signal.SIGKILL)
        killed.set()
        service.start()
        listed = memory.get("/v1/changes")["items"]
        wait_until(lambda: listed[-1] in receiver.events)
        assert len(listed) == 6 and receiver.events[-4:] == listed[2:] and receiver.events[:2] == listed[:2]


def test_a_receiver_that_is_down_for_a_minute_loses_no_event(own_service):
    service = own_service(WEBHOOK_HOSTS="127.0.0.1")
    with Receiver() as receiver:
        memory = subscribed(service, receiver)
        for number in range(6):
            memory.add_fact(f"Form {number} needs a stamp.", source="approved_rule")
            time.sleep(10)
        assert 4 <= memory.all("/v1/webhooks")[0]["failures"] <= 7
        receiver.open()
        wait_until(lambda: len(receiver.events) == 12, 120)
        assert receiver.events == memory.get("/v1/changes")["items"]


def test_a_host_that_is_taken_off_the_list_is_sent_nothing(own_service):
    with Receiver() as receiver, Receiver() as other:
        service = own_service(WEBHOOK_HOSTS=f"127.0.0.1:{receiver.port}")
        memory = subscribed(service, receiver.open())
        service.stop()
        service.settings["WEBHOOK_HOSTS"] = f"127.0.0.1:{other.port}"
        service.start()
        memory.add("Dana manages Acme.")
        assert "MEMORY_WEBHOOK_HOSTS" in wait_until(lambda: memory.all("/v1/webhooks")[0]["last_error"])
        assert receiver.requests == []
