"""Any tree as lines of text, and the tree of nodes that `lineagec tree` prints."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import click

from lineagec.diagnostics.wording import printable
from lineagec.model.details import Field, field_values
from lineagec.model.graph import Node
from lineagec.queries.select import Selection

T = TypeVar("T")


def outline(root: T, label: Callable[[T], str], children: Callable[[T], Sequence[T]]) -> Iterator[str]:
    pending = [(root, "", "")]
    while pending:
        item, branch, indent = pending.pop()
        yield branch + label(item)
        for position, child in enumerate(reversed(children(item))):
            fork, trunk = ("├── ", "│   ") if position else ("└── ", "    ")
            pending.append((child, indent + fork, indent + trunk))


def node_outline(
    tops: Sequence[Node], find: str | None, where: Selection, *, sort: bool, with_path: bool
) -> Iterator[str]:
    """Only the selected nodes whose name holds `find` are drawn, and their parents."""
    text = (find or "").casefold()
    matches = (node for top in tops for node in top.walk() if text in node.name.casefold())
    selected = filter(where.holds, matches)
    found = {each for node in selected for each in node.ancestry()} if text or where.conditions else None

    def shown(nodes: Iterable[Node]) -> list[Node]:
        kept = [node for node in nodes if found is None or node in found]
        return sorted(kept, key=lambda node: (node.name.casefold(), node.name)) if sort else kept

    def label(node: Node) -> str:
        return _label(node, node.path if with_path and node in tops else node.name)

    for top in shown(tops):
        yield from outline(top, label, lambda node: shown(node.children.values()))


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
