"""Tokens now live in `app.text.tokens`. This module goes once nothing imports it."""

from app.text.tokens import EDGE_TOKEN, Token, token_at, tokens_of

__all__ = ["EDGE_TOKEN", "Token", "is_identifier", "token_at", "tokens_of"]


def is_identifier(token: Token) -> bool:
    """An id such as INV-2024-0042 is a name by itself, whatever precedes it."""
    return "-" in token.text and token.text[-1].isdigit() and token.text[0].isupper()
