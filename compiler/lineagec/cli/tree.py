"""`lineagec tree`"""

import click

from lineagec.analysis.outline import node_outline
from lineagec.analysis.select import find_node
from lineagec.cli import options
from lineagec.cli.output import compile_for_reading, echo, echo_lines, exit_on_errors
from lineagec.diagnostics.wording import printable


@click.command("tree", epilog="Example: lineagec tree Warehouse --find email --sort")
@click.argument("reference", metavar="[REF]", required=False)
@click.option(
    "--find", metavar="TEXT", help="Show only nodes whose name holds TEXT, in any case, with their parents."
)
@click.option("--sort", is_flag=True, help="Order siblings by name, not as declared.")
@options.project
@options.variables
def command(
    reference: str | None,
    find: str | None,
    sort: bool,
    project: str,
    env: str | None,
    variables: dict[str, str],
) -> None:
    """Show the nodes with their types, inferred and made ones too.

    REF is a path or an alias to start from.
    """
    compilation = compile_for_reading(project, env, variables)
    tops = [find_node(compilation, reference)] if reference else compilation.graph.roots
    lines = list(node_outline(tops, find, sort=sort, with_path=bool(reference)))
    echo_lines(lines)
    if find is not None and not lines:
        echo(f"No node's name holds `{printable(find)}`.", err=True)
    exit_on_errors(compilation)
