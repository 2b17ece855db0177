"""The stored tables, found by the names that SQL gives them, and the edges into them."""

from collections.abc import Sequence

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
        self.columns = {catalogue.dialect.stored(leaf.name).key: leaf for leaf in node.leaves()}
        self.complete = bool(self.columns)
        """Whether all of its columns are known. If not, each is added when a statement names it."""
        self.ordered = True
        self.automatic: set[Node] = set()
        self.defining_query: Relation | None = None
        """The query that defines it, if that has unlisted columns. Each gets its lineage when named."""
        self.listed: list[Name] = []
        """Columns that it is said to have, though it is not complete."""

    def column(
        self,
        name: Name,
        datatype: str | None = None,
        description: str | None = None,
        origin: Origin = NOWHERE,
    ) -> Node:
        origin = origin or self._catalogue.reporter.start
        known = self.columns.get(name.key)
        details = facts(origin, datatype=datatype, description=description)
        node = self._sink.node(
            self.node, known.name if known else name.text, origin, leaf=True, details=details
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
        self._children: dict[Node, dict[str, Node]] = {}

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

    def table(self, path: Sequence[Name]) -> Table:
        node = self._root
        for name in [*(self.renames.get(each.key, each) for each in path[:-1]), path[-1]]:
            node = self._child(node, name)
        if node not in self._tables:
            self._tables[node] = Table(node, self)
        return self._tables[node]

    def _child(self, parent: Node, name: Name) -> Node:
        if parent not in self._children:
            children = parent.children.values()
            self._children[parent] = {self.dialect.stored(child.name).key: child for child in children}
        known = self._children[parent]
        if name.key not in known:
            known[name.key] = self.sink.node(parent, name.text, self.reporter.start)
        return known[name.key]
