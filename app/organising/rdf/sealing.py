"""Shuts the parsing process off from files, the network and other programs."""

import sys

_IMPORT_SYSTEM = ("importlib._bootstrap_external", "_frozen_importlib_external", "zipimport")


def seal_process() -> None:
    """From now on this process opens nothing but Python modules, whatever the screens have missed."""

    def audit(event: str, _arguments: tuple[object, ...]) -> None:
        opens_file = event == "open" and sys._getframe(1).f_globals.get("__name__") not in _IMPORT_SYSTEM
        if opens_file or event.startswith(("socket.", "urllib.", "subprocess.")):
            raise PermissionError("an ontology may not refer to a file or a URL")

    sys.addaudithook(audit)
