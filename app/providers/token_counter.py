"""Counts tokens with a real tokenizer."""

from tokenizers import Tokenizer

from app.domain.errors import StartupError
from app.providers.onnx_model import model_path


class TokenCounter:
    """Safe to call from several threads."""

    def __init__(self, model: str) -> None:
        """`model` is a folder or a model hub id with a `tokenizer.json`. Loading blocks."""
        path = model_path(model, "tokenizer.json")
        try:
            self._tokenizer = Tokenizer.from_file(str(path))
        except Exception as error:  # The library raises nothing more specific.
            raise StartupError(f"{path} is not a tokenizer that can be loaded.") from error
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # Stored text that spells a control token reaches the model as ordinary text.
        self._tokenizer.encode_special_tokens = True

    def count(self, text: str) -> int:
        # Unlike `encode`, the batch form lets other threads run.
        return len(self._tokenizer.encode_batch_fast([text], add_special_tokens=False)[0])
