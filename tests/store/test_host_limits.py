"""What the embedded store learns of the machine that it runs on."""

import os

import pytest

from app.domain.container import memory_limit_bytes, usable_cores
from app.store.redis.platforms import obstacle
from tests.support.memory import store_client

GIB = 2**30
V1 = "4:memory:/docker/a\n3:cpu,cpuacct:/docker/a\n0::/\n"


@pytest.mark.parametrize(
    ("membership", "files", "memory", "cores"),
    [
        ("0::/\n", {"memory.max": GIB, "cpu.max": "150000 100000"}, GIB, 2),
        ("0::/\n", {"memory.max": "max", "cpu.max": "max 100000"}, None, 64),
        ("0::/pod/a\n", {"pod/a/memory.max": "max", "pod/memory.max": GIB, "pod/cpu.max": "5 10"}, GIB, 1),
        (
            V1,
            {"memory/memory.limit_in_bytes": GIB, "cpu/cpu.cfs_quota_us": 30, "cpu/cpu.cfs_period_us": 10},
            GIB,
            3,
        ),
        (
            V1,
            {
                "memory/memory.limit_in_bytes": 2**63 - 4096,
                "cpu/cpu.cfs_quota_us": -1,
                "cpu/cpu.cfs_period_us": 10,
            },
            None,
            64,
        ),
        ("", {}, None, 64),
    ],
)
def test_limits_are_read_from_either_cgroup_version(tmp_path, monkeypatch, membership, files, memory, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64))
    tree = {"proc/self/cgroup": membership} | {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in tree.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(str(text))
    assert (memory_limit_bytes(tmp_path), usable_cores(tmp_path)) == (memory, cores)


def test_the_server_is_started_with_them(service):
    with store_client(service) as store:
        assert store.info("memory")["maxmemory"] == int((memory_limit_bytes() or 0) * 0.6)
        assert store.execute_command("GRAPH.CONFIG", "GET", "OMP_THREAD_COUNT")[1] == usable_cores()


@pytest.mark.parametrize(
    ("machine", "needed"),
    [
        (("Linux", "x86_64", "2.35"), None),
        (("Linux", "aarch64", "2.41"), None),
        (("Darwin", "arm64", "26.1"), None),
        (("Linux", "x86_64", "2.31"), "glibc 2.35"),
        (("Linux", "x86_64", ""), "glibc 2.35"),
        (("Linux", "aarch64", "2.36"), "glibc 2.38"),
        (("Darwin", "arm64", "15.6.1"), "macOS 26"),
        (("Darwin", "x86_64", "26.0"), "Apple silicon"),
        (("Linux", "ppc64le", "2.41"), "x86-64 or 64-bit ARM"),
    ],
)
def test_a_machine_that_cannot_load_the_module_is_pointed_to_an_outside_store(machine, needed):
    reason = obstacle(*machine)
    assert reason is None if needed is None else needed in reason and "MEMORY_FALKORDB_URL" in reason
