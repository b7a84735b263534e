"""Graphiti's clients expect an error to be `{"detail": ...}` in plain JSON."""

import json

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.problems import PROBLEM_JSON


class DetailOnlyErrors:
    """This middleware rewrites the problems under a prefix, whichever route or middleware sent them."""

    def __init__(self, app: ASGIApp, prefix: str) -> None:
        self._app = app
        self._prefix = prefix

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["path"].startswith(self._prefix):
            return await self._app(scope, receive, send)
        problem_headers: Headers | None = None

        async def rewriting(message: Message) -> None:
            nonlocal problem_headers
            if problem_headers is not None:
                problem = json.loads(message["body"])
                kept = {k: v for k, v in problem_headers.items() if not k.startswith("content-")}
                body = json.dumps({"detail": problem["detail"]})
                await Response(body, problem["status"], kept, "application/json")(scope, receive, send)
            elif (headers := Headers(raw=message.get("headers", []))).get("content-type") == PROBLEM_JSON:
                problem_headers = headers
            else:
                await send(message)

        await self._app(scope, receive, rewriting)
