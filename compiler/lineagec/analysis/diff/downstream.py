"""What lies downstream in one graph, in time that does not grow with the product of changes and edges."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from lineagec.model.graph import Graph, Node
from lineagec.model.template import Role
from lineagec.queries.adjacency import DATA_TYPES
from lineagec.queries.contraction import JOB_ROLES

MOST_LISTED = 6
_MOST_VISITED = 40


class Reach(NamedTuple):
    nodes: Sequence[Node]
    """Reports first, however far away, and then the nearest. Jobs are passed through."""
    has_more: bool


def is_report(node: Node) -> bool:
    return node.role in (Role.REPORT, Role.REPORT_FIELD)


class Downstream:
    """Nodes in `gone` are passed through too: they are reported as removed, not as affected."""

    def __init__(self, graph: Graph, gone: Container[Node] = ()) -> None:
        self._graph = graph
        self._gone = gone
        self._reached: dict[tuple[Node, ...], Reach] = {}

    def after(self, node: Node) -> list[Node]:
        """What reads the node, or any node below it."""
        return [
            reader for each in node.walk() for reader in self._next.get(each, ()) if reader.parent is not each
        ]

    def walk(self, starts: Iterable[Node]) -> Iterator[Node]:
        """The starts and all that they lead to, nearest first."""
        seen: set[Node] = set()
        pending = [starts]
        for nodes in pending:
            for node in nodes:
                if node not in seen:
                    seen.add(node)
                    pending.append(self._next.get(node, ()))
                    yield node

    def reach(self, starts: Sequence[Node]) -> Reach:
        key = tuple(starts)  # A removed column and the edge out of it ask the same.
        return self._reached.get(key) or self._reached.setdefault(key, self._reach(starts))

    def _reach(self, starts: Sequence[Node]) -> Reach:
        if self._gone and self._worth_visiting.isdisjoint(starts):
            return Reach((), False)
        found = dict.fromkeys(chain.from_iterable(self._reports.get(node, ()) for node in starts))
        visited = self.walk(starts)
        for node in islice(visited, _MOST_VISITED):
            if len(found) > MOST_LISTED:
                break
            if node not in self._gone and node.role not in JOB_ROLES:
                found[node] = None
        return Reach(list(found)[:MOST_LISTED], len(found) > MOST_LISTED or next(visited, None) is not None)

    @cached_property
    def _next(self) -> Mapping[Node, list[Node]]:
        """An edge between whole tables or schemas may join any nodes that are below them."""
        following: dict[Node, list[Node]] = {}
        holders: dict[Node, None] = {}
        for edge in self._graph.edges:
            if edge.type in DATA_TYPES:
                source, target = edge.source, edge.target
                for each in source.walk() if source.children else (source,):
                    following.setdefault(each, []).append(target)
                if target.children and target not in holders:
                    holders |= dict.fromkeys(each for each in target.walk() if each.children)
        for holder in holders:
            following.setdefault(holder, []).extend(holder.children.values())
        return following

    @cached_property
    def _previous(self) -> Mapping[Node, list[Node]]:
        previous: dict[Node, list[Node]] = {}
        for source, targets in self._next.items():
            for target in targets:
                previous.setdefault(target, []).append(source)
        return previous

    @cached_property
    def _worth_visiting(self) -> set[Node]:
        """The nodes that are not gone, and those that lead to one."""
        pending = [node for node in self._previous if node not in self._gone]
        found = set(pending)
        for node in pending:
            earlier = [each for each in self._previous.get(node, ()) if each not in found]
            found.update(earlier)
            pending += earlier
        return found

    @cached_property
    def _reports(self) -> Mapping[Node, list[Node]]:
        """The first few reports that each node leads to. A node that has enough passes no more upstream."""
        tables = set(filter(is_report, self._graph.parents()))
        reports = [
            node
            for node in self._graph.nodes()
            if (node.parent in tables if node.leaf else is_report(node)) and node not in self._gone
        ]
        found: dict[Node, list[Node]] = {}
        for report in reports:
            pending = [report]
            for node in pending:
                known = found.setdefault(node, [])
                if len(known) <= MOST_LISTED and report not in known:
                    known.append(report)
                    pending += self._previous.get(node, ())
        return found
