"""Giving values to a table's columns: by name as SET does, or by position as INSERT does."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from lineagec.diagnostics.problems import Nearest
from lineagec.diagnostics.wording import counted
from lineagec.inputs.sql.catalogue import Table
from lineagec.inputs.sql.dialects import Name
from lineagec.inputs.sql.expressions import Evaluator
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.scope import DECLARE_IT, Scope
from lineagec.inputs.sql.stored_structs import shares
from lineagec.inputs.sql.updatable import report_if_view
from lineagec.inputs.sql.values import LOST, Column, Relation, Value, distinct
from lineagec.model.graph import Node


class Assigner:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator, self._report = evaluator, evaluator.reporter.unresolved

    def assign(
        self, table: Table, assignments: Sequence[exp.Expr], scope: Scope, filters: Sequence[Node]
    ) -> None:
        evaluator = self._evaluator
        report_if_view(table, evaluator.reporter)
        for assignment in assignments:
            if not isinstance(assignment, exp.EQ):
                raise UnreadableError("SET holds something that is not an assignment")
            left, right = assignment.this, assignment.expression
            if not isinstance(left, exp.Tuple):
                self._assign_one(table, left, evaluator.value(right, scope).filtered(filters), scope)
                continue
            if isinstance(right, exp.Query):
                row = evaluator.relation(right, scope)
            else:
                row = Relation([Column(None, evaluator.value(each, scope)) for each in right.expressions])
            names = [self._assigned_path(table, each, scope)[0] for each in left.expressions]
            self._feed_by_position(table, names, row.with_filters(distinct(row.filters, filters)), left)

    def _assign_one(self, table: Table, target: exp.Expr, value: Value, scope: Scope) -> None:
        """The target may be a part of a column, as in `SET dims.h = ...` and `SET tags[n] = ...`."""
        for index in (each for subscript in target.find_all(exp.Bracket) for each in subscript.expressions):
            value = value.filtered(self._evaluator.influences(index, scope))
        name, *fields = self._assigned_path(table, target, scope)
        if fields and (column := table.columns.get(name.key)):
            for part, share in shares(table.structs.value(column).part(fields, lambda: None), value):
                table.feed(part, share)
        else:
            self._feed(table, name, value, target)

    def _assigned_path(self, table: Table, target: exp.Expr, scope: Scope) -> list[Name]:
        """Return the name of the column, and then those of its fields."""
        evaluator, dialect = self._evaluator, self._evaluator.dialect
        while isinstance(target, exp.Bracket | exp.Dot):
            target = target.this
        names = list(map(evaluator.name, target.parts if isinstance(target, exp.Column) else [target]))
        # In T-SQL, the table keeps its name although FROM gives it an alias.
        is_own = dialect.among("tsql") and names[0].key == dialect.stored(table.node.name).key
        if len(names) > 1 and (is_own or scope.ranges_named(names[:1])):
            del names[0]
        may_have_fields = dialect.has_structs or dialect.among("postgres", "oracle")
        has_schema = any(scope.ranges_named([name]) for name in names[:-1])
        return names if names[0].key in table.columns or (may_have_fields and not has_schema) else names[-1:]

    def put(self, table: Table, names: Sequence[Name], rows: Relation, at: exp.Expr) -> Relation:
        """Add rows, and return what each column was given."""
        report_if_view(table, self._evaluator.reporter)
        given = self._feed_by_position(table, names, rows, at)
        table.number_rows([column.name for column in given.columns if column.name])
        return given

    def _feed_by_position(
        self, table: Table, names: Sequence[Name], rows: Relation, at: exp.Expr
    ) -> Relation:
        label = f"`{table.node.name}`"
        if not names and table.complete and table.ordered:
            names = [name for name in table.names() if table.columns[name.key] not in table.automatic]
            if self._evaluator.dialect.among("postgres", "redshift"):  # The rest get their defaults.
                names = names[: len(rows.columns) or None]
        if rows.unlisted:
            reason, hint = f"the columns of `{rows.unlisted[0].owner}` are not known", DECLARE_IT
        elif not names:
            reason, hint = f"the order of the columns of {label} is not known", f"list them, or {DECLARE_IT}"
        elif len(names) != len(rows.columns):
            given = counted(len(rows.columns), "value")
            reason, hint = f"this gives {given} to {counted(len(names), 'column')} of {label}", None
        else:
            columns = [column._replace(name=name) for name, column in zip(names, rows.columns, strict=True)]
            for name, column in zip(names, columns, strict=True):
                self._feed(table, name, column.value.filtered(rows.filters), at)
            return replace(rows, columns=columns)
        self._report(f"{reason}, so only the tables are linked", at, hint)
        table.feed_whole(rows.tables)
        return Relation([Column(name, LOST) for name in names or table.names()])

    def _feed(self, table: Table, name: Name, value: Value, at: exp.Expr) -> None:
        if table.complete and name.key not in table.columns:
            hint = Nearest(name.text, lambda: [each.text for each in table.names()])
            self._report(f"`{table.node.name}` has no column `{name.text}`", at, hint)
        else:
            table.feed(table.column(name, origin=value.origin), value)
