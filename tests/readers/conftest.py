import pytest

from app.api.schemas.file_limits import fault_in
from app.readers.files import FileReader
from app.readers.reading import Choices
from tests.readers.made import SAMPLES


class Reader:
    """Saves a file and reads it."""

    def __init__(self, folder):
        self.folder = folder

    def document(self, name, content, **choices):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        (document,) = FileReader(Choices(**choices), fault_in).read_paths([path])
        return document

    def sample(self, name, **choices):
        document = self.document(name, (SAMPLES / name).read_bytes(), **choices)
        assert document.error is None
        return document

    def folder_of(self, files, **choices):
        """Saves the files in a new folder, and returns its documents."""
        for name, content in files.items():
            (path := self.folder / "export" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content)
        return list(FileReader(Choices(**choices), fault_in).read_paths([self.folder / "export"]))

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
