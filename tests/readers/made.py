"""Sample files, and ways to make more."""

import io
import zipfile
from pathlib import Path

SAMPLES = Path(__file__).parent / "samples"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def turns(document, *fields):
    """Returns each episode's speaker and content, and the other fields that are named."""
    assert document.error is None
    return [tuple(map(episode.get, ("speaker", "content", *fields))) for episode in document.episodes]
