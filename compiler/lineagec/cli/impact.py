"""`lineagec impact`"""

import click

from lineagec.analysis.impact import format_csv, format_dot, format_json, format_mermaid, format_tree, trace
from lineagec.analysis.select import find_node
from lineagec.cli import options
from lineagec.cli.output import compile_for_reading, echo, exit_on_errors

_FORMATS = {
    "text": format_tree,
    "json": format_json,
    "csv": format_csv,
    "mermaid": format_mermaid,
    "dot": format_dot,
}


@click.command("impact", epilog="Example: lineagec impact shop/customers/email --no-filters")
@click.argument("reference", metavar="REF")
@click.argument("path", metavar="[PATH]", default=".")
@click.option("--upstream", is_flag=True, help="Show what feeds REF, not what it feeds.")
@click.option("--depth", type=click.IntRange(min=1), metavar="N", help="Follow at most N edges in a row.")
@click.option("--no-filters", is_flag=True, help="Leave out columns that only decide which rows move.")
@options.output_format(_FORMATS, "Text is a tree.")
@options.variables
def command(
    reference: str,
    path: str,
    upstream: bool,
    depth: int | None,
    no_filters: bool,
    format_name: str,
    env: str | None,
    variables: dict[str, str],
) -> None:
    """Show what a column or a table feeds, or is fed by.

    REF is a path or an alias, and stands for everything under it. PATH is the project; the default is this
    folder.
    """
    compilation = compile_for_reading(path, env, variables)
    start = find_node(compilation, reference)
    impact = trace(compilation, start, upstream=upstream, depth=depth, filters=not no_filters)
    echo(_FORMATS[format_name](impact))
    exit_on_errors(compilation)
