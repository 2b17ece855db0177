"""Findings as a JUnit XML report: a failed test case for each."""

from collections import Counter
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from lineagec.diagnostics.finding_text import place, remarks
from lineagec.diagnostics.findings import Finding
from lineagec.diagnostics.wording import printable

# Beside the control characters, which `printable` spells out, XML has no way to write these two.
_NOT_XML = str.maketrans({"\ufffe": r"\ufffe", "\uffff": r"\uffff"})


def format_junit(findings: Sequence[Finding]) -> str:
    totals = {"name": "lineagec", "tests": str(len(findings) or 1), "failures": str(len(findings))}
    root = Element("testsuites", totals, errors="0")
    suite = SubElement(root, "testsuite", totals, errors="0")
    names = Counter[str]()
    for finding in findings:
        name = f"{finding.code} at {place(finding.location)}"
        names[name] += 1  # GitLab keeps only one case of a name.
        suite.append(_case(finding, name if names[name] == 1 else f"{name} ({names[name]})"))
    if not findings:  # Jenkins fails a report that has no case.
        SubElement(suite, "testcase", classname="lineagec", name="check")
    indent(root)
    text = tostring(root, encoding="unicode").translate(_NOT_XML)
    # Pure ASCII is UTF-8 whatever the encoding of standard output.
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + text.encode("ascii", "xmlcharrefreplace").decode()


def _case(finding: Finding, name: str) -> Element:
    file, message = printable(finding.location.file), printable(finding.message)
    case = Element("testcase", classname=file, name=name, file=file, line=str(finding.location.line))
    failure = SubElement(case, "failure", type=finding.severity, message=message)
    failure.text = "\n".join([f"{finding.severity}[{finding.code}]: {message}", *remarks(finding)])
    return case
