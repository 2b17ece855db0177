"""The relations of `lineage.json`: one for each source of each column, with the jobs contracted."""

from collections.abc import Iterator, Sequence

from lineagec.backends.catalogues import Json, count_what_ends_in_jobs, lacks_a_source
from lineagec.backends.collibra_lineage.ends import Ends, can_be_end
from lineagec.backends.collibra_lineage.settings import TARGET, LineageSettings
from lineagec.backends.collibra_lineage.source_code import (
    Excerpt,
    SourceCode,
    logic_excerpt,
    may_hold_credentials,
    sql_excerpt,
)
from lineagec.backends.export_losses import NotExported
from lineagec.backends.path_rules import PathRules
from lineagec.backends.target import Build
from lineagec.diagnostics.problems import Problems
from lineagec.model.graph import Edge, Graph, Node
from lineagec.model.template import FILTER_TYPES
from lineagec.queries.adjacency import DATA_TYPES
from lineagec.queries.contraction import ColumnLineage, Transformation, contract
from lineagec.queries.logic import Logic, logic_in

_Highlights = dict[tuple[Node, Node], set[tuple[int, int]]]
"""The relations of one transformation, by their two ends."""


class Relations:
    def __init__(self, build: Build) -> None:
        self.problems = problems = Problems(build.project.sources)
        self.settings = settings = LineageSettings(build.project.settings.section(TARGET))
        self.ends = Ends(settings, PathRules(settings.rules, build, problems), problems)
        self.entries: list[Json] = []
        self.source_files: dict[str, str] = {}
        """The text of each, by its path in the folder."""
        self._logic = Logic(build.graph)
        self._not_exported = NotExported(TARGET)
        for transformation in contract(build.graph, first_edges=settings.sql):
            self._add_transformation(transformation)
        self._count_lost_edges(build.graph)
        self._not_exported.report(problems)

    def _add_transformation(self, transformation: Transformation) -> None:
        code, job = SourceCode(transformation), transformation.job
        of_job = {code.add(logic_excerpt(job, text)) for text in logic_in(job.details)} if job else set()
        relations: _Highlights = {}
        for column in transformation.columns:
            for source, target, excerpts in self._relations_into(column):
                relations.setdefault((source, target), set()).update(map(code.add, excerpts))
        entries = [{"src": self.ends.of(source), "trg": self.ends.of(target)} for source, target in relations]
        self.entries += entries
        if relations and (job or any(relations.values())):
            self.source_files[code.path] = code.text
            references = code.references(each or of_job for each in relations.values())
            for entry, highlights, reference in zip(entries, relations.values(), references, strict=True):
                if job or highlights:
                    entry["source_code"] = reference

    def _relations_into(self, column: ColumnLineage) -> Iterator[tuple[Node, Node, list[Excerpt]]]:
        target = column.target
        if lacks_a_source(column):
            noun = "generated column" if target.leaf else "generated table"
            self._not_exported.add(noun, "a relation needs a source", target.origin)
        edges_from: dict[Node, list[Edge]] = {}
        for edge in column.first_edges:
            edges_from.setdefault(edge.source, []).append(edge)
        for feed in column.feeds:
            for source in feed.sources:
                if self._can_join(source, target):
                    excerpts = self._excerpts(edges_from.get(source, ()), target, feed.logic)
                    yield source, self._widened(source, target), excerpts
        for source in column.filters if self.settings.filters else ():
            if self._can_join(source, target):
                yield source, target.table, []  # From a column to a table is Collibra's indirect lineage.

    def _can_join(self, source: Node, target: Node) -> bool:
        if not (is_possible := can_be_end(source) and can_be_end(target)):
            self._not_exported.add("edge", "a relation needs a column or a table at each end", target.origin)
        return is_possible

    def _widened(self, source: Node, target: Node) -> Node:
        if target.leaf and not source.leaf:
            reason = "Collibra refuses lineage from a whole table to a column, so the two tables are joined"
            self._not_exported.add("target column", reason, target.origin)
            return target.table
        return target

    def _excerpts(self, first_edges: Sequence[Edge], target: Node, logic: Sequence[str]) -> list[Excerpt]:
        """Return the SQL that gave the routes' first edges, and then the logic that it does not show."""
        quoted = [
            excerpt
            for edge in first_edges
            if (excerpt := sql_excerpt(edge, self._logic.of_hop(edge), self.problems.sources))
            if not may_hold_credentials(excerpt.passage, edge.source, target)
        ]
        further = (text for text in logic if not any(excerpt.shows(text) for excerpt in quoted))
        return quoted + [logic_excerpt(target, text) for text in further]

    def _count_lost_edges(self, graph: Graph) -> None:
        for edge in graph.edges:
            if edge.type in FILTER_TYPES and not self.settings.filters:
                reason = f"set `{TARGET}.filters` to write them as indirect lineage"
                self._not_exported.add("filter edge", reason, edge.origin)
            elif edge.type not in DATA_TYPES:
                reason = "it holds only the edges that data moves along"
                self._not_exported.add(f"{edge.type.lower()} edge", reason, edge.origin)
        count_what_ends_in_jobs(graph, self._not_exported)
