import io
import subprocess
import sys

import pytest
from fastapi import UploadFile

from app.api.schemas.files import FileUpload
from app.api.uploads import reader
from app.domain.model.errors import TooLarge
from tests.readers.made import SAMPLES, zipped
from tests.support.memory import ok, refused, texts

RULES = (
    "Policy;pinned;applies to\nFly economy.;yes;\nPay by bank.;;Acme\nOrders above $500 need approval.;;\n"
)
AS_RULES = {"source": "approved_rule", "columns": ["content=Policy"]}


def upload(memory, name, content, wait=True, **fields):
    return memory.http.post("/v1/files", params={"wait": wait}, files={"file": (name, content)}, data=fields)


def test_an_archive_of_several_formats_is_stored_once_under_any_name(memory):
    names = ("invoice.pdf", "handbook.docx", "telegram-links.json", "mem0-export.json")
    archive = zipped({name: (SAMPLES / name).read_bytes() for name in names})
    first = ok(upload(memory, "march.zip", archive, tags=["Import", "march"]))
    assert [job["status"] for job in first["jobs"]] == ["done"] * 6
    assert first["notes"] == ["left out page headers and footers: 1"]
    facts = memory.all("/v1/facts")
    assert all(fact["tags"] == ["import", "march"] for fact in facts)
    assert any("Customs handling" in text and "85.00" in text for text in texts(facts))
    assert any("do not pay Contoso" in text for text in texts(facts))
    (allergy,) = (fact for fact in facts if fact["user_id"] == "nora")
    assert (allergy["fact"], allergy["valid_at"]) == ("nora: Is allergic to peanuts", "2025-01-10T14:30:00Z")

    renamed = {"copy.json": (SAMPLES / "mem0-export.json").read_bytes()}
    again = ok(upload(memory, "copy.zip", zipped(renamed), wait=False, tags=["import", "march"]), 202)
    assert {job["uuid"] for job in again["jobs"]} < {job["uuid"] for job in first["jobs"]}
    assert memory.get("/v1/group")["episode_count"] == 6


def test_replace_removes_what_the_file_no_longer_holds(memory):
    memory.add("Book early.", source="approved_rule", source_description="rules.csv")
    ok(upload(memory, "rules.csv", RULES, **AS_RULES))
    assert "wait" in refused(upload(memory, "rules.csv", RULES, False, replace=True), 422, "invalid_request")
    refused(upload(memory.as_agent("write"), "rules.csv", RULES, replace=True), 403, "forbidden")
    result = ok(upload(memory, "rules.csv", RULES.replace("500", "800"), replace=True, **AS_RULES))
    assert result["removed_count"] == 1
    assert {(f["fact"], f["pinned"], *f["applies_to"]) for f in memory.all("/v1/facts", approved=True)} == {
        ("Book early.", False),
        ("Fly economy.", True),
        ("Pay by bank.", False, "Acme"),
        ("Orders above $800 need approval.", False),
    }


def test_a_dry_run_and_a_refusal_store_nothing(memory):
    chat = "03/04/2025, 09:05 - Nora: I live in Bergen"
    detail = refused(upload(memory, "chat.txt", chat), 422, "invalid_request")
    assert detail.startswith("chat.txt cannot be read: line 1") and "`date_order`" in detail
    preview = ok(upload(memory, "chat.txt", chat, dry_run=True, date_order="dmy", timezone="Europe/Oslo"))
    assert [episode["reference_time"] for episode in preview["episodes"]] == ["2025-04-03T09:05:00+02:00"]
    rows = "".join(f"Order {number} was paid.,\n" for number in range(1_000))
    refused(upload(memory.as_agent("write"), "a.csv", f"fact,approved\n{rows}Pay.,yes\n"), 403, "forbidden")
    assert memory.get("/v1/group")["episode_count"] == 0


@pytest.mark.parametrize("field", ["timezone", "encoding", "columns", "reference_time", "format", "colour"])
def test_a_wrong_option_is_named(memory, field):
    assert refused(upload(memory, "a.txt", "Text.", **{field: "wrong"}), 422, "invalid_request").startswith(
        field
    )


def test_a_second_file_is_refused_and_not_dropped(memory):
    files = [("file", (name, "Text.")) for name in ("a.txt", "b.txt")]
    assert "one file" in refused(memory.http.post("/v1/files", files=files), 422, "invalid_request")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux bounds a process's memory.")
def test_a_file_that_needs_too_much_memory_is_given_up():
    program = (
        "from app.api.uploads import parsing as p; p.MAX_MEMORY_BYTES = 150 * 2**20; "
        "p.parse_upload('a.json', b'[' + b'[],' * 4_000_000 + b'[]]', p.Choices())"
    )
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "TooLarge: a.json needs over 150 MB" in ended.stderr


def test_an_upload_past_a_limit_is_refused(memory):
    many = "fact\n" + "".join(f"Order {number}\n" for number in range(10_001))
    assert "10,001 episodes" in refused(upload(memory, "a.csv", many), 413, "too_large")


async def test_a_file_that_takes_too_long_is_given_up(monkeypatch):
    monkeypatch.setattr(reader, "PARSING_SECONDS", 0)
    form = FileUpload(file=UploadFile(io.BytesIO(b"Text."), filename="a.txt"))
    with pytest.raises(TooLarge, match="not read within"):
        await reader.UploadReader().read("acme", form)
