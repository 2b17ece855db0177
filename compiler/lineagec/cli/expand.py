"""`lineagec expand`"""

import re

import click

from lineagec.analysis.preview import describe_flow, flows_at, project_around
from lineagec.cli import options
from lineagec.cli.output import compile_for_reading, echo, exit_on_errors
from lineagec.diagnostics.wording import printable
from lineagec.errors import UsageError


def _pattern(_: click.Context, __: click.Parameter, text: str | None) -> re.Pattern[str]:
    try:
        return re.compile(text or "", re.IGNORECASE)
    except re.error as error:
        raise click.BadParameter(f"this is not a regular expression: {error}") from error


@click.command("expand", epilog="Example: lineagec expand flows/orders.lineage.yaml:12 --filter 'id$'")
@click.argument("place", metavar="[FILE[:LINE]]", default=".")
@click.option(
    "--filter",
    "pattern",
    metavar="REGEX",
    callback=_pattern,
    help="Show only columns that match, in any case.",
)
@options.at
@options.variables
def command(
    place: str, pattern: re.Pattern[str], at: str | None, env: str | None, variables: dict[str, str]
) -> None:
    """Show the columns that each flow pairs, and those left over.

    FILE may also be a folder. With LINE, only the flow that starts there, or nearest above it, is shown.
    """
    numbered = re.fullmatch(r"(.+?):(\d+)(?::\d+)?", place)
    path, line = (numbered[1], int(numbered[2])) if numbered else (place, None)
    compilation = compile_for_reading(project_around(path), env, variables, at)
    expansions = flows_at(compilation, path, line)
    if not expansions:
        exit_on_errors(compilation)
        if line is not None:
            raise UsageError(f"{path} has no flow at or above line {line}")
        echo(f"There are no flows in {printable(path)}.", err=True)
    sources = compilation.project.sources
    if paragraphs := [text for each in expansions for text in describe_flow(each, sources, pattern)]:
        echo("\n\n".join(paragraphs))
    exit_on_errors(compilation)
