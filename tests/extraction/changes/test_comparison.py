import random
import re
from pathlib import Path

import pytest

from app.domain.model.records import Role
from app.extraction.changes.comparison import Verdict, compare
from app.extraction.changes.probes import probe_words
from app.extraction.changes.thresholds import differ_in_one_value
from app.extraction.changes.utterances import read
from benchmarks.changes import PAIRS, load_pairs

CLOSE = 0.9


def said(text):
    """Read a text. "Nora: …" is Nora's turn."""
    return read(text, "Nora" if text.startswith("Nora: ") else None)


def verdict(earlier, later, similarity=0.0):
    return compare(said(earlier), said(later), similarity)


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Dana lives in Oslo.", "Dana has relocated to Austin, Texas."),
        ("Dana works at Acme.", "Dana left Acme."),
        ("Dana reports to Omar.", "Dana's manager is Sam as of Monday."),
        ("Dana no longer works at Acme.", "Dana works at Acme again."),
        ("Acme's plan changed to Pro.", "Acme's plan changed to Basic."),
        ("Acme uses Jenkins.", "Acme switched from Jenkins to Buildkite."),
        ("Acme uses Zoom for calls.", "Acme now uses Teams for calls."),
        ("the retry limit is 3", "retry limit bumped to 5"),
        ("The tasting menu has seven courses.", "Chef pared the tasting menu back to five courses."),
        ("The offsite will be held in Lisbon.", "The offsite will be in Porto instead of Lisbon."),
        ("Bea Lowe leads the platform team.", "Cyrus Bell now leads the platform team."),
        ("Voltaic's auditor is KPMG.", "Voltaic has appointed Deloitte as its auditor."),
        ("Ticket HD-5521 is blocked.", "HD-5521 is unblocked."),
        ("Revenue for Q1 was $2.1 million.", "Revenue for Q1 was revised to $1.9 million."),
        ("Nora: My car is a Golf.", "Nora: Got rid of the Golf."),
        ("Nora: I live in Bergen.", "Nora moved to Madrid."),
        ("Nora: I prefer aisle seats.", "Nora: Actually, I now prefer window seats."),
        ("Nora: My broadband provider is Zen.", "Nora: I left Zen for Hyperoptic."),
        ("Nora: My savings rate is 2%.", "Nora: My rate is now 3.5%."),
        ("Build logs are kept for 7 days.", "We cut build log retention to 3 days."),
        ("The Elm depot is offline.", "The Elm depot is back online."),
        ("Pia is on leave.", "Pia is back from leave."),
        ("Acme offers free returns.", "Acme has stopped offering free returns."),
    ],
)
def test_a_worded_change_replaces_without_any_similarity(earlier, later):
    assert verdict(earlier, later) is Verdict.REPLACES


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("The CFO of Granby is Peter Hale.", "Joan Ruiz is the CFO of Granby."),
        ("Nora: I work at Bramble.", "Nora: I work at Ostrich."),
        ("The timeout is 60 seconds in production.", "The timeout is now 5 seconds."),
        ("The rate is $90.", "The rate is temporarily $70 now."),
        ("Dana works at Acme and lives in Oslo.", "Dana moved to Rome."),
        ("Runbook: The timeout is 60 seconds.", "The timeout was lowered to 5 seconds."),
    ],
)
def test_another_value_only_differs_when_ending_could_lose_something_true(earlier, later):
    assert verdict(earlier, later) is Verdict.DIFFERS


@pytest.mark.parametrize(
    "later",
    [
        "Has Dana moved to Rome?",
        "Dana might move to Rome.",
        "Dana plans to move to Rome.",
        "Dana is moving to Rome next month.",
        "If Dana moved to Rome, Ben would follow.",
        "Ben heard that Dana moved to Rome.",
        'Ben wrote: "Dana moved to Rome."',
        "Dana has not moved to Rome.",
        "Dana moved the meeting to Rome.",
        "Dana moved to Marketing.",
        "Dana's sister moved to Rome.",
        "Dana now also lives in Rome.",
        "Omar moved to Rome.",
        "assistant: Dana moved to Rome.",
    ],
)
def test_what_is_not_the_subjects_own_change_is_unrelated_however_alike(later):
    assert verdict("Dana lives in Oslo.", later, CLOSE) is Verdict.UNRELATED


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Agnes is allergic to penicillin.", "Agnes is allergic to peanuts."),
        ("Ridley supplies drill bits.", "Ridley now supplies gloves."),
        ("Una reports to Sam.", "Omar now reports to Una."),
        ("Entry costs $20 per adult.", "Entry now costs $8 per child."),
        ("The pool is open.", "The pool is closed today."),
        ("Edith lives on her own in Hull.", "Edith no longer takes warfarin."),
        ("Lars visited Paris.", "Lars visited Rome."),
        ("Ann (Acme), re Bill: The total is $500.", "Bo (Hooli), re Bill: The total is now $900."),
        ("Report INC-2041: The Checkout API is down.", "Report INC-2107: The Checkout API is up."),
    ],
)
def test_statements_that_both_hold_are_not_replaced(earlier, later):
    assert verdict(earlier, later) is Verdict.UNRELATED


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("The report is due on 3 May.", "The report was revised on 28 April."),
        ("The course lasts 6 weeks.", "The course was delayed 2 weeks."),
        ("The sale starts on 3 May.", "The sale was extended to 20 May."),
        ("Acme's discount is 10%.", "Acme has grown to 40%."),
        ("Acme has an office in Leeds.", "Acme moved its warehouse from Leeds to York."),
        ("Dana's office is in Leeds.", "Dana moved to York."),
        ("Nora: My sister lives in Leeds.", "Nora: I moved from Leeds to York."),
        ("Nora: I am from Paris.", "Nora: I moved from Paris to Rome."),
        ("Nora: I use Slack for chat.", "Nora: I moved from Slack to Zoom for calls."),
    ],
)
def test_a_change_to_something_nearby_ends_nothing(earlier, later):
    assert verdict(earlier, later, CLOSE) is not Verdict.REPLACES


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Nora: I'm so happy for you.", "Nora: I'm so proud of you."),
        ("Nora: This painting is awesome.", "Nora: Wow, that painting is amazing!"),
        ("Nora: Let's keep training and racing.", "Nora: Let's keep training and winning."),
        ("Nora: I play cards with my cousins.", "Nora: Those cousins and their visits meant a lot to us."),
        ("Nora: Sounds like a hassle.", "Nora: Sounds like a bargain."),
        ("Nora: I'll send the slides.", "Nora: I'll send the minutes."),
        ("Nora: That route is steep.", "Nora: That route is scenic."),
        ("Nora: Sleep is everything.", "Nora: Sleep is underrated."),
        ("Nora: [image: a boat on a lake]", "Nora: [image: a boat on a trailer]"),
    ],
)
def test_small_talk_is_not_linked(earlier, later):
    assert verdict(earlier, later, CLOSE) is Verdict.UNRELATED


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Nora: I'll take the train.", "Nora: Change of plan, I'll take the ferry instead."),
        ("Nora: I'll arrive on Monday.", "Nora: I'll arrive on Thursday."),
        ("Nora: Keep replies formal.", "Nora: Keep replies casual from now on."),
        ("Nora: I'm a baker.", "Nora: I'm a plumber."),
    ],
)
def test_a_promise_or_a_plain_word_can_still_be_outdated(earlier, later):
    assert verdict(earlier, later, CLOSE) is not Verdict.UNRELATED


def test_a_loose_change_needs_similarity_and_only_follows():
    pair = "Nora: I use Vim as my editor.", "Nora: I've switched to VS Code."
    assert (verdict(*pair, 0.3), verdict(*pair, CLOSE)) == (Verdict.UNRELATED, Verdict.FOLLOWS)


def test_a_running_total_follows_the_earlier_one():
    earlier, later = (f"Nora: By the way, I've read {count} crime novels so far." for count in (12, 19))
    assert verdict(earlier, later, CLOSE) is Verdict.FOLLOWS


@pytest.mark.parametrize(("user_id", "expected"), [("u1", Verdict.REPLACES), ("u2", Verdict.UNRELATED)])
def test_a_relative_belongs_to_its_speaker(user_id, expected):
    earlier = read("user (u1): Mum takes warfarin.", "user", Role.USER, "u1")
    later = read(f"user ({user_id}): Mum no longer takes warfarin.", "user", Role.USER, user_id)
    assert compare(earlier, later) is expected


def test_the_manuals_examples_are_true():
    manual = (Path(__file__).parents[3] / "docs" / "changes.md").read_text()
    rows = re.findall(r"^\| (.+) \| (.+) \| (Ends|Linked|Stays) \|$", manual, re.MULTILINE)
    results = {Verdict.REPLACES: "Ends", Verdict.UNRELATED: "Stays"}
    assert len(rows) == 10
    assert [(a, b, results.get(verdict(a, b, CLOSE), "Linked")) for a, b, _ in rows] == rows


@pytest.mark.parametrize("file", sorted(PAIRS.glob("*.jsonl")), ids=lambda file: file.stem)
def test_no_labelled_look_alike_is_replaced(file):
    # A year that dates a change in the past is weighed against `valid_at`, which a bare text lacks.
    pairs = [pair for pair in load_pairs(file) if pair["kind"] == "both_hold"]
    undated = [pair for pair in pairs if not re.search(r"\b[Ii]n 20[01]\d\b", pair["later"])]

    def side(pair, part):
        return read(f"{pair['speaker']}: {pair[part]}" if pair["speaker"] else pair[part], pair["speaker"])

    replaced = [
        p for p in undated if compare(side(p, "earlier"), side(p, "later"), CLOSE) is Verdict.REPLACES
    ]
    assert undated
    assert replaced == []


def test_any_jumble_of_words_gets_a_verdict():
    rng = random.Random(13)
    pairs = load_pairs(PAIRS / "trades.jsonl")
    vocabulary = [word for pair in pairs for word in pair["later"].split()] + list(":=,;'\"[]()?—東") * 20
    texts = [" ".join(rng.choices(vocabulary, k=rng.randint(0, 9))) for _ in range(400)]
    for text, extra in zip(texts, reversed(texts), strict=True):
        assert verdict(text, f"{text} {extra}", CLOSE) in Verdict


def test_events_cost_no_search():
    assert probe_words(said("Dana ordered 12 laptops from Hooli."), is_rule=False) == []
    assert "dana" in probe_words(said("Dana lives in Oslo."), is_rule=False)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("Invoices over $10,000 need approval.", "Invoices over $15,000 need approval.", True),
        ("If a claim is 30 days old, refuse it.", "If a claim is 60 days old, refuse it.", True),
        ("Refunds must be approved by Dana.", "Refunds must be approved by Omar.", True),
        ("Invoices over $10,000 need approval.", "Refunds over $500 need approval.", False),
        ("Invoices over $10,000 need approval.", "Invoices under $500 need approval.", False),
        ("Ship account 550142 by air.", "Ship account 550143 by air.", False),
        ("Never pay by cash.", "Never pay by cheque.", False),
        ("Orders from Acme need a quote.", "Orders from Hooli need a quote.", False),
    ],
)
def test_rules_conflict_only_when_one_limit_or_means_differs(first, second, expected):
    assert differ_in_one_value(read(first), read(second)) is expected


def test_a_change_to_one_drug_leaves_another_unmarked():
    later = "Nora: Dr Okoro upped her metformin to 1000mg twice a day."
    assert verdict("Nora: Edith takes warfarin 3mg twice a day.", later, CLOSE) is Verdict.UNRELATED


def test_a_correction_follows_whatever_gave_the_wrong_value():
    earlier = "Nora: The clinic switched her to apixaban 2.5mg twice daily."
    assert verdict(earlier, "Nora: sorry, apixaban is 5mg not 2.5", CLOSE) is Verdict.FOLLOWS
