"""An OpenAI-compatible model for the examples, named by the same variables as the service's."""

import os
import sys

import httpx

from examples.connect import Json


class ChatModel:
    def __init__(self) -> None:
        if not (os.environ.get("MEMORY_LLM_BASE_URL") and os.environ.get("MEMORY_LLM_MODEL")):
            sys.exit("Set MEMORY_LLM_BASE_URL, MEMORY_LLM_MODEL and, if it needs one, MEMORY_LLM_API_KEY.")
        self._url = f"{os.environ['MEMORY_LLM_BASE_URL'].rstrip('/')}/chat/completions"
        self._name = os.environ["MEMORY_LLM_MODEL"]
        key = os.environ.get("MEMORY_LLM_API_KEY")
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}

    def reply(self, messages: list[Json], **options: object) -> Json:
        body = {"model": self._name, "messages": messages, **options}
        response = httpx.post(self._url, json=body, headers=self._headers, timeout=300)
        return dict(response.raise_for_status().json()["choices"][0]["message"])
