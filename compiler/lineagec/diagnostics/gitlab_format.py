"""Findings as a GitLab Code Quality report."""

import json
from collections import Counter
from collections.abc import Sequence
from hashlib import sha256

from lineagec.diagnostics.finding_text import remarks
from lineagec.diagnostics.findings import Finding
from lineagec.diagnostics.inert import inert_json


def format_gitlab(findings: Sequence[Finding]) -> str:
    issues = []
    seen = Counter[tuple[str, ...]]()
    for finding in findings:
        # GitLab knows a finding by its fingerprint, which must outlast a change of line, yet be unique.
        identity = (finding.location.file, finding.code, finding.message)
        seen[identity] += 1
        issues.append(
            {
                "description": "; ".join([finding.message, *remarks(finding)]),
                "check_name": finding.code,
                "fingerprint": sha256(json.dumps([identity, seen[identity]]).encode()).hexdigest(),
                "severity": "major" if finding.is_error else "minor",
                "location": {"path": finding.location.file, "lines": {"begin": finding.location.line}},
            }
        )
    return inert_json(issues)
