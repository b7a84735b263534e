"""LoCoMo evidence recall@10 over HTTP: `python -m benchmarks.recall --data FOLDER`."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean

from benchmarks.calls import Json, post, search, wait_for_jobs
from benchmarks.command import standalone
from benchmarks.inside import inside
from benchmarks.locomo import CATEGORIES, CUTOFF, Conversation, Outcome, load_conversations, mean_recall
from benchmarks.report import table
from benchmarks.service import Service
from benchmarks.stock import StockFact, fill, stock_graphiti

FORMS = ("turns", "observations")


@dataclass(frozen=True)
class Stored:
    """A conversation in one of the two forms, as a group."""

    conversation: Conversation
    group_id: str
    episodes: dict[str, Json]
    turn_ids: dict[str, str]  # By episode uuid.


def store(service: Service, conversation: Conversation, form: str) -> Stored:
    """External ids make this cheap for a group that is there already."""
    episodes = conversation.turns if form == "turns" else conversation.observed_turns()
    group_id = f"locomo-{form}-{conversation.name}"
    with service.client(group_id) as client:
        named = [episode | {"external_id": turn_id} for turn_id, episode in episodes.items()]
        jobs = post(client, "episodes/bulk", episodes=named)["jobs"]
        wait_for_jobs(client)
    turn_ids = {job["episode_uuid"]: turn_id for job, turn_id in zip(jobs, episodes, strict=True)}
    return Stored(conversation, group_id, episodes, turn_ids)


def measure(service: Service, groups: Sequence[Stored]) -> tuple[list[Outcome], float]:
    """Each question's outcome, and the mean length of the returned facts."""
    outcomes, lengths = [], []
    for group in groups:
        with service.client(group.group_id) as client:
            for question in group.conversation.questions:
                facts = search(client, question.text, max_facts=CUTOFF)
                turn_ids = (group.turn_ids[uuid] for fact in facts for uuid in fact["episode_uuids"])
                outcomes.append(
                    Outcome(group.conversation.name, question.category, question.recall(turn_ids))
                )
                lengths += [len(fact["fact"]) for fact in facts]
    return outcomes, mean(lengths)


async def _of_stock(service: Service, groups: Sequence[Stored]) -> list[Outcome]:
    """Return stock Graphiti's outcomes. It gets one fact for each turn, or for each observation."""
    outcomes = []
    async with inside(service) as (_, embedder):
        for group in groups:
            facts = [fact for item in group.episodes.items() for fact in _stock_facts(*item)]
            group_id = "stock" + group.group_id.replace("-", "")  # Its keyword search fails on a hyphen.
            async with stock_graphiti(service.socket, group_id, embedder) as stock:
                await fill(stock, group_id, facts, embedder)
                for question in group.conversation.questions:
                    edges = await stock.search(question.text, group_ids=[group_id])
                    found = question.recall(turn_id for edge in edges for turn_id in edge.episodes)
                    outcomes.append(Outcome(group.conversation.name, question.category, found))
    return outcomes


def _stock_facts(turn_id: str, episode: Json) -> list[StockFact]:
    speaker = episode["speaker"]
    texts = [fact["content"] for fact in episode.get("external_facts", [])] or [
        f"{speaker}: {episode['content']}"
    ]
    return [StockFact(text, speaker, "SAID", speaker, turn_id) for text in texts]


def breakdown(columns: dict[str, list[Outcome]]) -> list[str]:
    names = dict.fromkeys(outcome.conversation for outcomes in columns.values() for outcome in outcomes)
    parts: dict[str, Callable[[Outcome], bool]] = {"All questions": lambda _: True}
    parts |= {label.capitalize(): partial(_is, "category", number) for number, label in CATEGORIES.items()}
    parts |= {f"Conversation {name}": partial(_is, "conversation", name) for name in names}
    count = next(iter(columns.values()))
    rows = [
        [
            label,
            str(sum(map(keep, count))),
            *(f"{mean_recall(outcomes, keep):.3f}" for outcomes in columns.values()),
        ]
        for label, keep in parts.items()
    ]
    return table(["Evidence recall@10", "Questions", *columns], rows)


def _is(field: str, value: object, outcome: Outcome) -> bool:
    return bool(getattr(outcome, field) == value)


def run(service: Service, data: Path) -> list[str]:
    conversations = load_conversations(data)
    columns, lengths = {}, []
    for form in FORMS:
        groups = [store(service, conversation, form) for conversation in conversations]
        columns[form.capitalize()], length = measure(service, groups)
        columns[f"{form.capitalize()}, stock"] = asyncio.run(_of_stock(service, groups))
        lengths.append(f"{length:.0f} characters for {form}")
    return [*breakdown(columns), "", f"Mean fact length: {', '.join(lengths)}."]


if __name__ == "__main__":
    standalone(run, __doc__)
