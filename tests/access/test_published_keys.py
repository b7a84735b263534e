"""The issuer's key endpoint may be slow or down, and its keys change."""

import asyncio
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from app.access import jwks
from app.domain.model.errors import ProviderUnavailable

PUBLIC = jwt.algorithms.ECAlgorithm.to_jwk(ec.generate_private_key(ec.SECP256R1()).public_key(), as_dict=True)


class Issuer(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.fetches += 1
        self.server.may_answer.wait()
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"keys": [PUBLIC | {"kid": kid} for kid in self.server.kids]}).encode())


@pytest.fixture
def issuer():
    with ThreadingHTTPServer(("127.0.0.1", 0), Issuer) as server:
        server.kids, server.fetches, server.may_answer = ["old"], 0, Event()
        server.may_answer.set()
        Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.may_answer.set()
        server.shutdown()


@pytest.fixture
def keys(issuer):
    return jwks.PublishedKeys(f"http://127.0.0.1:{issuer.server_port}/keys")


async def test_a_known_key_does_not_wait_for_a_fetch_which_new_keys_share(issuer, keys, monkeypatch):
    monkeypatch.setattr(jwks, "_MIN_AGE_SECONDS", 0)
    await keys.key_for({"kid": "old"})
    issuer.kids = ["old", "new"]
    issuer.may_answer.clear()
    waiting = asyncio.gather(*(keys.key_for({"kid": "new"}) for _ in range(5)))
    await asyncio.sleep(0)

    assert (await keys.key_for({"kid": "old"})).key_id == "old"

    assert not waiting.done()
    issuer.may_answer.set()
    assert {key.key_id for key in await waiting} == {"new"}
    assert issuer.fetches == 2


async def test_a_failed_refresh_keeps_the_keys_and_a_good_one_drops_those_withdrawn(issuer, keys):
    await keys.refresh()
    issuer.kids = []
    await keys.refresh()
    assert await keys.key_for({"kid": "old"})
    issuer.kids = ["new"]
    await keys.refresh()
    with pytest.raises(jwt.InvalidKeyError):
        await keys.key_for({"kid": "old"})
    assert issuer.fetches == 3


async def test_an_endpoint_without_keys_is_an_outage(issuer, keys):
    issuer.kids = []
    with pytest.raises(ProviderUnavailable, match="no usable keys"):
        await keys.key_for({"kid": "old"})
