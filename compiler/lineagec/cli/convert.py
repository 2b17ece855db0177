"""`lineagec convert`"""

from pathlib import Path

import click

from lineagec.cli import options
from lineagec.cli.output import echo, print_findings
from lineagec.diagnostics.wording import printable
from lineagec.editing.convert import convert
from lineagec.errors import UsageError
from lineagec.project.load import Options, workspace_of
from lineagec.project.location import find_project
from lineagec.syntax.printers import SYNTAXES


@click.command("convert", epilog="Example: lineagec convert a.lineage.yaml --to grammar > a.lineage")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--to", "syntax", required=True, type=click.Choice(list(SYNTAXES)), help="The syntax to print.")
@options.variables
def command(file: Path, syntax: str, env: str | None, variables: dict[str, str]) -> None:
    """Print a source in the other syntax.

    It is printed only if the project compiles to the same graph with it. Comments are not carried over and
    anchors are written out; standard error says if there were any.
    """
    location = workspace_of(find_project([file]))
    if not location.named_files:
        raise UsageError(f"{file} is a folder; name one source")
    text, lost, errors = convert(location, location.paths[0], syntax, Options(env, variables))
    if errors:
        print_findings(errors, err=True)
        raise SystemExit(1)
    click.echo(text.encode(), nl=False)  # As bytes, since a source is UTF-8 whatever the terminal is.
    if lost:
        echo(f"warning: the converted source loses {' and '.join(lost)} of {printable(str(file))}", err=True)
