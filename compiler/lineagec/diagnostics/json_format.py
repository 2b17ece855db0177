"""Findings for programs."""

from collections.abc import Sequence

from lineagec.diagnostics.findings import Finding, Location
from lineagec.diagnostics.inert import inert_json


def format_json(findings: Sequence[Finding]) -> str:
    return inert_json({"findings": [_record(finding) for finding in findings]})


def _record(finding: Finding) -> dict[str, object]:
    related = finding.related
    return {
        "code": finding.code,
        "severity": finding.severity,
        "message": finding.message,
        **_place(finding.location),
        "hint": finding.hint,
        "related": {**_place(related), "message": finding.related_label} if related else None,
    }


def _place(location: Location) -> dict[str, object]:
    return {"file": location.file, "line": location.line, "column": location.column}
