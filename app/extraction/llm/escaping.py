"""This module keeps users' text from passing for a part of Graphiti's prompts."""

import re

# Graphiti frames each part of a prompt in tags such as </TEXT>, and pastes text in unescaped.
_TAG_REST = r"(?=\s{0,9}/?\s{0,9}[A-Za-z][A-Za-z_ ]{0,40}>)"


def as_data(text: str) -> str:
    """The text with nothing in it that could close or open a part of Graphiti's prompts."""
    return re.sub(f"<{_TAG_REST}", "‹", text)


def from_data(text: str) -> str:
    return re.sub(f"‹{_TAG_REST}", "<", text)
