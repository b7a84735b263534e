"""This module counts tokens with a real tokenizer."""

from app.providers.onnx_model import load_tokenizer


class TokenCounter:
    """Safe to call from several threads."""

    def __init__(self, model: str) -> None:
        """`model` is a folder or a model hub id with a `tokenizer.json`. Loading blocks."""
        self._tokenizer = load_tokenizer(model)
        self._tokenizer.no_truncation()
        # Stored text that spells a control token reaches the model as ordinary text.
        self._tokenizer.encode_special_tokens = True

    def count(self, text: str) -> int:
        # Unlike `encode`, the batch form lets other threads run.
        return len(self._tokenizer.encode_batch_fast([text], add_special_tokens=False)[0])
