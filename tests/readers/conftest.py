import pytest

from app.readers.files import read_paths
from app.readers.reading import Choices


class Reader:
    """Saves a file and reads it."""

    def __init__(self, folder):
        self.folder = folder

    def document(self, name, content, **choices):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        (document,) = read_paths([path], Choices(**choices))
        return document

    def episodes(self, name, content, **choices):
        document = self.document(name, content, **choices)
        assert document.error is None
        return document.episodes

    def values(self, field, name, content, **choices):
        return [episode.get(field) for episode in self.episodes(name, content, **choices)]

    def facts(self, name, content, **choices):
        return [fact for (fact,) in self.values("external_facts", name, content, **choices)]

    def error(self, name, content, **choices):
        document = self.document(name, content, **choices)
        assert document.episodes == []
        return document.error


@pytest.fixture
def read(tmp_path):
    return Reader(tmp_path)
