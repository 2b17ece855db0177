"""Which nodes an output holds: all of ours, and the external ones that something of ours needs."""

from collections.abc import Iterable
from operator import attrgetter

from lineagec.formats.manta import written_details
from lineagec.model.graph import Edge, Graph, Node


def written_nodes(graph: Graph, edges: Iterable[Edge], also: Iterable[Node] = ()) -> list[Node]:
    """Return the nodes to write, each parent before its children."""
    nodes = list(graph.nodes())
    if not any(map(attrgetter("external"), nodes)):
        return nodes
    needed = {node for node in nodes if not node.external or written_details(node)}
    needed.update(also, (end for edge in edges for end in (edge.source, edge.target)))
    for node in reversed(nodes):
        if node.parent is not None and node in needed:
            needed.add(node.parent)
    return [node for node in nodes if node in needed]
