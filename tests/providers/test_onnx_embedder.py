import asyncio

import numpy as np
import pytest

from app.providers.onnx_embedder import OnnxEmbedder
from app.settings.core import CoreSettings


@pytest.mark.parametrize("count", [1, 16])
def test_a_short_call_overtakes_a_long_one_and_each_text_keeps_its_row(count):
    settings = CoreSettings()
    embedder = OnnxEmbedder(settings.embedding_model, settings.embedding_model_file, "default")
    texts = [f"Pump {number} is {'very ' * (number % 7)}loud." for number in range(800)]

    async def race():
        long = asyncio.create_task(embedder.embed(texts))
        await asyncio.sleep(0.01)
        short = await embedder.embed(texts[123 : 123 + count])
        return short, long.done(), await long

    short, long_was_done, long = asyncio.run(race())
    assert not long_was_done
    assert np.argmax(long @ short[0]) == 123
