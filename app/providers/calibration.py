"""This module measures what an embedder's cosines mean, on fixed pairs of a question and its answer.

Embedders differ widely: unrelated texts score about 0.07 with MiniLM and 0.75 with E5. So every floor and
weight is written for one standard scale, MiniLM's in English, onto which the others are mapped.
"""

import asyncio
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, Self

import numpy as np
import orjson
from numpy.typing import NDArray

from app.providers.embedder import Embedder

_STANDARD_UNRELATED, _STANDARD_RELATED = 0.07, 0.45
# An embedder knows a language if an answer beats this share of the other pairs' answers.
_FLUENT_ACCURACY = 0.85
_STANDARD_TOLERANCE = 0.03
# In a language that it does not know, a cosine still tells a little: that two texts share letters.
_UNSURE_STRETCH = 0.5


@dataclass(frozen=True, slots=True)
class Scale:
    """A scale maps an embedder's cosines in one language to the standard ones, which are called closeness."""

    unrelated: float = _STANDARD_UNRELATED  # The mean cosine of a question with another's answer.
    related: float = _STANDARD_RELATED
    is_fluent: bool = True

    @classmethod
    def of(cls, cosines: NDArray[Any]) -> Self:
        """Measure a matrix of questions by answers. Rounding lets replicas agree despite numerical noise."""
        own, others = cosines.diagonal(), cosines[~np.eye(len(cosines), dtype=np.bool_)]
        unrelated, related = round(float(others.mean()), 2), round(float(own.mean()), 2)
        if max(abs(unrelated - _STANDARD_UNRELATED), abs(related - _STANDARD_RELATED)) < _STANDARD_TOLERANCE:
            return cls()
        accuracy = (cosines < own[:, np.newaxis]).sum() / others.size
        return cls(unrelated, related, bool(accuracy >= _FLUENT_ACCURACY and related > unrelated))

    def closeness[T: (float, NDArray[Any])](self, cosine: T) -> T:
        stretch, base = _UNSURE_STRETCH, 0.0
        if self.is_fluent:
            stretch = (_STANDARD_RELATED - _STANDARD_UNRELATED) / (self.related - self.unrelated)
            base = _STANDARD_UNRELATED
        closeness: T = (cosine - self.unrelated) * stretch + base
        return closeness


class Calibration:
    """A calibration measures each language when it first comes up, as `app.text.languages` names it."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._scales: dict[str, Scale] = {}
        self._measuring = asyncio.Lock()

    async def scale_of(self, language: str) -> Scale:
        if language not in self._scales:
            async with self._measuring:
                self._scales[language] = self._scales.get(language) or await self._measure(language)
        return self._scales[language]

    async def _measure(self, language: str) -> Scale:
        pairs = orjson.loads(files(__package__).joinpath("calibration_pairs.json").read_bytes())[language]
        questions, answers = zip(*pairs, strict=True)
        asked, answered = await self._embedder.embed_queries(questions), await self._embedder.embed(answers)
        return Scale.of(asked @ answered.T)
