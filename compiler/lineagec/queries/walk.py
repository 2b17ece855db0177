"""Following edges from some nodes, breadth first.

An edge of a whole table or schema does not say which columns it carries, so it is taken to carry them all.
The page has the same rule in templates/viewer/trace.js, and tests/queries/walks.yaml holds both to it.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

from lineagec.model.graph import Edge, Node
from lineagec.queries.adjacency import Adjacency

T = TypeVar("T", bound=Hashable)


class Hop(NamedTuple):
    """One edge, as a walk crossed it."""

    start: Node
    """The near end of the edge or, where an edge joins whole tables, a node above or below that end."""
    edge: Edge
    node: Node
    """The far end."""
    depth: int
    first: bool
    """No earlier hop reached the node, so this one ends a shortest route to it."""


def breadth_first(
    starts: Iterable[T], neighbours: Callable[[T], Iterable[T]], admits: Callable[[T], bool] | None = None
) -> Iterator[T]:
    """Yield the starts and all that they lead to, each once, the nearest first.

    What `admits` refuses is skipped. An item's neighbours are asked for only after it has been yielded, so
    stopping early saves the rest of the work.
    """
    seen: set[T] = set()
    pending = [starts]
    for items in pending:
        for item in items:
            if item not in seen and (admits is None or admits(item)):
                seen.add(item)
                yield item
                pending.append(neighbours(item))


def walk(
    starts: Iterable[Node],
    adjacency: Adjacency,
    *,
    upstream: bool = False,
    follows: Callable[[Edge], bool] = lambda _: True,
) -> Iterator[Hop]:
    """Yield a hop for each edge that the starts lead to, the nearest first."""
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


def relatives(node: Node) -> Iterator[Node]:
    """Yield the nodes whose edges a node takes: those above it, itself, and those below it."""
    return chain(node.ancestry()[:-1], node.walk())


def _ends(level: Sequence[Node], followed: set[Node]) -> Iterator[tuple[Node, Node]]:
    """Pair each node with every node whose edges it takes: first itself, then those above and below it."""
    own = ((node, node) for node in level)
    others = ((node, each) for node in level for each in relatives(node))
    for start, end in chain(own, others):
        if end not in followed:
            followed.add(end)
            yield start, end
