"""The link to FalkorDB's server, and the one place where its failures become ours."""

import asyncio
from typing import Any
from urllib.parse import urlsplit

from redis import exceptions
from redis.asyncio import BlockingConnectionPool, Redis, RedisCluster
from redis.asyncio.connection import AbstractConnection
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from app.domain.errors import BackendUnavailable

_MAX_CONNECTIONS = 64
_CONNECT_TIMEOUT_SECONDS = 2.0
_SCHEMES = {"falkor": "redis", "falkors": "rediss"}

_OUTAGES = (
    OSError,  # Includes TimeoutError.
    exceptions.ConnectionError,
    exceptions.TimeoutError,
    exceptions.ReadOnlyError,
    exceptions.OutOfMemoryError,
    exceptions.ClusterError,
    exceptions.RedisClusterException,
)
_OVERLOAD_MESSAGES = ("Query timed out", "Max pending queries", "MISCONF", "NOREPLICAS", "mem consumption")


class CommandRefused(Exception):
    """The server understood the command and said no. The message may quote tenant text: never log it."""


def unavailable(cause: str) -> BackendUnavailable:
    return BackendUnavailable(f"The memory store {cause}. Try again shortly.", retry_after_seconds=2)


class Connection:
    """Connects on first use and after every outage. It never resends a command."""

    def __init__(self, url: str, *, read_timeout_seconds: float, write_timeout_seconds: float) -> None:
        scheme = urlsplit(url).scheme
        self._url = _SCHEMES.get(scheme, scheme) + url[len(scheme) :]
        self.read_timeout_seconds = read_timeout_seconds
        self.write_timeout_seconds = write_timeout_seconds
        self._client: Redis | RedisCluster | None = None
        self._connecting = asyncio.Lock()
        self._seen_run_ids: set[str] = set()
        # Moves whenever a server may have restarted, and so may be rebuilding its indexes.
        self.generation = 0

    async def call(self, *command: str | int | float, timeout_seconds: float | None = None) -> Any:
        try:
            async with asyncio.timeout(timeout_seconds or self.read_timeout_seconds):
                client = self._client or await self._connect()
                return await client.execute_command(*command)
        except exceptions.AuthenticationError:
            raise unavailable("refused this service's password") from None
        except exceptions.OutOfMemoryError:
            raise unavailable("is out of memory") from None
        except _OUTAGES:
            raise unavailable("is not answering") from None
        except exceptions.ResponseError as error:
            if any(message in str(error) for message in _OVERLOAD_MESSAGES):
                raise unavailable("is overloaded") from None
            raise CommandRefused(str(error)) from None

    async def call_durably(self, *command: str | int | float) -> Any:
        """For writes that a caller will be told are safe."""
        return await self.call(*command, timeout_seconds=self.write_timeout_seconds)

    async def docket_url(self) -> str:
        await self.call("PING")
        if isinstance(self._client, RedisCluster):
            return self._url.replace("://", "+cluster://", 1)
        return self._url

    async def close(self) -> None:
        if self._client is not None:
            await self._client.aclose()

    async def _connect(self) -> Redis | RedisCluster:
        async with self._connecting:
            if self._client is None:
                options: dict[str, Any] = {
                    "decode_responses": True,
                    "protocol": 2,
                    "retry": Retry(NoBackoff(), 0),
                    "socket_timeout": None,
                    "socket_connect_timeout": _CONNECT_TIMEOUT_SECONDS,
                }
                single = Redis.from_pool(
                    BlockingConnectionPool.from_url(
                        self._url,
                        max_connections=_MAX_CONNECTIONS,
                        timeout=None,
                        redis_connect_func=self._on_connect,
                        **options,
                    )
                )
                if (await single.info("server")).get("redis_mode") == "cluster":
                    await single.aclose()
                    self._client = RedisCluster.from_url(self._url, **options)
                else:
                    self._client = single
            return self._client

    async def _on_connect(self, link: AbstractConnection) -> None:
        await link.on_connect()
        await link.send_command("INFO", "server")
        run_id = str(await link.read_response()).partition("run_id:")[2][:40]
        if run_id not in self._seen_run_ids:
            self._seen_run_ids.add(run_id)
            self.generation += 1
