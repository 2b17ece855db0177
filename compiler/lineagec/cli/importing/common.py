"""The options and the last steps that all importers share."""

from collections.abc import Sequence
from pathlib import Path

import click

from lineagec.cli.options import F
from lineagec.cli.output import echo, print_findings, verdict
from lineagec.diagnostics.findings import Finding, has_errors
from lineagec.diagnostics.wording import counted, listing, printable
from lineagec.importing.destination import Destination, Sources
from lineagec.inputs.draft import Draft
from lineagec.project.discovery import is_source_name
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


def stop_on_errors(findings: Sequence[Finding]) -> None:
    if has_errors(findings):
        print_findings(findings)
        echo(f"Nothing was written: {verdict(findings)}")
        raise SystemExit(1)


def write_draft(destination: Destination, draft: Draft, findings: Sequence[Finding], *, force: bool) -> None:
    """Errors in the input come first, since they may be why the draft is empty."""
    stop_on_errors(findings)
    finish(destination, destination.sources(draft), findings, force=force)


def finish(destination: Destination, sources: Sources, findings: Sequence[Finding], *, force: bool) -> None:
    """Write the sources if they compile. `findings` are about the input."""
    stop_on_errors([*findings, *(each for each in sources.compilation.findings if each.is_error)])
    findings = [*findings, *sources.left_out]
    paths = destination.write(sources, force=force)
    print_findings(findings)
    echo(f"Wrote {counted(len(paths), 'file')} to {printable(str(destination.folder))}: {verdict(findings)}")
    others = sorted(path.name for path in set(destination.folder.iterdir()) - set(paths))
    if force and (kept := list(filter(is_source_name, others))):
        echo(printable(f"Left as they were: {listing(kept)}. Delete any that an earlier import wrote."))
