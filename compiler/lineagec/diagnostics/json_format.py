"""Findings for programs."""

import json
from collections.abc import Sequence

from lineagec.diagnostics.findings import Finding, Location


def format_json(findings: Sequence[Finding]) -> str:
    return json.dumps({"findings": [_record(finding) for finding in findings]}, indent=2)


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
