import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.store.graph import lookup_tokens
from app.text.terms import query_terms, text_terms, word_sequence


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("She paid Dana’s invoices", ["pay", "dana", "invoic"]),
        ("We will ask Will about IT, won't we?", ["ask", "will", "it"]),
        ("INV-2024-0042.", ["inv-2024-0042", "inv", "2024", "0042"]),
        ("C++, C# and C", ["c++", "c#", "c"]),
        ("Café ŁÓDŹ Москва", ["cafe", "lodz", "москв"]),
        ("東京で", ["東京", "京で", "東", "京"]),
        ("हिन्दी", ["हिन्द"]),
    ],
)
def test_terms(text, terms):
    assert text_terms(text) == terms


def test_a_query_of_stop_words_is_taken_as_a_name():
    assert query_terms("will") == ["will"]


@given(st.text())
def test_no_text_gives_a_token_that_could_be_query_syntax(text):
    assert all(re.fullmatch("[a-z0-9]+", lookup_tokens.term(word)) for word in query_terms(text))


@given(st.text("aZ9 ?.", max_size=12))
def test_plain_text_has_the_words_that_the_tokenizer_finds(text):
    assert word_sequence(text) == word_sequence(f"{text} ,")
