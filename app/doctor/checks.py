"""This module checks a deployment with the parts that the service itself would start, and changes no data."""

import re
from collections.abc import AsyncIterator, Awaitable, Iterator, Mapping
from contextlib import AsyncExitStack
from typing import Literal

from pydantic import BaseModel

from app.doctor.store_checks import check_store
from app.domain.diagnostics import Finding
from app.domain.model.errors import ProviderUnavailable, StartupError
from app.providers.calibration import Calibration
from app.providers.embedder import Embedder
from app.settings.loading import Settings, load_settings, revealed
from app.settings.strays import stray_variables
from app.telemetry import tracing
from app.telemetry.metrics import Metrics
from app.text.languages import ENGLISH
from app.wiring.models import open_embedder, open_model, open_reranker, open_token_counter

_STRONG_KEY_CHARS = 24
_SEE_SETTINGS = "docs/configuration.md describes each setting."


class Readiness(BaseModel):
    # The question names neither the field nor its value, so only a model that reads the schema can answer.
    codeword: Literal["heron"]


async def examine(environment: Mapping[str, str]) -> AsyncIterator[tuple[str, Finding]]:
    """Yield each finding with the part that it is about, as soon as it is known."""
    for finding in _check_names(environment):
        yield "settings", finding
    try:
        settings = load_settings()
    except StartupError as error:
        yield "settings", Finding.failure(str(error), _SEE_SETTINGS)
        return
    for finding in _check_settings(settings):
        yield "settings", finding
    async with AsyncExitStack() as stack:
        embedder, finding = await _check_embedder(settings, stack)
        yield "embedder", finding
        async for finding in check_store(settings, embedder):
            yield "store", finding
    yield "tokenizer", await _tried(_check_tokenizer(settings), "MEMORY_TOKENIZER")
    yield "reranker", await _tried(_check_reranker(settings), "the MEMORY_RERANKER_* settings")
    yield "llm", await _tried(_check_model(settings), "the MEMORY_LLM_* settings")


def _check_names(environment: Mapping[str, str]) -> Iterator[Finding]:
    for variable, meant in stray_variables(environment).items():
        message = f"{variable} is no setting, and has no effect."
        if meant is None:
            yield Finding.warning(message, _SEE_SETTINGS)
        else:
            yield Finding.failure(message, f"Did you mean {meant}?")


def _check_settings(settings: Settings) -> Iterator[Finding]:
    yield Finding.ok("Every value is valid.")
    if not settings.graphiti_enabled:
        yield Finding.warning("Memory is off, so the API answers 503.", "Set MEMORY_GRAPHITI_ENABLED=true.")
    admin_key = revealed(settings.admin_key)
    if admin_key is not None and len(admin_key) < _STRONG_KEY_CHARS:
        yield Finding.warning("MEMORY_ADMIN_KEY is short.", "Use the output of `openssl rand -hex 32`.")
    if settings.falkordb_url and not (admin_key or settings.jwt_secret or settings.jwt_jwks_url):
        yield Finding.warning(
            "No admin key is generated for an outside store, so only keys issued earlier can sign in.",
            "Set MEMORY_ADMIN_KEY, or configure JWTs.",
        )
    if settings.llm_api_key and not settings.llm_model:
        yield Finding.warning("MEMORY_LLM_API_KEY has no effect without a model.", "Set MEMORY_LLM_MODEL.")
    if settings.otlp_endpoint:
        try:
            tracing.require_exporter()
        except StartupError as error:
            yield Finding.failure(str(error), "Install the extra, or unset the variable.")


async def _check_embedder(settings: Settings, stack: AsyncExitStack) -> tuple[Embedder | None, Finding]:
    """Open the embedder, and measure whether it tells related texts from unrelated ones."""
    try:
        embedder = await open_embedder(settings)
    except StartupError as error:
        return None, Finding.failure(str(error), "Check the MEMORY_EMBEDDING_* settings.")
    stack.push_async_callback(embedder.close)
    try:
        scale = await Calibration(embedder).scale_of(ENGLISH)
    except ProviderUnavailable as error:
        return embedder, Finding.failure(error.detail, "Check the MEMORY_EMBEDDING_* settings.")
    measured = (
        f"{embedder.name} gives {embedder.dimension} dimensions, and cosines of {scale.related:.2f}"
        f" for related and {scale.unrelated:.2f} for unrelated English texts."
    )
    if not scale.is_fluent:
        fix = "Choose a model made for retrieval, and set the prefixes that it was trained with."
        return embedder, Finding.warning(
            f"{measured} It barely tells them apart, so search leans on keywords.", fix
        )
    if "e5" in re.split(r"[^a-z0-9]", embedder.name.lower()) and not settings.embedding_query_prefix:
        fix = "Set MEMORY_EMBEDDING_QUERY_PREFIX='query: ' and MEMORY_EMBEDDING_PASSAGE_PREFIX='passage: '."
        return embedder, Finding.warning(f"{measured} E5 models are trained with prefixes.", fix)
    return embedder, Finding.ok(measured)


async def _tried(check: Awaitable[str], suspects: str) -> Finding:
    try:
        return Finding.ok(await check)
    except (ProviderUnavailable, StartupError) as error:
        return Finding.failure(str(error), f"Check {suspects}.")


async def _check_tokenizer(settings: Settings) -> str:
    await open_token_counter(settings)
    return f"{settings.tokenizer} loads."


async def _check_reranker(settings: Settings) -> str:
    if (reranker := await open_reranker(settings)) is None:
        return "None is configured, so the cross_encoder recipe answers 501."
    try:
        await reranker.score("Who leads billing?", ["Dana leads billing."])
    finally:
        await reranker.close()
    return f"{settings.reranker_model or 'The endpoint'} scores a text."


async def _check_model(settings: Settings) -> str:
    if (model := open_model(settings.model_copy(update={"llm_max_attempts": 1}), Metrics())) is None:
        return "None is configured, so the built-in extractor is used."
    try:
        await model.ask("This is a test of the connection.", "Fill in the field of the schema.", Readiness)
    finally:
        await model.close()
    return f"{settings.llm_model} answers in the JSON schema that it is given."
