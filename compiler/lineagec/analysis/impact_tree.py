"""An impact as a tree of text."""

from collections.abc import Iterator, Sequence

from click import style

from lineagec.analysis.impact import Impact, logic_in, logic_of
from lineagec.analysis.outline import outline
from lineagec.diagnostics.wording import counted, printable
from lineagec.model.graph import Node
from lineagec.model.template import FILTER_TYPES, Role
from lineagec.queries.walk import Hop

_MOST_LEVELS = 25
"""A deeper branch goes on as a tree of its own, or the indentation alone would grow without bound."""


def format_tree(impact: Impact) -> str:
    """A tree for each column of the start that has any hop."""
    onward: dict[Node, list[Hop]] = {}
    for hop in impact.hops:
        onward.setdefault(hop.start, []).append(hop)
    roots: list[Node | Hop] = [node for node in impact.start.walk() if node in onward]

    def children(item: Node | Hop) -> Sequence[Hop]:
        if isinstance(item, Node):
            return onward[item]
        if item.first and item.depth % _MOST_LEVELS:
            return onward.get(item.node, ())
        if item.first and item.node in onward:
            roots.append(item.node)
        return ()

    def label(item: Node | Hop) -> str:
        if isinstance(item, Node):
            return style(printable(item.path), bold=True)
        return "  ".join(_parts(impact, item, goes_on=item.node in onward))

    lines = [line for root in roots for line in outline(root, label, children)]
    return "\n".join([*lines, _summary(impact)])


def _parts(impact: Impact, hop: Hop, *, goes_on: bool) -> Iterator[str]:
    edge, node = hop.edge, hop.node
    yield printable(node.path)
    if edge.type in FILTER_TYPES:
        yield style("(filter)", fg="yellow")
    if (near := edge.target if impact.upstream else edge.source) is not hop.start:
        yield printable(f"(by way of {near.path})")
    if logic := logic_of(edge):
        yield style(printable(f"= {'; '.join(logic)}"), fg="cyan")
    if impact.upstream and node.generated:
        yield style(
            printable(f"(generated: {'; '.join(logic_in(node.details)) or 'no logic given'})"), fg="cyan"
        )
    yield style(printable("{}:{}".format(*impact.place(edge))), dim=True)
    if goes_on and not hop.first:
        yield "(followed elsewhere)"
    elif goes_on and not hop.depth % _MOST_LEVELS:
        yield "(continued below)"


def _summary(impact: Impact) -> str:
    direction = "upstream" if impact.upstream else "downstream"
    nodes = [hop.node for hop in impact.hops if hop.first]
    more = " There is more beyond this depth." if impact.cut_short else ""
    if not nodes:
        return printable(
            f"Nothing {'else ' if impact.hops else ''}is {direction} of {impact.start.path}.{more}"
        )
    reports = sum(table.role is Role.REPORT for table in {node.table for node in nodes})
    among = f", reaching {counted(reports, 'report')}" if reports else ""
    return f"{counted(len(nodes), 'node')} {direction}{among}.{more}"
