from app.domain.model.authority import Source

HANDBOOK = """\
---
title: Vendors
---
# Vendors

## Acme

It pays late.
Dana manages it.

<!-- check this -->

Never pay:

- by card
- in cash,
  even abroad

```sh
# not a heading

pay --all
```

## Globex

It pays late.
"""


def test_a_markdown_document_is_one_episode_with_its_structure(read):
    document = read.document("a.md", HANDBOOK)
    body = HANDBOOK.split("---\n")[2].replace("<!-- check this -->\n\n", "").strip()
    assert [(episode["name"], episode["content"]) for episode in document.episodes] == [("Vendors", body)]
    assert document.notes == ["left out comments: 1"]


def test_each_part_of_a_long_document_has_the_title_status_and_headings(read):
    paragraphs = [f"Order {number} was paid. " * 20 + "Done." for number in range(150)]
    rows = [f"| Vendor {number} | {number} days |" for number in range(1_500)]
    table = "\n".join(["| Vendor | Terms |", "|---|---|", *rows])
    text = "# Ledger\n\n## Status\n\nSuperseded by Ledger 2\n\n## 2025\n\n### Orders\n\n"
    parts = read.values("content", "a.md", text + "\n\n".join([*paragraphs, "### Terms", table]))
    assert len(parts) > 4 and max(map(len, parts)) < 21_000
    for part in parts[1:]:
        assert part.startswith("# Ledger\n\nStatus: Superseded by Ledger 2\n\n## 2025\n\n### ")
        assert ("| Vendor 1" in part) == ("### Terms\n\n| Vendor | Terms |\n|---|---|\n" in part)
    lines = [line for part in parts for line in part.split("\n")]
    assert [line for line in lines if line.startswith("Order") or "days" in line] == paragraphs + rows


def test_the_date_and_tags_of_front_matter_apply(read):
    document = read.sample("front-matter-date.md")
    (episode,) = document.episodes
    assert (episode["reference_time"], episode["tags"]) == ("2023-09-12T00:00:00Z", ["sales"])
    assert episode["content"] == (
        "# Call with Contoso\n\nNora Vik moved to Madrid yesterday. Omar Haddad manages the Contoso account."
    )
    assert document.notes == []


def test_the_rest_of_front_matter_is_kept_or_noted(read):
    front = "---\nstatus: superseded\nauthor: Dana\ndate: someday\nlayout:\n  wide: yes\n---\n"
    document = read.document("a.md", f"{front}# Queues\n\nTest `[[ a ]]` and x[[1]].")
    assert document.episodes[0]["content"] == "# Queues\n\nStatus: superseded\n\nTest `[[ a ]]` and x[[1]]."
    assert document.episodes[0]["metadata"] == {"author": "Dana"}
    assert "someday" in document.notes[0] and "layout" in document.notes[1]


def test_each_rule_of_a_list_keeps_its_lead_in(read):
    rules = read.values("content", "a.md", HANDBOOK, source=Source.APPROVED_RULE)
    assert rules[1:3] == ["Never pay: by card", "Never pay: in cash,\n  even abroad"]


def test_rules_are_word_for_word(read):
    rules = read.episodes(
        "a.md", "# Travel\n\n1. Fly economy.\n2. Book early.\n", source=Source.APPROVED_RULE
    )
    assert [(rule["name"], rule["content"]) for rule in rules] == [
        ("Travel", "Fly economy."),
        ("Travel", "Book early."),
    ]


def test_lines_of_text_stay_together_only_when_they_lean_on_each_other(read):
    text = "Never pay by card.\nUnless Dana agrees.\nAcme moved to\nOslo.\nOmar: I left.\n\nGlobex grew."
    assert read.values("content", "a.txt", text) == [
        "Never pay by card.\nUnless Dana agrees.",
        "Acme moved to\nOslo.\nOmar: I left.",
        "Globex grew.",
    ]


def test_editing_around_a_passage_keeps_its_id(read):
    before = read.values("external_id", "a.txt", "Acme grew.\nGlobex shrank.\n")
    after = read.values("external_id", "b.txt", "Dana left.\n\nAcme grew.\nGlobex shrank.\nOmar came.\n")
    assert after[1:3] == before
    assert len(set(after)) == 4


def test_a_very_long_paragraph_is_cut_between_sentences_and_loses_nothing(read):
    text = " ".join(f"Order {number} was paid." for number in range(12_000))
    pieces = read.values("content", "a.txt", text)
    assert max(map(len, pieces)) <= 20_000
    assert all(piece.endswith("paid.") for piece in pieces)
    assert " ".join(pieces) == text


def test_what_a_list_of_rules_leaves_out_is_reported(read):
    assert read.document("a.md", f"{HANDBOOK}\n## Initech closed\n", source=Source.APPROVED_RULE).notes == [
        "left out the comment in line 11",
        "left out the heading in line 29, which has no text below it",
    ]
