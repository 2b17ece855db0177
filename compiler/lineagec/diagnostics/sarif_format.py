"""Findings as a SARIF 2.1.0 log."""

import os
from collections.abc import Sequence
from urllib.parse import quote

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.findings import Finding, Location
from lineagec.diagnostics.inert import inert_json
from lineagec.version import VERSION

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
# In a SARIF message, square brackets make a link and braces a placeholder.
_IN_MESSAGE = str.maketrans({"[": r"\[", "]": r"\]", "{": "{{", "}": "}}"})


def format_sarif(findings: Sequence[Finding]) -> str:
    codes = sorted({finding.code for finding in findings})
    driver = {"name": "lineagec", "version": VERSION, "rules": [_rule(Code(code)) for code in codes]}
    results = [_result(finding, codes.index(finding.code)) for finding in findings]
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    return inert_json({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(code: Code) -> dict[str, object]:
    return {
        "id": code.value,
        "shortDescription": {"text": code.summary()},
        "fullDescription": {"text": code.summary()},
        "help": {"text": f"`lineagec explain {code}` says more.", "markdown": code.explanation()},
        "defaultConfiguration": {"level": code.severity.value},
    }


def _result(finding: Finding, rule_index: int) -> dict[str, object]:
    result: dict[str, object] = {
        "ruleId": finding.code,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": _message(f"{finding.message}\nhint: {finding.hint}" if finding.hint else finding.message),
        "locations": [_location(finding.location)],
    }
    if finding.related:
        label = _message(finding.related_label or "")
        result["relatedLocations"] = [{**_location(finding.related), "message": label}]
    return result


def _message(text: str) -> dict[str, str]:
    return {"text": text.translate(_IN_MESSAGE)}


def _location(at: Location) -> dict[str, object]:
    region = {"startLine": at.line, "startColumn": at.column, "endLine": at.line, "endColumn": at.end_column}
    return {"physicalLocation": {"artifactLocation": {"uri": quote(os.fsencode(at.file))}, "region": region}}
