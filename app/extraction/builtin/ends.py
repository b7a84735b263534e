"""The ends of a fact that is stored word for word."""

from app.domain.names import DEFAULT_RELATION
from app.domain.proposal import ProposedEntity
from app.extraction.builtin.tokens import tagged_tokens


def names_in(text: str) -> list[ProposedEntity]:
    names = (token.text[:200] for token in tagged_tokens(text[:2000]) if token.tag == "NNP")
    return [ProposedEntity(name) for name in dict.fromkeys(names)]


def guess_ends(text: str) -> tuple[ProposedEntity, str, ProposedEntity]:
    printable = "".join(char if char.isprintable() else " " for char in text.strip()[:60])
    names = names_in(text) or [ProposedEntity(" ".join(printable.split()) or "text")]
    return names[0], DEFAULT_RELATION, names[min(1, len(names) - 1)]
