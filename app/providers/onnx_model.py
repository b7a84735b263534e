"""This module loads a transformer's ONNX export with its tokenizer, from a folder or the model hub."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from numpy.typing import NDArray
from tokenizers import Tokenizer

from app.domain.model.errors import StartupError

_INPUTS = ("input_ids", "attention_mask", "token_type_ids", "position_ids")


def model_path(model: str, file_name: str) -> Path:
    """A cached file is used without asking the hub, so a restart needs no network."""
    if Path(model).is_dir():
        path = Path(model) / file_name
        if not path.is_file():
            raise StartupError(f"The model folder {model} has no file {file_name}.")
        return path
    try:
        cached = try_to_load_from_cache(model, file_name)
        return Path(cached if isinstance(cached, str) else hf_hub_download(model, file_name))
    except Exception as error:
        raise StartupError(
            f"Could not get {file_name} of the model {model} ({type(error).__name__}). "
            "Check the name and the network, or name a folder that holds the model."
        ) from error


def load_tokenizer(model: str) -> Tokenizer:
    path = model_path(model, "tokenizer.json")
    try:
        tokenizer = Tokenizer.from_file(str(path))
    except Exception as error:  # The library raises nothing more specific.
        raise StartupError(f"{path} is not a tokenizer that can be loaded.") from error
    tokenizer.no_padding()
    return tokenizer


def _load_session(path: Path) -> Any:
    # Its import starts its telemetry, which a program that only imports our modules has not turned off.
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    try:
        return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # The library's errors have no other common base.
        raise StartupError(f"{path} is not an ONNX model that can be loaded.") from error


class OnnxModel:
    """Safe to call from several threads. Each call uses one core, so calls do not fight over them."""

    def __init__(self, model: str, model_file: str, max_tokens: int) -> None:
        self._tokenizer = load_tokenizer(model)
        self._tokenizer.enable_truncation(max_tokens)
        self._session = _load_session(model_path(model, model_file))
        self._input_names = [model_input.name for model_input in self._session.get_inputs()]
        if unknown := [name for name in self._input_names if name not in _INPUTS]:
            raise StartupError(f"{model} needs the input {unknown[0]}. Use its feature-extraction export.")

    def run(
        self, inputs: Sequence[str] | Sequence[tuple[str, str]]
    ) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
        """The model's first output and the attention mask, for texts or pairs of texts."""
        encodings = [
            self._tokenizer.encode(item) if isinstance(item, str) else self._tokenizer.encode(*item)
            for item in inputs
        ]
        shape = (len(encodings), max(len(encoding.ids) for encoding in encodings))
        ids, mask, segments = (np.zeros(shape, dtype=np.int64) for _ in range(3))
        for row, encoding in enumerate(encodings):
            length = len(encoding.ids)
            ids[row, :length], mask[row, :length], segments[row, :length] = encoding.ids, 1, encoding.type_ids
        feeds = dict(zip(_INPUTS, (ids, mask, segments, mask.cumsum(axis=1) - 1), strict=True))
        return self._session.run(None, {name: feeds[name] for name in self._input_names})[0], mask
