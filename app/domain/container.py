"""This module finds how much memory and how many cores this process may use, inside a container or not."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

_UNLIMITED_BYTES = 2**60  # Version 1 of cgroups writes no limit as a huge number.


def memory_limit_bytes(root: Path = Path("/")) -> int | None:
    """Return the tightest memory limit of this process's control group and its ancestors, if any."""
    limits = [
        int(words[0])
        for folder in _control_groups(root, "memory")
        if (words := _words(folder / "memory.max", folder / "memory.limit_in_bytes")) and words[0].isdecimal()
    ]
    return min((limit for limit in limits if limit < _UNLIMITED_BYTES), default=None)


def usable_cores(root: Path = Path("/")) -> int:
    """Return the number of cores that the process may run on, or its CPU quota if that is lower."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    for folder in _control_groups(root, "cpu"):
        match _words(folder / "cpu.max", folder / "cpu.cfs_quota_us", folder / "cpu.cfs_period_us"):
            case [quota, period] if quota.isdecimal():
                cores = min(cores, math.ceil(int(quota) / int(period)))
    return cores


def _control_groups(root: Path, controller: str) -> Iterator[Path]:
    """Yield the folders of the process's control group and its ancestors, in both cgroup versions."""
    for line in _text(root / "proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            mount = root / "sys/fs/cgroup" / (controller if controllers else "")
            own = PurePosixPath(path.lstrip("/"))
            yield from (mount / group for group in (own, *own.parents))


def _words(*files: Path) -> list[str]:
    return [word for file in files for word in _text(file).split()]


def _text(file: Path) -> str:
    with suppress(OSError):
        return file.read_text()
    return ""
