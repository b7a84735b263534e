"""Where the service keeps its files. The command line reads this too, so it imports nothing heavy."""

from pathlib import Path

DEFAULT_DATA_DIR = Path(".data")
ADMIN_KEY_FILE = "admin.key"
