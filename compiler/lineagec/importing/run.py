"""`import`: read an input, lower it, fold its edges into flows, print them, and check what was printed."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.findings import Finding, has_errors, to_findings
from lineagec.diagnostics.problems import Problems
from lineagec.importing.destination import Destination, Sources
from lineagec.inputs.sink import Input
from lineagec.project.discovery import is_source_name


class Outcome(NamedTuple):
    findings: Sequence[Finding]
    written: Sequence[Path] = ()
    """Empty if a finding is an error."""
    summary: str = ""
    lasting_warnings: int = 0
    """How many a check gives once the sources are written."""


def run_import(input: Input, destination: Destination, *, force: bool) -> Outcome:
    """Errors in the input come first, since they may be why there is nothing to write."""
    read = destination.read(input)
    if has_errors(findings := read.findings()):
        return Outcome(findings)
    sources = destination.sources(read)
    return write_sources(sources, read.findings(), read.summary, destination, force=force)


def write_sources(
    sources: Sources | None,
    findings: Sequence[Finding],
    summary: str,
    destination: Destination,
    *,
    force: bool,
) -> Outcome:
    """Write the sources, if there are any and they compile. `findings` and `summary` are about the input."""
    if sources is None:
        return Outcome(findings)
    findings = [*findings, *sources.compilation.errors]
    if has_errors(findings):
        return Outcome(findings)
    paths = destination.write(sources, force=force)
    findings += _leftovers(destination.folder, paths) if force else []
    return Outcome(findings, paths, summary, lasting_warnings=len(sources.compilation.findings))


def _leftovers(folder: Path, written: Sequence[Path]) -> list[Finding]:
    problems = Problems()
    for path in sorted(set(folder.iterdir()).difference(written)):
        if is_source_name(path.name):
            start = problems.sources.add(path.name, path.as_posix(), "").start
            message = f"`{path.name}` was left as it was, and its lineage will still be built"
            problems.add(Code.LEFTOVER_FILE, start, message, hint="delete it if an earlier import wrote it")
    return to_findings(problems, problems.sources, {})
