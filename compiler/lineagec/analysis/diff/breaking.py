"""The changes that `--fail-on breaking` stops, and the entries of `diff.accept` that excuse them."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from lineagec.analysis.diff.base import Base
from lineagec.diagnostics.problems import Problems
from lineagec.model.graph import Edge, Graph, Node
from lineagec.model.template import DIRECT_TYPES, JOB_ROLES
from lineagec.project.load import Project
from lineagec.queries.adjacency import DATA_TYPES, Adjacency
from lineagec.queries.compare import Comparison
from lineagec.queries.walk import breadth_first
from lineagec.syntax.document import Text


class Break(NamedTuple):
    column: Node
    """In the base."""
    edge: Edge
    """A removed edge that shows it: to a consumer, or from a source."""
    is_gone: bool
    """If not, it has lost its last source."""

    @property
    def removed(self) -> Node | Edge:
        """This is what was removed, and so broke it."""
        return self.column if self.is_gone else self.edge

    @property
    def reason(self) -> str:
        return "is gone, and had a consumer" if self.is_gone else "lost its last source"


def find_breaks(comparison: Comparison, base: Graph, head: Graph) -> list[Break]:
    """Where an edge joins whole tables, a table counts as a column. A job's leaves never do."""
    kept = comparison.kept
    gone: dict[Node, Edge] = {}
    for edge in comparison.edges.removed:
        if edge.source not in kept and edge.type in DATA_TYPES and not _in_job(edge.source):
            gone.setdefault(edge.source, edge)
    return [*(Break(column, edge, True) for column, edge in gone.items()), *_unfed(comparison, base, head)]


def _unfed(comparison: Comparison, base: Graph, head: Graph) -> Iterator[Break]:
    removed = [edge for edge in comparison.edges.removed if edge.type in DIRECT_TYPES]
    if not removed:
        return
    before, after = Adjacency(base.edges, DIRECT_TYPES), Adjacency(head.edges, DIRECT_TYPES)
    suspects = _through_jobs(removed, before)
    had, has = _fed_by_a_column(before), _fed_by_a_column(after)
    written = {edge.target for edge in after.edges}
    for column, edge in suspects.items():
        now = comparison.kept.get(column)
        if now is None or now in has or _in_job(column):
            continue
        # A table whose lineage is now known column by column has lost nothing.
        if (column in had or now not in written) and has.isdisjoint(now.children.values()):
            yield Break(column, edge, False)


def _fed_by_a_column(adjacency: Adjacency) -> set[Node]:
    in_jobs = {table for table in {edge.source.table for edge in adjacency.edges} if _in_job(table)}
    fed = {edge.target for edge in adjacency.edges if edge.source.table not in in_jobs}
    return set(breadth_first(fed, partial(_job_outputs, adjacency))) if in_jobs else fed


def _through_jobs(edges: list[Edge], adjacency: Adjacency) -> dict[Node, Edge]:
    """Return each node that the edges lead to, at once or through jobs, with the first edge that does."""
    first: dict[Node, Edge] = {}
    for edge in edges:
        first.setdefault(edge.target, edge)
    for node in breadth_first(list(first), partial(_job_outputs, adjacency)):
        first |= {each: first[node] for each in _job_outputs(adjacency, node) if each not in first}
    return first


def _job_outputs(adjacency: Adjacency, node: Node) -> list[Node]:
    return adjacency.targets(node) if _in_job(node) else []


def _in_job(node: Node) -> bool:
    return node.role in JOB_ROLES


class Acceptance(NamedTuple):
    """An entry of `diff.accept` that this change adds."""

    path: str
    reason: str
    excused: Sequence[Break]


def find_acceptances(breaks: Sequence[Break], earlier: Base, head: Project) -> list[Acceptance]:
    """An entry that the base has, in any spelling of its path, was for an earlier change."""
    spent = {(node or path, reason) for path, node, reason in _accept_entries(earlier.build.project, earlier)}
    return [
        Acceptance(path, reason, [each for each in breaks if node in each.column.ancestry()])
        for path, node, reason in _accept_entries(head, earlier)
        if (node or path, reason) not in spent
    ]


def _accept_entries(project: Project, earlier: Base) -> Iterator[tuple[str, Node | None, str]]:
    """Yield each entry's path, its node in the base, and its reason."""
    references = earlier.compilation.lowered.references if earlier.compilation else None
    for each in project.with_members():
        for entry in each.settings.section("diff").get("accept") or ():
            path = Text(entry["path"], entry.value_origin("path"))
            node = references.reporting_to(Problems()).resolve(path) if references else None
            yield path.text, node, " ".join(entry["reason"].split())
