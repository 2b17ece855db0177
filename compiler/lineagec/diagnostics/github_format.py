"""Findings as GitHub Actions workflow commands, which become annotations."""

from collections.abc import Sequence

from lineagec.diagnostics.finding_text import remarks
from lineagec.diagnostics.findings import Finding
from lineagec.diagnostics.wording import printable

_IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def format_github(findings: Sequence[Finding]) -> str:
    return "\n".join(map(_command, findings))


def _command(finding: Finding) -> str:
    at = finding.location
    file = printable(at.file).translate(_IN_PROPERTY)
    where = f"file={file},line={at.line},endLine={at.line},col={at.column},endColumn={at.end_column - 1}"
    message = "\n".join(map(printable, [finding.message, *remarks(finding)])).translate(_IN_MESSAGE)
    return f"::{finding.severity} {where},title=lineagec {finding.code}::{message}"
