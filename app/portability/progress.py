"""How a long migration tells its operator where it is."""

from collections.abc import Callable

# Called with a stage's name, and how much of how much is done.
type Progress = Callable[[str, int, int], None]
