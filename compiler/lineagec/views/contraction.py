"""Lineage from column to column, with the jobs between them contracted, as Manta's own exports have it."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from lineagec.model.details import Details, Field, field_values
from lineagec.model.graph import Edge, Graph, Node
from lineagec.model.template import FILTER_TYPES, Role
from lineagec.views.adjacency import Adjacency
from lineagec.views.attributes import MANTA_NAMES

JOB_ROLES = frozenset({Role.JOB, Role.STEP, Role.JOB_FIELD})


class ColumnLineage(NamedTuple):
    """How one column is made. Where an edge joins whole tables, a table stands in place of a column."""

    target: Node
    sources: Sequence[Node]
    """Empty if it is generated, or only filtered."""
    filters: Sequence[Node]
    """Those that reach it by a route with a FILTER edge in it. A column can be a source as well."""
    logic: Sequence[str]
    """What is said along the direct routes, upstream first."""


class Transformation(NamedTuple):
    job: Node | None
    """The last job on the way. None for the flows into one table that pass through no job."""
    columns: Sequence[ColumnLineage]

    @property
    def namesake(self) -> Node:
        """What it is named after: the job, or else the table that it writes."""
        return self.job or self.columns[0].target.table


def contract(graph: Graph, passes_through: Callable[[Node], bool] | None = None) -> list[Transformation]:
    """`passes_through` names further nodes to leave out, keeping the lineage that runs through them."""
    return _Contraction(graph, passes_through).transformations()


def job_of(node: Node) -> Node | None:
    """The job that a node is, or is a part of. Of jobs inside jobs, the outermost."""
    if node.role not in JOB_ROLES:
        return None
    holders = [each for each in node.table.ancestry() if each.role in JOB_ROLES]
    return next((each for each in holders if each.role is Role.JOB), node.table)


class _Contraction:
    def __init__(self, graph: Graph, passes_through: Callable[[Node], bool] | None) -> None:
        self._graph = graph
        self._adjacency = Adjacency(graph.edges)
        self._job_of_table = cache(job_of)
        self._left_out = passes_through or (lambda _: False)

    def transformations(self) -> list[Transformation]:
        grouped: dict[tuple[Node | None, Node | None], list[ColumnLineage]] = {}
        for target in self._graph.nodes():
            edges = self._adjacency.into(target)
            if (not edges and not target.generated) or self._is_passed(target):
                continue
            by_job: dict[Node | None, list[Edge]] = {None: []} if target.generated else {}
            for edge in edges:
                by_job.setdefault(self._last_job(edge), []).append(edge)
            for job, last_edges in by_job.items():
                grouped.setdefault((job, None if job else target.table), []).append(
                    self._trace(target, last_edges)
                )
        return [Transformation(job, columns) for (job, _), columns in grouped.items()]

    def _is_passed(self, node: Node) -> bool:
        return self._job_of_table(node.table) is not None or self._left_out(node)

    def _last_job(self, edge: Edge) -> Node | None:
        """The nearest one, looking back past what is left out."""
        nodes, seen = [edge.source], {edge.source}
        for node in nodes:
            if job := self._job_of_table(node.table):
                return job
            for earlier in self._adjacency.into(node) if self._left_out(node) else ():
                if earlier.source not in seen:
                    seen.add(earlier.source)
                    nodes.append(earlier.source)
        return None

    def _trace(self, target: Node, last_edges: Iterable[Edge]) -> ColumnLineage:
        ends: tuple[dict[Node, None], dict[Node, None]] = ({}, {})
        steps = [_logic(target.details)]
        pending = [(edge, False) for edge in last_edges]
        seen: set[tuple[Node, bool]] = set()
        for edge, after_filter in pending:
            source, filtering = edge.source, after_filter or edge.type in FILTER_TYPES
            if edge.details and not filtering:
                steps.append(_logic(edge.details))
            if not self._is_passed(source):
                ends[filtering][source] = None
            elif (source, filtering) not in seen:
                seen.add((source, filtering))
                pending += [(earlier, filtering) for earlier in self._adjacency.into(source)]
                if not filtering:
                    steps.append(_logic(source.details))
        logic = dict.fromkeys(text for step in reversed(steps) for text in step)
        return ColumnLineage(target, list(ends[False]), list(ends[True]), list(logic))


def _logic(details: Details) -> tuple[str, ...]:
    """An import keeps logic of several values as the attribute that Manta has it in."""
    as_attribute = details.get(MANTA_NAMES[Field.LOGIC])
    return field_values(details, Field.LOGIC) + (as_attribute.values if as_attribute else ())
