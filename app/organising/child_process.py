"""This module runs a function in a process of its own.

A thread would not do: igraph holds the interpreter lock and has one random generator per process, and a
parser that is stuck on a hostile file could not be stopped.
"""

import asyncio
import os
import pickle
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

from app.domain.model.errors import ServiceError

_AT_ONCE = 2
_NICENESS = 5


class ChildProcesses:
    def __init__(self) -> None:
        self._slots = asyncio.Semaphore(_AT_ONCE)

    async def call(self, target: str, *arguments: object, seconds: float) -> Any:
        """`target` is `module:function`, so that only the child imports what it needs.

        Raises the function's `ServiceError`, or `TimeoutError`.
        """
        request = await asyncio.to_thread(pickle.dumps, (target, arguments))
        async with self._slots, asyncio.timeout(seconds):
            child = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", __name__),
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,  # Libraries' warnings quote their input.
            )
            try:
                reply, _ = await child.communicate(request)
            finally:
                with suppress(ProcessLookupError):
                    child.kill()
        if child.returncode:
            raise ChildProcessError(f"{target} ended with status {child.returncode}")
        result = await asyncio.to_thread(pickle.loads, reply)
        if isinstance(result, ServiceError):
            raise result
        return result


def _serve() -> None:
    os.nice(_NICENESS)
    target, arguments = pickle.load(sys.stdin.buffer)
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    # igraph imports it if it is installed, which takes longer than most clusterings.
    sys.modules["matplotlib"] = None  # type: ignore[assignment]
    module, function = target.split(":")
    try:
        result = getattr(import_module(module), function)(*arguments)
    except ServiceError as error:
        result = error
    pickle.dump(result, replies)
    replies.flush()


if __name__ == "__main__":
    _serve()
