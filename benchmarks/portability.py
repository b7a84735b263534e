"""Export then import: the same facts and search results, in service memory that does not grow."""

import hashlib
import json
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import httpx

from benchmarks.calls import listed, load_once, search
from benchmarks.command import standalone_at_size
from benchmarks.corpus import Corpus
from benchmarks.measuring import Action, seconds_of, with_memory
from benchmarks.report import table
from benchmarks.service import Service

_QUERIES = 200
_LONGEST_SECONDS = 7200
_TRANSFERS = ("Facts", "File", "Export, peak memory", "Import, peak memory", "Same facts", "Same top 10")


class _Cost(NamedTuple):
    seconds: float
    megabytes: float  # The peak of the service's own process. FalkorDB holds the data, and so must grow.

    def __str__(self) -> str:
        return f"{self.seconds:.0f} s, {self.megabytes:.0f} MB"


class _RoundTrip(NamedTuple):
    transfer: list[str]
    peak_megabytes: float


def run(service: Service, size: int) -> list[str]:
    small, large = _round_trip(service, size // 10), _round_trip(service, size)
    ratio = f"{large.peak_megabytes / small.peak_megabytes:.2f} times that with {size // 10:,}"
    return [
        *table(_TRANSFERS, [small.transfer, large.transfer]),
        "",
        f"The service's peak memory with {size:,} facts is {ratio}.",
    ]


def _round_trip(service: Service, size: int) -> _RoundTrip:
    corpus = Corpus(size)
    with (
        service.client(f"company-{size}") as source,
        service.client(f"company-{size}-copy") as copy,
        TemporaryDirectory() as folder,
    ):
        load_once(source, corpus.episodes())
        path = Path(folder) / "export.ndjson"
        exporting = _cost(service, partial(_export, source, path))
        try:
            importing = _cost(service, partial(_import, copy, path))
            (count, digest), copied = _facts(source), _facts(copy)
            queries = corpus.queries(_QUERIES)
            same_lists = sum(_top(source, query) == _top(copy, query) for query in queries)
        finally:
            copy.delete("/v1/group", timeout=_LONGEST_SECONDS)
        file_size = f"{path.stat().st_size / 1e6:.0f} MB"
    same = "yes" if copied == (count, digest) else "NO"
    transfer = [
        f"{count:,}",
        file_size,
        str(exporting),
        str(importing),
        same,
        f"{same_lists} of {len(queries)}",
    ]
    return _RoundTrip(transfer, max(exporting.megabytes, importing.megabytes))


def _cost(service: Service, action: Action) -> _Cost:
    seconds, memory = with_memory(service.process.pid, partial(seconds_of, action))
    return _Cost(seconds, memory.peak)


def _export(client: httpx.Client, path: Path) -> None:
    with client.stream("GET", "/v1/export", timeout=_LONGEST_SECONDS) as response, path.open("wb") as file:
        file.writelines(response.raise_for_status().iter_bytes())


def _import(client: httpx.Client, path: Path) -> None:
    with path.open("rb") as file:
        client.post("/v1/import", content=file, timeout=_LONGEST_SECONDS).raise_for_status()


def _facts(client: httpx.Client) -> tuple[int, str]:
    """How many the API lists, and a digest of all their fields but the group."""
    count, digest = 0, hashlib.sha256()
    for fact in listed(client, "facts"):
        count += 1
        digest.update(json.dumps(fact | {"group_id": None}).encode())
    return count, digest.hexdigest()


def _top(client: httpx.Client, query: str) -> list[str]:
    return [fact["uuid"] for fact in search(client, query)]


if __name__ == "__main__":
    standalone_at_size(run, __doc__)
