import secrets

import pytest
from tokenizers import Tokenizer

from app.providers.onnx_model import model_path
from benchmarks.service import Service
from tests.support.memory import Memory
from tests.support.scripted_llm import ScriptedLlm


@pytest.fixture(scope="session")
def count_tokens():
    tokenizer = Tokenizer.from_file(str(model_path("openai-community/gpt2", "tokenizer.json")))
    tokenizer.encode_special_tokens = True
    return lambda text: len(tokenizer.encode(text).ids)


@pytest.fixture(scope="session")
def provider_and_service(tmp_path_factory):
    """A service with a scripted model and reranker, and small caps on sessions."""
    with ScriptedLlm() as llm:
        settings = {
            "LLM_BASE_URL": llm.base_url,
            "LLM_MODEL": "scripted",
            "LLM_MAX_ATTEMPTS": 1,
            "RERANKER_BASE_URL": llm.base_url,
            "RERANKER_MODEL": "scripted-reranker",
            "RERANKER_API_KEY": "reranker-key",
            "SESSION_MAX_TURNS": 4,
            "MAX_SESSIONS_PER_USER": 3,
        }
        with Service(tmp_path_factory.mktemp("with-models"), settings) as running:
            yield llm, running


@pytest.fixture
def llm(provider_and_service):
    provider = provider_and_service[0]
    provider.requests.clear()
    provider.reply("GroundedAnswer", {"answer": "Scripted.", "entries": [1]})
    return provider


@pytest.fixture
def modelled(provider_and_service, llm):
    return Memory(provider_and_service[1], f"test-{secrets.token_hex(6)}")
