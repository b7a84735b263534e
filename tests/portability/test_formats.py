"""Data that earlier releases wrote still opens."""

import tarfile

import pytest

from app.store.graph.schema import FORMAT_VERSION
from benchmarks.service import Service
from tests.support.exports import upload
from tests.support.format_fixtures import FIXTURES, GROUP_ID, check_contents
from tests.support.memory import Memory, ok

every_format = pytest.mark.parametrize("folder", [f"format-{n}" for n in range(1, FORMAT_VERSION + 1)])


@every_format
def test_an_export_still_imports(memory, folder):
    ok(upload(memory, (FIXTURES / folder / "export.ndjson").read_bytes()))
    check_contents(memory, folder)


@every_format
def test_a_data_directory_still_opens(tmp_path, folder):
    service = Service(tmp_path)
    with tarfile.open(FIXTURES / folder / "data.tar.gz") as archive:
        archive.extractall(service.data_dir, filter="data")
    with service:
        check_contents(Memory(service, GROUP_ID), folder)
