"""INSERT, UPDATE, DELETE and MERGE."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from sqlglot import exp

from lineagec.inputs.sql.assignments import Assigner
from lineagec.inputs.sql.catalogue import Table
from lineagec.inputs.sql.expressions import Evaluator
from lineagec.inputs.sql.queries import with_ctes
from lineagec.inputs.sql.relations import FromClause, renamed, table_name
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.scope import Scope
from lineagec.inputs.sql.updatable import changed_table
from lineagec.inputs.sql.values import Column, Relation, Value, distinct, side_by_side
from lineagec.model.graph import Node

CHANGES = (exp.Insert, exp.Update, exp.Delete, exp.Merge)


class Writer:
    def __init__(self, evaluator: Evaluator, export: Callable[[str, Relation], None] | None = None) -> None:
        """`export` writes rows to the folder of that name."""
        self._evaluator, self._export = evaluator, export
        self._assigner = Assigner(evaluator)

    def write(self, statement: exp.Expr, outer: Scope | None = None) -> None:
        scope = self._with_ctes(statement, outer or Scope()).inner()
        if isinstance(statement, exp.MultitableInserts):
            self._insert_into_several(statement, scope)
        elif isinstance(statement, CHANGES):
            self._change(statement, scope)

    def rows(self, query: exp.Expr, outer: Scope | None = None) -> Relation:
        """Return the rows of a query, or those that a change returns. Either may change tables in WITH."""
        scope = outer or Scope()
        if isinstance(query, CHANGES):
            return self._change(query, self._with_ctes(query, scope).inner(), is_read=True)
        if _changes_in_with(query):
            scope, query = self._with_ctes(query, scope), query.copy()
            query.set("with_", None)
        return self._evaluator.relation(query, scope)

    def _with_ctes(self, statement: exp.Expr, scope: Scope) -> Scope:
        evaluator = self._evaluator
        if not _changes_in_with(statement):
            return with_ctes(evaluator, statement, scope)
        clause = statement.args["with_"]
        for cte in clause.expressions:
            if isinstance(cte.this, CHANGES):
                alias = cte.args["alias"]
                names = [evaluator.name(each) for each in alias.columns]
                rows = renamed(self.rows(cte.this, scope), names, evaluator, cte)
                scope = Scope(scope, {**scope.ctes, evaluator.name(alias).key: rows})
            else:
                alone = exp.With(expressions=[cte.copy()], recursive=clause.args.get("recursive"))
                scope = with_ctes(evaluator, exp.Select(with_=alone), scope)
        return scope

    def _change(self, statement: exp.Expr, scope: Scope, *, is_read: bool = False) -> Relation:
        """Each kind leaves in the scope what RETURNING can read, and returns the table that it changes."""
        if isinstance(statement, exp.Insert):
            table = self._insert(statement, scope)
        elif isinstance(statement, exp.Update):
            table = self._update(statement, scope)
        elif isinstance(statement, exp.Delete):
            table = self._delete(statement, scope)
        else:
            table = self._merge(statement, scope)
        output = statement.args.get("returning")
        into = output and output.args.get("into")
        if not table or not output or not (into or is_read):
            return Relation()
        if not is_read and not isinstance(into, exp.Schema):
            self._evaluator.reporter.unresolved("what RETURNING writes is not followed", output)
            return Relation()
        rows = self._returned(statement, table, scope)
        if isinstance(into, exp.Schema):
            names = [self._evaluator.name(each) for each in into.expressions]
            self._assigner.put(self._table(into.this, Scope()), names, rows, output)
        return rows

    def _returned(self, statement: exp.Expr, table: Table, scope: Scope) -> Relation:
        evaluator, own = self._evaluator, table.relation()
        if isinstance(statement, exp.Insert):
            target = statement.this.this if isinstance(statement.this, exp.Schema) else statement.this
            scope = scope.inner()
            scope.row = own
            scope.ranges.append(((evaluator.name(target.args.get("alias") or target.this).key,), own))
        for word in ("inserted", "deleted", "old", "new"):
            if not scope.ranges_named([name := evaluator.dialect.name(word, quoted=False)]):
                scope.ranges.append(((name.key,), own))
        parts = [
            scope.row
            if isinstance(each, exp.Star)
            else evaluator.relation(exp.Select(expressions=[each.copy()]), scope)
            for each in statement.args["returning"].expressions
        ]
        return side_by_side(parts, scope.row.filters, (table.node,))

    def _table(self, target: exp.Expr, scope: Scope) -> Table:
        dialect = self._evaluator.dialect
        name = table_name(changed_table(target) if dialect.among("tsql") else target, dialect)
        is_cte = len(name) == 1 and name[0] and name[0].key in scope.ctes
        if is_cte and not isinstance(target.parent, exp.Insert | exp.Schema):
            raise UnreadableError("it writes through a CTE")
        return self._evaluator.find_table(name)

    def _insert(self, insert: exp.Expr, scope: Scope, rows: Relation | None = None) -> Table | None:
        evaluator, target = self._evaluator, insert.this
        if isinstance(target, exp.Directory) and self._export and insert.expression:
            self._export(target.name, evaluator.relation(insert.expression, scope))
            return None
        listed = target.expressions if isinstance(target, exp.Schema) else []
        target = target.this if isinstance(target, exp.Schema) else target
        alias = target.args.get("alias")
        names = [evaluator.name(each) for each in listed or (alias.columns if alias else ())]
        table = self._table(target, scope)
        if rows is None and not insert.expression:
            if insert.args.get("default"):
                return table
            raise UnreadableError("it has no query")
        rows = rows or self.rows(insert.expression, scope)
        rows = rows.with_filters(distinct(rows.filters, scope.row.filters))
        if insert.args.get("by_name"):
            names = [column.name for column in rows.columns if column.name]
        partition = target.args.get("partition") or insert.args.get("partition")
        parts = partition.expressions if partition else []
        fixed = [each for each in parts if isinstance(each, exp.EQ)]
        self._assigner.assign(table, fixed, scope, rows.filters)
        if names:
            names += [
                name for each in parts if each not in fixed and (name := evaluator.name(each)) not in names
            ]
        elif fixed and table.complete:
            taken = {evaluator.name(each.this).key for each in fixed}
            names = [name for name in table.names() if name.key not in taken]
        inserted = self._assigner.put(table, names, rows, insert)
        if (conflict := insert.args.get("conflict")) and conflict.expressions:
            self._upsert(table, target, conflict, inserted, scope)
        return table

    def _upsert(
        self, table: Table, target: exp.Expr, conflict: exp.Expr, new: Relation, outer: Scope
    ) -> None:
        evaluator, scope = self._evaluator, outer.inner()
        is_mysql = bool(conflict.args.get("duplicate"))
        query = conflict.parent.expression if conflict.parent else None
        if is_mysql and isinstance(query, exp.Select):
            FromClause(evaluator, scope).read(query)
        own = table.relation()
        scope.row = side_by_side([scope.row, own])
        excluded = evaluator.dialect.name("excluded", quoted=False)
        given = {column.name.key for column in new.columns if column.name}
        defaults = [Column(name, Value()) for name in table.names() if name.key not in given]
        scope.ranges += [
            ((evaluator.name(target.args.get("alias") or target.this).key,), own),
            ((excluded.key,), Relation([*new.columns, *defaults])),
        ]
        for call in list(conflict.find_all(exp.Anonymous)):
            if call.name.upper() == "VALUES" and call.expressions:  # MySQL's spelling of `excluded.x`.
                call.replace(exp.column(call.expressions[0].name, excluded.text))
        filters = [new.filters, evaluator.influences(conflict.args.get("where"), scope)]
        for key in conflict.args.get("conflict_keys") or ():
            filters += [
                evaluator.influences(key, each) for each in (Scope(row=own), Scope(row=scope.ranges[-1][1]))
            ]
        self._assigner.assign(table, conflict.expressions, scope, distinct(*filters))

    def _insert_into_several(self, statement: exp.Expr, scope: Scope) -> None:
        source = statement.args["source"]
        if not statement.args.get("kind"):  # Hive's FROM, which serves each SELECT after it.
            for insert in statement.expressions:
                if not isinstance(insert.expression, exp.Select) or insert.expression.args.get("from_"):
                    raise UnreadableError("the parser does not know this form of it")
                branch = insert.copy()
                branch.expression.set("from_", exp.From(this=source.copy()))
                self._insert(branch, scope)
            return
        rows = self._evaluator.relation(source, scope)
        conditions = [
            self._evaluator.influences(each.expression, Scope(row=rows)) for each in statement.expressions
        ]
        scope.row = rows.with_filters(distinct(rows.filters, *conditions))
        for branch in statement.expressions:
            self._insert(branch.this, scope, None if branch.this.expression else rows)

    def _delete(self, delete: exp.Expr, scope: Scope) -> Table:
        """MySQL and T-SQL name the tables to delete from, and then join them with the others."""
        evaluator, named = self._evaluator, delete.args.get("tables") or []
        items = [*filter(None, [delete.this]), *(delete.args.get("using") or ())]
        if not named and evaluator.dialect.among("mysql") and len(items) > 1:
            named, items = _joined(items[0]), items[1:]
        joined = [each for item in items for each in _joined(item)]
        targets = [self._namesake(each, joined) or each for each in named] or items[:1]
        apart = [each for each in targets if not any(each is other for other in joined)]
        for item in [*apart, *items]:
            FromClause(evaluator, scope).add(item)
        filters = self._row_filters(delete, scope)
        scope.row = scope.row.with_filters(filters)
        tables = [self._table(each, scope) for each in targets]
        for table in tables:
            if any(each.table is not table.node for each in filters):
                table.filter_rows(filters)
        return tables[0]

    def _update(self, update: exp.Expr, scope: Scope) -> Table:
        evaluator, target = self._evaluator, update.this
        clause = update.args.get("from_")
        twin = self._twin_in_from(target, clause) if clause else None
        items = FromClause(evaluator, scope)
        if twin is None:
            items.add(target)
        items.read(update)
        filters = self._row_filters(update, scope)
        candidates = [twin or target, *(join.this for join in target.args.get("joins") or ())]
        for assignment in update.expressions:
            self._assigner.assign(
                self._assigned_table(assignment, candidates, scope), [assignment], scope, filters
            )
        scope.row = scope.row.with_filters(filters)
        return self._table(candidates[0], scope)

    def _row_filters(self, change: exp.Expr, scope: Scope) -> tuple[Node, ...]:
        """Return the columns that choose the rows of an UPDATE or a DELETE."""
        influences, clauses = self._evaluator.influences, change.args
        order = influences(clauses.get("order"), scope) if clauses.get("limit") else ()
        return distinct(scope.row.filters, influences(clauses.get("where"), scope), order)

    def _twin_in_from(self, target: exp.Expr, clause: exp.Expr) -> exp.Expr | None:
        """T-SQL names the updated table in FROM again, and may call it by that alias."""
        evaluator = self._evaluator
        if not evaluator.dialect.among("tsql", "teradata", "redshift") or target.alias:
            return None
        return self._namesake(target, _joined(clause.this))

    def _namesake(self, target: exp.Expr, items: Sequence[exp.Expr]) -> exp.Expr | None:
        evaluator = self._evaluator
        key = evaluator.name(target.this).key
        for item in items:
            if not target.text("db") and item.alias and evaluator.name(item.args["alias"]).key == key:
                return item
        tables = [
            item for item in items if isinstance(item, exp.Table) and evaluator.name(item.this).key == key
        ]
        same = [
            item for item in tables if self._table(item, Scope()).node is self._table(target, Scope()).node
        ]
        return next((item for item in same if not item.alias or len(same) == 1), None)

    def _assigned_table(self, assignment: exp.Expr, candidates: Sequence[exp.Expr], scope: Scope) -> Table:
        """MySQL may set the columns of any table that is joined."""
        column, name = assignment.this, self._evaluator.name
        if len(candidates) > 1 and isinstance(column, exp.Column):
            if qualifier := column.args.get("table"):
                key = name(qualifier).key
                candidates = [each for each in candidates if name(each.args.get("alias") or each).key == key]
            else:
                tables = [
                    (each, self._table(each, scope)) for each in candidates if isinstance(each, exp.Table)
                ]
                sure = [
                    each for each, table in tables if table.complete and name(column).key in table.columns
                ]
                candidates = sure or [each for each, table in tables if not table.complete]
        if len(candidates) != 1:
            raise UnreadableError(f"which table's `{column.name}` it sets is not known")
        return self._table(candidates[0], scope)

    def _merge(self, merge: exp.Expr, scope: Scope) -> Table:
        evaluator, table = self._evaluator, self._table(merge.this, scope)
        incoming = scope.inner()
        incoming.outer = None
        FromClause(evaluator, incoming).add(merge.args["using"])
        FromClause(evaluator, scope).add(merge.this)
        own = replace(scope, ranges=list(scope.ranges))
        scope.row = side_by_side([scope.row, incoming.row])
        scope.ranges += incoming.ranges
        filters = distinct(incoming.row.filters, evaluator.influences(merge.args.get("on"), scope))
        for key in merge.args.get("using_cond") or ():
            column = exp.column(evaluator.name(key).text, quoted=True)
            filters = distinct(filters, *(evaluator.influences(column, side) for side in (own, incoming)))
        branches = [
            (when, scope if when.args.get("matched") else own if when.args.get("source") else incoming)
            for when in merge.args["whens"].expressions
        ]
        # The conditions of the other branches take rows away from each.
        filters = distinct(
            filters, *(evaluator.influences(when.args.get("condition"), s) for when, s in branches)
        )
        for when, visible in branches:
            action = when.args["then"]
            if isinstance(action, exp.Insert | exp.Update):
                deciding = distinct(filters, evaluator.influences(action.args.get("where"), visible))
                self._merge_action(table, action, visible, incoming.row.with_filters(deciding))
            elif action.name.upper() == "DELETE":
                table.filter_rows(filters)
        scope.row = scope.row.with_filters(filters)
        return table

    def _merge_action(self, table: Table, action: exp.Expr, scope: Scope, source: Relation) -> None:
        if isinstance(action, exp.Update) and action.expressions and not action.expressions[0].is_star:
            self._assigner.assign(table, action.expressions, scope, source.filters)
        elif action.expression:
            names = [self._evaluator.name(each) for each in action.this.expressions] if action.this else []
            cells = action.expression.expressions or [action.expression]
            columns = [Column(None, self._evaluator.value(cell, scope)) for cell in cells]
            self._assigner.put(table, names, Relation(columns, (), source.filters, source.tables), action)
        else:
            self._merge_whole_row(table, action, source)

    def _merge_whole_row(self, table: Table, action: exp.Expr, source: Relation) -> None:
        """sqlglot takes the DEFAULT of DEFAULT VALUES, and DuckDB's BY NAME, for a list of columns."""
        star, words = action.find(exp.Star), {each.name.upper() for each in action.find_all(exp.Identifier)}
        if star or words == {"BY", "NAME"}:
            dropped = {self._evaluator.name(each).key for each in (star and star.args.get("except_")) or ()}
            shared = [
                c
                for c in source.columns
                if c.name
                and c.name.key not in dropped
                and (not table.complete or c.name.key in table.columns)
            ]
            self._assigner.put(
                table, [c.name for c in shared if c.name], replace(source, columns=shared), action
            )
        elif words == {"DEFAULT"}:
            table.number_rows(())
        else:
            self._assigner.put(table, [], source, action)


def _changes_in_with(statement: exp.Expr) -> bool:
    clause = statement.args.get("with_")
    return bool(clause and any(isinstance(cte.this, CHANGES) for cte in clause.expressions))


def _joined(item: exp.Expr) -> list[exp.Expr]:
    return [item, *(join.this for join in item.args.get("joins") or ())]
