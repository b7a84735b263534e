"""Writers and readers that run through faults, and the audit of what they were told."""

import itertools
import random
import threading
import time
from collections import Counter
from contextlib import suppress

import httpx

from benchmarks.service import wait_until
from tests.support.memory import Memory, ok, triple

_ANCHOR = "Quillon audits Zephyrine."
_PAUSE_SECONDS = 0.25


class Traffic:
    """One writer and one reader for each group. Each request goes to any of the services.

    Half of the episodes have an external id, and are sent again until they get a 202. The others are
    sent once: without a 202 they may be stored or not, but never twice.
    """

    def __init__(self, services, group_ids):
        self.services = services
        self.group_ids = group_ids
        self.accepted = {group_id: [] for group_id in group_ids}
        self.reads = Counter()
        self.statuses = Counter()
        self.wrong = []
        self.slowest_503_seconds = 0.0
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._threads = [
            threading.Thread(
                target=self._run, args=(work, group_id, services[0].new_key([group_id], [scope])), daemon=True
            )
            for group_id in group_ids
            for work, scope in ((self._write, "write"), (self._read, "read"))
        ]

    def __enter__(self):
        for group_id in self.group_ids:
            self._memory(group_id).add_fact(triple("Quillon", "AUDITS", "Zephyrine"))
        for thread in self._threads:
            thread.start()
        self.wait_for_progress()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        for thread in self._threads:
            thread.join()

    def wait_for_progress(self, seconds=120):
        """Until every group has finished a new job and been read. Returns how long the jobs took."""
        started = time.monotonic()
        counts = {group_id: len(accepted) for group_id, accepted in self.accepted.items()}
        for group_id, count in counts.items():
            # The first 202 from now on may answer a request that was under way.
            wait_until(lambda g=group_id, n=count + 1: self._is_done(g, n), seconds, "a new job to be done")
        seconds_taken = time.monotonic() - started
        self.wait_for_reads()
        return seconds_taken

    def wait_for_reads(self):
        before = self.reads.copy()
        wait_until(lambda: all(self.reads[g] > before[g] + 2 for g in self.group_ids), 120, "good reads")

    def wait_for_503(self):
        before = self.statuses[503]
        wait_until(lambda: self.statuses[503] > before, 120, "a 503")

    def _audit(self):
        counts = Counter(lost=0, doubled=0, failed_jobs=0, stored_without_202=0)
        for group_id, accepted in self.accepted.items():
            memory = self._memory(group_id)
            wait_until(lambda m=memory: m.http.get("/v1/group").json().get("pending_jobs") == 0, 300, "jobs")
            episodes = Counter(episode["content"] for episode in memory.all("/v1/episodes", limit=100))
            facts = Counter()
            for fact in memory.all("/v1/facts", limit=100):
                facts[fact["fact"]] += fact["episode_count"]
            jobs = {job["uuid"]: job["status"] for job in memory.all("/v1/jobs", limit=100)}
            promised = {_ANCHOR, *(text for text, _ in accepted)}
            counts["lost"] += sum(not (episodes[t] and facts[t] and uuid in jobs) for t, uuid in accepted)
            counts["doubled"] += sum(max(episodes[text], facts[text]) > 1 for text in episodes | facts)
            counts["failed_jobs"] += sum(status != "done" for status in jobs.values())
            counts["stored_without_202"] += len(episodes.keys() - promised)
        return dict(counts) | {
            "accepted": sum(map(len, self.accepted.values())),
            "good_reads": self.reads.total(),
            "wrong_replies": len(self.wrong),
            "replies_503": self.statuses[503],
            "broken_connections": self.statuses[None],
        }

    def assert_nothing_lost_doubled_or_wrong(self):
        """Call after the traffic has stopped. Returns the counts."""
        counts = self._audit()
        assert self.wrong == []
        assert (counts["lost"], counts["doubled"], counts["failed_jobs"]) == (0, 0, 0), counts
        return counts

    def _memory(self, group_id):
        return Memory(self.services[0], group_id)

    def _is_done(self, group_id, index):
        if len(self.accepted[group_id]) <= index:
            return False
        path = f"/v1/jobs/{self.accepted[group_id][index][1]}"
        with random.choice(self.services).client(group_id) as http:
            return http.get(path).json().get("status") == "done"

    def _run(self, work, group_id, key):
        try:
            work(group_id, [service.client(group_id, key) for service in self.services])
        except Exception as error:
            self.wrong.append(repr(error))

    def _write(self, group_id, clients):
        for number in itertools.count():
            fact = triple(f"Customer {number % 7}", "PLACED", f"order {number}")
            body = {"content": fact["content"], "external_facts": [fact]}
            if number % 2:
                body["external_id"] = f"order-{number}"
            while not self._stopping.is_set():
                if (job := self._send(clients, "POST", "/v1/episodes", 202, body)) is not None:
                    self.accepted[group_id].append((fact["content"], job["uuid"]))
                if job is not None or "external_id" not in body:
                    break
            else:
                return

    def _read(self, group_id, clients):
        """By search and by look-up, as both rest on indexes that a restarted server has yet to build."""
        while not self._stopping.is_set():
            found = self._send(clients, "POST", "/v1/facts/search", 200, {"query": "Zephyrine"})
            listed = self._send(clients, "GET", "/v1/facts?approved=false&limit=1", 200)
            for reply, field in ((found, "facts"), (listed, "items")):
                if reply is not None:
                    if _ANCHOR in [fact["fact"] for fact in reply[field]]:
                        self.reads[group_id] += 1
                    else:
                        self.wrong.append(f"{group_id}: {field} lacks the anchor")

    def _send(self, clients, method, path, expected, body=None):
        """The reply, or None after a 503 or a broken connection."""
        time.sleep(_PAUSE_SECONDS)
        response = None
        with suppress(httpx.NetworkError, httpx.RemoteProtocolError):
            response = random.choice(clients).request(method, path, json=body)
        with self._lock:
            self.statuses[response and response.status_code] += 1
        if response is None:
            return None
        if response.status_code == expected:
            return ok(response, expected)
        if response.status_code == 503 and "retry-after" in response.headers:
            self.slowest_503_seconds = max(self.slowest_503_seconds, response.elapsed.total_seconds())
        else:
            self.wrong.append(f"{method} {path}: {response.status_code} {response.text}")
