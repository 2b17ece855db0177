"""The tables that the scripts leave, each with the columns that it had at every statement."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import partial

from lineagec.diagnostics.codes import Code
from lineagec.inputs.sql.catalogue import Catalogue, Table
from lineagec.inputs.sql.changes import Alteration, ColumnChange
from lineagec.inputs.sql.dialects import Name
from lineagec.inputs.sql.dropped import bypassed
from lineagec.inputs.sql.history import History, Life
from lineagec.inputs.sql.outlines import columns_in
from lineagec.inputs.sql.sessions import Path, Statement
from lineagec.model.graph import Node


class Schema:
    def __init__(self, catalogue: Catalogue, history: History, lives: Sequence[Life]) -> None:
        self._catalogue, self._history = catalogue, history
        self.paths = {life: self._place(life) for life in lives}
        """Where each is in the graph. None for one that is dropped, and so is left out."""
        self._tables: dict[Life, Table] = {}
        self._changes: dict[Life, _ColumnChanges] = {}
        self._earlier: dict[Life, list[tuple[int, Table]]] = {}
        """Each table as it was before each run of ALTERs, with the time of the last in that run."""

    def _place(self, life: Life) -> Path | None:
        exists, is_free = self._catalogue.exists, self._history.last(life.path) is None
        if life.definitions and life.ended_by:
            # A staging table that something else fills is where the routes through it start.
            is_start = not life.is_written and life.ended_by.file is life.definitions[0].file
            is_read = any(each is None or (each.is_written and not each.ended_by) for each in life.readers)
            return life.path if is_free and ((is_start and is_read) or exists(life.path)) else None
        if life.definitions or life.named_by is None:
            return life.path
        is_vacated = self._history.last(life.first_path) is None
        if life.ended_by:
            return life.first_path if is_vacated else None
        if is_vacated and exists(life.first_path) and not exists(life.path):
            message = f"the project declares `{life.first_path[-1].text}`, so it keeps that name"
            hint = "rename it there with `lineagec mv`"
            self._catalogue.sink.problems.add(
                Code.UNRESOLVED_LINEAGE, life.named_by.start, message, hint=hint
            )
            return life.first_path
        return life.path

    def table(self, life: Life) -> Table:
        """Return the table in its latest state."""
        if life not in self._tables:
            catalogue, path = self._catalogue, self.paths[life]
            table = catalogue.completed_table(path) if path else catalogue.dropped_table(life.path)
            if not life.definitions and not table.columns and catalogue.exists(life.first_path):
                model = catalogue.table(life.first_path)
                for name in model.names() if model.complete else ():
                    table.column(name)
                table.complete = model.complete
            if path and not (life.definitions or life.alterations or table.node.children):
                self._take_listed_columns(table)
            if life.alterations:
                changes = self._changes[life] = _ColumnChanges(life.alterations)
                table.last_name = partial(changes.last_name, 0) if changes else None
            self._tables[life] = table
        return self._tables[life]

    def _take_listed_columns(self, table: Table) -> None:
        """Events do not say whether a name is quoted, so one in mixed case leaves the table open."""
        sink, dialect = self._catalogue.sink, self._catalogue.dialect
        columns = sink.listed_columns(table.node)
        is_mixed = any(name not in (name.lower(), name.upper()) for name, _, _ in columns)
        if columns and (dialect.ignores_case or not is_mixed):
            for name, datatype, description in columns:
                table.column(dialect.name(name, quoted=False), datatype, description)
            table.complete = True
            sink.open_tables.discard(table.node)

    def table_at(self, life: Life, statement: Statement) -> Table:
        """A statement that comes before the table has its name sees the last state."""
        table, earlier = self.table(life), self._earlier.get(life)
        if not earlier or (life.definitions and statement.time < life.definitions[0].time):
            return table
        index = bisect_left(earlier, statement.time, key=lambda each: each[0])
        if index == len(earlier) or self._names_later_column(statement, earlier[index][1], table):
            return table
        return earlier[index][1]

    def _names_later_column(self, statement: Statement, then: Table, last: Table) -> bool:
        """If it names a column that nothing has yet, the files do not run in this order."""
        later = (
            columns_in(statement.content, self._catalogue.dialect) & last.columns.keys() - then.columns.keys()
        )
        for life in self._history.read_by(statement) if later else ():
            if (other := self._tables.get(life)) and other is not last:
                later -= other.columns.keys()
        return bool(later)

    def alter(self, life: Life, statement: Statement, compute: Callable[[Table], None]) -> None:
        """The alterations of one table must come in their order, after its definitions."""
        assert isinstance(statement.content, Alteration)
        table, changes = self.table(life), statement.content.changes
        earlier = self._earlier.setdefault(life, [])
        if earlier and earlier[-1][0] == statement.time - 1:  # No statement sees the state between the two.
            earlier[-1] = statement.time, earlier[-1][1]
        else:
            earlier.append((statement.time, table.snapshot()))
        every = self._changes[life]
        for done, change in enumerate(changes, every.before[statement.time] + 1):
            table.last_name = partial(every.last_name, done)
            self._change(table, change, statement)
        compute(table)
        table.end_definition()

    def _change(self, table: Table, change: ColumnChange, statement: Statement) -> None:
        old, new, moves, after = change
        node = table.columns.get(old.key) if old else None
        sink = self._catalogue.sink
        is_declared = node and not table.defined_at and sink.is_declared(node)
        if old and is_declared and change.ends_name and not sink.is_closed(table.node):
            message = f"the project declares `{old.text}` of `{table.node.name}`, so it stays as it is there"
            self._catalogue.reporter.unresolved(message)
        if old and new is None:
            table.drop(old)
        elif old and new and node:
            table.rename(old, new.name)
        elif old and new and table.complete and new.name.key not in table.columns:
            self._catalogue.reporter.unresolved(f"`{table.node.name}` has no column `{old.text}`")
            return
        if new:
            origin = statement.file.start + new.offset
            table.restate(
                table.column(new.name, new.datatype, origin=origin), new.datatype, new.description, origin
            )
            if moves:
                table.move(new.name, after)

    def bypass_dropped(self) -> None:
        """Take what is not in the graph out of the flows."""
        catalogue = self._catalogue
        if not catalogue.dropped:
            return
        heirs: dict[Node, Node] = {}
        for life, table in self._tables.items():
            later = self._history.last(life.first_path) or life.successor
            if self.paths[life] is None and later and (heir := self._tables.get(later)):
                heirs[table.node] = heir.node
                for name in table.names():
                    if name.key in heir.columns:
                        heirs[table.columns[name.key]] = heir.columns[name.key]
        dropped = {node for each in catalogue.dropped for node in each.walk()}
        catalogue.sink.flows[:] = bypassed(catalogue.sink.flows, dropped, heirs)


class _ColumnChanges:
    """All that the ALTERs of one table do, in order. A folder of migrations may have thousands."""

    def __init__(self, alterations: Sequence[Statement]) -> None:
        self._changes: list[ColumnChange] = []
        self.before: dict[int, int] = {}
        """By the time of a statement, how many changes come before its own."""
        for statement in alterations:
            assert isinstance(statement.content, Alteration)
            self.before.setdefault(statement.time, len(self._changes))
            self._changes += statement.content.changes
        self._positions: dict[str, list[int]] = {}
        """Those of the changes that find a column by this name."""
        for position, change in enumerate(self._changes):
            if change.old:
                self._positions.setdefault(change.old.key, []).append(position)

    def __len__(self) -> int:
        return len(self._changes)

    def last_name(self, done: int, name: Name) -> Name | None:
        """Follow the column that has this name once so many changes are done. None if it is dropped."""
        while (positions := self._positions.get(name.key)) and positions[-1] >= done:
            position = positions[bisect_left(positions, done)]
            if (new := self._changes[position].new) is None:
                return None
            name, done = new.name, position + 1
        return name
