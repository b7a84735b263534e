from dataclasses import replace

import pytest

from app.domain.model.vocabulary import Vocabulary
from app.extraction.builtin.extractor import extract
from tests.extraction.samples import day, episode

HEADERS = "From: Heike Brandauer <h.b@kessmann.example>\nTo: ap@larkmoor.example\nSubject: RE: Bank\n\n"
IBAN = "Our IBAN is DE44 5001 0517."
SIGNATURE = "Heike Brandauer\nAccounts | Kessmann Werkzeug GmbH\nT: +49 2191 555 010\nTools you can trust\n"
MAIL = (
    f"{HEADERS}Dear Sirs,\n\nI hope you are well. {IBAN} Let me know if you have any questions.\n\n"
    f"Kind regards,\n{SIGNATURE}\nThis email and any attachments are confidential."
)
BY_HEIKE = "Heike Brandauer (Kessmann Werkzeug GmbH), re Bank"


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
def test_a_mail_gives_its_news_and_the_senders_card(facts_of, line_break):
    content = MAIL.replace("\n", line_break)
    facts = facts_of(content)
    assert list(dict.fromkeys(fact.text for fact in facts)) == [
        f"{BY_HEIKE}: {IBAN}",
        "Heike Brandauer (h.b@kessmann.example): role = Accounts; company = Kessmann Werkzeug GmbH; "
        "phone = +49 2191 555 010",
    ]
    assert content[facts[0].start : facts[0].end] == IBAN
    assert facts[0].speaker == "Heike Brandauer"


def test_we_is_the_senders_company(links_of):
    assert "Kessmann Werkzeug GmbH USES Sage" in links_of(f"{HEADERS}We use Sage.\n\nCheers,\n{SIGNATURE}")


def test_a_domain_that_is_not_the_companys_is_shown(texts_of):
    text = texts_of(MAIL.replace("@kessmann", "@kesssman"))[0]
    assert text.startswith("Heike Brandauer (Kessmann Werkzeug GmbH, kesssman.example)")


@pytest.mark.parametrize(
    "body",
    [
        "Hi Ana, the boiler is broken again",
        "Thanks,\nthe boiler is broken again",
        "Hello,\n\nSorry for the delay, the boiler is broken again.\n\nHeike",
        "Hello,\n\nAll paid.\n\nalso the boiler is broken again",
        "All paid.\n\nThanks!\n\nOne more thing: the boiler is broken again.",
        "All paid.\n\nBest,\nHeike\n\nPS the boiler is broken again",
        "the boiler is broken again\nSent from my iPhone",
        "The plumber came on Monday as agreed, and by the evening he said that the\nboiler is broken again.",
        "> Is all well?\nNo, the boiler is broken again.\n> And the roof?\nFine.",
    ],
)
def test_news_is_kept_wherever_it_stands(facts_of, body):
    assert any(
        "the boiler is broken again" in fact.text and not fact.quoted for fact in facts_of(HEADERS + body)
    )


@pytest.mark.parametrize(
    "quotation",
    [
        "On Mon, Sep 14, 2026 at 9:12 AM Ana Ruiz <ana@gmail.com> wrote:\n"
        "> Hi Heike,\n> I moved to Madrid.\n> Best,\n> Ana",
        "On 14 Sep 2026, at 09:12, Ana Ruiz\n<ana@gmail.com> wrote:\n\n> I moved to Madrid.",
        "-----Original Message-----\nFrom: Ana Ruiz\nSent: Monday, 14 September\n\nI moved to Madrid.",
        "---------- Forwarded message ---------\nFrom: Ana Ruiz <ana@gmail.com>\nI moved to Madrid.",
        "Von: Ruiz, Ana <ana@gmail.com>\nGesendet: Montag\n\nI moved to Madrid.",
    ],
)
def test_a_quoted_message_keeps_its_author(facts_of, quotation):
    [fact] = [fact for fact in facts_of(f"{MAIL}\n\n{quotation}") if fact.quoted]
    assert fact.text.endswith(", quoting Ana Ruiz, re Bank: I moved to Madrid.")
    assert (fact.subject.name, fact.state) == ("Ana Ruiz", None)


def test_a_letter_without_headers_is_known_by_its_signature(texts_of):
    assert texts_of(f"Hello,\n\n{IBAN}\n\nRegards,\nHeike Brandauer") == [f"Heike Brandauer: {IBAN}"]


def test_a_mail_with_only_a_subject_keeps_that(texts_of):
    content = "From: Ana Ruiz <ana@gmail.com>\nSubject: =?utf-8?q?B=C3=BCro_closed_today?=\n\nThanks!"
    assert texts_of(content) == ["Ana Ruiz: Büro closed today"]


def test_a_journey_is_no_mail(texts_of):
    assert texts_of("From: Oslo\nTo: Bergen\nSeat: 14A") == ["record: From = Oslo; To = Bergen; Seat = 14A"]


def test_its_own_date_counts_unless_the_caller_gives_one():
    sent = episode(f"Date: Tue, 05 Mar 2024 10:00:00 +0000\n{HEADERS}I moved to Bonn yesterday.")
    given = replace(sent, reference_time=day(2024, 4, 10))
    starts = [extract(mail, Vocabulary()).facts[0].valid_at for mail in (sent, given)]
    assert starts == [day(2024, 3, 4), day(2024, 4, 9)]


@pytest.mark.parametrize(
    ("opening", "is_kept"),
    [
        ("What glorious sunshine we are having.", False),
        ("The summer flies by, doesn't it.", False),
        ("We are closed for the holidays.", True),
        ("The boiler makes a noise.", True),
        ("Our bank gave us a lovely surprise!", True),
    ],
)
def test_an_opening_paragraph_is_small_talk_only_if_its_words_say_so_too(texts_of, opening, is_kept):
    texts = texts_of(f"{HEADERS}Hi Ana,\n\n{opening}\n\n{IBAN}")
    assert [text.partition(": ")[2] for text in texts] == [opening, IBAN][0 if is_kept else 1 :]
