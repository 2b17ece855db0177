"""The way back from a column to its original sources: its hops, and the gaps in them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from lineagec.analysis.evidence.revision import Revision
from lineagec.diagnostics.sources import FileLine
from lineagec.model.details import NO_DETAILS, Details
from lineagec.model.graph import Edge, Generation, Node
from lineagec.model.origin import Origin
from lineagec.model.template import DIRECT_TYPES, FILTER_TYPES
from lineagec.pipeline import Compilation
from lineagec.queries.gaps import GapKind, Unread, joins_whole_tables
from lineagec.queries.lookup import NodePaths
from lineagec.queries.original_sources import OriginalSources
from lineagec.queries.select import attribute, inherited
from lineagec.queries.walk import relatives, walk


class Step(NamedTuple):
    """One hop: the edges into a node that share their logic and their place. A job's leaf is passed over."""

    target: Node
    sources: Sequence[Node]
    """Empty if the target is computed from no column."""
    is_filter: bool
    logic: Sequence[str]
    """For a filter in SQL, its conditions."""
    job: Node | None
    owners: Sequence[str]
    external: bool
    place: FileLine


class Gap(NamedTuple):
    kind: GapKind
    node: Node | None
    """None if it is not known what the unread part writes."""
    message: str
    place: FileLine


class Trail(NamedTuple):
    """Each list has the nearest first."""

    sources: Sequence[Node]
    """Where the value starts: nothing feeds these."""
    values: Sequence[Step]
    """The hops that carry the value."""
    filters: Sequence[Step]
    """The hops that choose its rows, and all that is upstream only of those."""
    gaps: Sequence[Gap]


class Trails:
    """What is said of a node is worked out once, so a trail costs no more than its own length."""

    def __init__(self, compilation: Compilation, revision: Revision) -> None:
        self._graph, self._project = compilation.graph, compilation.project
        fingerprints = compilation.approvals.fingerprints
        self._wording, self._gaps = fingerprints.wording, fingerprints.gaps
        self.paths = NodePaths()
        self._file_name = cache(revision.name_of)
        self._generations: dict[tuple[Node, Node | None], Generation] = {
            (each.column, each.flow.job): each for each in reversed(self._graph.generations)
        }
        self._owner_attributes = self._project.owner_attributes()
        self._steps_into = cache(self._find_steps)
        self.sources = OriginalSources(self._gaps, self._wording.logic)
        self._is_start = cache(self.sources.__contains__)
        self._is_job_leaf = self.sources.is_job_leaf
        self._gaps_at = cache(self._find_gaps)

    def of(self, column: Node) -> Trail:
        edges = self._gaps.edges
        direct = list(walk([column], edges, upstream=True, follows=lambda edge: edge.type in DIRECT_TYPES))
        every = list(walk([column], edges, upstream=True))
        carrying = [column, *(hop.node for hop in direct if hop.first)]
        reached = [column, *(hop.node for hop in every if hop.first)]
        values = [step for step in self._steps([hop.edge for hop in direct], carrying) if not step.is_filter]
        shown = set(map(id, values))
        filters = [
            step for step in self._steps([hop.edge for hop in every], reached) if id(step) not in shown
        ]
        gaps = [gap for node in reached for gap in self._gaps_at(node)]
        gaps += [self._whole_table(hop.edge) for hop in every if joins_whole_tables(hop.edge)]
        starts = list(filter(self._is_start, carrying))
        return Trail(starts, values, filters, list(dict.fromkeys(gaps)))

    def unplaced_gaps(self) -> list[Gap]:
        """Return what was not read, and may concern any column."""
        return list(
            dict.fromkeys(self._unread(each, None) for each in self._gaps.unread if each.may_write_more)
        )

    def owners(self, *nodes: Node | None, details: Details = NO_DETAILS) -> Sequence[str]:
        """Return the owners that the details name, or else those of the first node that has any."""
        names = self._owner_attributes
        facts = [attribute(details, name) for name in names]
        facts += [inherited(node, name) for node in nodes if node for name in names]
        return next((fact.values for fact in facts if fact), ())

    def place(self, origin: Origin) -> FileLine:
        file, line = self._project.sources.place(origin)
        return FileLine(self._file_name(file), line)

    def _steps(self, edges: Iterable[Edge], nodes: Iterable[Node]) -> Iterator[Step]:
        """A node that no edge enters may still be computed, as a constant is."""
        targets = dict.fromkeys([*(edge.target for edge in edges), *nodes])
        return (step for node in targets if not self._is_job_leaf(node) for step in self._steps_into(node))

    def _find_steps(self, target: Node) -> list[Step]:
        """Edges that differ only in their source are one step, as are the lines of one condition."""
        alike: dict[Step, list[Step]] = {}
        for step in self._single_steps(target, target, None):
            place = step.place._replace(line=0) if step.is_filter and step.logic else step.place
            alike.setdefault(step._replace(sources=(), place=place), []).append(step)
        return [
            shared._replace(
                sources=tuple(source for step in steps for source in step.sources),
                place=min(step.place for step in steps),
            )
            for shared, steps in alike.items()
        ]

    def _single_steps(self, node: Node, target: Node, last: Edge | None) -> Iterator[Step]:
        """`node` is the target, or a job's leaf from which the edge `last` leads to the target."""
        logic, job = self._wording.logic, last.flow.job if last else None
        after = logic.of_hop(last) if last else ()
        for edge in self._gaps.edges.into(node):
            if last is None and self._is_job_leaf(edge.source):
                yield from self._single_steps(edge.source, target, edge)
                continue
            is_filter = edge.type in FILTER_TYPES
            conditions = (passage.text for passage in self._wording.conditions(edge))
            texts = (*logic.of_hop(edge), *conditions, *(() if is_filter else after))
            owners = self.owners(node if job else None, target, details=edge.details)
            said = tuple(dict.fromkeys(texts))
            place = self.place(edge.origin)
            yield Step(target, [edge.source], is_filter, said, job, owners, edge.external, place)
        if self.sources.is_made_from_no_column(node):
            made = self._generations.get((target, job))
            said = tuple(dict.fromkeys((*logic.of_node(node), *after)))
            owners = self.owners(node if job else None, target, details=made.details if made else NO_DETAILS)
            place = self.place(made.origin if made else node.origin)
            yield Step(target, (), False, said, job, owners, bool(made and made.flow.external), place)

    def _find_gaps(self, node: Node) -> list[Gap]:
        gaps = [self._unread(each, at) for at in relatives(node) for each in self._gaps.unread_about(at)]
        if self._gaps.is_unfed(node):
            gaps.insert(
                0,
                Gap(GapKind.UNFED, node, "no flow says where its value comes from", self.place(node.origin)),
            )
        return gaps

    def _unread(self, unread: Unread, node: Node | None) -> Gap:
        return Gap(GapKind.UNREAD, node, unread.warning.message, self.place(unread.warning.origin))

    def _whole_table(self, edge: Edge) -> Gap:
        verb = "filtered" if edge.type in FILTER_TYPES else "fed"
        message = f"it is {verb} by `{self.paths[edge.source]}`, and the columns are not known"
        return Gap(GapKind.WHOLE_TABLE, edge.target, message, self.place(edge.origin))
