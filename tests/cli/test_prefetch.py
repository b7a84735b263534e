from benchmarks.service import Service
from tests.cli.process import run
from tests.support.scripted_llm import ScriptedLlm


def test_prefetch_loads_local_models_and_calls_no_endpoint(tmp_path):
    assert run(Service(tmp_path), "prefetch").stdout.splitlines() == [
        "Xenova/all-MiniLM-L6-v2 is ready.",
        "openai-community/gpt2 is ready.",
    ]
    with ScriptedLlm() as provider:
        remote = {"EMBEDDING_BASE_URL": provider.base_url, "EMBEDDING_MODEL": "other"}
        result = run(Service(tmp_path, remote | {"RERANKER_MODEL": tmp_path}), "prefetch")
    assert not provider.requests
    assert result.returncode == 1
    assert "MEMORY_RERANKER_MODEL" in result.stderr
