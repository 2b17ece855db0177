"""Statements that are deep or long. With sqlglot's compiled build, a failure here is a crash."""

import pytest

from lineagec.inputs.sql import nesting
from tests.support.sql_imports import Imported

AFTER = "CREATE VIEW later AS SELECT b FROM s;"


@pytest.mark.parametrize(
    "expression",
    ["IF a THEN " * 6000, "FROM " * 20_000, "NOT " * 20_000, "- " * 20_000, "a" + "::int" * 3000 + " + "],
    ids=lambda text: text[:9],
)
def test_what_nests_without_brackets_costs_only_its_statement(expression):
    imported = Imported("postgres", f"CREATE VIEW deep AS SELECT {expression} a AS x FROM s; {AFTER}")
    assert [each.code for each in imported.findings] == ["unreadable-input"]
    assert imported.sources() == {"later.b": "s.b"}


@pytest.mark.parametrize("operator", ["OR", "+", "||"])
def test_a_long_row_of_one_operator_is_not_deep(operator):
    imported = Imported("postgres", f"CREATE VIEW v AS SELECT a {f'{operator} 1 ' * 2100} AS x FROM s;")
    assert (imported.messages(), imported.sources()) == ([], {"v.x": "s.a"})


def test_a_statement_past_the_limit_is_left_out(monkeypatch):
    monkeypatch.setattr(nesting, "MOST_TOKENS", 1000)
    imported = Imported("postgres", f"CREATE VIEW v AS SELECT a {'+ 1 ' * 500} AS x FROM s; {AFTER}")
    assert imported.messages() == ["1: this statement is left out: it has more than 1,000 words and signs"]
    assert imported.sources() == {"later.b": "s.b"}
