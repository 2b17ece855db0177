import pytest
from hypothesis import given
from hypothesis import strategies as st

from lineagec.formats.spreadsheet import cell, uncell


@pytest.mark.parametrize("text", ["=1+1", "+a", "-a", "@SUM(A1)", "\ta", "\r=a", "  =a", "\uff1da"])
def test_a_formula_gets_an_apostrophe(text):
    assert cell(text) == f"'{text}"


@pytest.mark.parametrize("text", ["", "a = b", "'EUR'", "/Shop/orders"])
def test_other_text_is_left_alone(text):
    assert cell(text) == uncell(text) == text


@given(st.text("'=- \ta", max_size=5))
def test_uncell_is_the_inverse(text):
    assert uncell(cell(text)) == text
