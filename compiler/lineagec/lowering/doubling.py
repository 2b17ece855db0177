"""Counting what `like` and `copy` will make before they run: a short chain of them can double without end."""

from collections.abc import Sequence

from lineagec.lowering.builder import Builder, LimitError
from lineagec.lowering.schedule import Step
from lineagec.model import limits
from lineagec.model.graph import Node


def refuse_doubling(builder: Builder, ordered: Sequence[Step]) -> None:
    """The count errs low. What it misses is counted as it is made."""
    if not any(step.after for step in ordered):
        return  # Nothing is made from what is made, so nothing doubles.
    gains: dict[Node, int] = {}
    total = builder.node_count
    for step in ordered:
        if not step.takes_all:
            continue
        gain = max((_size_below(node, gains) for node, rest in step.reads if not rest), default=0)
        for node, rest in step.writes:
            if not rest and (more := gain - _size_below(node, gains)) > 0:
                gains[node] = gains.get(node, 0) + more
                total += more
        if total > limits.NODES:
            raise LimitError(step.span, f"this takes the project past {limits.NODES:,} nodes")


def _size_below(node: Node, gains: dict[Node, int]) -> int:
    return sum(1 + gains.get(each, 0) for each in node.walk()) - 1
