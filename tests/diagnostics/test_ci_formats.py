import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from lineagec.diagnostics.findings import Finding, Location
from lineagec.diagnostics.formats import MACHINE_FORMATS
from tests.support.ci import workflow_commands

HERE = Location("my flows/a,b.lineage", 3, 5, 9, "")
ERROR = Finding("unknown-node", "error", "no `100%[x]`", HERE, "try {y}", replace(HERE, line=1), "the other")
WARNING = Finding("no-template", "warning", "größe", HERE)
FORGERY = "a\n::error::x\r::warning::y ##[error]z %0A \x1b \uffff \udc80"


def written(name, *findings):
    return MACHINE_FORMATS[name](findings)


def test_github():
    assert written("github", ERROR) == (
        "::error file=my flows/a%2Cb.lineage,line=3,endLine=3,col=5,endColumn=8,title=lineagec unknown-node"
        "::no `100%25[x]`%0Asee my flows/a,b.lineage:1:5: the other%0Ahint: try {y}"
    )


def test_sarif():
    (run,) = json.loads(written("sarif", ERROR, WARNING))["runs"]
    rules, results = run["tool"]["driver"]["rules"], run["results"]
    assert [(rules[each["ruleIndex"]]["id"], each["level"]) for each in results] == [
        ("unknown-node", "error"),
        ("no-template", "warning"),
    ]
    assert results[0]["message"]["text"] == "no `100%\\[x\\]`\nhint: try {{y}}"
    assert results[0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20flows/a%2Cb.lineage"},
        "region": {"startLine": 3, "startColumn": 5, "endLine": 3, "endColumn": 9},
    }
    assert results[0]["relatedLocations"][0]["message"] == {"text": "the other"}


def test_gitlab_fingerprints_are_unique_and_outlast_a_change_of_line():
    issues = json.loads(written("gitlab", ERROR, WARNING, WARNING))
    assert [each["severity"] for each in issues] == ["major", "minor", "minor"]
    assert issues[0]["location"] == {"path": "my flows/a,b.lineage", "lines": {"begin": 3}}
    assert len({each["fingerprint"] for each in issues}) == 3
    (moved,) = json.loads(written("gitlab", replace(WARNING, location=replace(HERE, line=9))))
    assert moved["fingerprint"] == issues[1]["fingerprint"]


def test_junit():
    (suite,) = ElementTree.fromstring(written("junit", ERROR, WARNING, WARNING))
    assert (suite.get("tests"), suite.get("failures")) == ("3", "3")
    assert len({case.get("name") for case in suite}) == 3
    assert suite[1][0].attrib == {"type": "warning", "message": "größe"}


def test_a_clean_project_gives_a_valid_report(workspace):
    workspace.run("init")

    def report(name):
        return workspace.run("check", "--format", name).stdout

    assert report("github").strip() == ""
    assert json.loads(report("gitlab")) == json.loads(report("sarif"))["runs"][0]["results"] == []
    assert [len(case) for case in ElementTree.fromstring(report("junit")).iter("testcase")] == [0]


@pytest.mark.parametrize("name", MACHINE_FORMATS)
def test_no_name_forges_a_workflow_command(name):
    place = replace(HERE, file=FORGERY)
    text = written(name, Finding("syntax", "error", FORGERY, place, FORGERY, place, FORGERY))
    assert "##[" not in text
    assert len(workflow_commands(text)) == (name == "github")
    if name == "junit":
        assert r"##\x5berror]z" in ElementTree.fromstring(text).find(".//failure").text
    elif name == "json":
        assert json.loads(text)["findings"][0]["message"] == FORGERY
