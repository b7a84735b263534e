import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.text.names import name_key, relation_name


@given(st.text())
def test_a_name_key_is_its_own_key(name):
    assert name_key(name_key(name)) == name_key(name)


@pytest.mark.parametrize("spelling", ["works at", "worksAt", "WORKS_AT", " works-at! "])
def test_relations_are_upper_snake_case(spelling):
    assert relation_name(spelling) == "WORKS_AT"
