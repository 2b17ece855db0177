"""Gaps: the places where the lineage does not say where a value comes from."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from functools import cache, cached_property
from typing import NamedTuple

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problem
from lineagec.diagnostics.sources import SourceMap
from lineagec.formats.sql_names import WRITTEN_TABLE, names_in
from lineagec.model.graph import Edge, Graph, Node
from lineagec.model.origin import Origin
from lineagec.model.template import DIRECT_TYPES
from lineagec.queries.adjacency import Adjacency
from lineagec.queries.walk import relatives

_READERS_WARNINGS = frozenset({Code.UNREADABLE_INPUT, Code.UNRESOLVED_LINEAGE, Code.DROPPED_DATA})
_LONGEST_RECORD = 2000
"""A longer line is no row or entry but a whole file, as JSON often is, and would name every table."""


class GapKind(StrEnum):
    UNFED = "unfed-column"
    WHOLE_TABLE = "whole-table"
    UNREAD = "unread"


class Unread(NamedTuple):
    """A reader's warning, with the tables that it is about. They may be none."""

    warning: Problem
    tables: Sequence[Node]
    tokens: tuple[str, ...]
    """In SQL, the author's text that was not understood."""


def readers_warnings(problems: Iterable[Problem]) -> list[Problem]:
    return [problem for problem in problems if problem.code in _READERS_WARNINGS]


def joins_whole_tables(edge: Edge) -> bool:
    """A column that filters a whole table leaves nothing unsaid."""
    return not edge.source.leaf or (not edge.target.leaf and edge.type in DIRECT_TYPES)


class Gaps:
    """The gaps of a graph. Warnings count whether or not a comment, a rule or a baseline hides them."""

    def __init__(self, graph: Graph, sources: SourceMap, warnings: Sequence[Problem]) -> None:
        self._graph, self._sources = graph, sources
        self.edges = Adjacency(graph.edges)
        self._expects_feeds = cache(self._is_written_or_untouched)
        self.unread = [self._attributed(warning) for warning in warnings]
        self._unread_by_table: dict[Node, list[Unread]] = {}
        for each in self.unread:
            for table in each.tables:
                self._unread_by_table.setdefault(table, []).append(each)

    def is_unfed(self, node: Node) -> bool:
        """Return True for a column that gets no value, unless the lineage starts at its table."""
        return node.leaf and not node.generated and not self.is_fed(node) and self._expects_feeds(node.table)

    def is_fed(self, node: Node) -> bool:
        """Return True if a value comes from elsewhere to the node, to what holds it, or to a part of it."""
        edges = (edge for each in relatives(node) for edge in self.edges.into(each))
        return any(edge.type in DIRECT_TYPES and edge.source is not node for edge in edges)

    def unread_about(self, table: Node) -> Sequence[Unread]:
        return self._unread_by_table.get(table, ())

    def _is_written_or_untouched(self, table: Node) -> bool:
        """This is the opposite of what `coverage` calls a source."""
        nodes = [*table.ancestry(), *table.leaves()]
        if table in self._graph.missed_tables or any(n.generated or self.edges.into(n) for n in nodes):
            return True
        return not table.external and not any(map(self.edges.out_of, nodes))

    def _attributed(self, warning: Problem) -> Unread:
        file = self._sources.file_of(warning.origin)
        if file.sql is None:
            line, column = file.line_and_column(warning.origin)
            text, start = file.line(line), warning.origin - column + 1
            tables = self._mentioned_in(" ".join(re.findall("`([^`]+)`", warning.message)))
            if len(text) <= _LONGEST_RECORD:
                tables += [*self._written_between(start, start + len(text) + 1), *self._mentioned_in(text)]
            return Unread(warning, list(dict.fromkeys(tables)), ())
        statements = file.sql.statements_at(warning.origin)
        passage = file.sql.expression_at(warning.origin) if warning.code is Code.UNRESOLVED_LINEAGE else None
        passage = passage or next(iter(statements), None)
        # It is about what its statement writes, or else what its routine writes, or else what it mentions.
        tables = []
        for each in statements:
            named = self._named(names_in(WRITTEN_TABLE, each.text))
            tables = tables or [*self._written_between(each.start, each.end), *named]
        if statements and not tables:
            tables = self._mentioned_in(statements[0].text)
        return Unread(warning, list(dict.fromkeys(tables)), passage.tokens if passage else ())

    def _written_between(self, start: Origin, end: Origin) -> Iterator[Node]:
        writes = self._writes
        first, last = (bisect_left(writes, each, key=lambda write: write[0]) for each in (start, end))
        return (table for _, table in writes[first:last])

    def _mentioned_in(self, text: str) -> list[Node]:
        """A name may have dots in it, as a file's has, or be qualified with them."""
        text = text.casefold()
        return self._named([*re.findall(r"[\w$#]+", text), *re.findall(r"[\w$#.-]+", text)])

    def _named(self, names: Iterable[str]) -> list[Node]:
        return [table for name in sorted(set(names)) for table in self._tables_by_name.get(name, ())]

    @cached_property
    def _writes(self) -> list[tuple[Origin, Node]]:
        graph = self._graph
        writes = [(place, edge.target.table) for edge in self.edges.edges for place in graph.places(edge)]
        writes += [(each.origin, each.column.table) for each in graph.generations]
        return sorted(writes, key=lambda write: write[0])

    @cached_property
    def _tables_by_name(self) -> dict[str, list[Node]]:
        tables: dict[str, list[Node]] = {}
        for node in self._graph.nodes():
            if not node.leaf and (node.is_table or not node.children):
                tables.setdefault(node.name.casefold(), []).append(node)
        return tables
