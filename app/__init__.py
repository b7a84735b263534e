"""Long-term memory for AI agents."""

import os

# Importing graphiti-core loads any .env file it finds and turns telemetry on, so both are
# switched off before a module of ours can import it.
os.environ["GRAPHITI_TELEMETRY_ENABLED"] = "false"
os.environ.setdefault("PYTHON_DOTENV_DISABLED", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # ONNX Runtime would report its use to Microsoft.
