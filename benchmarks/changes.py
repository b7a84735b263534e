"""This benchmark measures how memory follows changes, over HTTP: `python -m benchmarks.changes`.

Each line of `change_pairs/*.jsonl` is a model-labelled pair of an earlier and a later statement. Its `kind`
is `changed` (worded as a change), `differs` (another value, without such wording) or `both_hold`.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import batched
from pathlib import Path
from statistics import mean

import httpx

from benchmarks.calls import Json, delete, get, post, search
from benchmarks.command import standalone
from benchmarks.report import table
from benchmarks.service import Service

PAIRS = Path(__file__).with_name("change_pairs")
_FIGURES = ("current_first", "retired", "kept", "unmarked")


def load_pairs(file: Path) -> list[Json]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]


def run(service: Service, _data: Path) -> list[str]:
    rows = []
    for file in sorted(PAIRS.glob("*.jsonl")):
        outcomes = defaultdict(list)
        with service.client(f"changes-{file.stem}") as client:
            delete(client, "group")
            for figure, is_right in _outcomes(client, load_pairs(file)):
                outcomes[figure].append(float(is_right))
        rows.append(
            [file.stem, *(f"{mean(outcomes[name]):.2f} of {len(outcomes[name])}" for name in _FIGURES)]
        )
    return table(["Pairs", *_FIGURES], rows)


def _outcomes(client: httpx.Client, pairs: Sequence[Json]) -> Iterator[tuple[str, bool]]:
    """Store all pairs in one group, and yield each figure that a pair counts for, with its outcome."""
    earlier = _store(client, pairs, "earlier", "2026-01-10")
    later = _store(client, pairs, "later", "2026-06-10")
    for pair, old, new in zip(pairs, earlier, later, strict=True):
        old_facts = [get(client, f"facts/{fact['uuid']}") for fact in old["edges"]]
        has_ended = any(fact["superseded_by"] for fact in old_facts)
        if pair["kind"] == "both_hold":
            yield "kept", not has_ended
            yield "unmarked", not has_ended and not any(fact["outdated_by"] for fact in old_facts)
            continue
        found = search(client, pair["question"], max_facts=10)
        yield "current_first", _rank(found, new) < _rank(found, old)
        if pair["kind"] == "changed":
            recalled = post(client, "recall", query=pair["question"])["facts"]
            yield "retired", has_ended and _rank(recalled, old) == len(recalled)


def _store(client: httpx.Client, pairs: Sequence[Json], part: str, said_at: str) -> list[Json]:
    episodes = (
        {"content": pair[part], "reference_time": said_at}
        | (
            {"kind": "message", "speaker": who, "session_id": f"{who}-{part}"}
            if (who := pair["speaker"])
            else {}
        )
        for pair in pairs
    )
    batches = (post(client, "episodes/bulk?wait=true", episodes=batch) for batch in batched(episodes, 100))
    return [job for batch in batches for job in batch["jobs"]]


def _rank(facts: Sequence[Json], job: Json) -> int:
    """Return the position of the first fact from the job's episode, or the list's length."""
    return next(
        (n for n, fact in enumerate(facts) if job["episode_uuid"] in fact["episode_uuids"]), len(facts)
    )


if __name__ == "__main__":
    standalone(run, __doc__)
