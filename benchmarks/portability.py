"""Export then import: the same facts and search results, in service memory that does not grow."""

import argparse
import hashlib
import json
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpx
import psutil

from benchmarks.corpus import Corpus, load
from benchmarks.service import Service

SIZES = (10_000, 100_000)
_QUERIES = 200
_MB = 2**20
_LONGEST_SECONDS = 7200


@dataclass(frozen=True)
class _Cost:
    seconds: float
    peak_bytes: int  # Of the service's own process. FalkorDB holds the data, and so must grow.

    def __str__(self) -> str:
        return f"{self.seconds:.0f} s, {self.peak_bytes / _MB:.0f} MB"


def run(service: Service, sizes: Sequence[int] = SIZES) -> list[str]:
    lines = [
        "| Facts | File | Export, peak memory | Import, peak memory | Same facts | Same top 10, in order"
        " | Hits in common |",
        "|---|---|---|---|---|---|---|",
    ]
    peaks = []
    for size in sizes:
        row, peak = _round_trip(service, size)
        lines.append(row)
        peaks.append(peak)
    ratio = f"{peaks[-1] / peaks[0]:.2f} times that with {sizes[0]:,}"
    return [*lines, "", f"The service's peak memory with {sizes[-1]:,} facts is {ratio}."]


def _round_trip(service: Service, size: int) -> tuple[str, int]:
    corpus = Corpus(size)
    with (
        service.client(f"company-{size}") as source,
        service.client(f"company-{size}-copy") as copy,
        tempfile.TemporaryDirectory() as folder,
    ):
        if not source.get("/v1/group").raise_for_status().json()["fact_count"]:
            load(source, corpus.episodes())
        path = Path(folder) / "export.ndjson"
        exporting = _measure(service, partial(_export, source, path))
        try:
            importing = _measure(service, partial(_import, copy, path))
            (count, digest), copied = _facts(source), _facts(copy)
            queries = corpus.queries(_QUERIES)
            pairs = [(_search(source, query), _search(copy, query)) for query in queries]
        finally:
            copy.delete("/v1/group", timeout=_LONGEST_SECONDS)
        cells = (
            f"{count:,}",
            f"{path.stat().st_size / _MB:.0f} MB",
            exporting,
            importing,
            "yes" if copied == (count, digest) else "NO",
            f"{sum(own == other for own, other in pairs)} of {len(pairs)} queries",
            f"{sum(len({*own} & {*other}) for own, other in pairs) / sum(len(own) for own, _ in pairs):.1%}",
        )
    return f"| {' | '.join(map(str, cells))} |", max(exporting.peak_bytes, importing.peak_bytes)


def _measure(service: Service, work: Callable[[], None]) -> _Cost:
    process, done = psutil.Process(service.process.pid), threading.Event()
    samples = [process.memory_info().rss]

    def sample() -> None:
        while not done.wait(0.05):
            samples.append(process.memory_info().rss)

    threading.Thread(target=sample).start()
    started = time.perf_counter()
    try:
        work()
    finally:
        done.set()
    return _Cost(time.perf_counter() - started, max(samples))


def _export(client: httpx.Client, path: Path) -> None:
    with client.stream("GET", "/v1/export", timeout=_LONGEST_SECONDS) as response, path.open("wb") as file:
        file.writelines(response.raise_for_status().iter_bytes())


def _import(client: httpx.Client, path: Path) -> None:
    with path.open("rb") as file:
        client.post("/v1/import", content=file, timeout=_LONGEST_SECONDS).raise_for_status()


def _facts(client: httpx.Client) -> tuple[int, str]:
    """How many the API lists, and a digest of all their fields but the group."""
    count, digest = 0, hashlib.sha256()
    params: dict[str, str | int] = {"limit": 1000}
    while True:
        page = client.get("/v1/facts", params=params).raise_for_status().json()
        count += len(page["items"])
        digest.update(json.dumps([fact | {"group_id": None} for fact in page["items"]]).encode())
        if page["next_cursor"] is None:
            return count, digest.hexdigest()
        params["cursor"] = page["next_cursor"]


def _search(client: httpx.Client, query: str) -> list[str]:
    reply = client.post("/v1/facts/search", json={"query": query}).raise_for_status().json()
    return [fact["uuid"] for fact in reply["facts"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES, help="facts per group, smallest first")
    sizes = parser.parse_args().sizes
    with tempfile.TemporaryDirectory() as folder, Service(Path(folder)) as service:
        print("\n".join(run(service, sizes)))


if __name__ == "__main__":
    main()
