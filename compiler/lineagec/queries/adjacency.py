"""The edges at each node."""

from collections.abc import Container, Iterable, Sequence
from functools import cached_property

from lineagec.model.graph import Edge, Node
from lineagec.model.template import DIRECT_TYPES, FILTER_TYPES, EdgeType

DATA_TYPES = DIRECT_TYPES | FILTER_TYPES
"""The edges that data moves along, as against those between layers."""


class Adjacency:
    """An index of the edges of some types by their ends. Each part is built when it is first asked for."""

    def __init__(self, edges: Iterable[Edge], types: Container[EdgeType] = DATA_TYPES) -> None:
        self.edges = [edge for edge in edges if edge.type in types]

    def into(self, node: Node) -> Sequence[Edge]:
        return self._by_target.get(node, ())

    def out_of(self, node: Node) -> Sequence[Edge]:
        return self._by_source.get(node, ())

    def targets(self, node: Node) -> list[Node]:
        return [edge.target for edge in self.out_of(node)]

    def carrying(self, node: Node) -> Sequence[Edge]:
        """Return the edges out of the node, and out of the whole table or schema that it is in."""
        return self._by_carried.get(node, ())

    @cached_property
    def _by_target(self) -> dict[Node, list[Edge]]:
        index: dict[Node, list[Edge]] = {}
        for edge in self.edges:
            index.setdefault(edge.target, []).append(edge)
        return index

    @cached_property
    def _by_source(self) -> dict[Node, list[Edge]]:
        index: dict[Node, list[Edge]] = {}
        for edge in self.edges:
            index.setdefault(edge.source, []).append(edge)
        return index

    @cached_property
    def _by_carried(self) -> dict[Node, list[Edge]]:
        index: dict[Node, list[Edge]] = {}
        for edge in self.edges:
            for node in edge.source.walk() if edge.source.children else (edge.source,):
                index.setdefault(node, []).append(edge)
        return index
