"""Declaring, finding and assigning variables, among which are the temporary tables of a routine."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from lineagec.diagnostics.wording import counted
from lineagec.inputs.sql.catalogue import Catalogue, Table
from lineagec.inputs.sql.cursor import QualifiedName
from lineagec.inputs.sql.dialects import Name
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.routines.contents import (
    EMPTY,
    Content,
    Symbol,
    Text,
    merged,
    result_content,
    stored,
)
from lineagec.inputs.sql.routines.frames import Frame, Names, Variable, last
from lineagec.inputs.sql.routines.model import DataType, Target
from lineagec.inputs.sql.scope import DECLARE_IT
from lineagec.inputs.sql.temporaries import may_be_temporary
from lineagec.inputs.sql.values import LOST, Column, Relation, Term, Unlisted, Value, distinct, either
from lineagec.model.graph import Node

if TYPE_CHECKING:
    from lineagec.inputs.sql.routines.calls import Program

_LONGEST_CHAIN_OF_TYPES = 10


class LocalTable(Table):
    """SQL reads and writes it as any table, but its lineage is kept in a variable, and not in the graph."""

    def __init__(self, variable: Variable, catalogue: Catalogue, frame: Callable[[], Frame]) -> None:
        root = catalogue.root
        super().__init__(Node(variable.name.text, root, root.resource, catalogue.reporter.start), catalogue)
        self._variable, self._frame = variable, frame
        self.is_local, self.is_made = True, False
        self.formulas: dict[str, Callable[[Relation], Value]] = {}
        """They work out the computed columns, by key, from the rows that it has when it is read."""
        self.added: set[str] = set()
        """The keys of the columns that ALTER has added, which the defining query therefore lacks."""

    def seen_from(self, frame: Frame) -> "LocalTable":
        """Return it for a statement that the SQL reader runs, outside the analysis of any routine."""
        seen = copy(self)
        seen._frame = lambda: frame
        return seen

    def relation(self) -> Relation:
        content = self._frame().read(self._variable)

        def value_of(name: Name) -> Value:
            query = None if name.key in self.added else self.defining_query
            defined = query.value_of(name) if query else None
            return either(list(filter(None, [content.own_field(name), defined])))

        names = self.names() if self.complete else distinct(self.listed)
        columns = [Column(name, content.own_field(name) or Value()) for name in names]
        starred = self.defining_query.unlisted if self.defining_query else ()
        tables = distinct(content.row.tables if content.row else (), *(each.tables for each in starred))
        unlisted = [] if self.complete else [Unlisted(self.node.name, value_of, tables)]
        filters = distinct(content.filters, self.defining_query.filters if self.defining_query else ())
        rows = Relation(columns, unlisted, filters, tables)
        formulas = [each.name and self.formulas.get(each.name.key) for each in columns]
        pairs = zip(columns, formulas, strict=True)
        return replace(rows, columns=[each._replace(value=f(rows)) if f else each for each, f in pairs])

    def feed(self, column: Node, value: Value) -> None:
        frame = self._frame()
        content, value = frame.read(self._variable), stored(value).filtered(frame.guards)
        name = self._catalogue.dialect.stored(column.name)
        earlier = None if frame.overwrites else content.own_field(name)
        content = content.with_field(
            name, either([earlier, value]) if earlier and earlier != Value() else value
        )
        assert content.row is not None
        tables = distinct(
            content.row.tables, (each.table for each in value.sources if not isinstance(each, Symbol))
        )
        content = content._replace(row=replace(content.row, tables=tables))
        frame.write(self._variable, content if frame.updates else content.filtered(value.filters))

    def feed_whole(self, tables: Sequence[Node]) -> None:
        if self.is_made:
            for column in list(self.columns.values()):
                self.feed(column, Value((Term(tuple(tables)),), lost=True))

    def filter_rows(self, filters: Sequence[Node]) -> None:
        frame = self._frame()
        frame.write(self._variable, frame.read(self._variable).filtered([*filters, *frame.guards]))


class Variables:
    def __init__(self, program: "Program", frame: Frame) -> None:
        self.program, self.frame = program, frame
        self.library, self.dialect = program.library, program.catalogue.dialect

    def declare(self, name: Name, data_type: DataType, names: Names | None = None) -> Variable:
        variable = Variable(name, self.fields(data_type))
        if self.library.is_table_type(data_type):
            table = self.make_table(variable)
            for field in variable.fields:
                table.column(field)
            table.complete = table.is_made = True
        (names or self.frame.names).variables[name.key] = variable
        self.frame.own.add(variable)
        self.frame.write(variable, EMPTY)
        return variable

    def make_table(self, variable: Variable) -> LocalTable:
        table = variable.table = LocalTable(variable, self.program.catalogue, lambda: self.program.active[-1])
        return table

    def fields(self, data_type: DataType) -> Sequence[Name]:
        for _ in range(_LONGEST_CHAIN_OF_TYPES):
            if data_type.fields or not data_type.like:
                break
            parts = [part for part in data_type.like if part]
            found = self.variable(parts)
            if found and not found[1]:
                return found[0].names
            may_name_table = data_type.is_row or self.dialect.among("postgres")
            if may_name_table and self.program.defines(data_type.like, self.frame):
                table = self.table(data_type.like)
                return table.names() if table.complete else ()
            if data_type.is_row:
                return ()
            data_type = self._type(parts)
        return data_type.fields

    def _type(self, name: Sequence[Name]) -> DataType:
        package = self.library.package(tuple(name[:-1]), self.frame)
        names = self.program.names_in(package) if package else self.frame.names
        local = (each.types[name[-1].key] for each in names.outwards() if name[-1].key in each.types)
        return next(local, None) or self.library.types.get(name[-1].key, DataType())

    def variable(self, parts: Sequence[Name]) -> tuple[Variable, Sequence[Name]] | None:
        """Return the variable that a dotted name starts with, and the rest of the name."""
        frame, key = self.frame, parts[0].key
        if variable := frame.names.variable(key) or self.program.session_variable(parts[0]):
            return variable, parts[1:]
        for names in frame.names.outwards() if len(parts) > 1 else ():
            if names.label == key and parts[1].key in names.variables:
                return names.variables[parts[1].key], parts[2:]
        for length in range(1, min(len(parts), 3)):
            package = self.library.package(tuple(parts[:length]), frame)
            if package and (variable := self.program.names_in(package).variables.get(parts[length].key)):
                return variable, parts[length + 1 :]
        return None

    def texts(self, parts: Sequence[Name]) -> Sequence[Text]:
        found = self.variable(parts)
        return self.frame.read(found[0]).texts if found and not found[1] else ()

    def table(self, name: QualifiedName) -> Table:
        local = self.local_table(name)
        table = local.stands_for or local.table if isinstance(local, Variable) else local
        return table or self.program.stored_table(name, self.frame)

    def local_table(self, name: QualifiedName) -> Variable | Table | None:
        """Find a table variable, a temporary table, or the rows that fired a trigger."""
        frame, own = self.frame, last(name)
        if not may_be_temporary(name, self.dialect):
            return None
        variable = frame.names.variable(own.key)
        if variable and own.text.startswith("@") and not variable.table and frame.procedure:
            self.make_table(variable).is_made = True  # Its type is not in the input.
        if variable and (variable.table or variable.stands_for):
            return variable
        if own.key in frame.temporaries or own.key in self.library.temporary_names:
            found = frame.temporary(own)
            return found or (None if self.program.defines(name, frame) else self.program.session_table(own))
        return None

    def putter(self, parts: Sequence[Name]) -> Callable[[Content], None] | None:
        return partial(self.put, Target(tuple(parts))) if self.variable(parts) else None

    def assign(self, targets: Sequence[Target], content: Content) -> None:
        if len(targets) < 2:
            for target in targets:
                self.put(target, content)
            return
        row = _spread(content).row
        if row and not row.unlisted and len(row.columns) >= len(targets):
            values = [column.value.filtered(row.filters) for column in row.columns]
        else:
            values = [LOST] * len(targets)
            self._report_misfit(content, len(targets))
        for target, value in zip(targets, values, strict=False):
            self.put(target, Content(value))

    def _report_misfit(self, content: Content, wanted: int) -> None:
        reporter = self.program.catalogue.reporter
        if content.row and not content.row.unlisted:
            reporter.unresolved(f"this gives {counted(len(content.columns), 'value')} to {wanted} variables")
        elif content.row:
            message = (
                f"the columns of `{content.row.unlisted[0].owner}` are not known, so they fill no variables"
            )
            reporter.unresolved(message, hint=DECLARE_IT)
        elif not content.value.lost:
            reporter.unresolved("the columns that fill these variables are not known")

    def put(self, target: Target, content: Content) -> None:
        frame = self.frame
        variable, rest = self.variable(target.parts) or (self._undeclared(target.parts), ())
        content, earlier = content.changed(stored).filtered(frame.guards), frame.read(variable)
        if rest:
            value = content.whole()
            if variable.stands_for:
                self._put_in_row(variable.stands_for, rest[0], value)
            if variable.fields and not earlier.row:  # The fields that stay empty keep their places.
                earlier = Content(
                    row=Relation([Column(name, earlier.field(name)) for name in variable.fields])
                )
            if target.is_element or len(rest) > 1:
                value = either([earlier.field(rest[0]), value])
            frame.write(variable, earlier.with_field(rest[0], value))
            return
        content = _spread(content)
        if content.row and content.is_result:
            content = result_content(content.row, variable.names)._replace(texts=content.texts)
        frame.write(variable, merged([earlier, content]) if target.is_element else content)

    def _put_in_row(self, table: Table, name: Name, value: Value) -> None:
        if table.complete and name.key not in table.columns:
            raise UnreadableError(f"`{table.node.name}` has no column `{name.text}`")
        table.feed(table.column(name), value)

    def _undeclared(self, parts: Sequence[Name]) -> Variable:
        """Such as the name of a prepared statement, or a variable of a package that is not in the input."""
        name = self.dialect.stored(".".join(part.text for part in parts))
        return self.declare(name, DataType(), self.frame.outermost)


def _spread(content: Content) -> Content:
    """A single result that is a record or a struct gives its fields."""
    values = [column.value for column in content.columns] if content.row else [content.value]
    if len(values) != 1 or not values[0].fields or (content.row and content.row.unlisted):
        return content
    return result_content(Relation(values[0].fields, filters=content.row.filters if content.row else ()))
