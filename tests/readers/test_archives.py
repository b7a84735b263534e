import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from app.api.schemas.file_limits import fault_in
from app.readers.files import FileReader
from app.readers.reading import Choices, Document, OverLimit
from tests.readers.made import SAMPLES, turns, zipped

CHATS = (SAMPLES / "claude-one-empty-chat.json").read_text()


def test_an_export_needs_only_its_chats_to_be_readable(read):
    files = {
        "conversations.json": CHATS,
        "chat.html": "<p>I live in Bergen.</p>",
        "user.json": '{"id": "u1", "email": "nora@example.org"}',
        "scan.pdf": (SAMPLES / "blank.pdf").read_bytes(),
        "photo.png": "",
        "__MACOSX/._conversations.json": "\0",
    }
    document = read.document("a.zip", zipped(files))
    assert turns(document) == [("user", "I live in Bergen.")]
    assert [note.partition(",")[0] for note in document.notes] == [
        "left out files of other types: 1",
        "left out files that hold no chat: 2",
        "left out scan.pdf: it has no text",
        "left out empty conversations: 1",
    ]
    broken = zipped(files | {"conversations.json": CHATS[:-9]})
    assert read.error("a.zip", broken).startswith("conversations.json: line 2")


def test_a_whatsapp_archive_names_its_session(read):
    archive = zipped({"_chat.txt": (SAMPLES / "whatsapp-ios.txt").read_text()})
    assert set(read.values("session_id", "WhatsApp Chat - Team.zip", archive)) == {"WhatsApp Chat - Team"}


def test_any_other_archive_is_read_whole_or_not_at_all(read):
    files = {"../../a.txt": "Acme grew.", "/b/empty.md": "", "inner.zip": zipped({"c.txt": "Hidden."})}
    document = read.document("a.zip", zipped(files))
    assert [(episode["name"], episode["content"]) for episode in document.episodes] == [
        ("a.txt", "Acme grew.")
    ]
    assert document.notes == [
        "left out b/empty.md: it is empty",
        "left out files of other types: 1, such as inner.zip",
    ]
    assert read.error("a.zip", zipped(files | {"z.csv": 'fact\n"open'})).startswith("z.csv: row 2")


@pytest.mark.parametrize(
    ("archive", "cause"),
    [
        (zipped({"a.txt": "Text."})[:-30], "cut off"),
        (zipped({"a.txt": "Text."}, zipfile.ZIP_STORED).replace(b"Text.", b"Test."), "a.txt: it is damaged"),
        (zipped({"a.txt": "Text."}, zipfile.ZIP_BZIP2), "another method"),
        (zipped({"a.txt": zipped({"b.txt": "Text."})}), "inside another file"),
        (zipped({"mimetype": "application/vnd.oasis.opendocument.text"}), "OpenDocument"),
        (zipped({"[Content_Types].xml": "", "ppt/presentation.xml": ""}), "Save it as PDF"),
        (zipped({"[Content_Types].xml": "", "word/document.xml": "<"}), "not a sound Word document"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_archive_that_cannot_be_read_says_why(read, archive, cause):
    assert cause in read.error("a.zip", archive)


@pytest.mark.parametrize(
    "files",
    [
        {"a.txt": "a " * 300_000, "b.txt": "b " * 300_000},
        {"[Content_Types].xml": "", "word/document.xml": " " * 2**21},
        {"conversations.json": CHATS, "a.xlsx": zipped({"[Content_Types].xml": " " * 2**21})},
    ],
    ids=["members", "word", "nested"],
)
def test_all_that_a_file_expands_to_counts_towards_one_limit(files):
    with pytest.raises(OverLimit, match="expands to over the limit of 1 MB"):
        FileReader(Choices(), fault_in, 2**20).read_into(Document("a.zip", "a.zip"), zipped(files))


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(sorted(path for path in SAMPLES.iterdir() if path.stat().st_size < 2_000)), st.data())
def test_a_damaged_file_is_either_read_or_refused(read, path, data):
    content = path.read_bytes()
    start = data.draw(st.integers(0, len(content)))
    patch = data.draw(st.text('<>"{}[],:|\\\n 0a', max_size=2)).encode()
    document = read.document(path.name, content[:start] + patch + content[start + 2 :])
    assert bool(document.episodes) != bool(document.error)
