"""LoCoMo's conversations as episodes, and evidence recall over them."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.calls import Json

CUTOFF = 10
CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}
_TURN_ID = re.compile(r"D\d+:\d+")


@dataclass(frozen=True)
class Question:
    text: str
    category: int
    evidence: frozenset[str]

    def recall(self, turn_ids: Iterable[str]) -> float:
        """The share of the evidence among the first ten distinct turns."""
        return len(self.evidence.intersection(list(dict.fromkeys(turn_ids))[:CUTOFF])) / len(self.evidence)


@dataclass(frozen=True)
class Conversation:
    name: str
    turns: dict[str, Json]  # Episodes by turn id.
    observations: dict[str, list[str]]  # The authors' statements, by the turn that supports them.
    questions: list[Question]

    def observed_turns(self) -> dict[str, Json]:
        """The turns that have observations, with those as their external facts."""
        return {
            turn_id: turn | {"external_facts": [{"content": text} for text in self.observations[turn_id]]}
            for turn_id, turn in self.turns.items()
            if turn_id in self.observations
        }


def load_conversations(data: Path) -> list[Conversation]:
    paths = sorted((data / "locomo").glob("*.json"))
    if not paths:
        raise SystemExit(
            f"{data / 'locomo'} holds no conversations. docs/benchmarks.md says where to get them."
        )
    return [_conversation(path.stem, json.loads(path.read_text())) for path in paths]


def _conversation(name: str, raw: Json) -> Conversation:
    turns: dict[str, Json] = {}
    observations: dict[str, list[str]] = {}
    for session in (key for key in raw if re.fullmatch(r"session_\d+", key)):
        when = datetime.strptime(raw[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
        for turn in raw[session]:
            caption = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
            turns[turn["dia_id"]] = {
                "content": turn["text"] + caption,
                "kind": "message",
                "speaker": turn["speaker"],
                "reference_time": when.isoformat(),
                "session_id": session,
            }
        for statements in raw.get(f"{session}_observation", {}).values():
            for text, cited in statements:
                for turn_id in _TURN_ID.findall(str(cited)):
                    observations.setdefault(turn_id, []).append(text)
    questions = [
        Question(item["question"], item["category"], evidence)
        for item in raw["qa"]
        if item["category"] in CATEGORIES
        and (evidence := frozenset(turns.keys() & _TURN_ID.findall(" ".join(item["evidence"]))))
    ]
    return Conversation(name, turns, observations, questions)


@dataclass(frozen=True)
class Outcome:
    conversation: str
    category: int
    recall: float


def mean_recall(outcomes: Sequence[Outcome], keep: Callable[[Outcome], bool] = lambda _: True) -> float:
    kept = [outcome.recall for outcome in outcomes if keep(outcome)]
    return sum(kept) / len(kept) if kept else float("nan")
