import os

import pytest

from app.providers.llm.config import LlmConfig
from app.providers.llm.model import open_language_model


@pytest.fixture
def llm_settings():
    if not os.environ.get("MEMORY_LLM_MODEL"):
        pytest.fail("Set MEMORY_LLM_BASE_URL and MEMORY_LLM_MODEL, or run `make test-llm`.")
    names = ("LLM_PROVIDER", "LLM_MODEL", "LLM_BASE_URL", "LLM_API_KEY")
    given = {name: os.environ.get(f"MEMORY_{name}") for name in names}
    return given | {"LLM_TIMEOUT_SECONDS": 900}  # Sized for a small model on two cores.


@pytest.fixture
async def real_model(llm_settings):
    model = open_language_model(
        LlmConfig(
            provider=llm_settings["LLM_PROVIDER"] or "openai",
            model=llm_settings["LLM_MODEL"],
            base_url=llm_settings["LLM_BASE_URL"],
            api_key=llm_settings["LLM_API_KEY"],
            timeout_seconds=llm_settings["LLM_TIMEOUT_SECONDS"],
            max_concurrency=1,
            max_output_tokens=1024,
        )
    )
    yield model
    await model.close()
