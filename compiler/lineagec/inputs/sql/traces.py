"""What the evaluation of one query asked and gave, as plain data from which it can be repeated.

A query learns of the world only by looking tables up. So while the same look-ups find tables that look the
same, it gives the same rows and makes the same writes. A query that does anything else leaves no trace.
"""

import marshal
from collections.abc import Callable, Sequence
from dataclasses import replace
from hashlib import sha256
from itertools import count
from typing import Any, NamedTuple, TypeAlias

from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile
from lineagec.inputs.sql.catalogue import Catalogue, Table
from lineagec.inputs.sql.cursor import QualifiedName
from lineagec.inputs.sql.dialects import new_name
from lineagec.inputs.sql.expressions import Evaluator
from lineagec.inputs.sql.reporting import Reporter
from lineagec.inputs.sql.values import Relation, Term, Value, copy_of, new_column, new_value
from lineagec.model.details import Rendered
from lineagec.model.graph import Node
from lineagec.model.origin import Origin

Work: TypeAlias = Callable[[Evaluator], Relation]
"""It evaluates a query for its rows, or a statement that writes, which has none."""
_WITHOUT_SHARING = 2
"""The last version of marshal's format in which equal values give equal bytes. It is only ever hashed."""


class Trace(NamedTuple):
    """A node is given by its place among the tables found and their columns, and an origin by its offset."""

    look_ups: list[Any]
    """Each name, with a digest of the table that it found."""
    conditions: list[Any]
    writes: list[Any]
    """Each as the number of conditions by then, the table, the column and the value."""
    rows: list[Any]


class _NoTraceError(Exception):
    pass


class _Found:
    """The tables that a query has looked up."""

    def __init__(self) -> None:
        self.tables: list[Table] = []
        self.nodes: list[Node] = []
        self._first_places: dict[Node, int] = {}

    def add(self, table: Table) -> str | None:
        """Return its digest, which also tells whether an earlier name found it."""
        place = self._first_places.setdefault(table.node, len(self.nodes))
        self.tables.append(table)
        self.nodes += (table.node, *table.columns.values())
        if (appearance := table.appearance()) is None:
            return None
        try:
            return sha256(marshal.dumps([place, appearance], _WITHOUT_SHARING)).hexdigest()[:32]
        except ValueError:  # A name is no plain text. It remembers a variable, which a trace would not.
            return None


def observe(
    work: Work, evaluator: Evaluator, catalogue: Catalogue, file: SourceFile
) -> tuple[Relation, Trace | None]:
    """Do the work, and return its rows and its trace."""
    found, warnings, reporter = _Found(), Problems(), catalogue.reporter
    look_ups: list[tuple[QualifiedName, str | None]] = []
    writes: list[tuple[int, Table, Node | None, Value]] = []

    def find_table(name: QualifiedName) -> Table:
        table = evaluator.find_table(name)
        look_ups.append((name, found.add(table)))
        return table

    def tables_like(name: QualifiedName) -> list[Table]:
        look_ups.append((name, None))
        return evaluator.tables_like(name)

    def record(table: Table, column: Node | None, value: Value, _: Reporter) -> None:
        writes.append((len(reporter.conditions), table, column, value))
        table.link(column, value, reporter)

    catalogue.reporter, own = (
        reporter._replace(recorder=record),
        evaluator.reporter._replace(problems=warnings),
    )
    try:
        rows = work(replace(evaluator, reporter=own, find_table=find_table, tables_like=tables_like))
    finally:
        catalogue.reporter = reporter
        evaluator.reporter.problems.extend(warnings)
    if len(warnings) or not all(digest for _, digest in look_ups) or (writes and rows.columns):
        return rows, None
    packer = _Packer(found.nodes, file)
    try:
        conditions = [(packer.node(node), packer.origin(at)) for node, at in reporter.conditions.items()]
        packed = [
            (known, packer.node(table.node), column and packer.node(column), packer.value(value))
            for known, table, column, value in writes
        ]
        return rows, Trace(look_ups, conditions, packed, packer.rows(rows))
    except _NoTraceError:
        return rows, None


def repeat(trace: Trace, evaluator: Evaluator, catalogue: Catalogue, file: SourceFile) -> Relation | None:
    """Make the writes again, and return the rows. If a table has changed, do nothing and return None."""
    found = _Found()
    if any(
        found.add(evaluator.find_table(qualified_name(name))) != digest for name, digest in trace.look_ups
    ):
        return None
    nodes, reporter, before = found.nodes, catalogue.reporter, file.start - 1
    node, tables = nodes.__getitem__, {each.node: each for each in found.tables}

    def logic(text: str | None, parts: list[int | str] | None) -> str | None:
        if text is None or parts is None:
            return text
        return Rendered(text, [each if isinstance(each, str) else before + each for each in parts])

    def value(origin: int, terms: list[Any] | int, filters: Sequence[int] = (), lost: bool = False) -> Value:
        if isinstance(terms, int):
            return copy_of(nodes[terms], origin and before + origin)
        own = [
            Term(tuple(map(node, sources)), logic(*written), at and before + at, tuple(calls))
            for sources, written, at, calls in terms
        ]
        return new_value((tuple(own), tuple(map(node, filters)), lost, origin and before + origin, None))

    conditions = [(nodes[column], at and before + at) for column, at in trace.conditions]
    for known, table, column, given in trace.writes:
        reporter.conditions.update(conditions[:known])
        tables[nodes[table]].link(None if column is None else nodes[column], value(*given), reporter)
    reporter.conditions.update(conditions)
    columns, filters, read = trace.rows
    results = [
        new_column((name and new_name(name), value(*given), owner, hidden, datatype))
        for name, given, owner, hidden, datatype in columns
    ]
    return Relation(results, (), tuple(map(node, filters)), tuple(map(node, read)))


def qualified_name(parts: Sequence[Sequence[str] | None]) -> QualifiedName:
    """From the lists that JSON has made of it."""
    return tuple([new_name(part) if part else None for part in parts])


class _Packer:
    def __init__(self, nodes: Sequence[Node], file: SourceFile) -> None:
        self._places, self._file = dict(zip(nodes, count())), file

    def node(self, node: Node) -> int:
        if node not in self._places:
            raise _NoTraceError
        return self._places[node]

    def origin(self, origin: Origin) -> int:
        """Zero stands for nowhere."""
        if origin and not 0 <= origin - self._file.start <= len(self._file.text):
            raise _NoTraceError
        return origin and origin - self._file.start + 1

    def logic(self, text: str | None) -> tuple[object, ...]:
        if not isinstance(text, Rendered):
            return text, None
        return text, [each if isinstance(each, str) else self.origin(each) for each in text.parts]

    def value(self, value: Value) -> tuple[object, ...]:
        terms, filters, lost, origin, shape = value
        if shape:
            raise _NoTraceError
        if len(terms) == 1 and terms[0].is_plain_copy and not (filters or lost):  # Most values are.
            return self.origin(origin), self.node(terms[0].sources[0])
        own = [
            (
                list(map(self.node, each.sources)),
                self.logic(each.logic),
                self.origin(each.origin),
                each.unknown_calls,
            )
            for each in terms
        ]
        return self.origin(origin), own, list(map(self.node, filters)), lost

    def rows(self, rows: Relation) -> list[object]:
        if rows.unlisted:
            raise _NoTraceError
        columns = [
            (name, self.value(value), owner, hidden, datatype)
            for name, value, owner, hidden, datatype in rows.columns
        ]
        return [columns, list(map(self.node, rows.filters)), list(map(self.node, rows.tables))]
