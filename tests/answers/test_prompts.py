import json

from hypothesis import given
from hypothesis import strategies as st

from app.answers.budget import Section, fit
from app.answers.quoting import quoted


class Superadditive:
    def count(self, text):
        return len(text) + text.count("\n") ** 2


@given(st.lists(st.lists(st.text(max_size=20), max_size=6), max_size=4), st.integers(1, 200))
def test_the_budget_holds_for_a_tokenizer_that_counts_the_whole_as_more(lists, budget):
    prompt = fit([Section("Heading:", lines, 0.4) for lines in lists], budget, Superadditive())
    assert Superadditive().count(prompt.text) == prompt.token_count <= budget


@given(st.text() | st.text('\n\r\x0b\x85\u2028\u2029\u202e\U000e0041"\\a'))
def test_quoted_text_is_one_line_that_reads_back(text):
    line = quoted(text)
    assert line.splitlines() == [line]
    assert json.loads(line) == text
    assert not set(line) & {"\u202e", "\U000e0041"}
