"""The stored tables, found by the names that SQL gives them, and the edges into them."""

from collections.abc import Sequence
from itertools import islice

from lineagec.diagnostics.wording import counted
from lineagec.inputs.sink import Sink, facts
from lineagec.inputs.sql.cursor import QualifiedName
from lineagec.inputs.sql.dialects import Dialect, Name
from lineagec.inputs.sql.reporting import Reporter, UnreadableError
from lineagec.inputs.sql.values import Column, Relation, Unlisted, Value, copy_of, distinct
from lineagec.model.graph import Node
from lineagec.model.origin import NOWHERE, Origin
from lineagec.model.template import EdgeType


class Table:
    def __init__(self, node: Node, catalogue: "Catalogue") -> None:
        self.node, self._catalogue, self._sink = node, catalogue, catalogue.sink
        self.columns: dict[str, Node] = {}
        self.complete = False
        """Whether all of its columns are known. If not, each is added when a statement names it."""
        self.defined_at: Origin | None = None
        self._declared: dict[str, Node] = {}
        """The columns that sources list for a table which this input defines."""
        self.take_declared_columns()
        self.ordered = True
        self.automatic: set[Node] = set()
        self.defining_query: Relation | None = None
        """The query that defines it, if that has unlisted columns. Each gets its lineage when named."""
        self.listed: list[Name] = []
        """Columns that it is said to have, though it is not complete."""

    def take_declared_columns(self) -> None:
        """Take those that a source, a `copy` or another input has given it."""
        if self.defined_at is None and not self.complete:
            leaves = self.node.leaves()
            self.columns |= {self._catalogue.dialect.stored(leaf.name).key: leaf for leaf in leaves}
            self.complete = bool(leaves) and self.node not in self._sink.open_tables

    def begin_definition(self, origin: Origin) -> None:
        """An input has the last word on a table that it defines, whatever columns a source lists."""
        if self.defined_at is None and not self._sink.importing and self._sink.is_declared(self.node):
            self._sink.restate(self.node, origin)
            self._declared, self.columns, self.complete = self.columns, {}, False
        self.defined_at = origin

    def end_definition(self) -> None:
        if self.complete and self.defined_at:
            self._sink.open_tables.discard(self.node)
            if not self._sink.importing:
                self._sink.defined[self.node] = self.columns.values(), self.defined_at

    def column(
        self,
        name: Name,
        datatype: str | None = None,
        description: str | None = None,
        origin: Origin = NOWHERE,
    ) -> Node:
        origin = origin or self._catalogue.reporter.start
        known = self.columns.get(name.key)
        if declared := self._declared.pop(name.key, None):
            self._sink.restate(declared, origin)
        elif not known and not self.complete:
            self._sink.open_tables.add(self.node)
        details = facts(origin, datatype=datatype, description=description)
        spelled = known or declared
        node = self._sink.node(
            self.node, spelled.name if spelled else name.text, origin, leaf=True, details=details
        )
        self.columns[name.key] = node
        if not known and self.defining_query and (value := self.defining_query.value_of(name)):
            self.feed(node, value.filtered(self.defining_query.filters))
        return node

    def names(self) -> list[Name]:
        return [Name(node.name, key) for key, node in self.columns.items()]

    def describe(self, description: str | None, *, is_view: bool = False) -> None:
        kind = "View" if is_view and "View" in self.node.resource.template.node_types else None
        self._sink.describe(self.node, facts(self._catalogue.reporter.start, description=description), kind)

    def relation(self) -> Relation:
        if self.complete:
            columns = [Column(name, copy_of(self.columns[name.key])) for name in self.names()]
            return Relation(columns, tables=(self.node,))
        unlisted = Unlisted(self.node.name, lambda name: copy_of(self.column(name)), (self.node,))
        columns = [Column(name, copy_of(self.column(name))) for name in distinct(self.listed)]
        return Relation(columns, [unlisted], tables=(self.node,))

    def feed(self, column: Node, value: Value) -> None:
        reporter, is_generated = self._catalogue.reporter, not value.sources and not value.lost
        for term in value.terms:
            origin = term.origin or value.origin or reporter.start
            details = facts(origin, logic=term.logic)
            for source in term.sources:
                if source is not column or term.logic:
                    self._sink.edge(source, column, origin, details=details)
            if is_generated:
                self._sink.generated(column, origin, details)
        for source in value.filters:
            self._sink.edge(source, column, reporter.conditions.get(source, reporter.start), EdgeType.FILTER)

    def feed_whole(self, tables: Sequence[Node]) -> None:
        for source in tables:
            if source is not self.node:
                self._sink.edge(source, self.node, self._catalogue.reporter.start)


class Catalogue:
    def __init__(self, sink: Sink, dialect: Dialect, root: Node, home: Sequence[str]) -> None:
        """`home` leads from `root` to the schema of unqualified tables."""
        self.sink, self._root = sink, root
        self.dialect = dialect
        self.home = tuple(map(dialect.stored, home))
        self.renames: dict[str, Name] = {}
        """What to call a database or a schema, by the key of the name that SQL gives it."""
        self.reporter = Reporter(sink.problems, root.origin, {})
        """That of the statement being read, which is the origin of whatever has no place of its own."""
        self._tables: dict[Node, Table] = {}
        self._completed: dict[tuple[Name, ...], Table] = {}
        self._children: dict[Node, dict[str, Node]] = {}
        self._indexed: dict[Node, int] = {}
        """How many children of each node have been looked at. Others may add more meanwhile."""

    def begin_statement(self, start: Origin) -> Reporter:
        self.reporter = Reporter(self.sink.problems, start, {})
        return self.reporter

    def path(self, name: QualifiedName, home: Sequence[Name] | None = None) -> tuple[Name, ...]:
        """A name's qualifiers replace as many of the last segments of `home`."""
        home = home or self.home
        kept = len(home) - (len(name) - 1)
        if kept < 0:
            written = ".".join(part.text if part else "" for part in name)
            room = counted(len(home), "segment")
            raise UnreadableError(f"`{written}` has more qualifiers than the {room} above its table")
        return (*home[:kept], *(part or home[kept + index] for index, part in enumerate(name)))

    def full_path(self, path: Sequence[Name]) -> list[str]:
        return [self._root.name, *(name.text for name in self._renamed(path))]

    def _renamed(self, path: Sequence[Name]) -> list[Name]:
        return [*(self.renames.get(each.key, each) for each in path[:-1]), path[-1]]

    def completed_table(self, path: Sequence[Name]) -> Table:
        """Return the table once every `copy` and every other input has given it its columns."""
        if (key := tuple(path)) not in self._completed:
            reporter = self.reporter  # This may come back to read another statement of ours.
            self.sink.complete(self.full_path(path))
            self.reporter, self._completed[key] = reporter, self.table(path)
            self._completed[key].take_declared_columns()
        return self._completed[key]

    def table(self, path: Sequence[Name]) -> Table:
        node = self._root
        for name in self._renamed(path):
            node = self._child(node, name)
        if node not in self._tables:
            self._tables[node] = Table(node, self)
        return self._tables[node]

    def _child(self, parent: Node, name: Name) -> Node:
        known = self._children.setdefault(parent, {})
        for child in islice(
            reversed(parent.children.values()), len(parent.children) - self._indexed.get(parent, 0)
        ):
            known.setdefault(self.dialect.stored(child.name).key, child)
        self._indexed[parent] = len(parent.children)
        if name.key not in known:
            known[name.key] = self.sink.node(parent, name.text, self.reporter.start)
        return known[name.key]
