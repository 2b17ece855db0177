"""Counting what `like` and `copy` will make before they run: a short chain of them can double without end."""

from collections.abc import Sequence

from lineagec.lowering.builder import Builder, check_node_total
from lineagec.lowering.flows.schedule import Step
from lineagec.lowering.references import Reach
from lineagec.model.graph import Node


def check_expansion_limit(builder: Builder, ordered: Sequence[Step]) -> None:
    """The count errs low. What it misses is counted as it is made."""
    if not any(step.after for step in ordered):
        return  # Nothing is made from what is made, so nothing doubles.
    gains: dict[Node, int] = {}
    originals: dict[Node, Node] = {}
    total = builder.node_count
    for step in ordered:
        if not step.takes_all:
            continue
        read = [node for reach in step.reads if (node := _declared_original(reach, originals))]
        gain = max((_size_below(node, gains) for node in read), default=0)
        for node, rest in step.writes:
            if read and not rest:
                originals.setdefault(node, read[0])
            if not rest and (more := gain - _size_below(node, gains)) > 0:
                gains[node] = gains.get(node, 0) + more
                total += more
        check_node_total(total, step.origin)


def _declared_original(reach: Reach, originals: dict[Node, Node]) -> Node | None:
    """The node itself or, if it is yet to be made, the declared one that it will be made from."""
    node = reach.node
    for name in reach.rest:
        tried = {node}
        while name not in node.children:
            node = originals.get(node, node)
            if node in tried:
                return None
            tried.add(node)
        node = node.children[name]
    return node


def _size_below(node: Node, gains: dict[Node, int]) -> int:
    return sum(1 + gains.get(each, 0) for each in node.walk()) - 1
