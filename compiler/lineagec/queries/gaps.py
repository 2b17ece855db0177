"""Gaps: the places where the lineage does not say where a value comes from."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from functools import cache, cached_property, partial
from typing import NamedTuple

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problem
from lineagec.diagnostics.sources import Passage, SourceFile, SourceMap, SqlText
from lineagec.formats.sql_names import WRITTEN_TABLE, names_in
from lineagec.model.graph import Edge, Graph, Node
from lineagec.model.origin import Origin
from lineagec.model.template import DIRECT_TYPES, JOB_ROLES
from lineagec.queries.adjacency import Adjacency
from lineagec.queries.lookup import by_folded_name
from lineagec.queries.walk import relatives

_LONGEST_RECORD = 2000
"""A longer line is no row or entry but a whole file, as JSON often is, and would name every table."""


class GapKind(StrEnum):
    UNFED = "unfed-column"
    WHOLE_TABLE = "whole-table"
    UNREAD = "unread"


class Unread(NamedTuple):
    """A reader's warning, with the tables or the column that it is about. There may be none."""

    warning: Problem
    nodes: Sequence[Node]
    tokens: tuple[str, ...]
    """The author's text that was not understood."""
    may_write_more: bool
    """It does not say what it writes, so its nodes are only a guess."""


def joins_whole_tables(edge: Edge) -> bool:
    """A column that filters a whole table leaves nothing unsaid."""
    return not edge.source.leaf or (not edge.target.leaf and edge.type in DIRECT_TYPES)


def is_source(graph: Graph, edges: Adjacency, table: Node) -> bool:
    """Return True if the lineage starts at the table, so that nothing is expected to feed it."""
    nodes = [*table.ancestry(), *table.leaves()]
    if table in graph.missed_tables or any(node.generated or edges.into(node) for node in nodes):
        return False
    # A table of our own that no edge touches is a gap. An external one is its scanner's business.
    return table.external or any(map(edges.out_of, nodes))


class Gaps:
    """The gaps of a graph. Warnings count whether or not a comment, a rule or a baseline hides them."""

    def __init__(self, graph: Graph, sources: SourceMap, warnings: Sequence[Problem]) -> None:
        self._graph, self._sources = graph, sources
        self.edges = Adjacency(graph.edges)
        self._is_source = cache(partial(is_source, graph, self.edges))
        self.unread = [self._attributed(warning) for warning in warnings]
        self._unread_by_node: dict[Node, list[Unread]] = {}
        for each in self.unread:
            for node in each.nodes:
                self._unread_by_node.setdefault(node, []).append(each)

    def is_unfed(self, node: Node) -> bool:
        """Return True for a column that gets no value, unless the lineage starts at its table."""
        return node.leaf and not node.generated and not self.is_fed(node) and not self._is_source(node.table)

    def is_fed(self, node: Node) -> bool:
        """Return True if a value comes from elsewhere to the node, to what holds it, or to a part of it."""
        edges = (edge for each in relatives(node) for edge in self.edges.into(each))
        return any(edge.type in DIRECT_TYPES and edge.source is not node for edge in edges)

    def unread_about(self, node: Node) -> Sequence[Unread]:
        return self._unread_by_node.get(node, ())

    def _attributed(self, warning: Problem) -> Unread:
        file = self._sources.file_of(warning.origin)
        found = self._in_sql(warning, file.sql) if file.sql else self._in_record(warning, file)
        return found._replace(nodes=list(dict.fromkeys(found.nodes)))

    def _in_record(self, warning: Problem, file: SourceFile) -> Unread:
        """It is about what its row or entry writes and the tables that it names, or else all mentioned."""
        line, column = file.line_and_column(warning.origin)
        text, start = file.line(line), warning.origin - column + 1
        text = text if len(text) <= _LONGEST_RECORD else ""
        quoted = re.findall("`([^`]+)`", warning.message)
        written = list(dict.fromkeys(self._written_between(start, start + len(text) + bool(text))))
        nodes = written if len(written) == 1 else [node.table for node in written]
        nodes += self._named(map(str.casefold, quoted))
        if not written:
            nodes += self._mentioned_in(" ".join([*quoted, text]))
        return Unread(warning, nodes, tuple(each for each in quoted if each in text), not nodes)

    def _in_sql(self, warning: Problem, sql: SqlText) -> Unread:
        """It is about what its statement writes, or else its routine, or else the tables that it mentions."""
        if not (statements := sql.statements_at(warning.origin)):
            return Unread(warning, (), (), True)
        statement, whole = statements[0], statements[-1]
        if tables := self._written_in(statement):
            part = sql.expression_at(warning.origin) if warning.code is Code.UNRESOLVED_LINEAGE else None
            return Unread(warning, tables, (part or statement).tokens, False)
        # What a statement of a routine runs may be put together anywhere in the routine.
        tables = self._written_in(whole) or self._mentioned_in(statement.text)
        return Unread(warning, tables, whole.tokens, True)

    def _written_in(self, passage: Passage) -> list[Node]:
        tables = [node.table for node in self._written_between(passage.start, passage.end)]
        return [*tables, *self._named(names_in(WRITTEN_TABLE, passage.text))]

    def _written_between(self, start: Origin, end: Origin) -> Iterator[Node]:
        writes = self._writes
        first, last = (bisect_left(writes, each, key=lambda write: write[0]) for each in (start, end))
        return (node for _, node in writes[first:last])

    def _mentioned_in(self, text: str) -> list[Node]:
        """A name may have dots in it, as a file's has, or be qualified with them."""
        text = text.casefold()
        return self._named([*re.findall(r"[\w$#]+", text), *re.findall(r"[\w$#.-]+", text)])

    def _named(self, names: Iterable[str]) -> list[Node]:
        return [table for name in sorted(set(names)) for table in self._tables_by_name.get(name, ())]

    @cached_property
    def _writes(self) -> list[tuple[Origin, Node]]:
        graph = self._graph
        writes = [(place, edge.target) for edge in self.edges.edges for place in graph.places(edge)]
        writes += [(each.origin, each.column) for each in graph.generations]
        return sorted(writes, key=lambda write: write[0])

    @cached_property
    def _tables_by_name(self) -> dict[str, list[Node]]:
        return by_folded_name(
            node
            for node in self._graph.nodes()
            if not node.leaf and (node.is_table or not node.children) and node.role not in JOB_ROLES
        )
