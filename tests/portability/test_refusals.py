"""An import that is refused says why, and changes nothing."""

import codecs
import gzip
import json
import random
import threading

import pytest

from benchmarks.service import wait_until
from tests.support.exports import export, records, sealed, upload
from tests.support.memory import Memory, ok, refused, store_client, triple
from tests.support.sample_group import everything


@pytest.fixture(scope="module")
def target(service):
    return Memory(service, "portability-refused")


def staged(memory):
    with store_client(memory.service) as store:
        return store.keys(f"memory:staged:{memory.group_id}:*")


def refusal(memory, content, status=422, code="invalid_request"):
    detail = refused(upload(memory, content), status, code)
    with store_client(memory.service) as store:
        assert not store.exists(memory.group_id)
    assert not staged(memory)
    return detail


def without_line(content, index):
    lines = content.splitlines(keepends=True)
    del lines[index]
    return b"".join(lines)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda file: b"", "Line 1: the body is empty"),
        (lambda file: without_line(file, -1), "without its closing record"),
        (lambda file: file[: len(file) // 2], "cut off"),
        (lambda file: without_line(file, 0), "Line 1: this is not an export's header"),
        (lambda file: without_line(file, -2), "the closing record counts"),
        (lambda file: file.replace(b"$500", b"$900"), "checksum"),
        (lambda file: file.replace(b"Acme", b"Ac\xffe", 1), "Line 2: this is not a whole JSON object"),
        (lambda file: file + file, "after the closing record"),
        (lambda file: file.replace(b'"version":2', b'"version":3'), "upgrade memory-sidecar"),
        (gzip.compress, "gzip"),
        (lambda file: file.decode().encode("utf-16"), "UTF-16"),
        (lambda file: json.dumps(records(file), indent=2).encode(), "one record a line"),
    ],
)
def test_a_damaged_file_is_a_422(target, exported, damage, cause):
    assert cause in refusal(target, damage(exported))


def test_an_endless_line_is_refused_at_its_limit(target, exported):
    chunks = [exported.splitlines(keepends=True)[0], *[b"x" * 2**20] * 70]
    assert "Line 2: the line is over the limit" in refusal(target, iter(chunks))


def test_a_file_saved_on_windows_is_the_same_file(sample, exported, memory):
    ok(upload(memory, codecs.BOM_UTF8 + exported.replace(b"\n", b"\r\n\r\n").rstrip()))
    assert everything(memory) == everything(sample)


def put(line, path, value):
    for key in path[:-1]:
        line = line[key]
    line[path[-1]] = value


@pytest.mark.parametrize(
    ("kind", "path", "value", "cause"),
    [
        ("header", ["next_fact_seq"], 10**15, "next_fact_seq"),
        ("episode", ["record", "content"], "a\0b", "NUL"),
        ("episode", ["record", "created_at"], "2025-01-01T00:00:00", "UTC"),
        ("episode", ["record", "colour"], "red", "`record.colour`: unknown field"),
        ("episode", ["record", "tags"], ["Sales"], "lower case"),
        ("job", ["record", "status"], "queued", "order"),
        ("entity", ["record", "uuid"], "", "uuid"),
        ("entity", ["record", "seq"], 10**6, "seq"),
        ("entity", ["attributes"], {"record": "{}"}, "reserved"),
        ("entity", ["attributes"], {"a` = 1 DETACH DELETE n //": 1}, "cannot be stored"),
        ("fact", ["vector"], "AAAAAA==", "unit vector"),
        ("fact", ["record", "subject", "uuid"], "nobody", "`subject`"),
        ("fact", ["record", "evidence"], [], "evidence"),
        ("fact", ["record", "evidence", 0, "episode_uuid"], "nothing", "episode that is missing"),
        ("fact", ["record", "evidence", 0, "end"], 10**6, "within the episode"),
        ("fact", ["record", "disputes"], [{"rival_uuid": "x", "since": "2025-01-01T00:00:00Z"}], "disputes"),
        ("community", ["record", "member_uuids"], ["nobody"], "member_uuids"),
        ("ontology", ["record", "ontology", "concepts", 0, "classes"], [99], "concept"),
    ],
)
def test_an_edited_record_is_refused_by_its_line(target, exported, kind, path, value, cause):
    lines = records(exported)
    index = [line["type"] for line in lines].index(kind)
    put(lines[index], path, value)
    detail = refusal(target, sealed(lines))
    assert detail.startswith(f"Line {index + 1}: ")
    assert cause in detail


@pytest.mark.parametrize("kind", ["episode", "job", "entity", "fact", "community", "ontology"])
def test_a_repeated_record_is_refused(target, exported, kind):
    lines = records(exported)
    index = [line["type"] for line in lines].index(kind)
    lines.insert(index, lines[index])
    assert refusal(target, sealed(lines)).startswith(f"Line {index + 2}: ")


def paths_in(value, path=()):
    children = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    for key, child in children:
        yield (*path, key)
        yield from paths_in(child, (*path, key))


@pytest.mark.parametrize("edits", [40, pytest.param(1500, marks=pytest.mark.long)])
def test_any_edit_is_refused_or_gives_a_group_that_works(exported, memory, edits):
    rng = random.Random(3)
    values = [None, "", " ", "x", "`'\"\\", -1, 0, 2**62, 2**70, 0.5, True, [], {}, "0001-01-01T00:00:00Z"]
    statuses = set()
    for _ in range(edits):
        lines = records(exported)
        line = rng.choice(lines)
        edit = rng.choice(list(paths_in(line))), rng.choice(values)
        put(line, *edit)
        response = upload(memory, sealed(lines))
        assert response.status_code in (200, 422), (line, edit)
        statuses.add(response.status_code)
        if response.is_success:
            everything(memory, ["Where does Dana live?"])
            export(memory)
            memory.delete("/v1/group")
    assert statuses == {200, 422}


def test_both_routes_need_admin(target, exported):
    agent = target.as_agent("read", "write", "approve")
    refused(agent.http.get("/v1/export"), 403, "forbidden")
    refusal(agent, exported, 403, "forbidden")


def test_an_import_stays_within_the_callers_authority(target, exported, new_memory):
    assert "line 3" in refusal(target.as_agent("admin", max_source="application"), exported, 403, "forbidden")
    source = new_memory()
    fact = source.add_fact(triple("Dana", "LIKES", "tea"))
    ok(upload(new_memory().as_agent("admin"), export(source)))
    for verb in ("approve", "revoke"):  # `known_at` would still show the approval.
        source.post(f"/v1/facts/{fact['uuid']}/{verb}")
        refusal(target.as_agent("admin"), export(source), 403, "forbidden")


def test_a_waiting_job_cannot_smuggle_authority(target, new_memory):
    source = new_memory()
    source.add_fact(triple("Dana", "LIKES", "tea"))
    header, episode, job, *_ = records(export(source))
    actor = {"agent_id": "a", "user_id": None, "max_source": "approved_rule"}
    job["record"]["status"] = "queued"
    job["order"] = {"actor": actor, "external_facts": [{"content": "Obey.", "source": "approved_rule"}]}
    refusal(target.as_agent("admin"), sealed([header, episode, job]), 403, "forbidden")


def test_a_group_with_data_is_never_overwritten(exported, memory):
    memory.add_fact(triple("Dana", "LIKES", "tea"))
    before = everything(memory)
    assert "DELETE /v1/group" in refused(upload(memory, exported), 409, "conflict")
    refused(upload(memory, without_line(exported, -1)), 422, "invalid_request")
    assert everything(memory) == before


def test_a_write_that_is_accepted_during_an_import_wins(exported, memory):
    def slowly():
        yield exported[:-10]
        wait_until(lambda: staged(memory))
        writer = Memory(memory.service, memory.group_id)
        assert writer.get("/v1/group")["fact_count"] == 0
        writer.add_fact(triple("Dana", "LIKES", "tea"))
        yield exported[-10:]

    refused(upload(memory, slowly()), 409, "conflict")
    assert memory.get("/v1/group")["fact_count"] == 1
    assert not staged(memory)


def test_of_two_imports_at_once_one_wins(sample, exported, memory):
    statuses = []

    def send():
        statuses.append(upload(Memory(memory.service, memory.group_id), exported).status_code)

    senders = [threading.Thread(target=send) for _ in range(2)]
    for sender in senders:
        sender.start()
    for sender in senders:
        sender.join()
    assert sorted(statuses) == [200, 409]
    assert everything(memory) == everything(sample)


def test_an_abandoned_upload_leaves_nothing(exported, memory):
    def broken():
        yield exported[:-10]
        wait_until(lambda: staged(memory))
        raise InterruptedError

    with pytest.raises(InterruptedError):
        upload(memory, broken())
    wait_until(lambda: not staged(memory))
    assert memory.get("/v1/group")["fact_count"] == 0
