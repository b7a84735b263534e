import json

from tests.support.memory import texts

RULES = "rule,tags\nInvoices need a purchase order.,billing\nOrders above $500 need approval.,billing\n"


def save(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def counts(command, *arguments):
    files = command.json("ingest", *arguments)["files"]
    return tuple(sum(file[name] for file in files) for name in ("added", "already_stored", "removed"))


def test_a_folder_is_stored_once_even_after_it_moves(command, memory, tmp_path):
    folder = tmp_path / "first"
    save(folder / "notes.md", "# Vendors\n\nDana Whitfield manages Northwind Freight.\n")
    save(folder / "talk.jsonl", json.dumps({"speaker": "Omar", "text": "I moved to Oslo."}))
    save(folder / "rules.csv", RULES)
    save(folder / ".hidden.txt", "Nobody should read this.")
    save(folder / "logo.png", "")
    first = command.run("ingest", folder, "--tag", "Handbook")
    assert f"{folder}/rules.csv: 2 episodes added" in first.stdout
    assert "logo.png" in first.stderr
    stored = memory.all("/v1/facts")
    assert {"Dana Whitfield", "Omar"} <= {fact["source_entity"]["name"] for fact in stored}
    assert all("handbook" in fact["tags"] for fact in stored)
    assert not any("#" in text for text in texts(stored))

    assert counts(command, folder, "--tag", "handbook") == (0, 4, 0)
    assert counts(command, folder.rename(tmp_path / "second"), "--tag", "handbook") == (0, 4, 0)
    assert memory.all("/v1/facts") == stored
    assert memory.get("/v1/group")["episode_count"] == 4


def test_reordered_and_appended_rows_add_only_the_new(command, memory, tmp_path):
    rows = [f"Order {number} was paid." for number in range(230)]
    path = save(tmp_path / "a.csv", "\n".join(["fact", *rows]))
    assert counts(command, path) == (230, 0, 0)
    save(path, "\n".join(["fact", *reversed(rows), "Order 999 was lost.", rows[0]]))
    assert counts(command, path) == (1, 231, 0)
    assert memory.get("/v1/group")["fact_count"] == 231


def test_replace_removes_only_what_that_file_no_longer_holds(command, memory, tmp_path):
    path = save(tmp_path / "rules.csv", RULES)
    command.out(
        "ingest",
        path,
        save(tmp_path / "other" / "rules.csv", "rule\nFly economy.\n"),
        "--source",
        "approved_rule",
    )
    save(path, RULES.replace("500", "800"))
    assert counts(command, path, "--source", "approved_rule", "--replace") == (1, 1, 1)
    assert sorted(texts(memory.all("/v1/facts", approved=True))) == [
        "Fly economy.",
        "Invoices need a purchase order.",
        "Orders above $800 need approval.",
    ]

    save(path, 'rule\n"broken')
    assert "row 2" in command.error("ingest", path, "--replace")
    assert memory.get("/v1/group")["fact_count"] == 3


def test_replace_applies_an_edit_that_leaves_the_text_alone(command, memory, tmp_path):
    table = "subject,relation,object,since,until,confidence\nAcme,USES,Slack,2024-01-01,{},{}\n"
    path = save(tmp_path / "a.csv", table.format("", 1))
    command.out("ingest", path)
    command.out("ingest", save(path, table.format("2025-01-01", 0.5)), "--replace")
    (fact,) = memory.all("/v1/facts")
    assert (fact["invalid_at"], fact["confidence"]) == ("2025-01-01T00:00:00Z", 0.5)


def test_a_fault_in_the_last_row_stores_none_of_that_file(command, memory, tmp_path):
    rows = "".join(f"Order {number} was paid.,2025-01-01\n" for number in range(300))
    bad = save(tmp_path / "bad.csv", f"fact,date\n{rows}Acme left.,03/04/2025\n")
    line = command.error("ingest", bad, save(tmp_path / "good.txt", "Dana manages Acme."))
    assert all(part in line for part in ("bad.csv: row 302", "--date-order"))
    assert [episode["content"] for episode in memory.all("/v1/episodes")] == ["Dana manages Acme."]


def test_a_row_above_the_keys_authority_stores_none_of_that_file(command, memory, service, tmp_path):
    rows = "".join(f"Order {number} was paid.,\n" for number in range(300))
    path = save(tmp_path / "a.csv", f"fact,source\n{rows}Pay by bank.,Approved Rule\n")
    writer = command.changed(KEY=service.new_key([memory.group_id], ["write"]), GROUP=None)
    assert "max_source" in writer.error("ingest", path)
    assert memory.get("/v1/group")["episode_count"] == 0
    assert "1 episode added" in writer.out("ingest", stdin="Dana manages Acme.")


def test_standard_input_is_recognised_by_what_it_holds(command, memory):
    command.out("ingest", "-", "--session", "call", stdin='{"role": "user", "content": "I like Oslo."}')
    command.out("ingest", stdin="subject;relation;object\nAcme;OWNS;Globex\n")
    assert [(e["kind"], e["session_id"], e["content"]) for e in memory.all("/v1/episodes")] == [
        ("message", "call", "I like Oslo."),
        ("text", None, "Acme owns Globex."),
    ]


def test_a_dry_run_prints_and_stores_nothing(command, memory, tmp_path):
    assert "Invoices need a purchase order." in command.out(
        "ingest", save(tmp_path / "a.csv", RULES), "--dry-run"
    )
    assert "No such file" in command.error("ingest", tmp_path / "absent.txt", "--dry-run")
    assert memory.get("/v1/group")["episode_count"] == 0
