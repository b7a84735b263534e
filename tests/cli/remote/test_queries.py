import json

from tests.support.memory import texts

RULE = "Acme invoices need a purchase order."


def test_search_lists_approved_facts_first_one_to_a_line(command, memory):
    memory.add_fact({"content": "Acme invoices were paid by card.", "valid_at": "2024-05-01"}, tags=["notes"])
    memory.add(RULE, source="approved_rule", reference_time="2025-01-01")
    assert [line.split(maxsplit=3) for line in command.out("search", "Acme", "invoices").splitlines()] == [
        ["standing", "from", "until", "fact"],
        ["approved", "2025-01-01", "-", RULE],
        ["observation", "2024-05-01", "-", "Acme invoices were paid by card."],
    ]
    for narrowing in (["--tag", "notes"], ["--as-of", "2024-06-01"], ["--tag", "notes", "--exact"]):
        found = command.json("search", "Acme invoices", *narrowing)["facts"]
        assert texts(found) == ["Acme invoices were paid by card."]
    assert "ambiguous" in command.error("search", "Acme", "--as-of", "03/04/2025")


def test_search_marks_what_does_not_hold_now(command, memory):
    memory.add_facts(
        {"content": "Acme rents in Oslo.", "valid_at": "2020-01-01", "invalid_at": "2021-01-01"},
        {"content": "Acme rents in Bergen.", "valid_at": "2099-01-01"},
    )
    lines = command.out("search", "Acme rents").splitlines()[1:]
    assert {(line.split()[1], line.split()[-1]) for line in lines} == {
        ("ended", "Oslo."),
        ("future", "Bergen."),
    }


def test_search_marks_an_outdated_fact(stand_in):
    fact = {"fact": "Old.", "source": "user", "approved": False, "valid_at": None, "invalid_at": None}
    marked = fact | {"status": "current", "outdated_by": "later", "conflict_uuids": ["one"]}
    stand_in.replies.append((200, {}, json.dumps({"facts": [marked]}).encode()))
    assert "user, outdated, disputed" in stand_in.command.out("search", "Acme")


def test_recall_prints_the_prompt_alone(command, memory):
    assert command.out("recall", "Acme invoices") == ""
    memory.add(RULE, source="approved_rule")
    prompt = command.json("recall", "Acme invoices")["system_prompt"]
    assert RULE in prompt
    assert command.out("recall", "Acme invoices") == prompt + "\n"


def test_stored_text_is_neither_markup_nor_terminal_codes(command, memory):
    text = "Acme [bold]pays[/bold] [/oops] :smile: \x1b[2J\x9b1m\u202e\nlate."
    job = memory.add(text, source="approved_rule")
    for arguments in (["search", "Acme"], ["recall", "Acme pays late"], ["jobs", "show", job["uuid"]]):
        shown = command.out(*arguments)
        assert "[bold]pays[/bold] [/oops] :smile:" in shown
        assert not set(shown + command.out(*arguments, "--json")) & set("\x1b\x9b\u202e")
    assert texts(command.json("search", "Acme")["facts"]) == [text]
