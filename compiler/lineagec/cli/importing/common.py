"""The options and the printing that all importers share."""

from pathlib import Path

import click

from lineagec.cli.options import F
from lineagec.cli.output import echo, print_findings, verdict
from lineagec.diagnostics.wording import counted, listing, printable
from lineagec.importing.destination import Destination
from lineagec.importing.run import Outcome, run_import
from lineagec.inputs.sink import EmptyInputError, Input
from lineagec.syntax.printers import SYNTAXES

project = click.option(
    "--project", metavar="PATH", help="Refer to the nodes of this project, and do not declare them again."
)


def destination_options(command: F) -> F:
    """`output`, `syntax` and `force`."""
    output = click.option(
        "-o",
        "--output",
        metavar="DIR",
        required=True,
        type=click.Path(path_type=Path),
        help="Where the sources go.",
    )
    syntax = click.option(
        "--syntax",
        type=click.Choice(list(SYNTAXES)),
        default="yaml",
        show_default=True,
        help="Of the sources.",
    )
    force = click.option("--force", is_flag=True, help="Overwrite files of the same names.")
    return output(syntax(force(command)))


def run(input: Input, output: Path, syntax: str, force: bool, project: str | None = None) -> None:
    try:
        report(run_import(input, Destination(output, syntax, project), force=force), output)
    except EmptyInputError as error:
        print_findings(error.findings)
        raise


def report(outcome: Outcome, folder: Path) -> None:
    findings, written, left, summary = outcome
    print_findings(findings)
    if not written:
        echo(f"Nothing was written: {verdict(findings)}")
        raise SystemExit(1)
    echo(f"Wrote {counted(len(written), 'file')} to {printable(str(folder))}: {verdict(findings)}")
    if left:
        echo(printable(f"Left as they were: {listing(left)}. Delete any that an earlier import wrote."))
    if summary:
        echo(summary)
