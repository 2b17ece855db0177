"""What lies downstream in one graph, in time that does not grow with the product of changes and edges."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from lineagec.model.graph import Graph, Node
from lineagec.model.template import JOB_ROLES, Role
from lineagec.queries.adjacency import Adjacency, Outflow, Vertex
from lineagec.queries.walk import breadth_first

MOST_LISTED = 6
_MOST_VISITED = 40


class Shortlist(NamedTuple):
    """The few nodes that are shown as downstream of one change."""

    nodes: Sequence[Node]
    """Reports first, however far away, and then the nearest. Jobs are passed through."""
    has_more: bool


def is_report(node: Node) -> bool:
    return node.role in (Role.REPORT, Role.REPORT_FIELD)


class Downstream:
    """The lineage of one side of a diff. Nodes in `gone` are removed, and so not listed as affected."""

    def __init__(self, graph: Graph, gone: Iterable[Node] = ()) -> None:
        self._graph = graph
        self._gone = set(gone)
        self._listed: dict[tuple[Vertex, ...], Shortlist] = {}

    def after(self, node: Node) -> list[Vertex]:
        """Return what reads the node, or any node below it."""
        return [
            reader
            for each in node.walk()
            for reader in self._edges.successors[each]
            if isinstance(reader, Outflow) or reader.parent is not each
        ]

    def walk(self, starts: Iterable[Vertex]) -> Iterator[Node]:
        """Yield the starts, all that they lead to, and all that is inside those, the nearest first."""
        successors, followed = self._edges.successors, set[Outflow]()

        def nodes(vertices: Iterable[Vertex]) -> Iterator[Node]:
            for each in vertices:
                if isinstance(each, Node):
                    yield each
                elif each not in followed:
                    followed.add(each)
                    yield from nodes(successors[each])

        return breadth_first(nodes(starts), lambda node: nodes(successors[node]))

    def reach(self, starts: Sequence[Vertex]) -> Shortlist:
        key = tuple(starts)  # A removed column and the edge out of it ask the same.
        return self._listed.get(key) or self._listed.setdefault(key, self._shortlist(starts))

    def _shortlist(self, starts: Sequence[Vertex]) -> Shortlist:
        if self._dead_ends.issuperset(starts):
            return Shortlist((), False)
        found = _pooled(self._reports, starts)
        visited = self.walk(starts)
        for node in islice(visited, _MOST_VISITED):
            if len(found) > MOST_LISTED:
                break
            if node not in self._gone and node.role not in JOB_ROLES:
                found[node] = None
        has_more = len(found) > MOST_LISTED or next(visited, None) is not None
        return Shortlist(list(found)[:MOST_LISTED], has_more)

    @cached_property
    def _edges(self) -> Adjacency:
        return Adjacency(self._graph.edges)

    @cached_property
    def _outflows(self) -> list[Outflow]:
        return [each for each in self._edges.successors if isinstance(each, Outflow)]

    @cached_property
    def _dead_ends(self) -> set[Vertex]:
        """These nodes are gone, and so is all that they lead to."""
        gone: set[Vertex] = {*self._gone, *self._outflows}
        edges = self._edges
        exits = [node for node in gone if not gone.issuperset(edges.successors[node])]
        return gone.difference(breadth_first(exits, lambda node: edges.predecessors[node], gone.__contains__))

    @cached_property
    def _reports(self) -> Mapping[Vertex, list[Node]]:
        """Each node has the first few reports that it leads to. With enough, it passes no more upstream."""
        tables = set(filter(is_report, self._graph.parents()))
        found: dict[Vertex, list[Node]] = defaultdict(list)

        def has_room(node: Vertex) -> bool:
            return len(found[node]) <= MOST_LISTED

        for report in self._graph.nodes():
            if (report.parent in tables if report.leaf else is_report(report)) and report not in self._gone:
                starts: list[Vertex] = [report]
                for node in breadth_first(starts, self._edges.predecessors.__getitem__, has_room):
                    found[node].append(report)
        for outflow in self._outflows:  # Its reports are listed reader by reader, as a column's are.
            found[outflow] = list(_pooled(found, self._edges.successors[outflow]))[: MOST_LISTED + 1]
        return found


def _pooled(reports: Mapping[Vertex, list[Node]], starts: Iterable[Vertex]) -> dict[Node, None]:
    return dict.fromkeys(chain.from_iterable(reports.get(each, ()) for each in starts))
