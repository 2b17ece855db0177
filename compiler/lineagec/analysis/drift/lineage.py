"""Reports the columns that the project and the evidence feed from different sources.

Both sides are contracted first, so it does not matter which of them draws the job in between.
"""

from collections.abc import Callable, Iterable, Sequence, Set
from functools import cache
from typing import NamedTuple

from lineagec.analysis.drift.evidence import Evidence
from lineagec.analysis.drift.tables import is_temporary
from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Note
from lineagec.diagnostics.wording import listing
from lineagec.model.graph import Graph, Node
from lineagec.model.origin import Origin
from lineagec.model.template import FILTER_TYPES
from lineagec.queries.adjacency import Adjacency
from lineagec.queries.contraction import contract


class _Route(NamedTuple):
    """Each node is the project's if the project has it, and else the evidence's."""

    source: Node
    target: Node
    is_filter: bool
    job: Node | None


class _Routes:
    """One side's lineage."""

    def __init__(self, routes: Iterable[_Route], table_of: Callable[[Node], Node]) -> None:
        self.all, self._table_of = list(routes), table_of
        self._by_tables: dict[tuple[Node, Node], list[_Route]] = {}
        self._by_ends: dict[tuple[Node, Node], list[_Route]] = {}
        for route in self.all:
            self._by_tables.setdefault((table_of(route.source), table_of(route.target)), []).append(route)
            self._by_ends.setdefault((route.source, route.target), []).append(route)

    def like(self, route: _Route) -> list[_Route]:
        """Return the routes that say the same. A whole table agrees with any of its columns."""
        source, target, *_ = route
        tables = self._table_of(source), self._table_of(target)
        if not source.leaf and not target.leaf:
            return self._by_tables.get(tables, [])
        if source.leaf and target.leaf:
            ends = [(source, target), (source, tables[1]), (tables[0], target), tables]
            found = [each for pair in ends for each in self._by_ends.get(pair, ())]
        else:
            found = [
                each
                for each in self._by_tables.get(tables, ())
                if (each.source in (source, tables[0]) if source.leaf else each.target in (target, tables[1]))
            ]
        return [each for each in found if each.is_filter == route.is_filter or each[:2] == tables]


class LineageCheck:
    def __init__(self, graph: Graph, evidence: Evidence, missing: Set[Node]) -> None:
        """`missing` are the project's tables and routines that have been reported as not there."""
        self._evidence, self._missing = evidence, missing
        self._our_edges, self._their_edges = Adjacency(graph.edges), Adjacency(evidence.graph.edges)
        self._is_temporary = cache(lambda table: is_temporary(table, evidence.problems.sources))
        self._is_known_job = cache(lambda job: job in evidence.theirs or evidence.defines_routine(job))
        self._ours = self._routes(graph, self._is_only_in_scripts)
        self._theirs = self._routes(evidence.graph, self._is_unmentioned_stage)
        self._fed_by_us = {route.target.table for route in self._ours.all}
        self._loaded = {
            table
            for each in self._theirs.all
            if (table := self._table(each.target)) != self._table(each.source)
        }
        """The tables that the evidence fills from other tables."""
        self._agreeing = {(each.job, each.target.table) for each in self._ours.all if self._theirs.like(each)}
        """Each job of the project, with a table that the evidence too shows it to write."""
        self._shows_filters = evidence.format != "openlineage" or any(e.is_filter for e in self._theirs.all)

    def run(self) -> None:
        changes: dict[tuple[Node, bool], tuple[dict[Node, None], dict[Node, None]]] = {}
        gained, lost = filter(self._is_gained, self._theirs.all), filter(self._is_lost, self._ours.all)
        for side, routes in enumerate((gained, lost)):
            for route in routes:
                changes.setdefault((route.target, route.is_filter), ({}, {}))[side][route.source] = None
        # A changed condition touches every column of a table, and is one difference.
        targets: dict[tuple[Node, bool, tuple[Node, ...], tuple[Node, ...]], list[Node]] = {}
        for (target, is_filter), (new, old) in changes.items():
            targets.setdefault((target.table, is_filter, tuple(new), tuple(old)), []).append(target)
        for (_, is_filter, now, before), columns in targets.items():
            self._report(columns, is_filter, now, before)

    def _routes(self, graph: Graph, passes_through: Callable[[Node], bool]) -> _Routes:
        routes = (
            _Route(
                self._end(source),
                self._end(column.target),
                is_filter,
                job and self._evidence.ours.get(job, job),
            )
            for job, columns in contract(graph, passes_through)
            for column in columns
            for is_filter, found in ((False, column.sources), (True, column.filters))
            for source in found
            # Partitions come and go, and say nothing of what fills their table.
            if job or not self._evidence.is_partition(source.table, column.target.table)
        )
        return _Routes(routes, self._table)

    def _end(self, node: Node) -> Node:
        """A table that the project declares without columns stands for them all."""
        if own := self._evidence.ours.get(node):
            return own
        table = self._evidence.ours.get(node.table)
        return table if table and not table.is_table else node

    def _table(self, node: Node) -> Node:
        return self._evidence.ours.get(node.table, node.table)

    def _is_only_in_scripts(self, node: Node) -> bool:
        return node.table not in self._evidence.theirs and self._is_temporary(node.table)

    def _is_unmentioned_stage(self, node: Node) -> bool:
        """The project may lead straight past a table that it does not mention."""
        return node.table not in self._evidence.ours and (
            node.generated or any(edge.type not in FILTER_TYPES for edge in self._their_edges.into(node))
        )

    def _is_among(self, route: _Route, others: _Routes) -> bool:
        """The jobs count only if both sides know both."""
        return any(
            route.job is each.job or not all(job and self._is_known_job(job) for job in (route.job, each.job))
            for each in others.like(route)
        )

    def _is_gained(self, route: _Route) -> bool:
        """Return True if only the evidence has a route into something of the project's."""
        if route.target not in self._evidence.theirs or self._is_among(route, self._ours):
            return False
        # Whoever pulls nodes without their edges says nothing of their lineage.
        table = route.target.table
        return table not in self._missing and (not table.external or table in self._fed_by_us)

    def _is_lost(self, route: _Route) -> bool:
        """Return True if only the project has a route that the evidence would show if it were there."""
        evidence, (source, target, is_filter, job) = self._evidence, route
        theirs = evidence.theirs.get(target)
        if (
            not theirs
            or not self._missing.isdisjoint((target.table, job))
            or self._is_among(route, self._theirs)
        ):
            return False
        if not evidence.can_see(source.table) or (is_filter and not self._shows_filters):
            return False
        if evidence.doubts_lineage(target.table) or (job and evidence.doubts_lineage(job)):
            return False
        if (
            theirs.table.type == "View"
            and evidence.format != "openlineage"
            and self._is_defined(theirs.table)
        ):
            return True
        if job:
            return self._is_known_job(job) or (job, target.table) in self._agreeing
        return target.table in self._loaded or self._is_computed(theirs)

    def _is_defined(self, view: Node) -> bool:
        return any(each.generated or self._their_edges.into(each) for each in view.walk())

    def _is_computed(self, column: Node) -> bool:
        """Return True if the evidence makes it from no column, or by a formula over its own row."""
        edges = self._their_edges.into(column)
        return column.generated or any(edge.source.table is column.table for edge in edges)

    def _report(
        self, columns: Sequence[Node], is_filter: bool, now: Sequence[Node], before: Sequence[Node]
    ) -> None:
        first, verb = columns[0], "filtered" if is_filter else "fed"
        subject = f"`{first.path}`"
        if others := [each.name for each in columns[1:]]:
            subject += f", like {listing(others, most=4)},"
        claims = [
            f"{words} by {listing(_short(each) for each in sources)}"
            for words, sources in ((verb, now), (f"not {verb}", before))
            if sources
        ]
        theirs = self._evidence.theirs[first]
        their_sources = [self._evidence.theirs.get(each, each) for each in now]
        self._evidence.problems.add(
            Code.LINEAGE_DIFFERS,
            _place(first, before, self._our_edges),
            f"in the evidence, {subject} is {', and '.join(claims)}",
            hint="state the flows as the evidence has them",
            note=Note(_place(theirs, their_sources, self._their_edges), "the evidence has it here"),
            focus=first.name,
        )


def _place(target: Node, sources: Sequence[Node], edges: Adjacency) -> Origin:
    """Return the place of the edge that is at issue, or of another into the target, or of the target."""
    into = edges.into(target)
    return next(
        (edge.origin for edge in into if edge.source in sources), into[0].origin if into else target.origin
    )


def _short(node: Node) -> str:
    return "/".join(each.segment for each in node.ancestry()[-3 if node.leaf else -2 :])
