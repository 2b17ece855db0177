"""The examples that `lineagec explain` prints.

A fence is a whole file. It is a source, in the syntax that the fence names, unless its first line is
`# lineagec.yaml`.
"""

import re

import pytest

from lineagec.diagnostics.codes import Code
from tests.support.memory import codes, compile_files
from tests.support.workspace import REPOSITORY

SOURCE_NAMES = {"yaml": "example.lineage.yaml", "lineage": "example.lineage"}

every_code = pytest.mark.parametrize("code", list(Code), ids=str)


def example(code, heading):
    section = code.explanation().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    files = {
        "lineagec.yaml" if text.startswith("# lineagec.yaml\n") else SOURCE_NAMES[language]: text
        for language, text in re.findall(r"^```(\w+)\n(.*?)^```$", section, re.DOTALL | re.MULTILINE)
    }
    assert files.keys() & SOURCE_NAMES.values()
    return files


@every_code
def test_the_bad_example_gives_that_finding_alone(code):
    assert codes(compile_files(example(code, "Bad"))) == [code]


@every_code
def test_the_good_example_gives_no_finding(code):
    assert codes(compile_files(example(code, "Good"))) == []


@every_code
def test_explain_prints_the_summary_and_both_examples(code, workspace):
    lines = workspace.run("explain", code).stdout.splitlines()

    assert lines[:4] == [f"{code.severity}[{code}]", "", code.summary(), ""]
    assert code.summary().endswith(".")
    assert lines.index("Bad") < lines.index("Good")


def test_there_is_a_page_for_each_code_and_no_other():
    pages = (REPOSITORY / "compiler/lineagec/diagnostics/explanations").glob("*.md")

    assert {page.stem for page in pages} == set(Code)
