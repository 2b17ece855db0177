"""The stored tables, found by the names that SQL gives them, and the edges into them."""

from collections.abc import Callable, Sequence
from copy import copy
from itertools import islice

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.wording import counted, listing
from lineagec.inputs.sink import Sink, facts
from lineagec.inputs.sql.cursor import QualifiedName
from lineagec.inputs.sql.ddl import ColumnDefinition
from lineagec.inputs.sql.dialects import Dialect, Name, new_name
from lineagec.inputs.sql.parsing import declared_shape
from lineagec.inputs.sql.reporting import Reporter, UnreadableError
from lineagec.inputs.sql.stored_structs import StructColumns, shares
from lineagec.inputs.sql.values import Column, Relation, Term, Unlisted, Value, distinct, new_column
from lineagec.model.details import NO_DETAILS, overridden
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
        self.definitions = 0
        self.last_name: Callable[[Name], Name | None] | None = None
        """If later statements rename or drop columns, this tells what becomes of one that is added now."""
        self._earlier_names: dict[Node, str] = {}
        self._spellings: dict[str, str] = {}
        self._declared: dict[str, Node] = {}
        """The columns that sources list for a table which this input defines."""
        self.structs = StructColumns(node, catalogue.dialect, flatten=catalogue.flatten)
        self.take_declared_columns()
        self.ordered = True
        self.automatic: set[Node] = set()
        self.invisible: set[Node] = set()
        """The columns that `*` leaves out."""
        self.numbered: dict[Node, str] = {}
        """The columns that the database fills if an INSERT does not, each with its logic."""
        self.computed: list[tuple[ColumnDefinition, Origin]] = []
        """The columns that have a formula, each with the start of its file. Its heirs compute them too."""
        self.defining_query: Relation | None = None
        """The query that defines it, if that has unlisted columns. Each gets its lineage when named."""
        self.is_plain_view = False  # No trigger says what a write to it does.
        self.is_local = False
        """It is a routine's own, and no part of the graph."""
        self.listed: list[Name] = []
        """Columns that it is said to have, though it is not complete."""

    def take_declared_columns(self) -> None:
        """Take those that a source, a `copy` or another input has given it."""
        if self.defined_at is None and not self.complete:
            leaves = self.structs.grouped(self.node.leaves())
            self.columns |= {self._catalogue.dialect.stored(leaf.name).key: leaf for leaf in leaves}
            self.complete = bool(leaves) and self.node not in self._sink.open_tables

    def begin_definition(self, origin: Origin) -> None:
        """An input has the last word on a table that it defines, whatever columns a source lists."""
        if self.defined_at is None and not self._sink.importing and self._sink.is_declared(self.node):
            self._sink.restate(self.node, origin)
            self._declared = {
                self._catalogue.dialect.stored(each.name).key: each for each in self.stored_columns()
            }
            self.columns, self.complete = {}, False
        self.defined_at = origin
        self.definitions += 1

    def end_definition(self) -> None:
        if self.complete and self.defined_at:
            self._sink.open_tables.discard(self.node)
            if not self._sink.importing and self.node not in self._catalogue.dropped:
                self._sink.defined[self.node] = self.stored_columns(), self.defined_at

    def column(
        self,
        name: Name,
        datatype: str | None = None,
        description: str | None = None,
        origin: Origin = NOWHERE,
        *,
        like: Value | None = None,
    ) -> Node:
        """A new column with no data type has the fields of `like`, if that is a struct."""
        origin = origin or self._catalogue.reporter.start
        known = self.columns.get(name.key)
        if known and self.structs.is_spread(known):
            return known
        shape = declared_shape(datatype, self._catalogue.dialect) if datatype else like
        if known:
            node = known
            self._sink.describe(node, facts(origin, datatype=datatype, description=description))
        else:
            node = self.columns[name.key] = self._new_column(name, datatype, description, origin, shape)
        if shape and shape.shape and not self.structs.is_spread(node):
            self.structs.hold(node, shape)
        if not known and self.defining_query and (value := self.defining_query.value_of(name)):
            self.feed(node, value.filtered(self.defining_query.filters))
        return node

    def _new_column(
        self, name: Name, datatype: str | None, description: str | None, origin: Origin, shape: Value | None
    ) -> Node:
        last, dialect = self.last_name(name) if self.last_name else name, self._catalogue.dialect
        if last is None:
            return self._catalogue.dropped_node(self.node, name, origin, leaf=True)
        if not self.complete and last.key not in self._declared:
            self._sink.open_tables.add(self.node)
        if shape and shape.shape and self.structs.spreads(shape):
            node = self.structs.spread(
                last.text,
                shape,
                lambda path, kind: self._leaf(dialect.stored(path), kind, description, origin),
            )
        else:
            node = self._leaf(last, datatype, description, origin)
        if self.last_name:
            self._earlier_names[node] = name.text
        return node

    def _leaf(self, name: Name, datatype: str | None, description: str | None, origin: Origin) -> Node:
        if declared := self._declared.pop(name.key, None):
            self._sink.restate(declared, origin)
        # A snapshot may have made the column already, and spelled it in another case.
        text = self._spellings.setdefault(name.key, declared.name if declared else name.text)
        if not (datatype or description or text in self.node.children):  # So it is with most of a view's.
            return self.node.add_child(text, origin, leaf=True)
        details = facts(origin, datatype=datatype, description=description)
        return self._sink.node(self.node, text, origin, leaf=True, details=details)

    def stored_columns(self) -> list[Node]:
        """The nodes of its columns, among which a spread struct has one for each field."""
        if not self.structs.holds_any():
            return list(self.columns.values())
        return [each for column in self.columns.values() for each in self.structs.stored(column)]

    def names(self) -> list[Name]:
        return list(map(new_name, zip(self._column_texts(), self.columns, strict=True)))

    def _column_texts(self) -> list[str]:
        earlier = self._earlier_names
        return [earlier.get(node, node.name) for node in self.columns.values()]

    def qualifiers(self) -> list[Name]:
        """Its database and its schema. Those that `--into` gives in one case are as SQL would fold them."""
        dialect, home = self._catalogue.dialect, self._catalogue.home
        names = (dialect.stored(node.name) for node in self.node.ancestry()[1:-1])
        return [
            dialect.name(
                name.text, quoted=not (name in home and (name.text.islower() or name.text.isupper()))
            )
            for name in names
        ]

    def appearance(self) -> list[object] | None:
        """All that a query can learn of it, which the cache compares. None unless its columns are plain."""
        if not self.complete or self.structs.holds_any() or self.invisible:
            return None
        columns, names = self.columns.values(), self._column_texts()
        path = [str(node.name) for node in self.node.ancestry()]
        fills = columns if self.automatic or self.numbered else ()
        filling = [[node in self.automatic, self.numbered.get(node)] for node in fills]
        return [path, list(self.columns), names, filling, self.ordered, len(set(columns)), self.is_plain_view]

    def rename(self, old: Name, new: Name) -> None:
        """Its node has had its last name from the start."""
        self._earlier_names[self.columns[old.key]] = new.text
        self.computed = []  # Their formulas may use the old name.
        self.columns = {new.key if key == old.key else key: node for key, node in self.columns.items()}

    def drop(self, name: Name) -> None:
        node = self.columns.pop(name.key, None)
        if node in self._catalogue.dropped:  # Each later snapshot would copy its name.
            self._earlier_names.pop(node, None)

    def move(self, name: Name, after: Name | None) -> None:
        """Put a column after another, or else first."""
        keys = [key for key in self.columns if key != name.key]
        if after and after.key not in keys:
            self.ordered = False
            return
        keys.insert(keys.index(after.key) + 1 if after else 0, name.key)
        self.columns = {key: self.columns[key] for key in keys}

    def restate(self, node: Node, datatype: str | None, description: str | None, origin: Origin) -> None:
        """Say something of the table or a column, in place of what the input has said before."""
        details = facts(origin, datatype=datatype, description=description)
        if self._sink.is_declared(node):
            self._sink.describe(node, details)
        else:
            node.details = overridden(node.details, details)

    def snapshot(self) -> "Table":
        """Return the table as it is now, for the statements that come before its next change."""
        earlier = copy(self)
        earlier.columns, earlier._earlier_names = dict(self.columns), dict(self._earlier_names)
        return earlier

    def describe(self, description: str | None, *, is_view: bool = False) -> None:
        kind = "View" if is_view and "View" in self.node.resource.template.node_types else None
        self._sink.describe(self.node, facts(self._catalogue.reporter.start, description=description), kind)

    def relation(self) -> Relation:
        if self.complete:
            columns = [
                new_column((name, self.structs.value(node), "", node in self.invisible, None))
                for name, node in zip(self.names(), self.columns.values(), strict=True)
            ]
            return Relation(columns, tables=(self.node,))
        unlisted = Unlisted(self.node.name, lambda name: self.structs.value(self.column(name)), (self.node,))
        columns = [Column(name, self.structs.value(self.column(name))) for name in distinct(self.listed)]
        return Relation(columns, [unlisted], tables=(self.node,))

    def feed(self, column: Node, value: Value) -> None:
        if self.structs.is_spread(column):
            for field, share in shares(self.structs.value(column), value):
                self.feed(field, share)
            return
        self._write(column, value)

    def _write(self, column: Node | None, value: Value) -> None:
        reporter = self._catalogue.reporter
        if reporter.recorder:
            reporter.recorder(self, column, value, reporter)
        else:
            self.link(column, value, reporter)

    def link(self, column: Node | None, value: Value, reporter: Reporter, job: Node | None = None) -> None:
        """Make the edges into a column or the whole table. With neither, the filters remove rows."""
        places, start = reporter.conditions, reporter.start
        if column is None:
            self._catalogue.removals += [(self, each, places.get(each, start), job) for each in value.filters]
            return
        for term in value.terms:
            origin = term.origin or value.origin or start
            details = facts(origin, logic=term.logic) if term.logic else NO_DETAILS
            for source in term.sources:
                if source is not column or term.logic:
                    self._sink.edge(source, column, origin, details=details, job=job)
            if term.unknown_calls and not value.lost:
                calls = listing(term.unknown_calls)
                message = f"`{column.name}` is filled by {calls}, and what that reads is not known"
                hint = "import the function's definition too, or state where the column comes from in a flow"
                reporter.problems.add(Code.UNRESOLVED_LINEAGE, origin, message, hint=hint)
            elif not (term.sources or value.lost or column is self.node or value.sources):
                self._sink.generated(column, origin, details, job=job)
        if value.filters and column is not self.node:
            self._sink.filters(value.filters, column, places, start, job=job)

    def number_rows(self, given: Sequence[Name]) -> None:
        """Fill the identities and the like to which an INSERT gives no value."""
        keys = {name.key for name in given}
        for key, column in self.columns.items() if self.numbered and not self.is_local else ():
            if column in self.numbered and key not in keys:
                self.feed(column, Value((Term((), self.numbered[column]),)))

    def filter_rows(self, filters: Sequence[Node]) -> None:
        """These columns decide which rows are removed. That bears on columns which are only named later."""
        self._write(None, Value(filters=tuple(filters)))

    def feed_whole(self, tables: Sequence[Node]) -> None:
        self._write(self.node, Value((Term(tuple(tables)),)))


class Catalogue:
    def __init__(self, sink: Sink, dialect: Dialect, root: Node, home: Sequence[str]) -> None:
        """`home` leads from `root` to the schema of unqualified tables."""
        self.sink, self.root, self.dialect = sink, root, dialect
        self.home = tuple(map(dialect.stored, home))
        self.flatten = False
        """Whether each field of a struct is a column."""
        self.renames: dict[str, Name] = {}
        """What to call a database or a schema, by the key of the name that SQL gives it."""
        self.reporter = Reporter(sink.problems, root.origin, {})
        """That of the statement being read, which is the origin of whatever has no place of its own."""
        self.dropped: set[Node] = set()
        """Tables and columns that the scripts drop. They carry lineage, but are no part of the graph."""
        self.removals: list[tuple[Table, Node, Origin, Node | None]] = []
        self._tables: dict[Node, Table] = {}
        self._completed: dict[tuple[Name, ...], Table] = {}
        self._children: dict[Node, dict[str, Node]] = {}
        self._indexed: dict[Node, int] = {}
        """How many children of each node have been looked at. Others may add more meanwhile."""

    def begin_statement(
        self, start: Origin, recorder: Callable[..., None] | None = None, *, has_positions: bool = True
    ) -> Reporter:
        sink = self.sink
        self.reporter = Reporter(sink.problems, start, {}, has_positions, recorder, sink.foreign_functions)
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
        return [self.root.name, *(name.text for name in self._renamed(path))]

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

    def tables_like(self, path: Sequence[Name]) -> list[Table]:
        """Return the tables that a wildcard such as `events_*` reads. It reads no views."""
        *above, pattern = path
        if (schema := self._find(self._renamed(path)[:-1], path)) is None:
            return []
        views = {each.name for each in schema.children.values() if each.type_written and each.type == "View"}
        names = {
            (name := self.dialect.stored(each.name)).key: name
            for each in schema.children.values()
            if each.name not in views
        }
        if pattern.key in names:  # A project may declare all the shards as one table.
            return []
        paths = [
            (*above, names[key])
            for key in sorted(names)
            if key.startswith(pattern.key[:-1]) and "*" not in key
        ]
        return [table for table in map(self.completed_table, paths) if table.columns]

    def table(self, path: Sequence[Name]) -> Table:
        schema, name = self.container(path[:-1]), path[-1]
        node = self._known_child(schema, name, path) or self.sink.node(schema, name.text, self.reporter.start)
        return self.table_of(node)

    def container(self, path: Sequence[Name]) -> Node:
        """Return the node of a schema."""
        node, whole = self.root, [*path, Name("", "")]
        for name in self._renamed(whole)[:-1]:
            node = self._known_child(node, name, whole) or self.sink.node(
                node, name.text, self.reporter.start
            )
        return node

    def is_table(self, node: Node) -> bool:
        return node in self._tables

    def exists(self, path: Sequence[Name]) -> bool:
        return self._find(self._renamed(path), path) is not None

    def _find(self, names: Sequence[Name], path: Sequence[Name]) -> Node | None:
        node: Node | None = self.root
        for name in names:
            node = node and self._known_child(node, name, path)
        return node

    def dropped_table(self, path: Sequence[Name]) -> Table:
        return Table(self.dropped_node(self.root, path[-1], self.reporter.start), self)

    def dropped_node(self, parent: Node, name: Name, origin: Origin, *, leaf: bool = False) -> Node:
        node = Node(name.text, parent, parent.resource, origin, leaf)
        self.dropped.add(node)
        return node

    def finish(self) -> None:
        for table, source, origin, job in self.removals:
            columns = table.stored_columns() if table.complete else table.node.leaves()
            for target in columns or [table.node]:
                if source.table is not table.node or (target.leaf and source is not target):
                    self.sink.edge(source, target, origin, EdgeType.FILTER, job=job)

    def table_of(self, node: Node) -> Table:
        return self._tables.get(node) or self._tables.setdefault(node, Table(node, self))

    def _known_child(self, parent: Node, name: Name, path: Sequence[Name]) -> Node | None:
        known = self._children.setdefault(parent, {})
        for child in islice(
            reversed(parent.children.values()), len(parent.children) - self._indexed.get(parent, 0)
        ):
            known.setdefault(self.dialect.stored(child.name).key, child)
        self._indexed[parent] = len(parent.children)
        if name.key in known or name is path[-1]:
            return known.get(name.key)
        # The project may spell a database or a schema as SQL does, which the database then folds.
        alike = (node for node in known.values() if self._folded(node.name) == self._folded(name.text))
        return next(filter(self.sink.is_declared, alike), None)

    def _folded(self, text: str) -> str:
        return self.dialect.name(text, quoted=False).key
