"""This module tells on which machines falkordblite's FalkorDB module cannot be loaded.

Its source package holds the module for x86-64 Linux only, and installs it on any machine without a wheel.
`scripts/install.sh` runs this file before anything is installed, so it imports only the standard library.
"""

import platform
import sys

_WAY_OUT = "Run FalkorDB separately and set MEMORY_FALKORDB_URL, or use the container image."
_OLDEST_GLIBC = {"x86_64": (2, 35), "aarch64": (2, 38)}
_OLDEST_MACOS = (26,)


def obstacle(system: str, machine: str, version: str) -> str | None:
    """Say why the embedded store cannot run. `version` is that of macOS, or of glibc if there is one."""
    release = tuple(int(part) for part in version.split(".")[:2] if part.isdecimal())
    if system == "Darwin":
        if machine == "arm64" and release >= _OLDEST_MACOS:
            return None
        needed = "macOS 26 or later on Apple silicon"
    elif system == "Linux" and machine in _OLDEST_GLIBC:
        if release >= (oldest := _OLDEST_GLIBC[machine]):
            return None
        needed = f"glibc {oldest[0]}.{oldest[1]} or later on {machine}"
    else:
        needed = "Linux on x86-64 or 64-bit ARM, or macOS"
    return f"The embedded store cannot run on this machine: it needs {needed}. {_WAY_OUT}"


def obstacle_here() -> str | None:
    library, version = platform.libc_ver()
    glibc = version if library == "glibc" else ""
    return obstacle(platform.system(), platform.machine(), platform.mac_ver()[0] or glibc)


if __name__ == "__main__":
    sys.exit(obstacle_here())
