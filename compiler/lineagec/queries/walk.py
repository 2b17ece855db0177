"""Following edges from some nodes, breadth first."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from lineagec.model.graph import Edge, Node
from lineagec.queries.adjacency import Adjacency


class Hop(NamedTuple):
    start: Node
    """The near end of the edge or, where an edge joins whole tables, a node above or below that end."""
    edge: Edge
    node: Node
    """The far end."""
    depth: int
    first: bool
    """No earlier hop reached the node, so this one ends a shortest route to it."""


def reach(
    starts: Iterable[Node],
    adjacency: Adjacency,
    *,
    upstream: bool = False,
    follows: Callable[[Edge], bool] = lambda _: True,
) -> Iterator[Hop]:
    """Each edge at most once, the nearest first.

    An edge of a whole table does not say which columns it carries, so it is taken to carry them all.
    """
    edges_at = adjacency.into if upstream else adjacency.out_of
    level = list(dict.fromkeys(starts))
    reached, followed, depth = set(level), set[Node](), 0
    while level:
        depth += 1
        ends, level = _ends(level, followed), []
        for start, end in ends:
            for edge in filter(follows, edges_at(end)):
                node = edge.source if upstream else edge.target
                yield Hop(start, edge, node, depth, node not in reached)
                if node not in reached:
                    reached.add(node)
                    level.append(node)


def _ends(level: Sequence[Node], followed: set[Node]) -> Iterator[tuple[Node, Node]]:
    """Each node, with every node whose edges it takes. Their own edges come first."""
    own = ((node, node) for node in level)
    relatives = ((node, each) for node in level for each in chain(node.ancestry(), node.walk()))
    for start, end in chain(own, relatives):
        if end not in followed:
            followed.add(end)
            yield start, end
