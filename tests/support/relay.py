"""A TCP relay on loopback, as a load balancer or a TLS front would be."""

import asyncio
from contextlib import suppress


class Relay:
    """New connections go to `target`. Those that are open stay where they are."""

    def __init__(self, target, tls=None):
        self.target = target
        # The next command that holds these bytes is run, and its connection is cut instead of a reply.
        self.lose_reply_to = None
        self._tls = tls

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0, ssl=self._tls)
        self.port = self._server.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *_):
        self._server.close()

    async def _serve(self, from_client, to_client):
        doomed = False

        async def forward():
            nonlocal doomed
            while data := await from_client.read(1 << 20):
                if self.lose_reply_to and self.lose_reply_to in data:
                    self.lose_reply_to, doomed = None, True
                to_server.write(data)

        async def back():
            while (data := await from_server.read(1 << 20)) and not doomed:
                to_client.write(data)

        with suppress(OSError):
            from_server, to_server = await asyncio.open_connection("127.0.0.1", self.target.port)
            directions = [asyncio.create_task(forward()), asyncio.create_task(back())]
            await asyncio.wait(directions, return_when=asyncio.FIRST_COMPLETED)
            to_server.close()
            for direction in directions:
                direction.cancel()
            await asyncio.gather(*directions, return_exceptions=True)
        to_client.close()
