"""This module decides when a job is tried again that a provider failed, or that the store had no room for."""

from dataclasses import replace
from datetime import timedelta

from app.domain.model.errors import ServiceError
from app.domain.model.jobs import Job

_RETRY_SECONDS = (1, 4)
_LONGEST_POSTPONEMENT_SECONDS = 300
# There is an end to it because the job's own text may be what makes the provider fail or time out.
_MAX_POSTPONEMENTS = 15


def next_try(job: Job, error: ServiceError) -> tuple[Job, timedelta | None]:
    """Return the job as it is to be stored, and the wait before its next attempt, or None if it has failed.

    An error that says when to retry is a rate limit or an outage, which uses up none of the job's attempts.
    """
    if error.retry_after_seconds is None:
        if job.attempts_since_retry <= len(_RETRY_SECONDS):
            return job, timedelta(seconds=_RETRY_SECONDS[job.attempts_since_retry - 1])
    elif job.postponements < _MAX_POSTPONEMENTS:
        seconds = max(error.retry_after_seconds, min(2**job.postponements, _LONGEST_POSTPONEMENT_SECONDS))
        job = replace(job, postponements=job.postponements + 1, attempts_at_retry=job.attempts_at_retry + 1)
        return job, timedelta(seconds=seconds)
    return replace(job, postponements=0), None
