import json
import socket
import subprocess
import sys

import pytest

from app.cli.remote import api, connection
from benchmarks.service import ADMIN_KEY


def busy(status, seconds):
    return status, {"Retry-After": seconds}, json.dumps({"code": "busy", "detail": "Not now."}).encode()


@pytest.fixture
def pauses(monkeypatch):
    made = []
    monkeypatch.setattr(api, "sleep", made.append)
    return made


def test_the_local_admin_key_is_found(command, tmp_path):
    keyless = command.changed(KEY=None, DATA_DIR=tmp_path)
    assert "MEMORY_KEY" in keyless.error("search", "Acme")
    assert keyless.changed(ADMIN_KEY=ADMIN_KEY).json("search", "Acme")["facts"] == []
    (tmp_path / "admin.key").write_text(f"{ADMIN_KEY}\n")
    assert keyless.json("search", "Acme")["facts"] == []


def test_the_admin_key_is_kept_from_other_hosts(stand_in, monkeypatch, tmp_path):
    assert all(map(connection.is_loopback, ["localhost", "127.0.0.1", "::1"]))
    assert not any(map(connection.is_loopback, ["memory.example", "127.0.0.1.example", "192.0.2.1"]))
    monkeypatch.setattr(connection, "is_loopback", lambda host: False)
    (tmp_path / "admin.key").write_text("from-the-file")
    elsewhere = stand_in.command.changed(KEY=None, ADMIN_KEY="from-the-environment", DATA_DIR=tmp_path)
    assert "No key" in elsewhere.error("search", "Acme")
    assert stand_in.bodies == []


@pytest.mark.parametrize(
    ("variables", "advice"),
    [
        ({"GROUP": None}, "--group"),
        ({"GROUP": "café"}, "letters, digits"),
        ({"KEY": "wrong"}, "--key"),
        ({"KEY": "“quoted”"}, "Copy it again"),
        ({"URL": "no url"}, "URL must be like"),
    ],
)
def test_a_wrong_setting_is_one_line_of_advice(command, variables, advice):
    assert advice in command.changed(**variables).error("search", "Acme")


def test_something_else_than_the_service_is_one_line_of_advice(stand_in):
    stand_in.replies += [(502, {}, b"<html>"), (200, {}, b"<html>")]
    for status in (502, 200):
        assert f"HTTP {status}" in stand_in.command.error("search", "Acme")
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        assert f"Cannot reach {url}" in stand_in.command.error("search", "Acme", "--url", url)


def test_retry_after_is_honoured_and_an_upload_is_sent_whole_again(stand_in, pauses):
    stand_in.replies += [busy(429, 7), busy(503, 2), (200, {}, b"{}")]
    stand_in.command.out("import", "-", "--json", stdin=b"an export")
    assert pauses == [7, 2]
    assert stand_in.bodies == [b"an export"] * 3


def test_waiting_ends_and_a_key_is_never_created_twice(stand_in, pauses):
    stand_in.replies += [busy(503, 1)] + [busy(429, 60)] * 11
    assert "Not now." in stand_in.command.error("keys", "create", "agent", "--group", "acme")
    assert stand_in.command.run("search", "Acme").exit_code == 1
    assert sum(pauses) == 600


def test_the_commands_load_nothing_of_the_service():
    probe = "import sys, app.cli.remote, app.readers.files, app.api.uploads.parsing; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True)
    assert "app.cli.remote.ingest" in loaded.stdout.split()
    assert not {"fastapi", "graphiti_core", "numpy", "redis", "openpyxl", "pdfminer"} & set(
        loaded.stdout.split()
    )
