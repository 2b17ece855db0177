"""Findings for people: the source line, a caret, a hint."""

from collections import Counter
from collections.abc import Sequence
from unicodedata import combining, east_asian_width

from click import style

from lineagec.diagnostics.findings import Finding, Location
from lineagec.diagnostics.wording import counted, printable

MOST_WARNINGS = 20
"""Of each code, unless all are asked for."""

_CONTEXT = 70
"""Characters kept on each side of the caret in a long line."""


def format_text(findings: Sequence[Finding]) -> str:
    """The text has colour codes, which `click.echo` drops unless it writes to a terminal."""
    return "\n".join(map(_finding, findings))


def format_abridged(findings: Sequence[Finding]) -> str:
    """Show every error, and the first warnings of each code. The others are counted."""
    shown, seen = [], Counter[str]()
    for finding in findings:
        seen[finding.code] += not finding.is_error
        if finding.is_error or seen[finding.code] <= MOST_WARNINGS:
            shown.append(finding)
    rest = [
        f"Not shown: {counted(number - MOST_WARNINGS, f'more `{code}` warning')}. See --all-warnings."
        for code, number in seen.items()
        if number > MOST_WARNINGS
    ]
    return "\n".join([format_text(shown), *rest])


def tally(findings: Sequence[Finding]) -> str:
    errors = sum(finding.is_error for finding in findings)
    counts = [(errors, "error"), (len(findings) - errors, "warning")]
    return " and ".join(counted(number, noun) for number, noun in counts if number)


def _finding(finding: Finding) -> str:
    colour = "red" if finding.is_error else "yellow"
    width = len(str(max(finding.location.line, finding.related.line if finding.related else 0)))
    title = style(f"{finding.severity}[{finding.code}]", fg=colour, bold=True)
    lines = [title + style(f": {printable(finding.message)}", bold=True)]
    lines += _excerpt(finding.location, width, "^", "", colour)
    if finding.related:
        lines += _excerpt(finding.related, width, "-", f" {finding.related_label}", "blue")
    if finding.hint:
        lines.append(f"{' ' * width} {_margin('=')} {style('hint', bold=True)}: {printable(finding.hint)}")
    return "\n".join(lines) + "\n"


def _excerpt(location: Location, width: int, mark: str, label: str, colour: str) -> list[str]:
    text, start = location.source_line, location.column - 1
    end = min(location.end_column - 1, start + _CONTEXT)
    before = ("..." if start > _CONTEXT else "") + _shown(text[max(start - _CONTEXT, 0) : start])
    marked = _shown(text[start:end])
    after = _shown(text[end : end + _CONTEXT]) + ("..." if len(text) > end + _CONTEXT else "")
    underline = style(mark * max(_cells(marked), 1) + printable(label), fg=colour, bold=True)
    gutter = _margin(f"{' ' * width} |")
    return [
        f"{' ' * width}{_margin('-->')} {printable(location.file)}:{location.line}:{location.column}",
        gutter,
        f"{_margin(f'{location.line:>{width}} |')} {printable(before + marked + after)}".rstrip(),
        f"{gutter} {' ' * _cells(before)}{underline}",
    ]


def _margin(text: str) -> str:
    return style(text, fg="blue", bold=True)


def _shown(text: str) -> str:
    return printable(text.replace("\t", "    "))


def _cells(text: str) -> int:
    """Return the width of the text on a terminal."""
    return sum(0 if combining(char) else 2 if east_asian_width(char) in "WF" else 1 for char in text)
