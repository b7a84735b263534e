"""The error that names the line at which a document is broken."""

from app.domain.model.errors import InvalidRequest

_REASON_CHARS = 200


class BrokenOntology(InvalidRequest):
    line = 0

    @classmethod
    def at(cls, line: int, reason: str) -> "BrokenOntology":
        error = cls(f"The ontology cannot be read at line {line}: {' '.join(reason.split())[:_REASON_CHARS]}")
        error.line = line
        return error


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
