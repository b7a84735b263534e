"""Tokens now live in `app.text.tokens`. This module goes once nothing imports it."""

from app.text.tokens import EDGE_TOKEN, Token, token_at, tokens_of

__all__ = ["EDGE_TOKEN", "Token", "token_at", "tokens_of"]
