"""Any endpoint that speaks OpenAI's chat completions protocol.

It is called over plain HTTP: the SDK would add retries, and credentials from the environment.
"""

import re
from dataclasses import dataclass, replace
from typing import Any

import httpx
from pydantic import BaseModel

from app.providers.endpoint import Endpoint, json_of
from app.providers.llm.backend import Question, Tokens, cut_off, declined, json_object_in
from app.providers.retries import invalid_reply

_NEXT_FORMAT = {"strict": "json_schema", "json_schema": "json_object", "json_object": None}
_NEXT_LIMIT_FIELD = {"max_tokens": "max_completion_tokens", "max_completion_tokens": None}
_ABOUT_FORMAT = re.compile(
    r"response_format|json[_ ](schema|object|mode)|structured output|\bstrict\b|invalid schema"
)
_PROMPT_TOO_LONG = re.compile(r"context[_ ](length|window|size)")


@dataclass(frozen=True, slots=True)
class _Dialect:
    """The optional request fields that an endpoint accepts."""

    reply_format: str | None = "strict"
    limit_field: str | None = "max_tokens"
    takes_temperature: bool = True

    def without_what_was_refused(self, response: httpx.Response) -> "_Dialect | None":
        complaint = response.text.lower() if response.status_code in (400, 422) else ""
        if _PROMPT_TOO_LONG.search(complaint):
            return None  # Such an error mentions the token limit, though the field is understood.
        if self.limit_field and self.limit_field in complaint:
            return replace(self, limit_field=_NEXT_LIMIT_FIELD[self.limit_field])
        if self.takes_temperature and "temperature" in complaint:
            return replace(self, takes_temperature=False)
        if self.reply_format and _ABOUT_FORMAT.search(complaint):
            return replace(self, reply_format=_NEXT_FORMAT[self.reply_format])
        return None


class OpenAiBackend:
    def __init__(self, model: str, base_url: str, api_key: str | None) -> None:
        self._model = model
        self._dialect = _Dialect()
        self._endpoint = Endpoint(base_url, "/chat/completions", api_key)

    async def complete(self, question: Question, tokens: Tokens) -> Any:
        dialect = self._dialect
        while True:
            response = await self._endpoint.post_once(self._request(question, dialect))
            plainer = dialect.without_what_was_refused(response)
            if plainer is None:
                break
            dialect = plainer
        completion = json_of(response)
        self._dialect = dialect  # Only now is it known to work.
        try:
            return _answer_in(completion, tokens)
        except (LookupError, TypeError, AttributeError):
            raise invalid_reply("was not a chat completion") from None

    async def close(self) -> None:
        await self._endpoint.close()

    def _request(self, question: Question, dialect: _Dialect) -> dict[str, Any]:
        request: dict[str, Any] = {"model": self._model}
        if dialect.reply_format:
            request["response_format"] = _response_format(dialect.reply_format, question.schema)
        if dialect.limit_field:
            request[dialect.limit_field] = question.max_tokens
        if dialect.takes_temperature:
            request["temperature"] = 0
        system = question.system_with_schema
        messages = [{"role": "system", "content": system}, {"role": "user", "content": question.user}]
        return {**request, "messages": messages}


def _response_format(kind: str, model: type[BaseModel]) -> dict[str, Any]:
    if kind == "json_object":
        return {"type": kind}
    schema = model.model_json_schema()
    options = {"schema": _strict(schema), "strict": True} if kind == "strict" else {"schema": schema}
    return {"type": "json_schema", "json_schema": {"name": model.__name__, **options}}


def _strict(schema: dict[str, Any]) -> dict[str, Any]:
    """Strict mode needs closed objects with every field required, no defaults, and bare references."""
    if "$ref" in schema:
        return {"$ref": schema["$ref"]}
    strict = {key: value for key, value in schema.items() if key != "default"}
    for key in ("$defs", "properties"):
        if key in schema:
            strict[key] = {name: _strict(part) for name, part in schema[key].items()}
    if "items" in schema:
        strict["items"] = _strict(schema["items"])
    if "anyOf" in schema:
        strict["anyOf"] = list(map(_strict, schema["anyOf"]))
    if "properties" in schema:
        strict |= {"required": list(schema["properties"]), "additionalProperties": False}
    return strict


def _answer_in(completion: Any, tokens: Tokens) -> Any:
    usage = completion.get("usage") or {}
    tokens.record(usage.get("prompt_tokens"), usage.get("completion_tokens"))
    choice = completion["choices"][0]
    if choice.get("finish_reason") == "length":
        raise cut_off()
    if choice.get("finish_reason") == "content_filter" or choice["message"].get("refusal"):
        raise declined()
    content = choice["message"]["content"] or ""
    if isinstance(content, list):  # Mistral's reasoning models send their thinking as a part of its own.
        content = "".join(part["text"] for part in content if part.get("type", "text") == "text")
    return json_object_in(content)
