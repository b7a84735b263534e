"""Measures what one group's heavy requests cost, and what they do to a quiet group beside it."""

import argparse
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count, cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx
import psutil

from benchmarks.calls import episode_of, load, post, search
from benchmarks.corpus import Corpus
from benchmarks.heavy_requests import KINDS, Kind
from benchmarks.latency import Timing
from benchmarks.measuring import Action, seconds_of, with_memory
from benchmarks.report import table
from benchmarks.service import Service

_QUIET_FACTS = 1_000
_SEARCH_PAUSE_SECONDS, _WRITE_PAUSE_SECONDS = 0.02, 0.2
_IDLE_SECONDS, _SHORTEST_WATCH_SECONDS = 8.0, 1.0
_QUICK_REFUSAL_SECONDS = 0.5
_STORE_CAP_BYTES, _SERVICE_ALLOWANCE_BYTES = 2**30, 2**29
# The most that each may grow: cost with ten times the size, and the quiet group's waits against idle ones.
_LIMITS = {"cost": 15, "search p95": 4, "slowest search": 50, "slowest write": 10}


@dataclass
class Waits:
    """These are the seconds that the quiet group's requests took, failed ones too, and the count of those."""

    searches: list[float] = field(default_factory=list)
    writes: list[float] = field(default_factory=list)
    errors: int = 0


class NotDone(Exception):
    """A write was accepted, but its job failed or outlasted the wait."""


class QuietGroup:
    """It searches its own facts and writes single lines, at a leisurely pace."""

    def __init__(self, service: Service) -> None:
        corpus = Corpus(_QUIET_FACTS)
        self._reader, self._writer = service.client("quiet"), service.client("quiet")
        self._queries, self._numbers = cycle(corpus.queries(_QUIET_FACTS)), count()
        load(self._writer, corpus.episodes())

    @contextmanager
    def watching(self, at_least_seconds: float) -> Iterator[Waits]:
        waits, stop = Waits(), threading.Event()

        def repeat(request: Action, seconds: list[float], pause: float) -> None:
            while not stop.wait(pause):
                started = time.perf_counter()
                try:
                    request()
                except (httpx.HTTPError, NotDone):
                    waits.errors += 1
                seconds.append(time.perf_counter() - started)

        until = time.monotonic() + at_least_seconds
        with ThreadPoolExecutor(2) as pool:
            loops = [
                pool.submit(repeat, self._search, waits.searches, _SEARCH_PAUSE_SECONDS),
                pool.submit(repeat, self._write, waits.writes, _WRITE_PAUSE_SECONDS),
            ]
            try:
                yield waits
                time.sleep(max(0, until - time.monotonic()))
            finally:
                stop.set()
        for loop in loops:
            loop.result()

    def idle(self) -> Waits:
        with self.watching(_IDLE_SECONDS) as waits:
            return waits

    def _search(self) -> None:
        search(self._reader, next(self._queries))

    def _write(self) -> None:
        fact = {"content": f"Dana closed ticket {next(self._numbers)}.", "subject": "Dana", "object": "Desk"}
        if post(self._writer, "episodes?wait=true", **episode_of([fact]))["status"] != "done":
            raise NotDone


@dataclass(frozen=True)
class Trial:
    seconds: float
    added_megabytes: float
    waits: Waits


def _trial(service: Service, quiet: QuietGroup, group_id: str, kind: Kind, size: int) -> Trial:
    with service.client(group_id) as client:
        action = kind.prepare(client, size)
        with quiet.watching(_SHORTEST_WATCH_SECONDS) as waits:
            seconds, resident = with_memory(service.process.pid, lambda: seconds_of(action))
    return Trial(seconds, resident.peak - resident.before, waits)


def _row(kind: Kind, usual: Trial, large: Trial, idle: Waits) -> list[str]:
    """Return a kind's figures. The quiet group's are the worse of the two sizes."""
    both = usual.waits, large.waits
    growth = {
        "cost": large.seconds / usual.seconds,
        "search p95": max(Timing.of(waits.searches).p95 for waits in both) / Timing.of(idle.searches).p95,
        "slowest search": max(max(waits.searches) for waits in both) / median(idle.searches),
        "slowest write": max(max(waits.writes) for waits in both) / median(idle.writes),
    }
    errors = sum(waits.errors for waits in both)
    met = {name: growth[name] <= limit for name, limit in _LIMITS.items()} | {"errors": not errors}
    if kind.is_refused:
        met["cost"] = large.seconds <= _QUICK_REFUSAL_SECONDS
    return [
        f"{kind.name}: {kind.usual_size:,} and {10 * kind.usual_size:,} {kind.unit}",
        f"{usual.seconds:.2f} and {large.seconds:.2f}",
        f"{large.added_megabytes:.0f}",
        *(f"{growth[name]:.1f}" for name in _LIMITS),
        str(errors),
        ", ".join(name for name, is_met in met.items() if not is_met) or "none",
    ]


def _cap_memory(service: Service) -> str:
    """Let the service's allocations fail beyond an allowance, and describe the caps."""
    caps = f"The store is capped at {_STORE_CAP_BYTES >> 20} MB"
    if sys.platform != "linux":
        return f"{caps}. The service is not, which takes Linux."
    process = psutil.Process(service.process.pid)
    cap = process.memory_info().data + _SERVICE_ALLOWANCE_BYTES
    process.rlimit(psutil.RLIMIT_DATA, (cap, cap))
    return f"{caps}, and the service at {_SERVICE_ALLOWANCE_BYTES >> 20} MB above its idle size."


def run(service: Service, names: list[str]) -> list[str]:
    quiet = QuietGroup(service)
    with quiet.watching(_SHORTEST_WATCH_SECONDS):
        pass  # Loads the group's search index.
    idle_before = quiet.idle()
    caps, trials = _cap_memory(service), []
    for name in names:
        kind = KINDS[name]
        sizes = kind.usual_size, 10 * kind.usual_size
        usual, large = (_trial(service, quiet, f"{name}-{size}", kind, size) for size in sizes)
        trials.append((kind, usual, large))
    # A disturbance while the idle waits are taken would flatter every ratio.
    idle = min(idle_before, quiet.idle(), key=lambda waits: Timing.of(waits.searches).p95)
    rows = [_row(*trial, idle) for trial in trials]
    searches = Timing.of(idle.searches)
    growths = [f"{name.capitalize()}, times (at most {limit})" for name, limit in _LIMITS.items()]
    return [
        *table(["Request", "Seconds", "Added MB", *growths, "Errors", "Limits missed"], rows),
        "",
        f"Idle, the quiet group's search takes {searches.p50:.1f} ms (p95 {searches.p95:.1f}),"
        f" and its write {1000 * median(idle.writes):.0f} ms. {caps}",
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    chosen = parser.parse_args().kinds
    with (
        TemporaryDirectory() as folder,
        Service(Path(folder), {"STORE_MAX_MEMORY_BYTES": _STORE_CAP_BYTES}) as running,
    ):
        print("\n".join(run(running, chosen)))
