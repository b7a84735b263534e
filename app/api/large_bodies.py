"""This module validates a large JSON body in a thread, since FastAPI would do so on the event loop."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute

# Validating this much takes about 2 ms.
_SMALL_BODY_BYTES = 10_000

type _Errors = list[dict[str, Any]]


class _ValidatingRequest(Request):
    """FastAPI takes a model that `json` returns as it is."""

    def __init__(self, request: Request, validate: Callable[[Any], tuple[Any, _Errors]]) -> None:
        super().__init__(request.scope, request.receive)
        self._validate = validate
        self.errors: _Errors = []

    async def json(self) -> Any:
        parsed = await super().json()
        if parsed is None or len(await self.body()) <= _SMALL_BODY_BYTES:
            return parsed
        model, self.errors = await asyncio.to_thread(self._validate, parsed)
        # FastAPI refuses a missing body at no cost, and only after the route's guard has had its say.
        return None if self.errors else model


class LargeBodyRoute(APIRoute):
    """This route's body, if it has one, must be one required model."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler, field = super().get_route_handler(), self.body_field
        if field is None:
            return handler

        async def handle(plain: Request) -> Response:
            request = _ValidatingRequest(plain, lambda parsed: field.validate(parsed, loc=("body",)))
            try:
                return await handler(request)
            except RequestValidationError as refusal:
                if not request.errors:
                    raise
                others = [error for error in refusal.errors() if error["loc"][0] != "body"]
                raise RequestValidationError([*others, *request.errors]) from None

        return handle
