"""This benchmark scores rules, scenarios, updates, passages and languages over HTTP.

Run it as `python -m benchmarks.labelled_sets --data FOLDER`. The name of a set's folder names its method.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import batched
from pathlib import Path
from statistics import mean

import httpx

from benchmarks.calls import Json, delete, post, search, wait_for_jobs
from benchmarks.command import standalone
from benchmarks.report import table
from benchmarks.service import Service

type _Figures = Iterator[tuple[str, float]]

_OWN_SETS = Path(__file__).parent
_LONGEST_READABLE_FACT = 500


def _store(client: httpx.Client, episodes: Sequence[Json]) -> list[str]:
    """Store the episodes, and return their uuids."""
    jobs = [
        job
        for batch in batched(episodes, 100)
        for job in post(client, "episodes/bulk", episodes=batch)["jobs"]
    ]
    wait_for_jobs(client)
    return [job["episode_uuid"] for job in jobs]


def _holds(fact: Json, parts: Sequence[str]) -> bool:
    text = " ".join(fact["fact"].split()).casefold()
    return all(part.casefold() in text for part in parts)


def scenario(client: httpx.Client, data: Json) -> _Figures:
    rule_ids = {text: key for key, text in data["rules"].items()}
    _store(
        client,
        [{"content": text, "source": "approved_rule", "reference_time": "2026-01-01"} for text in rule_ids],
    )
    _store(client, data["episodes"])
    for question in data["questions"]:
        found, governing = search(client, question["query"]), question["must_rules"]
        rules = [rule_ids.get(fact["fact"]) for fact in found if fact["approved"]]
        notes = [fact for fact in found if not fact["approved"]]
        readable = [fact for fact in notes if len(fact["fact"]) <= _LONGEST_READABLE_FACT]
        yield from (("rule_found", rule in rules) for rule in governing)
        yield from (("rule_apt", rule in governing + question["also_acceptable_rules"]) for rule in rules)
        yield from (
            ("fact_found", any(_holds(fact, parts) for fact in readable)) for parts in question["facts"]
        )
        yield "no_junk", not any(_holds(fact, [junk]) for fact in notes for junk in data["junk"])
        if question["stale"] and question["facts"]:
            new, stale = question["facts"][0], question["stale"]
            values = (
                fact for fact in notes if _holds(fact, new) or any(_holds(fact, [old]) for old in stale)
            )
            yield "current_first", _holds(next(values, {"fact": ""}), new)


def _ranked(client: httpx.Client, data: Json, max_facts: int) -> Iterator[tuple[Json, list[str]]]:
    """Yield each question with the keys of the episodes behind its facts, in order."""
    keys = dict(zip(_store(client, list(data["episodes"].values())), data["episodes"], strict=True))
    for question in data["questions"]:
        facts = search(client, question["query"], max_facts=max_facts)
        yield question, list(dict.fromkeys(keys[uuid] for fact in facts for uuid in fact["episode_uuids"]))


def _recall(max_facts: int, **cutoffs: int) -> Callable[[httpx.Client, Json], _Figures]:
    def method(client: httpx.Client, data: Json) -> _Figures:
        for question, keys in _ranked(client, data, max_facts):
            gold = set(question["gold"])
            yield from (
                (name, len(gold.intersection(keys[:cut])) / len(gold)) for name, cut in cutoffs.items()
            )

    return method


def _updates(client: httpx.Client, data: Json) -> _Figures:
    for question, keys in _ranked(client, data, 10):
        versions = [key for key in keys if key in question["gold"] + question["older"]]
        yield "current_first", bool(versions) and versions[0] in question["gold"]


_METHODS = {
    "scenarios": scenario,
    "updates": _updates,
    "rules": _recall(5, first=1, recall_at_5=5),
    "languages": _recall(10, first=1),
    "passages": _recall(20, recall_at_5=5),
}


def scored(service: Service, path: Path) -> dict[str, list[float]]:
    """Store one set in a group of its own, and return the values of each of its figures."""
    values = defaultdict(list)
    with service.client(f"labelled-{path.stem}") as client:
        for figure, value in _METHODS[path.parent.name](client, json.loads(path.read_text(encoding="utf-8"))):
            values[figure].append(float(value))
        delete(client, "group")
    return values


def run(service: Service, data: Path) -> list[str]:
    paths = {
        path.name: path
        for name in _METHODS
        for root in (_OWN_SETS, data)
        for path in sorted(root.glob(f"{name}/*.json"))
    }
    rows = (
        [path.stem, f"`{figure}`", f"{mean(values):.3f}", str(len(values))]
        for path in paths.values()
        for figure, values in sorted(scored(service, path).items())
    )
    return table(["Set", "Figure", "Value", "Cases"], rows)


if __name__ == "__main__":
    standalone(run, __doc__)
