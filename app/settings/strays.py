"""MEMORY_* variables that are no setting. A misspelt one would otherwise leave its default in force."""

import re
from collections.abc import Mapping
from difflib import SequenceMatcher, get_close_matches

from app.settings.loading import PREFIX, Settings

_OF_THE_CLIENT = ("URL", "KEY", "GROUP")
# systemd's own, and what Kubernetes derives from a Service whose name begins with "memory".
_OF_THE_PLATFORM = re.compile(
    r"PRESSURE_(WATCH|WRITE)=.*|(\w+_)?(SERVICE_(HOST|PORT\w*)=.*|PORT_\d+_[A-Z]+\w*=.*|PORT=[a-z]+://.*)"
)
_LIKENESS = 0.8


def stray_variables(environment: Mapping[str, str]) -> dict[str, str | None]:
    """Each with the setting that was probably meant, if there is one."""
    settings = [name.upper() for name in Settings.model_fields]
    strays: dict[str, str | None] = {}
    for variable, value in sorted(environment.items()):
        name = variable.upper().removeprefix(PREFIX)
        if name == variable.upper() or name in (*settings, *_OF_THE_CLIENT):
            continue
        if not _OF_THE_PLATFORM.fullmatch(f"{name}={value}"):
            strays[variable] = _nearest(name, settings)
    return strays


def _nearest(name: str, settings: list[str]) -> str | None:
    alike = get_close_matches(name, settings, cutoff=_LIKENESS)
    # The quick ratio ignores order, so LLM_MODLE is nearer to LLM_MODEL than to LLM_MODE.
    alike.sort(key=lambda setting: -SequenceMatcher(a=name, b=setting).quick_ratio())
    return PREFIX + alike[0] if alike else None
