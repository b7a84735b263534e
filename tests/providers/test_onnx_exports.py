"""ONNX exports differ in the inputs that they take and in whether they pool."""

import numpy as np
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

from app.domain.model.errors import StartupError
from app.providers.local_reranker import LocalReranker
from app.providers.onnx_embedder import OnnxEmbedder

TABLE = np.eye(16, dtype=np.float32)
FLOAT, INT64 = 1, 7


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    """Protocol buffers by hand, with the field numbers of onnx.proto, which spares the `onnx` package."""
    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += varint(number << 3) + varint(value)
        else:
            value = value.encode() if isinstance(value, str) else value
            encoded += varint(number << 3 | 2) + varint(len(value)) + value
    return encoded


def export(folder, second_input, pooled):
    """A token's state is the unit vector of its id plus its second input. Pooling takes the first token's."""

    def node(operator, inputs, output, *attributes):
        return 1, message(*((1, name) for name in inputs), (2, output), (4, operator), *attributes)

    def tensor(name, kind):
        return message((1, name), (2, message((1, message((1, kind))))))

    second_axis = (5, message((1, "axis"), (3, 1), (20, 2)))
    graph = message(
        node("Add", ["input_ids", second_input], "rows"),
        node("Gather", ["table", "rows"], "states"),
        node("Gather", ["states", "zero"], "pooled", second_axis),
        (2, "tiny"),
        (5, message((1, 16), (1, 16), (2, FLOAT), (8, "table"), (9, TABLE.tobytes()))),
        (5, message((2, INT64), (8, "zero"), (9, bytes(8)))),
        (11, tensor("input_ids", INT64)),
        (11, tensor(second_input, INT64)),
        (12, tensor("pooled" if pooled else "states", FLOAT)),
    )
    (folder / "model.onnx").write_bytes(message((1, 8), (7, graph), (8, message((2, 13)))))
    tokenizer = Tokenizer(models.WordLevel({"?": 0, "red": 3, "fox": 7}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    return str(folder)


@pytest.mark.parametrize(("pooled", "axes"), [(False, [[3, 8], [7]]), (True, [[3], [7]])])
async def test_positions_are_fed_and_a_pooled_output_is_taken_as_it_is(tmp_path, pooled, axes):
    embedder = OnnxEmbedder(export(tmp_path, "position_ids", pooled), "model.onnx", "tiny")
    vectors = await embedder.embed(["red fox", "fox"])
    await embedder.close()
    assert [list(np.flatnonzero(vector)) for vector in vectors] == axes
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1)


def test_an_input_that_we_cannot_feed_stops_the_start_by_name(tmp_path):
    with pytest.raises(StartupError, match="task_id"):
        OnnxEmbedder(export(tmp_path, "task_id", False), "model.onnx", "tiny")


def test_a_pooled_embedder_is_not_taken_for_a_cross_encoder(tmp_path):
    with pytest.raises(StartupError, match="not a cross-encoder"):
        LocalReranker(export(tmp_path, "position_ids", True), "model.onnx")
