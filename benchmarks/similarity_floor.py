"""What a floor on the cosine keeps of the right passages, and lets through of the wrong ones.

python -m benchmarks.similarity_floor DATA_FOLDER
"""

import argparse
import asyncio
import json
from pathlib import Path
from typing import Any

import numpy as np

from app.domain.vectors import Vector
from app.extraction.sentences import sentence_spans
from app.providers.embedder import Embedder
from app.settings.loading import load_settings
from app.wiring.models import open_embedder

_FLOORS = (0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5)
_LAST_ANSWERABLE_CATEGORY = 4


def _read(data: Path) -> tuple[list[Any], list[str]]:
    conversations = [json.loads(path.read_text()) for path in sorted(data.glob("locomo/*.json"))]
    lines = [line for path in sorted(data.glob("webnlg/*.jsonl")) for line in path.read_text().splitlines()]
    return conversations, [json.loads(line)["sent"] for line in lines]


async def _conversation(conversation: Any, embedder: Embedder) -> tuple[Vector, list[float]]:
    """The questions' vectors, and each question's cosine with the best sentence of each evidence turn."""
    sessions = (value for value in conversation.values() if isinstance(value, list))
    turns = {turn["dia_id"]: turn for session in sessions for turn in session if "dia_id" in turn}
    questions = [qa for qa in conversation["qa"] if qa["category"] <= _LAST_ANSWERABLE_CATEGORY]
    vectors = await embedder.embed([qa["question"] for qa in questions])
    cosines = []
    for qa, vector in zip(questions, vectors, strict=True):
        for turn in (turns[name] for name in qa["evidence"] if name in turns):
            said = [f"{turn['speaker']}: {turn['text'][a:b]}" for a, b in sentence_spans(turn["text"])]
            cosines.append(float((await embedder.embed(said) @ vector).max()))
    return vectors, cosines


async def measure(data: Path, embedder: Embedder, sentence_count: int) -> list[str]:
    dialogues, sentences = await asyncio.to_thread(_read, data)
    conversations = [await _conversation(dialogue, embedder) for dialogue in dialogues]
    evidence = np.concatenate([cosines for _, cosines in conversations])
    sentences = sentences[:: max(1, len(sentences) // sentence_count)]
    unrelated = (
        np.concatenate([vectors for vectors, _ in conversations]) @ (await embedder.embed(sentences)).T
    )
    return [
        f"{len(evidence)} evidence turns; {len(unrelated)} questions; {len(sentences)} unrelated sentences.",
        "",
        "| Floor | Evidence kept | Unrelated pairs let through | Questions with an unrelated match |",
        "|---|---|---|---|",
        *(
            f"| {floor} | {(evidence >= floor).mean():.1%} | {(unrelated >= floor).mean():.2%} "
            f"| {(unrelated.max(axis=1) >= floor).mean():.1%} |"
            for floor in _FLOORS
        ),
    ]


async def _main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="A folder with locomo/ and webnlg/.")
    parser.add_argument("--sentences", type=int, default=500, help="At least this many unrelated sentences.")
    arguments = parser.parse_args()
    embedder = await open_embedder(load_settings())
    print("\n".join(await measure(arguments.data, embedder, arguments.sentences)))
    await embedder.close()


if __name__ == "__main__":
    asyncio.run(_main())
