import pytest

BEGINNING = b'{"type":"header"}\n{"type":"episode"}\n'


def test_a_group_travels_by_file_or_pipe(command, command_for, memory, new_memory, tmp_path):
    memory.add_facts("Dana manages Acme.", "Acme pays by card.")
    path = tmp_path / "acme.ndjson"
    assert "facts: 2" in command.out("export", path)
    assert list(tmp_path.iterdir()) == [path]
    by_file, by_pipe = new_memory(), new_memory()
    assert command_for(by_file).json("import", path)["fact_count"] == 2
    assert "facts: 2" in command_for(by_pipe).out("import", "-", stdin=command.out("export"))
    for copy in (by_file, by_pipe):
        assert [fact | {"group_id": memory.group_id} for fact in copy.all("/v1/facts")] == memory.all(
            "/v1/facts"
        )

    cut, empty = b"".join(path.read_bytes().splitlines(keepends=True)[:-1]), new_memory()
    assert "closing record" in command_for(empty).error("import", "-", stdin=cut)
    assert empty.all("/v1/facts") == []
    assert "No such file" in command.error("import", tmp_path / "absent")


@pytest.mark.parametrize(
    "reply",
    [
        (200, {}, BEGINNING),
        (200, {}, BEGINNING + b'{"type":"end"'),
        (200, {"Content-Length": 999}, BEGINNING),
    ],
    ids=["between lines", "within the closing record", "connection lost"],
)
def test_an_export_that_breaks_off_leaves_the_earlier_file_alone(stand_in, tmp_path, reply):
    path = tmp_path / "acme.ndjson"
    path.write_text("yesterday's")
    stand_in.replies += [reply, reply]
    assert "broke off" in stand_in.command.error("export", path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["yesterday's"]
    assert "broke off" in stand_in.command.error("export")
