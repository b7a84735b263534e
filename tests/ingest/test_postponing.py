"""A provider's rate limit or outage postpones a job, and its other failures soon fail it."""

from dataclasses import replace
from datetime import timedelta

import pytest

from app.domain.model.clock import utc_now
from app.domain.model.errors import ProviderUnavailable
from app.domain.model.jobs import Job
from app.ingest.retry_policy import next_try
from benchmarks.service import wait_until
from tests.support.memory import Memory, ok
from tests.support.scripted_llm import Fault
from tests.support.word_embedder import WordEmbedder

OUTAGE = ProviderUnavailable("It is down.", retry_after_seconds=1)
BAD_REPLY = ProviderUnavailable("Its reply was cut off.")


def waits_through(errors):
    """The seconds before each retry, and the job at the end."""
    job, waits = Job(uuid="j", group_id="g", agent_id="a", created_at=utc_now()), []
    for error in errors:
        job, wait = next_try(replace(job, attempts=job.attempts + 1), error)
        if wait is None:
            break
        waits.append(wait // timedelta(seconds=1))
    return waits, job


def test_an_outage_is_waited_out_for_over_half_an_hour_and_then_fails_the_job():
    waits, job = waits_through([OUTAGE] * 100)
    assert waits == [1, 2, 4, 8, 16, 32, 64, 128, 256, *[300] * 6]
    assert job.postponements == 0  # A retry by hand starts afresh.


def test_the_wait_that_a_provider_asks_for_is_kept():
    assert waits_through([ProviderUnavailable("Quota.", retry_after_seconds=900)])[0] == [900]


@pytest.mark.parametrize("outages", [0, 12])
def test_other_failures_get_three_attempts_whatever_the_outages_before_them(outages):
    waits, _ = waits_through([OUTAGE] * outages + [BAD_REPLY] * 100)
    assert waits[outages:] == [1, 4]


@pytest.mark.slow
def test_a_job_outlasts_more_rate_limits_at_the_embedder_than_it_has_attempts(own_service):
    with WordEmbedder() as embedder:
        memory = Memory(own_service(**embedder.settings), "acme")
        embedder.fail_next(*[Fault(status=429, headers={"Retry-After": "0"})] * 9)  # Three calls an attempt.
        path = "/v1/jobs/" + ok(memory.http.post("/v1/episodes", json={"content": "Dana left."}), 202)["uuid"]

        assert "HTTP 429" in wait_until(lambda: memory.get(path)["error"])
        wait_until(lambda: memory.get(path)["status"] in ("done", "failed"))
        job = memory.get(path)
        assert (job["status"], job["attempts"], job["error"]) == ("done", 4, None)
