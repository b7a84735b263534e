"""A progress bar for each stage of a migration."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from app.portability.progress import Progress


@contextmanager
def progress_bars() -> Iterator[Progress]:
    columns = (*bars.Progress.get_default_columns(), bars.MofNCompleteColumn())
    stages: dict[str, bars.TaskID] = {}
    with bars.Progress(*columns, console=Console(stderr=True)) as shown:

        def show(stage: str, done: int, total: int) -> None:
            if total:
                if stage not in stages:
                    stages[stage] = shown.add_task(stage, total=total, completed=done)
                shown.update(stages[stage], completed=done)

        yield show
