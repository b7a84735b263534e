"""The backup and restore steps of docs/moving-data.md, and what a crash leaves behind."""

import shutil
import signal

import httpx
import pytest

from benchmarks.service import Service, wait_until
from tests.support import migration
from tests.support.exports import upload
from tests.support.falkordb_servers import rewrite_log
from tests.support.memory import Memory, ok, store_client, triple
from tests.support.sample_group import everything


def test_an_import_survives_a_crash_and_a_backup_and_a_killed_one_is_removed(
    own_service, sample, exported, tmp_path
):
    first = own_service(MAX_BODY_BYTES=2000)
    memory = Memory(first, "restored")
    key = first.new_key(["restored"], ["read", "write", "admin", "approve"])
    ok(upload(Memory(first, "restored", key), exported))  # The limit on bodies is not for imports.
    rewrite_log(first)

    def killed_midway():
        yield exported[:-10]
        with store_client(first) as store:
            wait_until(lambda: store.keys("memory:staged:*"))
        first.stop(signal.SIGKILL)
        yield exported[-10:]

    with pytest.raises(httpx.TransportError):
        upload(Memory(first, "half-done"), killed_midway())

    second = Service(tmp_path / "restored")
    shutil.copytree(first.data_dir / "falkordb", second.data_dir / "falkordb")
    with second, store_client(second) as store:
        restored = Memory(second, memory.group_id, key)
        assert everything(restored) == everything(sample)
        restored.add_fact(triple("Dana", "LIKES", "tea"))
        wait_until(lambda: not store.keys("memory:staged*"), what="the abandoned import to be removed")
        assert store.execute_command("GRAPH.LIST") == ["restored"]
    # With no service running, a command starts the embedded store itself.
    assert "restored: already uses" in migration.run(second, "reembed", "--all")
