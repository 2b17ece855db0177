"""`lineagec impact`"""

import os

import click

from lineagec.analysis.impact import format_csv, format_dot, format_json, format_mermaid, format_tree, trace
from lineagec.analysis.select import find_node_or_ending
from lineagec.cli import options
from lineagec.cli.output import compile_for_reading, echo, exit_on_errors
from lineagec.queries.select import Selection

_FORMATS = {
    "text": format_tree,
    "json": format_json,
    "csv": format_csv,
    "mermaid": format_mermaid,
    "dot": format_dot,
}


@click.command("impact", epilog="Example: lineagec impact shop/customers/email --no-filters")
@click.argument("reference", metavar="[REF]", required=False)
@click.argument("path", metavar="[PATH]", required=False)
@click.option("--upstream", is_flag=True, help="Show what feeds REF, not what it feeds.")
@click.option("--depth", type=click.IntRange(min=1), metavar="N", help="Follow at most N edges in a row.")
@click.option("--no-filters", is_flag=True, help="Leave out columns that only decide which rows move.")
@options.output_format(_FORMATS, "Text is a tree.")
@options.where
@options.at
@options.variables
def command(
    reference: str | None,
    path: str | None,
    upstream: bool,
    depth: int | None,
    no_filters: bool,
    format_name: str,
    where: Selection,
    at: str | None,
    env: str | None,
    variables: dict[str, str],
) -> None:
    """Show what a column or a table feeds, or is fed by.

    REF is a path, the end of one such as orders/total, or an alias. It stands for everything under it. PATH
    is the project; the default is this folder. With REF, --where keeps the routes that reach a selected node.
    Without, they start at those nodes.
    """
    if where.conditions and path is None and reference and os.path.exists(reference):  # noqa: PTH110
        reference, path = None, reference
    if reference is None and not where.conditions:
        raise click.UsageError("Give REF or --where.")
    compilation = compile_for_reading(path or ".", env, variables, at)
    where.require_match(compilation.graph)
    start = None if reference is None else find_node_or_ending(compilation, reference)
    impact = trace(compilation, start, where, upstream=upstream, depth=depth, filters=not no_filters)
    echo(_FORMATS[format_name](impact))
    exit_on_errors(compilation, of_any_member=True)
