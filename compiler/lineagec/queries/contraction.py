"""Lineage from column to column, with the jobs between them contracted, as Manta's own exports have it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from functools import cache
from typing import NamedTuple

from lineagec.model.graph import Edge, Graph, Node
from lineagec.model.template import DIRECT_TYPES, JOB_ROLES, Role
from lineagec.queries.adjacency import Adjacency
from lineagec.queries.logic import Logic, logic_in
from lineagec.queries.traces import Step, Trace, Tracer
from lineagec.queries.walk import breadth_first


class Feed(NamedTuple):
    """The sources of a column that reach it by the same logic."""

    sources: Sequence[Node]
    """Empty for the logic that computes the column from no other."""
    logic: Sequence[str]
    """What is said along their direct routes, upstream first."""


class ColumnLineage(NamedTuple):
    """How one column is made. Where an edge joins whole tables, a table stands in place of a column."""

    target: Node
    sources: Sequence[Node]
    """Empty if it is generated, or only filtered."""
    filters: Sequence[Node]
    """Those that reach it by a route with a FILTER edge in it. A column can be a source as well."""
    logic: Sequence[str]
    """What is said along all the direct routes, upstream first."""
    feeds: Sequence[Feed]
    """The sources again, each with its own part of the logic."""
    first_edges: Sequence[Edge]
    """Those by which the direct routes leave the sources, nearest first. Empty unless they were asked for."""


class Transformation(NamedTuple):
    job: Node | None
    """The last job on the way. None for the flows into one table that pass through no job."""
    columns: Sequence[ColumnLineage]

    @property
    def named_after(self) -> Node:
        """The job gives it its name, or else the table that it writes does."""
        return self.job or self.columns[0].target.table


def contract(
    graph: Graph, passes_through: Callable[[Node], bool] | None = None, *, first_edges: bool = False
) -> list[Transformation]:
    """Group the lineage by job. Nodes that `passes_through` accepts are contracted as jobs are."""
    return _Contraction(graph, passes_through, first_edges).transformations()


def stranded_edges(graph: Graph, passes_through: Callable[[Node], bool] | None = None) -> list[Edge]:
    """Return the edges that contraction loses: they enter what is passed through, and never come out."""
    return _Contraction(graph, passes_through).stranded_edges()


class Jobs:
    """A cache of the job that each node is, or is a part of. Where jobs nest, the outermost counts."""

    def __init__(self) -> None:
        self._of_tables: dict[Node | None, Node | None] = {None: None}

    def of(self, node: Node) -> Node | None:
        table = node.table
        if table not in self._of_tables:
            for each in table.ancestry():
                if each not in self._of_tables:
                    outer = self._of_tables[each.parent]
                    self._of_tables[each] = outer or (each if each.role in JOB_ROLES else None)
        # The variable of a package is in no routine, and lineage still only passes through it.
        return self._of_tables[table] or (table if node.kind.role is Role.JOB_FIELD else None)


class _Contraction:
    def __init__(
        self, graph: Graph, passes_through: Callable[[Node], bool] | None, first_edges: bool = False
    ) -> None:
        self._graph = graph
        self._adjacency = Adjacency(graph.edges)
        self._jobs = Jobs()
        self._logic = Logic(graph)
        self._left_out, self._first_edges = passes_through, first_edges
        self._is_passed = cache(self._is_job_or_left_out)
        self._tracer = Tracer(self._adjacency, self._logic, self._is_passed, first_edges=first_edges)

    def transformations(self) -> list[Transformation]:
        grouped: dict[tuple[Node | None, Node | None], list[ColumnLineage]] = {}
        for target in self._graph.nodes():
            if (target.generated or self._adjacency.into(target)) and not self._is_passed(target):
                for job, column in self._columns(target):
                    grouped.setdefault((job, None if job else target.table), []).append(column)
        return [Transformation(job, columns) for (job, _), columns in grouped.items()]

    def stranded_edges(self) -> list[Edge]:
        edges = self._adjacency.edges
        kept = [(edge, False) for edge in edges if not self._is_passed(edge.target)]
        used = {edge for edge, _ in self._tracer.walk_back(kept, self._is_passed)}
        return [edge for edge in edges if edge not in used and not self._is_passed(edge.source)]

    def _is_job_or_left_out(self, node: Node) -> bool:
        return self._jobs.of(node) is not None or (self._left_out is not None and self._left_out(node))

    def _is_skipped(self, node: Node) -> bool:
        """Return True if the node is left out and is no job, so that the last job may lie behind it."""
        return self._left_out is not None and self._is_passed(node) and self._jobs.of(node) is None

    def _is_plain(self, edge: Edge) -> bool:
        """Return True if the edge says nothing, and carries a value straight from a source."""
        return not edge.details and edge.type in DIRECT_TYPES and not self._is_passed(edge.source)

    def _columns(self, target: Node) -> Iterator[tuple[Node | None, ColumnLineage]]:
        """Yield the lineage of the target once for each job that is the last on some route to it."""
        edges = self._adjacency.into(target)
        if not target.generated and not logic_in(target.details) and all(map(self._is_plain, edges)):
            sources = list(dict.fromkeys(edge.source for edge in edges))  # Most columns need no walk.
            first_edges = list(edges) if self._first_edges else []
            yield None, ColumnLineage(target, sources, [], [], [Feed(sources, [])], first_edges)
            return
        last_steps: dict[Node | None, list[Step]] = {None: []} if target.generated else {}
        after_jobs: list[Step] = []
        for edge, filtering in self._tracer.walk_back(self._tracer.steps_into(target), self._is_skipped):
            if not self._is_skipped(edge.source):
                last_steps.setdefault(self._jobs.of(edge.source), []).append((edge, filtering))
                continue
            after_jobs.append((edge, filtering))
            if edge.source.generated:
                last_steps.setdefault(None, [])
        for job, steps in last_steps.items():
            starts = [edge.target for edge, filtering in steps if not filtering]
            if job is None:
                starts += [edge.source for edge, _ in after_jobs if edge.source.generated]
            onward = _onward_from(starts, after_jobs) if after_jobs else []
            yield job, self._lineage(target, job, self._tracer.trace(steps, onward))

    def _lineage(self, target: Node, job: Node | None, trace: Trace) -> ColumnLineage:
        sources: dict[Node, None] = {}
        filters: dict[Node, None] = {}
        generating = [] if job else [*self._logic.generating(target)]
        said = [(*generating, *self._logic.declared(target))]
        for clue in trace.clues:
            if clue.source:
                (filters if clue.filtering else sources)[clue.source] = None
            said.append(clue.logic)
            generating += clue.generating
        first_edges = [clue.edge for clue in trace.clues if clue.edge]
        logic = list(dict.fromkeys(text for texts in said for text in reversed(texts)))[::-1]
        if logic and sources:
            feeds = _feeds({source: trace.logic_from(source) for source in sources}, logic, generating)
        else:
            feeds = [Feed(list(sources), logic)] if sources or logic else []
        return ColumnLineage(target, list(sources), list(filters), logic, feeds, first_edges)


def _feeds(own: Mapping[Node, Set[str]], logic: list[str], generating: list[str]) -> list[Feed]:
    """Logic that is on no source's route, such as that of a scanned job's constant, goes to them all."""
    rank = {text: position for position, text in enumerate(logic)}
    common = set(logic).difference(generating, *own.values())
    alike: dict[frozenset[str], list[Node]] = {}
    for source, texts in own.items():
        alike.setdefault(frozenset(texts | common), []).append(source)
    feeds = [Feed(group, sorted(texts, key=rank.__getitem__)) for texts, group in alike.items()]
    return [*feeds, Feed([], list(dict.fromkeys(generating)))] if generating else feeds


def _onward_from(starts: Iterable[Node], steps: Sequence[Step]) -> list[Step]:
    """Return the steps that `starts` lead to. The logic of the others belongs to another job's routes."""
    adjacency = Adjacency(edge for edge, filtering in steps if not filtering)
    reached = set(breadth_first(starts, adjacency.targets))
    return [(edge, filtering) for edge, filtering in steps if edge.source in reached]
