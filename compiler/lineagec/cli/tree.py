"""`lineagec tree`"""

from collections.abc import Iterable

import click

from lineagec.analysis.outline import outline
from lineagec.analysis.select import find_node
from lineagec.cli import options
from lineagec.cli.output import compile_for_reading, echo, echo_lines, exit_on_errors
from lineagec.diagnostics.wording import printable
from lineagec.model.details import Field, field_values
from lineagec.model.graph import Node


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
    roots = (
        [find_node(compilation, reference)]
        if reference
        else [each.root for each in compilation.graph.resources]
    )
    found = None if find is None else _found(roots, find.casefold())

    def shown(nodes: Iterable[Node]) -> list[Node]:
        kept = [node for node in nodes if found is None or node in found]
        return sorted(kept, key=lambda node: (node.name.casefold(), node.name)) if sort else kept

    def label(node: Node) -> str:
        return _label(node, node.path if reference and node is roots[0] else node.name)

    for root in shown(roots):
        echo_lines(outline(root, label, lambda node: shown(node.children.values())))
    if find is not None and not found:
        echo(f"No node's name holds `{printable(find)}`.", err=True)
    exit_on_errors(compilation)


def _found(roots: list[Node], text: str) -> set[Node]:
    matches = (node for root in roots for node in root.walk() if text in node.name.casefold())
    return {each for node in matches for each in node.ancestry()}


def _label(node: Node, name: str) -> str:
    parent = node.parent
    facts = [f"[{node.type or '?'}]", *field_values(node.details, Field.DATATYPE)]
    if parent is None:
        facts.append(f"layer {node.resource.layer.name}")
    elif node.resource is not parent.resource:
        facts.append(f"resource {node.resource.name}")
    if node.external != (parent is not None and parent.external):
        facts.append("external" if node.external else "not external")
    title = click.style(printable(name), bold=not node.leaf)
    return f"{title} {click.style(printable(' '.join(facts)), dim=True)}"
