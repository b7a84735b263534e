from pathlib import Path

import pytest

from app.domain.model.records import EpisodeKind
from tests.support.memory import texts

POSTMORTEM = """# Postmortem INC-7: Outage

**Severity:** SEV-1
**Commander:** Maren Tolliver

## Root cause

The TTL was dropped by `cart-service`, see [the **diff**](https://git.example/4).

## Empty heading

## Actions

| Action | Owner |
|---|---|
| Add alert \\| a runbook | Idris Fenwick |

_Was this page helpful? Rate it below._
"""


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
def test_each_fact_names_its_document_and_section(facts_of, line_break):
    content = POSTMORTEM.replace("\n", line_break)
    passages = {fact.text: content[fact.start : fact.end].strip() for fact in facts_of(content)}
    assert passages == {
        "Postmortem INC-7 – Outage: Severity = SEV-1; Commander = Maren Tolliver": (
            f"**Severity:** SEV-1{line_break}**Commander:** Maren Tolliver"
        ),
        "Postmortem INC-7 – Outage, Root cause: The TTL was dropped by cart-service, see the diff "
        "(https://git.example/4).": (
            "The TTL was dropped by `cart-service`, see [the **diff**](https://git.example/4)."
        ),
        "Postmortem INC-7 – Outage, Actions, Add alert | a runbook: Owner = Idris Fenwick": ("Idris Fenwick"),
    }


def test_the_subject_is_linked_to_the_names_in_the_document(facts_of):
    linked = {fact.object.name for fact in facts_of(POSTMORTEM) if fact.subject.name == "INC-7"}
    assert {"Maren Tolliver", "cart-service", "Idris Fenwick"} <= linked


@pytest.mark.parametrize("name", ["Lantern Bay (film)", None])
def test_each_sentence_of_a_titled_passage_names_its_subject(texts_of, name):
    content = "Lantern Bay (film)\n\nLantern Bay is a drama. The director was Ida Voss."
    assert texts_of(content, name=name) == [
        "Lantern Bay is a drama.",
        "Lantern Bay (film): The director was Ida Voss.",
    ]


def test_a_first_line_that_is_a_sentence_is_no_title(links_of):
    assert links_of("Dana works at Acme\n\nBen lives in Oslo.") == ["Dana WORKS_AT Acme", "Ben LIVES_IN Oslo"]


def test_an_item_carries_the_words_that_lead_to_its_list(texts_of):
    assert texts_of("Banned on site:\n- drones\n- glass bottles\n\nThe gate opens at 9.") == [
        "Banned on site: drones",
        "Banned on site: glass bottles",
        "The gate opens at 9.",
    ]


@pytest.mark.parametrize(
    ("head", "superseded"),
    [
        ("# Broker\n\n## Status\n\nSuperseded by ADR-012", True),
        ("# Broker\n\n**Status:** Deprecated", True),
        ("---\nstatus: obsolete\nowner: ops\n---\n# Broker", True),
        ("# Broker (archived)", True),
        ("# Broker\n\n> This page has been replaced by the new guide.", True),
        ("# Broker\n\nStatus: Accepted\nSupersedes: ADR-007", False),
        ("# Broker\n\nThe old client is deprecated.", False),
        ("# Broker\n\n| Client | Status |\n|---|---|\n| Pika | Deprecated |", False),
    ],
)
def test_a_document_can_say_that_it_is_superseded(facts_of, head, superseded):
    facts = facts_of(f"{head}\n\n## Decision\n\nOrders go through RabbitMQ.")
    assert {fact.in_superseded_document for fact in facts if "RabbitMQ" in fact.text} == {superseded}


@pytest.mark.parametrize("kind", [EpisodeKind.TEXT, EpisodeKind.MESSAGE])
def test_keys_in_fenced_code_are_not_speakers(facts_of, kind):
    content = "```yaml\nkafka: orders.v1\nreplicas: 3\n```\nWe think that Acme uses Kafka."
    code, *prose = facts_of(content, kind=kind)
    assert (code.text, code.quoted) == ("yaml code: kafka: orders.v1\nreplicas: 3", True)
    assert content[code.start : code.end] == "kafka: orders.v1\nreplicas: 3"
    assert {fact.text for fact in prose} == {"We think that Acme uses Kafka."}


@pytest.mark.parametrize(
    "content",
    [
        "> I moved to Madrid.",
        "Omar wrote:\n> I moved to Madrid.",
        'Omar wrote: "Good news for once. I moved to Madrid."',
        'Translate: "I moved to Madrid."',
        "Translate to German: I moved to Madrid.",
    ],
)
def test_quoted_words_are_not_the_speakers_own(facts_of, content):
    facts = [fact for fact in facts_of(content, speaker="Nora") if "Madrid" in fact.text]
    assert {(fact.quoted, fact.state) for fact in facts} == {(True, None)}
    assert not [fact for fact in facts if (fact.subject.name, fact.relation) == ("Nora", "MOVED_TO")]


def test_a_reply_under_a_quotation_is_the_speakers_own(facts_of):
    fact = facts_of("> Where do you live?\nI live in Bergen.", speaker="Nora")[-1]
    assert (fact.text, fact.quoted) == ("Nora: I live in Bergen.", False)


@pytest.mark.parametrize(
    ("sentence", "clauses"),
    [
        ("Omar lives in Oslo and works at Acme.", ["Omar lives in Oslo.", "Omar works at Acme."]),
        (
            "Omar now lives in Oslo, works at Acme and no longer drives a Volvo.",
            ["Omar now lives in Oslo.", "Omar works at Acme.", "Omar no longer drives a Volvo."],
        ),
        ("Ana owns Hub, and Ben owns Spoke.", ["Ana owns Hub.", "Ben owns Spoke."]),
        ("Omar doesn't live in Oslo and work at Acme.", None),
        ("Omar owns a boat and sails it in Oslo.", None),
        ("I like cola and hate mushrooms.", ["I like cola.", "I hate mushrooms."]),
        ("I'm based in Oslo and work at Acme.", ["I'm based in Oslo.", "I work at Acme."]),
        ("We're planning to ski, try the food, and enjoy the views.", None),
        ("Omar went bowling and got 2 strikes.", None),
        ("Omar uses Redis and Kafka.", None),
        ("Ben says Omar lives in Oslo and works at Acme.", None),
        ("If Omar lives in Oslo and works at Acme, he pays tax.", None),
    ],
)
def test_clauses_that_can_be_true_apart_get_their_own_text(facts_of, sentence, clauses):
    facts = facts_of(sentence)
    assert list(dict.fromkeys(fact.text for fact in facts)) == (clauses or [facts[0].text])
    assert {(fact.start, fact.end) for fact in facts} == {(0, len(sentence))}


def test_a_possessive_is_told_what_the_note_was_about(texts_of):
    assert (
        "Brindlecote Freight" in texts_of("Brindlecote Freight has changed banks. Their account is 55012.")[1]
    )


@pytest.mark.parametrize(
    ("ending", "kept"),
    [
        ("*The facilities team looks after this page.*", []),
        ("*Prices exclude tax.*", ["Fees: Prices exclude tax."]),
        ("## Is parking free?\nNo.", ["Fees, Is parking free?: No."]),
        ("- [ ] Relay the vinyl", ["Fees, to do: Relay the vinyl"]),
    ],
)
def test_a_documents_last_lines_are_kept_unless_they_are_about_the_page(texts_of, ending, kept):
    assert texts_of(f"# Fees\n\nA renewal costs £90.\n\n{ending}")[1:] == kept


def test_questions_about_an_engineering_history_find_their_answers(memory):
    history = sorted((Path(__file__).parents[2] / "explore/engineering").glob("*.md"))
    memory.add_all({"content": path.read_text(encoding="utf-8")} for path in history)

    def best(query, count):
        return " | ".join(texts(memory.search(query, max_facts=count)))

    assert "Root cause: The TTL was dropped in PR #4412." in best("What caused INC-2041?", 5)
    assert "commander = Idris Fenwick" in best("Who was incident commander of INC-2107?", 1)
    assert best("Which message broker do we use for order events?", 1).startswith("ADR-012")


def test_her_is_not_told_of_a_place(texts_of):
    assert (
        texts_of("Mum moved to Larchfield House. Her room is 12.", speaker="Ros")[1] == "Ros: Her room is 12."
    )
