"""Fits the ranking's weights on LoCoMo, leaving one conversation out, and shows what each signal adds.

`python -m benchmarks.signals --data FOLDER`. It ranks the service's own candidate pools in process.
"""

import asyncio
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import numpy as np

from app.access.scopes import service_scope
from app.domain.model.filters import SearchFilter
from app.retrieval import signals
from app.retrieval.gathering import gather, keyword_lane
from app.retrieval.pool import Pool
from app.retrieval.ranking import FITTED_WEIGHTS, REPETITION_PENALTY, SET_WEIGHTS, WEIGHTS, Signal, rank
from app.retrieval.retriever import Retriever
from app.search.index import SearchIndex
from app.search.tables import Tables
from app.store.records import facts
from app.telemetry.metrics import Metrics
from benchmarks import recall
from benchmarks.command import standalone
from benchmarks.inside import inside
from benchmarks.locomo import CUTOFF, Question, load_conversations
from benchmarks.report import table
from benchmarks.service import Service

_STEPS, _STEP_SIZE, _MOMENTUM = 150, 0.15, 0.9


@dataclass(frozen=True)
class Case:
    form: str
    conversation: str
    question: Question
    pool: Pool
    turns: Mapping[int, list[str]]  # By fact seq.

    def recall(self, weights: Mapping[Signal, float], penalty: float = REPETITION_PENALTY) -> float:
        top = rank(self.pool, CUTOFF, weights, penalty)
        return self.question.recall(turn for item in top for turn in self.turns[item.seq])


async def _cases(service: Service, groups: Mapping[str, Sequence[recall.Stored]]) -> list[Case]:
    cases = []
    async with inside(service) as (store, embedder):
        index = SearchIndex(Tables(2**30, math.inf, Metrics()))
        retriever = Retriever(store, index, embedder)
        for form, group in ((form, group) for form, stored in groups.items() for group in stored):
            (graph,) = await store.open_all([service_scope(group.group_id)])
            stored = await facts.by_seq(graph, range(graph.state.next_fact_seq))
            turns = {fact.seq: [group.turn_ids[uuid] for uuid in fact.episode_uuids] for fact in stored}
            view = await index.facts(graph, SearchFilter())
            for question in group.conversation.questions:
                query = await retriever.analyse(question.text)
                pool = await gather(keyword_lane(view, query, CUTOFF), query, CUTOFF)
                cases.append(Case(form, group.conversation.name, question, pool, turns))
    return cases


def fit(cases: Sequence[Case]) -> dict[Signal, float]:
    """Gradient descent on the softmax likelihood of each evidence turn, in units of cosine."""
    blocks, questions, turns = [], [], []
    shares: list[float] = []
    for number, case in enumerate(cases):
        blocks.append(np.array([signal(case.pool) for signal in FITTED_WEIGHTS], dtype=np.float64).T)
        evidence = sorted(case.question.evidence)
        for seq in case.pool.view.table.seqs[case.pool.rows].tolist():
            supported = [evidence.index(turn) for turn in case.turns[seq] if turn in evidence]
            turns.append(len(shares) + 1 + supported[0] if supported else 0)
        questions += [number] * len(case.pool)
        shares += [1 / len(evidence)] * len(evidence)
    values, question, turn = np.concatenate(blocks), np.array(questions), np.array(turns)
    spread = values.std(axis=0)
    values = (values - values.mean(axis=0)) / spread
    share = np.array([0.0, *shares])[turn]
    weights = velocity = np.zeros(len(spread))
    for _ in range(_STEPS):
        odds = np.exp(values @ weights)
        wanted = share * odds / np.bincount(turn, odds)[turn]
        given = np.bincount(question, wanted)[question] * odds / np.bincount(question, odds)[question]
        velocity = _MOMENTUM * velocity + _STEP_SIZE * (wanted - given) @ values / len(cases)
        weights = weights + velocity
    fitted = dict(zip(FITTED_WEIGHTS, weights / spread, strict=True))
    return {signal: float(weight / fitted[signals.meaning]) for signal, weight in fitted.items()}


def run(service: Service, data: Path) -> list[str]:
    conversations = load_conversations(data)
    groups = {form: [recall.store(service, each, form) for each in conversations] for form in recall.FORMS}
    cases = asyncio.run(_cases(service, groups))
    folds = {
        each.name: fit([case for case in cases if case.conversation != each.name]) for each in conversations
    }

    def by_form(results: Sequence[float]) -> list[float]:
        return [
            mean(r for r, case in zip(results, cases, strict=True) if case.form == form)
            for form in recall.FORMS
        ]

    shipped = by_form([case.recall(WEIGHTS) for case in cases])

    def gains(weights: Mapping[Signal, float], penalty: float = REPETITION_PENALTY) -> list[str]:
        without = by_form([case.recall(weights, penalty) for case in cases])
        return [f"{100 * (full - rest):+.1f}" for full, rest in zip(shipped, without, strict=True)]

    rows = [
        [
            f"`{signal.__name__}`",
            f"{weight:.2f}",
            f"{mean(fold[signal] for fold in folds.values()):.2f}"
            if signal in FITTED_WEIGHTS
            else "set by hand",
            *gains({other: value for other, value in WEIGHTS.items() if other is not signal}),
        ]
        for signal, weight in WEIGHTS.items()
    ]
    rows.append(["Variety", f"{-REPETITION_PENALTY:.2f}", "set by hand", *gains(WEIGHTS, 0.0)])
    held_out = by_form([case.recall(folds[case.conversation] | SET_WEIGHTS) for case in cases])
    return [
        *table(["Signal", "Weight", "Mean of the folds", "Points on turns", "Points on observations"], rows),
        "",
        f"With weights fitted on the other conversations, recall is {held_out[0]:.3f} on turns and "
        f"{held_out[1]:.3f} on observations. "
        f"With the shipped weights it is {shipped[0]:.3f} and {shipped[1]:.3f}.",
    ]


if __name__ == "__main__":
    standalone(run, __doc__)
