"""Findings: problems with their file, line and column, as users and programs receive them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from lineagec.diagnostics.codes import Code, Severity
from lineagec.diagnostics.problems import Nearest, Problem
from lineagec.diagnostics.sources import SourceMap
from lineagec.diagnostics.wording import nearest
from lineagec.model.origin import Origin

FileRules: TypeAlias = Sequence[tuple[re.Pattern[str], Mapping[str, str]]]
"""The levels of warnings in the files that fit a pattern. The first that names a code decides."""

SEARCHED_HINTS = 100
"""Each search for a nearest name reads all of a node's siblings, so only this many are made."""

_IGNORE = re.compile(r"(?:#|--)\s*lineagec:\s*ignore\[([^\]]*)\]")
_WORD = re.compile(r""""(?:[^"\\]|\\.)*"|'[^']*'|[^\s,:(){}\[\]]+|.?""")


@dataclass(frozen=True, slots=True)
class Location:
    """Lines and columns count from 1, columns in code points. `file` is relative to the working folder."""

    file: str
    line: int
    column: int
    end_column: int
    """Just past what is underlined."""
    source_line: str


@dataclass(frozen=True, slots=True)
class Finding:
    code: str
    severity: str
    """`error` or `warning`."""
    message: str
    location: Location
    hint: str | None = None
    related: Location | None = None
    """A second place, such as the other of two declarations that disagree."""
    related_label: str | None = None
    replacement: str | None = None
    """The name that the hint offers in place of what is underlined."""

    @property
    def is_error(self) -> bool:
        return self.severity == Severity.ERROR


def locate(sources: SourceMap, origin: Origin, focus: str | None = None) -> Location:
    origin = sources.as_written(origin)
    file = sources.file_of(origin)
    line, column = file.line_and_column(origin)
    text = file.line(line)
    found = re.compile(rf"(?<!\w){re.escape(focus)}(?!\w)").search(text, column - 1) if focus else None
    start, end = word.span() if (word := found or _WORD.match(text, column - 1)) else (0, 0)
    return Location(file.shown_as, line, start + 1, max(end, start + 1) + 1, text)


def to_findings(
    problems: Iterable[Problem], sources: SourceMap, rules: Mapping[str, str], file_rules: FileRules = ()
) -> list[Finding]:
    """Return the findings in reading order, without the warnings that `rules` or a comment silence."""
    findings: list[Finding] = []
    for problem in sorted(problems, key=lambda problem: sources.reading_order(problem.origin)):
        severity = _severity(problem, sources, rules, file_rules)
        if severity == "off":
            continue
        location = locate(sources, problem.origin, problem.focus)
        hint, replacement = _hint(problem, location, search=len(findings) < SEARCHED_HINTS)
        note = problem.note
        related, label = (locate(sources, note.origin), note.label) if note else (None, None)
        code, message = problem.code.value, problem.message
        findings.append(Finding(code, severity, message, location, hint, related, label, replacement))
    return list(dict.fromkeys(findings))  # Two inputs may read one file.


def with_place(finding: Finding) -> str:
    return f"{finding.location.file}:{finding.location.line}: {finding.message}"


def has_errors(findings: Iterable[Finding], *, strict: bool = False) -> bool:
    return any(strict or finding.is_error for finding in findings)


def is_silenced(
    problem: Problem, sources: SourceMap, rules: Mapping[str, str], file_rules: FileRules
) -> bool:
    return _severity(problem, sources, rules, file_rules) == "off"


def _severity(problem: Problem, sources: SourceMap, rules: Mapping[str, str], file_rules: FileRules) -> str:
    if problem.code.severity is Severity.ERROR:
        return Severity.ERROR.value
    file = sources.file_of(problem.origin)
    if file.has_directives:  # Finding a script's statements is slow.
        statement = file.statement_around(file.line_and_column(problem.origin)[0])
        if problem.code in map(str.strip, ",".join(_IGNORE.findall(statement)).split(",")):
            return "off"
    for pattern, levels in file_rules:
        if problem.code in levels and pattern.fullmatch(file.path):
            return levels[problem.code]
    return rules.get(problem.code, "off" if problem.code is Code.LOGIC_MISMATCH else Severity.WARNING.value)


def hint_text(hint: str | Nearest | None) -> str | None:
    return _worded(hint, search=True)[0]


def _hint(problem: Problem, location: Location, *, search: bool) -> tuple[str | None, str | None]:
    text, name = _worded(problem.hint, search=search)
    underlined = location.source_line[location.column - 1 : location.end_column - 1]
    return text, name if isinstance(problem.hint, Nearest) and underlined == problem.hint.name else None


def _worded(hint: str | Nearest | None, *, search: bool) -> tuple[str | None, str | None]:
    """Return the hint, and the name that it offers."""
    if not isinstance(hint, Nearest):
        return hint, None
    name = nearest(hint.name, hint.candidates()) if search else None
    return hint.otherwise if name is None else f"did you mean `{name}`?", name
