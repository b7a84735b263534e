"""These records say what a check of the deployment found."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILURE = "failure"


@dataclass(frozen=True, slots=True)
class Finding:
    """A finding is the result of one check.

    It holds no secret, since operators paste reports into tickets.
    """

    level: Level
    message: str
    fix: str | None = None

    @classmethod
    def ok(cls, message: str) -> Self:
        return cls(Level.OK, message)

    @classmethod
    def warning(cls, message: str, fix: str) -> Self:
        return cls(Level.WARNING, message, fix)

    @classmethod
    def failure(cls, message: str, fix: str) -> Self:
        return cls(Level.FAILURE, message, fix)
