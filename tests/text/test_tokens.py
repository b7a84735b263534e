from app.text.tokens import piece_spans, tokens_of

TEXT = "Dr. Ito's Oslo-based firm didn't pay $4,200 on INV-2024-0042 for C++ in 東京です."


def test_ids_amounts_and_compounds_are_single_tokens():
    tokens = tokens_of(TEXT)
    assert "|".join(token.text for token in tokens) == (
        "Dr.|Ito|'s|Oslo-based|firm|did|n't|pay|$4,200|on|INV-2024-0042|for|C++|in|東京|です|."
    )
    assert all(TEXT[token.start : token.end] == token.text for token in tokens)


def test_pieces_split_compounds_but_not_ids():
    assert "|".join(TEXT[start:end] for start, end in piece_spans(TEXT)) == (
        "Dr|.|Ito|'s|Oslo|-|based|firm|did|n't|pay|$|4,200|on|INV-2024-0042|for|C++|in|東|京|で|す|."
    )
