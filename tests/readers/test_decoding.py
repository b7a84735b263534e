import codecs
import unicodedata

import pytest

TEXT = "Dana’s “Café Lumière” in Zürich pays 5 € – größer.\n\nIt opens at nine.\n"
SAMPLES = {
    "notes.txt": TEXT,
    "notes.md": f"# Cafés\n\n{TEXT}",
    "chat.json": '[\n{"role": "user", "content": "Dana’s Café Lumière"}\n]\n',
    "facts.csv": "fact,tags\nDana’s Café Lumière pays by card.,café\n",
}
SAVED = {
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16, big end": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-le"),
    "utf-32": lambda text: text.encode("utf-32"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "separate accents": lambda text: unicodedata.normalize("NFD", text),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "trailing spaces": lambda text: text.replace("\n", " \n"),
}


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("way", SAVED)
def test_a_file_gives_the_same_episodes_however_it_was_saved(read, name, way):
    clean = read.episodes(name, SAMPLES[name])
    assert "Dana’s" in clean[0]["content"]
    assert read.episodes(name, SAVED[way](SAMPLES[name])) == clean


@pytest.mark.parametrize(
    "text",
    [
        "Niccolò è qui.",
        "Noël and Zoë met Iñaki.",
        "La décision a été créée à Orléans.",
        "Informação: ¿qué pasó, señor?",
        "« Déjà » : 20 m², 5 °C.",
    ],
)
def test_western_text_is_read_as_windows_1252_and_the_user_is_told(read, text):
    document = read.document("a.txt", text.encode("cp1252"))
    assert [episode["content"] for episode in document.episodes] == [text]
    assert "Windows-1252" in document.notes[0]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Офис находится в Москве.", "cp1251"),
        ("佐藤さんは東京で働いています。", "shift_jis"),
        ("Dana 在北京工作。", "gbk"),
        ("Michał mieszka w Białymstoku.", "cp1250"),
        ("Dvořák", "cp1250"),
        ("Antonín Dvořák works at Acme.", "cp1250"),
        ("Yılmaz", "cp1254"),
        ("Ayşe Yılmaz works at Acme.", "cp1254"),
    ],
)
def test_another_encoding_is_recognised_and_the_user_is_told(read, text, encoding):
    document = read.document("a.txt", text.encode(encoding))
    assert [episode["content"] for episode in document.episodes] == [text]
    assert "--encoding" in document.notes[0]


@pytest.mark.parametrize(
    ("text", "encoding", "shown"),
    [
        ("Dvořák manages the Contoso account.", "cp1250", '"Dvoøák"'),
        ("The café is in Zürich.", "mac_roman", '"cafŽ", "ZŸrich."'),
        ("The café is in Zürich.", "cp850", "line 1"),
    ],
)
def test_too_few_accents_to_tell_give_a_message_that_shows_them_and_names_the_flag(
    read, text, encoding, shown
):
    document = read.document("a.txt", text.encode(encoding))
    message = document.error or document.notes[0]
    assert shown in message and "--encoding" in message
    named = read.document("a.txt", text.encode(encoding), encoding=encoding)
    assert ([episode["content"] for episode in named.episodes], named.notes) == ([text], [])


@pytest.mark.parametrize(
    "text", ["BM is a firm.", "GIF89a is a format.", "a +AOk- b", "x" * 300_000 + " é"], ids=len
)
def test_utf_8_is_never_taken_for_something_else(read, text):
    document = read.document("a.txt", text)
    assert text.endswith(document.episodes[-1]["content"])
    assert document.notes == []


def test_a_file_in_two_encodings_is_refused_at_the_line(read):
    assert read.error("a.txt", "Café one.\n".encode() + "Café two.\n".encode("cp1252")).startswith(
        "line 1: this is UTF-8, but"
    )


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"", "empty"),
        ("a.txt", b"One.\nTwo\0.\n", "line 2: there is a NUL"),
        ("a.txt", "One.".encode("utf-16")[:-1], "not valid utf-16"),
        ("a.pages", b"Text", "--format"),
        ("a.pdf", b"%PDF-1.7", "not a sound PDF"),
        ("a.docx", b"Text", "not a Word document"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0 old", "Save it as xlsx"),
        ("a.xlsx", b"PK\x03\x04 cut off", "not a sound xlsx"),
    ],
)
def test_what_is_not_text_is_refused_with_the_cause(read, name, content, cause):
    assert cause in read.error(name, content)
