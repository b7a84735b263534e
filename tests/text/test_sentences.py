import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.text.sentences import MAX_SENTENCE_CHARS, sentence_spans, sentences_of


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It works. Does it? Yes!", ["It works.", "Does it?", "Yes!"]),
        ("Dr. J. R. Okafor paid 3.50, e.g. by card.", ["Dr. J. R. Okafor paid 3.50, e.g. by card."]),
        (
            "Acme Inc. sells valves to Globex Ltd. Dana buys.",
            ["Acme Inc. sells valves to Globex Ltd.", "Dana buys."],
        ),
        ("We ship to the U.S. They pay on Jan. 5.", ["We ship to the U.S.", "They pay on Jan. 5."]),
        ('She said "stop." we did.', ['She said "stop."', "we did."]),
        ("Well... maybe not.", ["Well... maybe not."]),
        ("東京に行きます。大阪は？はい", ["東京に行きます。", "大阪は？", "はい"]),
        ("# Plan\n\n- one\n* two\n12. three\n- [x] four", ["Plan", "one", "two", "three", "four"]),
        ("Look at this [photo: a dog. A big one]", ["Look at this", "[photo: a dog. A big one]"]),
        ("Read [the guide](a.md) and x[0] [sic] now.", ["Read [the guide](a.md) and x[0] [sic] now."]),
        (" \n\t", []),
    ],
)
def test_splits_at_real_boundaries(text, expected):
    assert sentences_of(text) == expected


def test_a_wrapped_line_is_one_sentence():
    text = "The supplier agreed to deliver all of the remaining valves to the\nwarehouse in Leeds."
    assert sentence_spans(text) == [(0, len(text))]


@pytest.mark.parametrize("unit", ["x", "word ", "a, ", ".", "[", "A. ", "東"])
def test_a_long_run_is_cut_and_nothing_is_lost(unit):
    text = unit * 20_000
    pieces = sentences_of(text)
    assert max(map(len, pieces)) <= MAX_SENTENCE_CHARS
    assert "".join(pieces).replace(" ", "") == text.replace(" ", "")


@settings(max_examples=300)
@given(st.text(alphabet='aB .!?\n[]:-"。\x00'))
def test_spans_are_ordered_trimmed_and_hold_every_letter(text):
    spans = sentence_spans(text)
    offsets = [offset for span in spans for offset in span]
    assert offsets == sorted(offsets)
    assert all(text[start:end] == text[start:end].strip() != "" for start, end in spans)
    assert sum(text[start:end].count("a") for start, end in spans) == text.count("a")
