"""`lineagec fmt`"""

from collections.abc import Iterator, Sequence
from difflib import unified_diff

import click

from lineagec.cli import options
from lineagec.cli.output import echo, echo_lines, print_findings
from lineagec.diagnostics.sources import SourceFile
from lineagec.diagnostics.wording import counted, printable
from lineagec.editing.edits import lines_of
from lineagec.editing.format.run import format_sources
from lineagec.project.location import find_project


@click.command("fmt", epilog="Example: lineagec fmt --check --diff")
@options.paths
@click.option("--check", is_flag=True, help="Write nothing, and fail if a file would change.")
@click.option("--diff", is_flag=True, help="Write nothing, and show what would change.")
def command(paths: Sequence[str], check: bool, diff: bool) -> None:
    """Tidy the indentation and spacing of sources.

    Comments, anchors, quotes, line breaks and order are kept. A file with a syntax error is left as it is.
    """
    write = not check and not diff
    changed, already_tidy, findings, refusals = format_sources(find_project(paths), write=write)
    for refusal in refusals:
        echo(printable(refusal), err=True)
    verb = "Formatted" if write else "Would format"
    for file, text in changed.items():
        echo_lines(_differences(file, text) if diff else [f"{verb} {printable(file.shown_as)}"])
    print_findings(findings, err=True)
    echo(f"{verb} {counted(len(changed), 'file')}; {already_tidy:,} already tidy.", err=diff)
    if findings or refusals or (check and changed):
        raise SystemExit(1)


def _differences(file: SourceFile, text: str) -> Iterator[str]:
    for line in unified_diff(lines_of(file.text), lines_of(text), file.shown_as, file.shown_as):
        shown = "\t".join(map(printable, line.removesuffix("\n").split("\t")))
        yield click.style(shown, fg={"+": "green", "-": "red"}.get(line[0]))
        if not line.endswith("\n"):
            yield "\\ No newline at end of file"
