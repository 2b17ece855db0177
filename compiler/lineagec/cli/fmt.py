"""`lineagec fmt`"""

from collections.abc import Iterator, Sequence
from difflib import unified_diff

import click

from lineagec.cli import options
from lineagec.cli.output import echo, echo_lines, print_findings
from lineagec.diagnostics.findings import to_findings
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile
from lineagec.diagnostics.wording import counted, printable
from lineagec.editing.edits import CannotEditError, lines_of
from lineagec.editing.formatting import formatted
from lineagec.editing.saving import save
from lineagec.errors import UsageError
from lineagec.project.discovery import find_sources, require_sources
from lineagec.project.location import ProjectLocation, find_project, is_within
from lineagec.project.reader import FileReader
from lineagec.project.settings import read_settings


@click.command("fmt", epilog="Example: lineagec fmt --check --diff")
@options.paths
@click.option("--check", is_flag=True, help="Write nothing, and fail if a file would change.")
@click.option("--diff", is_flag=True, help="Write nothing, and show what would change.")
def command(paths: Sequence[str], check: bool, diff: bool) -> None:
    """Tidy the indentation and spacing of sources.

    Comments, anchors, quotes, line breaks and order are kept. A file with a syntax error is left as it is.
    """
    location, problems = find_project(paths), Problems()
    reader = FileReader(location.tree, problems)
    results = {file: _formatted(file, problems) for file in _sources(location, reader)}
    changed = {file: text for file, text in results.items() if text is not None and text != file.text}
    if not check and not diff:
        save(location, {file.path: text for file, text in changed.items()})
    verb = "Would format" if check or diff else "Formatted"
    for file, text in changed.items():
        echo_lines(_differences(file, text) if diff else [f"{verb} {printable(file.shown_as)}"])
    print_findings(to_findings(problems, reader.sources, {}), err=True)
    tidy = sum(text == file.text for file, text in results.items())
    echo(f"{verb} {counted(len(changed), 'file')}; {tidy:,} already tidy.", err=diff)
    if problems or None in results.values() or (check and changed):
        raise SystemExit(1)


def _sources(location: ProjectLocation, reader: FileReader) -> list[SourceFile]:
    if (settings := read_settings(reader)) is None:
        return []
    every = find_sources(location, settings, reader.problems)
    if strangers := sorted(location.named_files.difference(every)):
        raise UsageError(f"{location.tree.shown_as(strangers[0])} is not a source of its project")
    chosen = [path for path in every if any(is_within(path, given) for given in location.paths)]
    if not reader.problems:
        require_sources(location, chosen)
    return [file for file in map(reader.text, chosen) if file]


def _formatted(file: SourceFile, problems: Problems) -> str | None:
    try:
        return formatted(file, problems)
    except CannotEditError as refusal:
        echo(printable(str(refusal)), err=True)
        return None


def _differences(file: SourceFile, text: str) -> Iterator[str]:
    for line in unified_diff(lines_of(file.text), lines_of(text), file.shown_as, file.shown_as):
        shown = "\t".join(map(printable, line.removesuffix("\n").split("\t")))
        yield click.style(shown, fg={"+": "green", "-": "red"}.get(line[0]))
        if not line.endswith("\n"):
            yield "\\ No newline at end of file"
