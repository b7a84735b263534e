"""Data that earlier releases wrote still opens."""

import json
import tarfile

import pytest

from app.store.graph.schema import FORMAT_VERSION
from benchmarks.service import Service
from tests.support.exports import upload
from tests.support.format_fixtures import FIXTURES, GROUP_ID
from tests.support.memory import Memory, ok, state, texts
from tests.support.sample_group import NOTE, RULE, everything

every_format = pytest.mark.parametrize("folder", [f"format-{n}" for n in range(1, FORMAT_VERSION + 1)])


def as_far_as(expected, actual):
    """`actual` without the fields that replies have gained since."""
    if isinstance(expected, dict):
        return {name: as_far_as(value, actual[name]) for name, value in expected.items()}
    if isinstance(expected, list):
        return [as_far_as(*pair) for pair in zip(expected, actual, strict=True)]
    return actual


def check(memory, folder):
    expected = json.loads((FIXTURES / folder / "expected.json").read_text())
    for entity in expected["entities"]:
        if not entity["summary"]:  # Such an entity is now summarised from its facts when it is read.
            del entity["summary"]
    assert as_far_as(expected, everything(memory, ())) == expected
    (rule, *_) = memory.search("Who approves refunds?")
    assert rule["fact"] == RULE
    assert "東京" in texts(memory.search("東京"))[0]
    (evidence,) = memory.post("/v1/evidence", edge_uuids=[rule["uuid"]])["evidence"]
    assert [episode["excerpt"] for episode in evidence["episodes"]] == [RULE]
    assert memory.add(**NOTE, session_id="call-1")["episode_uuid"] == expected["episodes"][0]["uuid"]
    memory.add_fact(state("Dana", "LIVES_IN", "Rome", "2025-06-01"), source="user")
    held = texts(memory.search("Where does Dana live?", as_of="2025-07-01"))
    assert [text for text in held if "lives in" in text] == ["Dana lives in Rome."]


@every_format
def test_an_export_still_imports(memory, folder):
    ok(upload(memory, (FIXTURES / folder / "export.ndjson").read_bytes()))
    check(memory, folder)


@every_format
def test_a_data_directory_still_opens(tmp_path, folder):
    service = Service(tmp_path)
    with tarfile.open(FIXTURES / folder / "data.tar.gz") as archive:
        archive.extractall(service.data_dir, filter="data")
    with service:
        check(Memory(service, GROUP_ID), folder)
