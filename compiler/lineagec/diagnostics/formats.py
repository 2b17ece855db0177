"""Findings for programs: the formats that `--format` offers besides text.

Every command imports this module, so a library that is slow to load is imported where it is used.
"""

import json
import os
from collections import Counter
from collections.abc import Sequence
from urllib.parse import quote

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.findings import Finding, Location
from lineagec.diagnostics.wording import inert_json, printable
from lineagec.version import VERSION

GITHUB_ANNOTATIONS = 10
"""GitHub shows this many of each level for one step."""
_IN_GITHUB_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_GITHUB_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})
_SARIF = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
# In a SARIF message, square brackets make a link and braces a placeholder.
_IN_SARIF_MESSAGE = str.maketrans({"[": r"\[", "]": r"\]", "{": "{{", "}": "}}"})
# Beside the control characters, which `printable` spells out, XML has no way to write these two.
_NOT_XML = str.maketrans({"\ufffe": r"\ufffe", "\uffff": r"\uffff"})


def _json(findings: Sequence[Finding]) -> str:
    def place(location: Location) -> dict[str, object]:
        return {"file": location.file, "line": location.line, "column": location.column}

    records = [
        {
            "code": finding.code,
            "severity": finding.severity,
            "message": finding.message,
            **place(finding.location),
            "hint": finding.hint,
            "related": finding.related and {**place(finding.related), "message": finding.related_label},
        }
        for finding in findings
    ]
    return inert_json({"findings": records})


def _github(findings: Sequence[Finding]) -> str:
    """Return GitHub Actions workflow commands, which become annotations."""
    commands, seen = [], Counter[str]()
    for finding in findings:
        seen[finding.severity] += 1
        commands.append(_annotation(finding, is_shown=seen[finding.severity] <= GITHUB_ANNOTATIONS))
    if hidden := sum(max(0, count - GITHUB_ANNOTATIONS) for count in seen.values()):
        commands.append(
            f"::notice title=lineagec::GitHub annotates only {GITHUB_ANNOTATIONS} errors and "
            f"{GITHUB_ANNOTATIONS} warnings of a step. This step's log has {hidden:,} more."
        )
    return "\n".join(commands)


def _annotation(finding: Finding, *, is_shown: bool) -> str:
    """The log has only the message of a command, so one that makes no annotation says its place there."""
    at = finding.location
    where = {"line": at.line, "endLine": at.line, "col": at.column, "endColumn": at.end_column - 1}
    first = finding.message if is_shown else f"{_place(at)}: {finding.message}"
    lines, title = [first, *_remarks(finding)], f"lineagec {finding.code}"
    return github_command(finding.severity, lines, file=at.file, **where, title=title)


def github_command(level: str, lines: Sequence[str], **properties: object) -> str:
    """Return a workflow command, in which no text can act as another."""
    listed = (
        f"{key}={printable(str(value)).translate(_IN_GITHUB_PROPERTY)}" for key, value in properties.items()
    )
    message = "\n".join(map(printable, lines)).translate(_IN_GITHUB_MESSAGE)
    return f"::{level} {','.join(listed)}::{message}"


def _gitlab(findings: Sequence[Finding]) -> str:
    """Return a GitLab Code Quality report."""
    from hashlib import sha256

    issues = []
    seen = Counter[tuple[str, ...]]()
    for finding in findings:
        # GitLab knows a finding by its fingerprint, which must outlast a change of line, yet be unique.
        identity = (finding.location.file, finding.code, finding.message)
        seen[identity] += 1
        issues.append(
            {
                "description": "; ".join([finding.message, *_remarks(finding)]),
                "check_name": finding.code,
                "fingerprint": sha256(json.dumps([identity, seen[identity]]).encode()).hexdigest(),
                "severity": "major" if finding.is_error else "minor",
                "location": {"path": finding.location.file, "lines": {"begin": finding.location.line}},
            }
        )
    return inert_json(issues)


def _junit(findings: Sequence[Finding]) -> str:
    """Return a JUnit XML report, with a failed test case for each finding."""
    from xml.etree.ElementTree import Element, SubElement, indent, tostring

    totals = {"name": "lineagec", "tests": str(len(findings) or 1), "failures": str(len(findings))}
    root = Element("testsuites", totals, errors="0")
    suite = SubElement(root, "testsuite", totals, errors="0")
    names = Counter[str]()
    for finding in findings:
        name = f"{finding.code} at {_place(finding.location)}"
        names[name] += 1  # GitLab keeps only one case of a name.
        name += f" ({names[name]})" if names[name] > 1 else ""
        file, message = printable(finding.location.file), printable(finding.message)
        case = SubElement(
            suite, "testcase", classname=file, name=name, file=file, line=str(finding.location.line)
        )
        failure = SubElement(case, "failure", type=finding.severity, message=message)
        failure.text = "\n".join([f"{finding.severity}[{finding.code}]: {message}", *_remarks(finding)])
    if not findings:  # Jenkins fails a report that has no case.
        SubElement(suite, "testcase", classname="lineagec", name="check")
    indent(root)
    text = tostring(root, encoding="unicode").translate(_NOT_XML)
    # Pure ASCII is UTF-8 whatever the encoding of standard output.
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + text.encode("ascii", "xmlcharrefreplace").decode()


def _sarif(findings: Sequence[Finding]) -> str:
    """Return a SARIF 2.1.0 log."""
    codes = sorted({finding.code for finding in findings})
    driver = {"name": "lineagec", "version": VERSION, "rules": [_sarif_rule(Code(code)) for code in codes]}
    results = [_sarif_result(finding, codes.index(finding.code)) for finding in findings]
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    return inert_json({"$schema": _SARIF, "version": "2.1.0", "runs": [run]})


def _sarif_rule(code: Code) -> dict[str, object]:
    return {
        "id": code.value,
        "shortDescription": {"text": code.summary()},
        "fullDescription": {"text": code.summary()},
        "help": {"text": f"`lineagec explain {code}` says more.", "markdown": code.explanation()},
        "defaultConfiguration": {"level": code.severity.value},
    }


def _sarif_result(finding: Finding, rule_index: int) -> dict[str, object]:
    result: dict[str, object] = {
        "ruleId": finding.code,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": _sarif_message(
            f"{finding.message}\nhint: {finding.hint}" if finding.hint else finding.message
        ),
        "locations": [_sarif_location(finding.location)],
    }
    if finding.related:
        label = _sarif_message(finding.related_label or "")
        result["relatedLocations"] = [{**_sarif_location(finding.related), "message": label}]
    return result


def _sarif_message(text: str) -> dict[str, str]:
    return {"text": text.translate(_IN_SARIF_MESSAGE)}


def _sarif_location(at: Location) -> dict[str, object]:
    region = {"startLine": at.line, "startColumn": at.column, "endLine": at.line, "endColumn": at.end_column}
    return {"physicalLocation": {"artifactLocation": {"uri": quote(os.fsencode(at.file))}, "region": region}}


def _place(location: Location) -> str:
    return printable(f"{location.file}:{location.line}:{location.column}")


def _remarks(finding: Finding) -> list[str]:
    """Return what follows the message: the second place and the hint."""
    lines = [f"see {_place(finding.related)}: {finding.related_label}"] if finding.related else []
    if finding.hint:
        lines.append(f"hint: {finding.hint}")
    return list(map(printable, lines))


MACHINE_FORMATS = {"json": _json, "github": _github, "sarif": _sarif, "gitlab": _gitlab, "junit": _junit}
