"""People in chat type names without capitals. This module finds those that can hardly be anything else."""

from app.extraction.names.places import is_known_place
from app.text.given_names import given_name_in
from app.text.lexicon import listed_tag
from app.text.listings import words
from app.text.tokens import Token, token_at

_LEADING_TO_NAMES = {
    "at": words("work works worked working job"),
    "for": words("work works worked working"),
    "in": words("live lives lived living based born"),
    "to": words("moved moving relocated flew flying"),
}


def restore_capitals(tokens: list[Token]) -> None:
    """Tag "priya" and "berlin" as names, and spell them with the capital that other text gives them."""
    # Where the writer uses capitals at all, their absence means something.
    has_capitals = any(token.text[0].isupper() and token.text != "I" for token in tokens[1:])
    for index, token in enumerate(tokens):
        if (
            token.tag in ("NN", "NNS")
            and _may_be_name(tokens, index)
            and (
                given_name_in(token.text)
                or is_known_place(token.text)
                or (not has_capitals and _stands_where_names_do(tokens, index))
            )
        ):
            token.text, token.tag = token.text.capitalize(), "NNP"


def _may_be_name(tokens: list[Token], index: int) -> bool:
    token = tokens[index]
    return (
        len(token.text) > 2
        and token.text.isalpha()
        and token.text.islower()
        and listed_tag(token.lower) in (None, "NNP", "FW")
        and token_at(tokens, index - 1).tag not in ("DT", "PRP$", "CD", "JJ")
    )


def _stands_where_names_do(tokens: list[Token], index: int) -> bool:
    before = token_at(tokens, index - 1)
    if token_at(tokens, index + 1).tag == "NN":
        return False
    if before.tag == "NNP":
        return given_name_in(before.text) is not None and tokens[index].tag == "NN"
    return token_at(tokens, index - 2).lower in _LEADING_TO_NAMES.get(before.lower, ())
