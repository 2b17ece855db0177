"""`lineagec tree`"""

import click

from lineagec.analysis.outline import node_outline
from lineagec.analysis.select import find_node_or_ending
from lineagec.cli import options
from lineagec.cli.output import compile_for_reading, echo, echo_lines, exit_on_errors
from lineagec.diagnostics.wording import printable
from lineagec.queries.select import Selection


@click.command("tree", epilog="Example: lineagec tree Warehouse --find email --sort")
@click.argument("reference", metavar="[REF]", required=False)
@click.option(
    "--find", metavar="TEXT", help="Show only nodes whose name holds TEXT, in any case, with their parents."
)
@click.option("--sort", is_flag=True, help="Order siblings by name, not as declared.")
@options.project
@options.where
@options.at
@options.variables
def command(
    reference: str | None,
    find: str | None,
    sort: bool,
    project: str,
    where: Selection,
    at: str | None,
    env: str | None,
    variables: dict[str, str],
) -> None:
    """Show the nodes with their types, inferred and made ones too.

    REF is the node to start from: a path, the end of one, or an alias.
    """
    compilation = compile_for_reading(project, env, variables, at)
    where.require_match(compilation.graph)
    tops = [find_node_or_ending(compilation, reference)] if reference else compilation.graph.roots
    lines = list(node_outline(tops, find, where, sort=sort, with_path=bool(reference)))
    echo_lines(lines)
    if find is not None and not lines:
        echo(f"No {'selected ' if where.conditions else ''}node's name holds `{printable(find)}`.", err=True)
    elif where.conditions and not lines:
        echo(printable(f"{where} selects nothing under `{reference}`."), err=True)
    exit_on_errors(compilation)
