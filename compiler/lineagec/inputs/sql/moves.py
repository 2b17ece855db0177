"""The lineage of rows that move as they are: from a file, to a file, or from one table to its like."""

from collections.abc import Sequence
from dataclasses import replace

from lineagec.inputs.sql.catalogue import Table
from lineagec.inputs.sql.ddl import Parsed
from lineagec.inputs.sql.definitions import evaluator_at
from lineagec.inputs.sql.expressions import Evaluator
from lineagec.inputs.sql.loads import Export, Files, Load, Upload
from lineagec.inputs.sql.locations import Location
from lineagec.inputs.sql.scope import Resolver
from lineagec.inputs.sql.values import Column, Relation
from lineagec.inputs.sql.writes import Writer
from lineagec.model.graph import Node
from lineagec.model.origin import Origin


class Mover:
    def __init__(self, evaluator: Evaluator, files: Files, file_start: Origin) -> None:
        self._evaluator, self._files, self._file_start = evaluator, files, file_start
        self._start = evaluator.reporter.start

    def transfer(self, source: Table, target: Table) -> None:
        """Columns pair up by name. If neither table lists its columns, only the tables are linked."""
        if not source.complete and not target.complete:
            target.feed_whole([source.node])
            return
        for name in (source if source.complete else target).names():
            if target.complete and name.key not in target.columns:
                self._evaluator.reporter.unresolved(f"`{target.node.name}` has no column `{name.text}`")
            else:
                value = source.structs.value(source.column(name))
                target.feed(target.column(name, like=value), value)

    def copy(self, statement: Load | Export | Upload) -> None:
        evaluator = self._evaluator
        if isinstance(statement, Upload):
            source, target = self._nodes(statement)
            self._files.table(target).feed_whole([source])
        elif isinstance(statement, Load):
            evaluator.find_table(statement.name).feed_whole(self._nodes(statement.files))
        elif isinstance(statement.rows, Parsed):
            inside = evaluator_at(evaluator, self._file_start + statement.rows.offset)
            self._export(Writer(inside).rows(statement.rows.tree), statement.files)
        elif statement.columns:
            table = evaluator.find_table(statement.rows)
            rows, resolver = table.relation(), Resolver(evaluator.reporter, None)
            owner = f"`{table.node.name}`"
            columns = [Column(name, resolver.within(rows, name, owner)) for name in statement.columns]
            self._export(replace(rows, columns=columns, unlisted=()), statement.files)
        else:
            self.keep_in(evaluator.find_table(statement.rows), statement.files, is_written=True)

    def keep_in(self, table: Table, files: Sequence[Location], *, is_written: bool) -> None:
        """The files hold the table's rows. They are its source, unless the scripts write those rows."""
        for node in self._nodes(files):
            if is_written:
                self._files.table(node).feed_whole([table.node])
            else:
                table.feed_whole([node])

    def export_to(self, path: str, rows: Relation) -> None:
        self._export(rows, [Location(path)])

    def _export(self, rows: Relation, files: Sequence[Location]) -> None:
        """The file gets a column for each result that has a name. Any other result feeds it as a whole."""
        for file in map(self._files.table, self._nodes(files)):
            file.feed_whole([node for each in rows.unlisted for node in each.tables])
            for name, value, *_ in rows.columns:
                if name and (not file.complete or name.key in file.columns):
                    file.feed(file.column(name, origin=value.origin), value.filtered(rows.filters))
                elif value.sources:
                    file.feed(file.node, value.filtered(rows.filters))
                else:
                    file.feed_whole(rows.tables)

    def _nodes(self, files: Sequence[Location]) -> list[Node]:
        return [self._files.node(each, self._start) for each in files]
