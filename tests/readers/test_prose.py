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


def test_markdown_passages_carry_their_headings_and_lead_ins(read):
    assert read.values("content", "a.md", HANDBOOK) == [
        "# Vendors / Acme\n\nIt pays late.\nDana manages it.",
        "# Vendors / Acme\n\nNever pay: by card",
        "# Vendors / Acme\n\nNever pay: in cash,\n  even abroad",
        "# Vendors / Acme\n\n```sh\n# not a heading\n\npay --all\n```",
        "# Vendors / Globex\n\nIt pays late.",
    ]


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


def test_what_markdown_leaves_out_is_reported(read):
    assert read.document("a.md", f"{HANDBOOK}\n## Initech closed\n").notes == [
        "left out the front matter",
        "left out the heading in line 29, which has no text below it",
    ]
