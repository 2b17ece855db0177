"""FROM: tables, subqueries, table functions and pivots, and the joins between them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from sqlglot import exp

from lineagec.inputs.sql.cursor import QualifiedName
from lineagec.inputs.sql.dialects import Dialect, Name
from lineagec.inputs.sql.expressions import Evaluator
from lineagec.inputs.sql.parsing import name_of, sql_of
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.scope import DECLARE_IT, Resolver, Scope
from lineagec.inputs.sql.table_functions import TableFunction, elements_of
from lineagec.inputs.sql.values import LOST, Column, Relation, Unlisted, Value, computed, distinct, either
from lineagec.model.graph import Node


def table_name(table: exp.Expr, dialect: Dialect) -> QualifiedName:
    if not _is_named(table):
        raise UnreadableError(f"`{sql_of(table, dialect)[:40]}` stands where a table's name should")
    parts = [name_of(part, dialect) for part in table.parts] if isinstance(table, exp.Table) else []
    return (
        (parts[0], None, *parts[1:]) if table.args.get("catalog") and not table.args.get("db") else (*parts,)
    )


def _is_named(table: exp.Expr) -> bool:
    name = table.this.expression if isinstance(table.this, exp.Dot) else table.this
    return isinstance(table, exp.Table) and isinstance(name, exp.Identifier | exp.Parameter)


def renamed(relation: Relation, names: Sequence[Name], evaluator: Evaluator, at: exp.Expr) -> Relation:
    """With the names that an alias gives its first columns."""
    if not names:
        return relation
    if relation.unlisted:
        message = f"the columns of `{relation.unlisted[0].owner}` are not known, so they cannot be renamed"
        evaluator.reporter.unresolved(message, at, DECLARE_IT)
        return replace(relation, columns=[Column(name, LOST) for name in names], unlisted=())
    first = [column._replace(name=name) for column, name in zip(relation.columns, names, strict=False)]
    return replace(relation, columns=[*first, *relation.columns[len(first) :]])


class FromClause:
    """Adds items to a scope, one after another."""

    def __init__(self, evaluator: Evaluator, scope: Scope) -> None:
        self._evaluator, self._scope = evaluator, scope
        self._dialect = evaluator.dialect

    def read(self, statement: exp.Expr) -> None:
        if clause := statement.args.get("from_"):
            self.add(clause.this)
        self._add_joins(statement)

    def add(self, item: exp.Expr, join: exp.Join | None = None) -> None:
        self._join(self._item(item), join)
        self._add_joins(item)

    def _add_joins(self, holder: exp.Expr) -> None:
        for join in holder.args.get("joins") or ():
            if join.kind == "ARRAY":
                self._array_join(join)
            else:
                self.add(join.this, join)
        for lateral in holder.args.get("laterals") or ():
            self.add(lateral)

    def _item(self, item: exp.Expr) -> Relation:
        alias = item.args.get("alias")
        if alias and not isinstance(alias, exp.TableAlias):
            raise UnreadableError("an expression stands where a table should")
        names = [self._evaluator.name(each) for each in alias.columns] if alias else []
        path: Sequence[Name] = ()
        inner = item.this if isinstance(item, exp.Lateral) else item
        if _is_named(inner):
            relation, path = self._named(inner)
        elif isinstance(inner, exp.Subquery) and _holds_joins(inner):
            nested = Scope(self._scope.outer, self._scope.ctes)
            FromClause(self._evaluator, nested).add(inner.this)
            self._scope.ranges += nested.ranges
            relation = nested.row
        elif isinstance(inner, exp.Query | exp.Values):
            sees_siblings = isinstance(item, exp.Lateral | exp.Values) or self._dialect.among("duckdb")
            beside = self._scope if sees_siblings else Scope(self._scope.outer, self._scope.ctes)
            if not isinstance(item, exp.Lateral | exp.Values):  # DuckDB's are lateral if they need to be.
                beside = replace(beside, row=replace(beside.row, unlisted=()))
            relation = self._evaluator.relation(
                inner.this if isinstance(inner, exp.Subquery) else inner, beside
            )
        elif (outside := self._evaluator.outside) and (
            rows := outside.rows(self._evaluator, item, self._scope)
        ):
            relation = rows
        else:
            relation, names = TableFunction(item, self._evaluator, self._scope).relation(names), []
        relation = renamed(relation, names, self._evaluator, item)
        for pivot in item.args.get("pivots") or ():
            relation, alias = pivoted(relation, pivot, self._evaluator), pivot.args.get("alias") or alias
        if not isinstance(inner, exp.Query) and any(
            each.hidden and each.value.fields for each in relation.columns
        ):
            return relation  # Its alias names a struct, and is found as a column.
        if alias and alias.this:
            path = [self._evaluator.name(alias.this)]
        elif isinstance(item, exp.Unnest) and relation.columns and relation.columns[0].name:
            path = [relation.columns[0].name]
        if path:
            relation = relation.owned_by(path[-1].text)
            self._scope.ranges.append((tuple(name.key for name in path), relation))
        return relation

    def _named(self, item: exp.Expr) -> tuple[Relation, Sequence[Name]]:
        name = table_name(item, self._dialect)
        parts = [part for part in name if part]
        if len(parts) == 1 and parts[0].key in self._scope.ctes:
            return self._scope.ctes[parts[0].key], parts
        if parts[-1].text.upper() in ("DUAL", "SYSDUMMY1"):
            return Relation(), parts
        has_arrays = self._dialect.among("bigquery", "redshift")
        if (
            has_arrays
            and len(parts) > 1
            and (self._scope.ranges_named(parts[:1]) or self._is_struct(parts[0]))
        ):
            return self._array(item, parts), parts[-1:]
        is_wildcard = self._dialect.among("bigquery") and parts[-1].text.endswith("*")
        if is_wildcard and (tables := self._evaluator.tables_like(name)):
            return _stacked([each.relation() for each in tables], parts[-1].text), parts
        table = self._evaluator.find_table(name)
        stored = table.qualifiers()
        return table.relation(), [*stored[: max(len(stored) + 1 - len(parts), 0)], *parts]

    def _is_struct(self, name: Name) -> bool:
        return any(column.value.fields for each in self._scope.outwards() for column in each.row.named(name))

    def _array(self, item: exp.Expr, parts: Sequence[Name]) -> Relation:
        """As in `FROM cart, cart.items AS item`."""
        value = Resolver(self._evaluator.reporter, item).resolve(parts, self._scope, has_structs=True)
        name = self._evaluator.name(item.args.get("alias") or item.this)
        if fields := value.element.fields:
            return Relation([*fields, Column(name, value.element, hidden=True)], filters=value.influences)
        return Relation([Column(name, value)], [Unlisted(name.text, lambda _: value)])

    def _array_join(self, join: exp.Join) -> None:
        """In ClickHouse an element takes the place of its array, unless it has a name of its own."""
        row, elements = self._scope.row, {}
        for each in [join.this, *join.expressions]:
            if not isinstance(each, exp.Alias | exp.Column):
                raise UnreadableError("an array of its ARRAY JOIN has no name")
            name = self._evaluator.name(each.args.get("alias") or each)
            element = elements_of(
                self._evaluator.value(each, self._scope),
                f"ARRAY JOIN {sql_of(each.unalias(), self._dialect)}",
            )
            elements[name.key] = Column(name, element, hidden=isinstance(each, exp.Alias))
        filters = distinct(row.filters, Relation(list(elements.values())).influences)
        columns = [elements.pop(each.name.key, each) if each.name else each for each in row.columns]
        self._scope.row = replace(row, columns=[*columns, *elements.values()], filters=filters)

    def _join(self, right: Relation, join: exp.Join | None) -> None:
        scope, left = self._scope, self._scope.row
        shared, filters = self._shared(left, right, join) if join else ({}, ())
        if self._dialect.among("sqlite", "duckdb"):  # These leave a shared column where the left side has it.
            columns = [shared.get(each.name.key, each) if each.name else each for each in left.columns]
            columns += [each for each in shared.values() if each.name and not left.named(each.name)]
        else:
            columns = [*shared.values(), *_without(left.columns, shared)]
        scope.row = Relation(
            [*columns, *_without(right.columns, shared)],
            [*left.unlisted, *right.unlisted],
            distinct(left.filters, right.filters, filters),
            distinct(left.tables, right.tables),
        )
        if join:
            conditions = (
                self._evaluator.influences(join.args.get(key), scope) for key in ("on", "match_condition")
            )
            filters = distinct(scope.row.filters, *conditions)
            scope.row = (left if join.kind in ("SEMI", "ANTI") else scope.row).with_filters(filters)

    def _using(self, left: Relation, right: Relation, join: exp.Join) -> list[Name]:
        if join.method == "NATURAL":
            return [column.name for column in left.columns if column.name and right.named(column.name)]
        return [self._evaluator.name(each) for each in join.args.get("using") or ()]

    def _shared(
        self, left: Relation, right: Relation, join: exp.Join
    ) -> tuple[dict[str, Column], tuple[Node, ...]]:
        """The columns that USING or NATURAL merges, and the stored columns that it compares."""
        if join.method == "NATURAL" and (unlisted := [*left.unlisted, *right.unlisted]):
            message = f"the columns of `{unlisted[0].owner}` are not known, so neither are those of this join"
            self._evaluator.reporter.unresolved(message, join, DECLARE_IT)
        resolver = Resolver(self._evaluator.reporter, join)
        shared, compared = {}, []
        for name in self._using(left, right, join):
            sides = [resolver.within(side, name, "one side of this join") for side in (left, right)]
            value = {"RIGHT": sides[1], "FULL": either(sides)}.get(join.side, sides[0])
            shared[name.key] = Column(name, value, "the join")
            compared += sides
        return shared, either(compared).influences


def _stacked(relations: Sequence[Relation], owner: str) -> Relation:
    """The rows of all the tables that a wildcard reads, lined up by the names of their columns."""

    def value_of(name: Name) -> Value:
        return either([value for each in relations if (value := each.value_of(name)) is not None])

    names = {column.name.key: column.name for each in relations for column in each.columns if column.name}
    tables = distinct(*(each.tables for each in relations))
    unlisted = [Unlisted(owner, value_of, tables)] if any(each.unlisted for each in relations) else []
    return Relation([Column(name, value_of(name)) for name in names.values()], unlisted, tables=tables)


def _holds_joins(subquery: exp.Subquery) -> bool:
    """Whether its brackets group items of FROM, and not a query."""
    inner = subquery.this
    return isinstance(inner, exp.Table) or (
        isinstance(inner, exp.Subquery)
        and bool(inner.alias or inner.args.get("joins") or _holds_joins(inner))
    )


def _without(columns: Sequence[Column], keys: Collection[str]) -> Sequence[Column]:
    return [each for each in columns if not each.name or each.name.key not in keys] if keys else columns


def pivoted(relation: Relation, pivot: exp.Expr, evaluator: Evaluator) -> Relation:
    fields = pivot.args.get("fields") or []
    if relation.unlisted or len(fields) != 1 or not isinstance(fields[0], exp.In):
        raise UnreadableError("the columns of its pivot cannot be worked out")
    turn = _unpivot if pivot.args.get("unpivot") else _pivot
    used, made = turn(pivot, fields[0], Scope(row=relation), evaluator)
    keys = {evaluator.name(column).key for each in used for column in each.find_all(exp.Column)}
    kept = Relation(_without(relation.columns, keys))
    # A pivot groups by the columns that it keeps, and an unpivot drops the rows where a value is NULL.
    deciding = (Relation(made) if turn is _unpivot else kept).influences
    turned = replace(relation, columns=[*kept.columns, *made], filters=distinct(relation.filters, deciding))
    alias = pivot.args.get("alias")
    return renamed(
        turned, [evaluator.name(each) for each in alias.columns] if alias else [], evaluator, pivot
    )


def _pivot(
    pivot: exp.Expr, field: exp.In, scope: Scope, evaluator: Evaluator
) -> tuple[list[exp.Expr], list[Column]]:
    names, aggregates = pivot.args.get("columns") or [], pivot.expressions
    if not aggregates or not names or field.find(exp.PivotAny, exp.Query):
        raise UnreadableError("the columns of its pivot depend on the data")
    chooser = evaluator.influences(field.this, scope)
    values = [evaluator.value(each, scope).filtered(chooser) for each in aggregates]
    made = [Column(evaluator.name(name), values[index % len(values)]) for index, name in enumerate(names)]
    return [field.this, *aggregates], made


def _unpivot(
    pivot: exp.Expr, field: exp.In, scope: Scope, evaluator: Evaluator
) -> tuple[list[exp.Expr], list[Column]]:
    if len(pivot.expressions) != 1 or pivot.find(exp.Tuple):
        raise UnreadableError("it unpivots into several columns at once")
    label = Column(evaluator.name(field.this), computed([], "the name of the unpivoted column"))
    value = either([evaluator.value(each, scope) for each in field.expressions])
    made = [label, Column(evaluator.name(pivot.expressions[0]), value)]
    if evaluator.dialect.among("tsql", "bigquery"):
        made.reverse()
    return field.expressions, made
