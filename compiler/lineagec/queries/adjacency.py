"""The edges at each node."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

from lineagec.model.graph import Edge, Node
from lineagec.model.template import ALL_EDGE_TYPES, DIRECT_TYPES, FILTER_TYPES, EdgeType

DATA_TYPES = DIRECT_TYPES | FILTER_TYPES
"""The edges that data moves along, as against those between layers."""


class Outflow(NamedTuple):
    """The edges that leave a table or a schema as a whole. All the nodes in it share this one way out."""

    source: Node


Vertex: TypeAlias = Node | Outflow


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

    def narrowed_to(self, edges: Iterable[Edge]) -> "Adjacency":
        """Return an index of some of these edges, in the order that they have here."""
        return Adjacency(sorted(edges, key=self._positions.__getitem__), ALL_EDGE_TYPES)

    @cached_property
    def successors(self) -> Mapping[Vertex, Sequence[Vertex]]:
        """This maps any node to where its data may go next.

        An edge between whole tables or schemas leads from everything in its source, by way of an Outflow,
        to its target. The target then leads to what is in it.
        """
        index: dict[Vertex, list[Vertex]] = defaultdict(list)
        holders: dict[Node, None] = {}
        for edge in self.edges:
            source, target = edge.source, edge.target
            start = Outflow(source) if source.children else source
            if start is not source and start not in index:
                for node in source.walk():
                    index[node].append(start)
            index[start].append(target)
            if target.children and target not in holders:
                holders |= dict.fromkeys(node for node in target.walk() if node.children)
        for holder in holders:
            index[holder] += holder.children.values()
        return index

    @cached_property
    def predecessors(self) -> Mapping[Vertex, Sequence[Vertex]]:
        """This is `successors` the other way round."""
        index: dict[Vertex, list[Vertex]] = defaultdict(list)
        for source, targets in self.successors.items():
            for target in targets:
                index[target].append(source)
        return index

    @cached_property
    def _positions(self) -> dict[Edge, int]:
        return {edge: position for position, edge in enumerate(self.edges)}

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
