"""`lineagec coverage`"""

import click

from lineagec.analysis.coverage import format_json, format_table, measure
from lineagec.cli import options
from lineagec.cli.output import compile_for_reading, echo, exit_on_errors
from lineagec.members import Members
from lineagec.queries.select import Selection

_FORMATS = {"text": format_table, "json": format_json}


def _percentage(_: click.Context, __: click.Parameter, value: float) -> float:
    if not 0 <= value <= 100:  # click.FloatRange would let `nan` through.
        raise click.BadParameter("expected a number from 0 to 100")
    return value


@click.command("coverage", epilog="Example: lineagec coverage --fail-under 95")
@click.argument("path", metavar="[PATH]", default=".")
@click.option(
    "--fail-under",
    type=float,
    default=0,
    metavar="N",
    callback=_percentage,
    help="Exit 1 if less than N percent of the columns are covered.",
)
@options.output_format(_FORMATS, "JSON names every column.")
@options.where
@options.at
@options.variables
def command(
    path: str,
    fail_under: float,
    format_name: str,
    where: Selection,
    at: str | None,
    env: str | None,
    variables: dict[str, str],
) -> None:
    """Count each table's fed, unfed and unused columns.

    A column is covered if it is fed or generated. Tables where the lineage starts do not count. PATH is the
    project; the default is this folder. In a member of a workspace, only its own tables count.
    """
    compilation = compile_for_reading(path, env, variables, at)
    where.require_match(compilation.graph)
    coverage = measure(compilation.graph, where, Members(compilation.project, compilation.lowered).owns)
    echo(_FORMATS[format_name](coverage))
    if coverage.percent < fail_under:
        echo(f"Coverage is under {fail_under:g}%.", err=True)
        raise SystemExit(1)
    exit_on_errors(compilation)
