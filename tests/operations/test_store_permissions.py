"""An outside store whose user may not run everything."""

import re
from pathlib import Path

import pytest

from app.doctor.store_checks import check_store
from app.domain.model.errors import BackendUnavailable
from app.settings.loading import Settings
from app.store.redis.connection import Connection
from app.store.redis.permissions import NEEDED_COMMANDS, missing_rules
from benchmarks.service import Service
from tests.support.falkordb_servers import FalkorServer
from tests.support.memory import Memory, ok

MANUAL = (Path(__file__).parents[2] / "docs/operations.md").read_text()
DOCUMENTED = re.search(r"^ACL SETUSER memory on >PASSWORD (.*)", MANUAL, re.MULTILINE)[1].split()
# The gist of a hosted plan's user: graphs and plain keys, but no scripts, collections or channels.
HOSTED = ["~*", "+info", "+client", "+multi", "+exec", "+del", "+exists", "+get", "+set", "+graph.query"]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with FalkorServer(tmp_path_factory.mktemp("acl") / "store") as running:
        yield running


def url_of_user(store, *rules):
    store.client.execute_command("ACL", "SETUSER", "memory", "reset", "on", ">secret", *rules)
    return f"redis://memory:secret@{store.address}"


@pytest.mark.parametrize(
    ("withheld", "missing"),
    [
        ([], []),
        (["-xreadgroup", "-script|load", "-graph.delete"], ["+graph.delete", "+script|load", "+xreadgroup"]),
        (["resetchannels"], ["&*"]),
        (["resetkeys", "~memory:*"], ["~*"]),
        (["-multi"], ["+multi"]),
        (["-exec"], ["+exec"]),
    ],
)
async def test_exactly_what_is_withheld_is_found_and_nothing_is_written(store, withheld, missing):
    changes = store.client.info("persistence")["rdb_changes_since_last_save"]
    assert await missing_rules(url_of_user(store, *DOCUMENTED, *withheld)) == missing
    assert store.client.info("persistence")["rdb_changes_since_last_save"] == changes


async def test_every_needed_command_can_be_found_missing(store):
    found = await missing_rules(url_of_user(store, "~*", "+multi", "+exec"))
    assert found == [*(f"+{command}" for command in NEEDED_COMMANDS), "&*"]


async def test_the_doctor_names_what_a_hosted_user_lacks(store):
    settings = Settings(falkordb_url=url_of_user(store, *HOSTED))
    findings = [finding async for finding in check_store(settings, None)]
    rules = next(finding for finding in findings if finding.level == "failure").fix.split()
    assert {"+eval", "+hget", "+xadd", "&*"} <= set(rules) and "+get" not in rules


@pytest.mark.parametrize(
    "command", [("HGET", "a", "b"), ("EVAL", "redis.call('HGET', KEYS[1], 'b')", 1, "a")]
)
async def test_a_refusal_at_run_time_names_the_command(store, command):
    url = url_of_user(store, *DOCUMENTED, "-hget")
    connection = Connection(url, read_timeout_seconds=60, write_timeout_seconds=60)
    with pytest.raises(BackendUnavailable, match="denies this service's user the command HGET"):
        await connection.call(*command)
    await connection.close()


def test_the_documented_user_can_do_everything_and_the_doctor_knows_each_command(store, tmp_path):
    url = url_of_user(store, *DOCUMENTED)
    store.client.acl_log_reset()
    store.client.config_resetstat()
    with Service(tmp_path, {"FALKORDB_URL": url}) as service:
        memory = Memory(service, "acme").as_agent("read", "write", "approve", "admin")
        rule = memory.add_fact("Pay by transfer.", source="approved_rule")
        memory.add("Dana manages Acme.")
        memory.post("/v1/answer", query="How do we pay?")
        assert memory.all("/v1/sessions") and memory.all("/v1/audit") and memory.all("/v1/keys")
        export = memory.http.get("/v1/export").content
        memory.delete(f"/v1/facts/{rule['uuid']}")
        memory.delete("/v1/group")
        ok(memory.http.post("/v1/import", content=export, headers={"Content-Type": "application/x-ndjson"}))
    used = {name.removeprefix("cmdstat_").lower() for name in store.client.info("commandstats")}

    assert store.client.acl_log() == []
    # These set a connection up, or are the test's own.
    assert used - {"auth", "hello", "client|setinfo", "config|resetstat"} <= {
        *NEEDED_COMMANDS,
        "multi",
        "exec",
    }
