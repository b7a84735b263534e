"""What a floor on the cosine keeps of the right passages, and lets through of the wrong ones."""

import asyncio
from pathlib import Path

import numpy as np

from app.domain.model.vectors import Vector
from app.providers.embedder import Embedder
from app.settings.loading import load_settings
from app.text.sentences import sentences_of
from app.wiring.models import open_embedder
from benchmarks.command import options
from benchmarks.link_scoring import load_examples
from benchmarks.locomo import Conversation, load_conversations
from benchmarks.report import table

_FLOORS = (0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5)
_HEADER = ("Floor", "Evidence kept", "Unrelated pairs let through", "Questions with an unrelated match")


async def _conversation(conversation: Conversation, embedder: Embedder) -> tuple[Vector, list[float]]:
    """The questions' vectors, and each question's cosine with the best sentence of each evidence turn."""
    vectors = await embedder.embed([question.text for question in conversation.questions])
    cosines = []
    for question, vector in zip(conversation.questions, vectors, strict=True):
        for turn in (conversation.turns[name] for name in question.evidence):
            said = [f"{turn['speaker']}: {sentence}" for sentence in sentences_of(turn["content"])]
            cosines.append(float((await embedder.embed(said) @ vector).max()))
    return vectors, cosines


async def measure(data: Path) -> list[str]:
    sentences = [example.text for example in load_examples(data / "webnlg")]
    embedder = await open_embedder(load_settings())
    conversations = [await _conversation(each, embedder) for each in load_conversations(data)]
    evidence = np.concatenate([cosines for _, cosines in conversations])
    questions = np.concatenate([vectors for vectors, _ in conversations])
    unrelated = questions @ (await embedder.embed(sentences)).T
    await embedder.close()
    rows = (
        [
            str(floor),
            f"{(evidence >= floor).mean():.1%}",
            f"{(unrelated >= floor).mean():.2%}",
            f"{(unrelated.max(axis=1) >= floor).mean():.1%}",
        ]
        for floor in _FLOORS
    )
    return [
        f"{len(evidence)} evidence turns; {len(questions)} questions; {len(sentences)} unrelated sentences.",
        "",
        *table(_HEADER, rows),
    ]


if __name__ == "__main__":
    print("\n".join(asyncio.run(measure(options(__doc__).parse_args().data))))
