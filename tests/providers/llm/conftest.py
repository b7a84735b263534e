import pytest

from app.providers.llm.config import LlmConfig
from app.providers.llm.model import open_language_model


@pytest.fixture
async def open_model(server):
    server.reply("City", {"name": "Oslo"})
    models = []

    def opened(provider="openai", on_call=None, **options):
        base_url = server.base_url if provider == "openai" else server.origin
        config = LlmConfig(provider=provider, model="small", base_url=base_url, **options)
        models.append(open_language_model(config, on_call))
        return models[-1]

    yield opened
    for model in models:
        await model.close()
