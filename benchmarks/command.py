"""The options that the benchmarks share, and a service to run them on."""

import argparse
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.service import Service

LARGE = 100_000
_SMALLEST = 2_000


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=Path("data"), help="the folder with locomo/ and webnlg/")
    parser.add_argument(
        "--keep", type=Path, help="a folder for the service's data, to use again on the next run"
    )
    return parser


@contextmanager
def running_service(keep: Path | None) -> Iterator[Service]:
    with TemporaryDirectory() as scratch:
        service = Service(keep or Path(scratch))
        try:
            yield service.start(seconds=1800)
        finally:
            service.stop()


def standalone(run: Callable[[Service, Path], list[str]], description: str | None) -> None:
    """For a benchmark on the data folder."""
    arguments = options(description).parse_args()
    with running_service(arguments.keep) as service:
        print("\n".join(run(service, arguments.data)))


def standalone_at_size(run: Callable[[Service, int], list[str]], description: str | None) -> None:
    """For a benchmark on the company history."""
    parser = options(description)
    parser.add_argument("--size", type=int, default=LARGE, help=f"facts; at least {_SMALLEST:,}")
    arguments = parser.parse_args()
    if arguments.size < _SMALLEST:
        parser.error(f"--size must be at least {_SMALLEST:,}")
    with running_service(arguments.keep) as service:
        print("\n".join(run(service, arguments.size)))
