"""Findings as text and as JSON."""

import json

import click
import pytest

from lineagec.diagnostics.findings import SEARCHED_HINTS
from lineagec.diagnostics.text import format_text
from lineagec.diagnostics.wording import counted, listing, nearest
from tests.support.memory import compile_files
from tests.support.workspace import tidy

REPEATED = {"lineage.yaml": "version: 1\nversion: 1\nflow:\n"}


def shown(text):
    return click.unstyle(format_text(compile_files({"lineage.yaml": text}).findings)).splitlines()


def test_text_has_the_line_a_caret_a_second_place_and_a_hint(workspace):
    assert (
        workspace.write(REPEATED)
        .run("check")
        .stdout.startswith(
            tidy("""
        error[duplicate-key]: the key `version` is given twice
         --> lineage.yaml:2:1
          |
        2 | version: 1
          | ^^^^^^^
         --> lineage.yaml:1:1
          |
        1 | version: 1
          | ------- first given here

        error[unknown-key]: unknown key `flow`
         --> lineage.yaml:3:1
          |
        3 | flow:
          | ^^^^
          = hint: did you mean `flows`?
        """)
        )
    )


def test_json(workspace):
    first, second = json.loads(workspace.write(REPEATED).run("check", "--format", "json").stdout)["findings"]
    assert first["related"] == {"file": "lineage.yaml", "line": 1, "column": 1, "message": "first given here"}
    assert second == {
        "code": "unknown-key",
        "severity": "error",
        "message": "unknown key `flow`",
        "file": "lineage.yaml",
        "line": 3,
        "column": 1,
        "hint": "did you mean `flows`?",
        "related": None,
    }


def test_colour_is_for_terminals_only(workspace):
    assert "\x1b[31m" in format_text(compile_files(REPEATED).findings)
    assert "\x1b" not in workspace.write(REPEATED).run("check").stdout


@pytest.mark.parametrize(("value", "cells"), [("ab", 2), ("顧客", 4), ("e\u0301", 1), ("😀", 2), ("a\tb", 6)])
def test_the_caret_counts_terminal_cells_and_the_column_code_points(value, cells):
    lines = shown(f"{{x-a: {value}, zz: 1}}")
    assert lines[1] == f" --> lineage.yaml:1:{9 + len(value)}"
    assert lines[4] == "  | " + " " * (8 + cells) + "^^"


def test_a_long_line_is_cut_around_the_caret():
    line, carets = shown(f"{{x-a: {'a' * 500}, zz: {'b' * 500}}}")[3:5]
    assert (line[:8], line[-4:]) == ("1 | ...a", "b...")
    assert line.index("zz") == carets.index("^^")


def test_control_characters_are_spelled_out():
    assert shown(r'"\e[2J\n\u202e": 1')[0] == r"error[unknown-key]: unknown key `\x1b[2J\n\u202e`"


def test_only_the_first_findings_get_a_searched_hint():
    findings = compile_files({"lineage.yaml": "flow:\n---\n" * (SEARCHED_HINTS + 1)}).findings
    assert [finding.replacement for finding in findings] == ["flows"] * SEARCHED_HINTS + [None]


@pytest.mark.parametrize(("name", "expected"), [("emial", "email"), ("EMAIL", "email"), ("phone", None)])
def test_nearest(name, expected):
    assert nearest(name, ["id", "email"]) == expected


def test_lists_and_counts():
    assert [listing("a"), listing("abc", "or"), listing("abcd", most=2)] == [
        "`a`",
        "`a`, `b` or `c`",
        "`a`, `b` and 2 more",
    ]
    assert [counted(1, "edge"), counted(1200, "canvas")] == ["1 edge", "1,200 canvases"]
