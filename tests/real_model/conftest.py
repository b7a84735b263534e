import os

import pytest

from app.providers.llm.config import LlmConfig
from app.providers.llm.model import open_language_model


@pytest.fixture
async def real_model():
    if not os.environ.get("MEMORY_LLM_MODEL"):
        pytest.fail("Set MEMORY_LLM_BASE_URL and MEMORY_LLM_MODEL, or run `make test-llm`.")
    model = open_language_model(
        LlmConfig(
            provider=os.environ.get("MEMORY_LLM_PROVIDER", "openai"),
            model=os.environ["MEMORY_LLM_MODEL"],
            base_url=os.environ.get("MEMORY_LLM_BASE_URL"),
            api_key=os.environ.get("MEMORY_LLM_API_KEY"),
            # Sized for a small model on two cores.
            timeout_seconds=900,
            max_concurrency=1,
            max_output_tokens=1024,
        )
    )
    yield model
    await model.close()
