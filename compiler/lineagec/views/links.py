"""Which edges `links.csv` can carry."""

from lineagec.model.graph import Edge, Node
from lineagec.model.template import DIRECT_TYPES


def is_link(edge: Edge) -> bool:
    """A link names its ends by their names alone, so it needs no guess at the scanners' node types."""
    source, target = edge.source, edge.target
    return (
        (source.external or target.external)
        and edge.type in DIRECT_TYPES
        and source.leaf
        and target.leaf
        and not edge.details
        and _is_known_by_name(source)
        and _is_known_by_name(target)
    )


def _is_known_by_name(node: Node | None) -> bool:
    while node is not None and node.namesakes is None:
        node = node.parent
    return node is None
