"""The examples that `lineagec explain` prints.

A fence is a whole file. It is a source, in the syntax that the fence names, unless its first line is
`# lineagec.yaml`. An example that needs another command than `check` is written as in the manual, with titled
fences and a `console` fence.
"""

import re

import pytest

import lineagec
from lineagec.diagnostics.codes import Code
from tests.support.pages import run_page
from tests.support.workspace import REPOSITORY

SOURCE_NAMES = {"yaml": "example.lineage.yaml", "lineage": "example.lineage"}

every_code = pytest.mark.parametrize("code", list(Code), ids=str)


def codes_of_example(code, heading, workspace):
    section = code.explanation().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    if "```console" in section:
        assert run_page(section, workspace) == section
        return re.findall(r"^(?:error|warning)\[(.+?)\]", section, re.MULTILINE)
    files = {
        "lineagec.yaml" if text.startswith("# lineagec.yaml\n") else SOURCE_NAMES[language]: text
        for language, text in re.findall(r"^```(\w+)\n(.*?)^```$", section, re.DOTALL | re.MULTILINE)
    }
    assert files.keys() & SOURCE_NAMES.values()
    return [finding.code for finding in lineagec.check(workspace.write(files).root).findings]


@every_code
def test_the_bad_example_gives_that_finding_alone(code, workspace):
    assert codes_of_example(code, "Bad", workspace) == [code]


@every_code
def test_the_good_example_gives_no_finding(code, workspace):
    assert codes_of_example(code, "Good", workspace) == []


@every_code
def test_explain_prints_the_summary_and_both_examples(code, workspace):
    lines = workspace.run("explain", code).stdout.splitlines()

    assert lines[:4] == [f"{code.severity}[{code}]", "", code.summary(), ""]
    assert code.summary().endswith(".")
    assert lines.index("Bad") < lines.index("Good")


def test_there_is_a_page_for_each_code_and_no_other():
    pages = (REPOSITORY / "compiler/lineagec/diagnostics/explanations").glob("*.md")

    assert {page.stem for page in pages} == set(Code)
