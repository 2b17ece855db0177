"""A finding as plain lines, for formats that have one field for all of it."""

from lineagec.diagnostics.findings import Finding, Location
from lineagec.diagnostics.wording import printable


def place(location: Location) -> str:
    return printable(f"{location.file}:{location.line}:{location.column}")


def remarks(finding: Finding) -> list[str]:
    """What follows the message: the second place and the hint."""
    lines = [f"see {place(finding.related)}: {finding.related_label}"] if finding.related else []
    if finding.hint:
        lines.append(f"hint: {finding.hint}")
    return list(map(printable, lines))
