"""This module switches off what our libraries would do unasked."""

import os


def silence_libraries() -> None:
    """Turn off their telemetry and their search for a `.env` file.

    The libraries read these variables when they are imported, so a program calls this first.
    """
    os.environ["GRAPHITI_TELEMETRY_ENABLED"] = "false"
    os.environ.setdefault("PYTHON_DOTENV_DISABLED", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
