"""The relation that a query yields: WITH, set operations, VALUES and SELECT."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from sqlglot import exp

from lineagec.inputs.sql.dialects import Name
from lineagec.inputs.sql.expressions import Evaluator
from lineagec.inputs.sql.functions import postgres_result_name
from lineagec.inputs.sql.parsing import sql_of
from lineagec.inputs.sql.relations import FromClause, renamed
from lineagec.inputs.sql.reporting import Reporter, UnreadableError
from lineagec.inputs.sql.scope import DECLARE_IT, Resolver, Scope
from lineagec.inputs.sql.table_functions import TableFunction
from lineagec.inputs.sql.trees import nodes_in, of_kind
from lineagec.inputs.sql.values import LOST, Column, Relation, Unlisted, Value, distinct, either, side_by_side
from lineagec.model.graph import Node

_NO_ALIASES_IN_SELECT = (
    "postgres",
    "oracle",
    "tsql",
    "mysql",
    "sqlite",
    "bigquery",
    "trino",
    "presto",
    "hive",
    "",
)
_GROUPS_OF_KEYS = (exp.Rollup, exp.Cube, exp.GroupingSets, exp.Tuple, exp.Paren)
_DEEPEST_FIELD = 6
_IMPLICIT_RECURSION = ("tsql", "oracle", "sqlite", "snowflake", "")


def relation_of(evaluator: Evaluator, query: exp.Expr, outer: Scope) -> Relation:
    outer = with_ctes(evaluator, query, outer)
    if isinstance(query, exp.Select):
        return _Select(evaluator, query, outer.inner()).relation()
    if isinstance(query, exp.Values):
        return _values(evaluator, query, outer)
    if isinstance(query, exp.Subquery | exp.Paren):
        relation = relation_of(evaluator, query.this, outer)
    elif isinstance(query, exp.SetOperation):
        relation = _set_operation(evaluator, query, outer)
    else:
        raise UnreadableError(f"{query.key.upper()} stands where a query should")
    if _is_limited(query) and (order := query.args.get("order")):
        keys = _keys(evaluator, order.expressions, relation, Scope(outer, outer.ctes, relation))
        return relation.with_filters(distinct(relation.filters, keys))
    return relation


def with_ctes(evaluator: Evaluator, statement: exp.Expr, scope: Scope) -> Scope:
    clause = statement.args.get("with_")
    if not clause:
        return scope
    ctes = dict(scope.ctes)
    scope = Scope(scope, ctes)
    may_recur = clause.args.get("recursive") or evaluator.dialect.among(*_IMPLICIT_RECURSION)
    for cte in clause.expressions:
        key, body = evaluator.name(cte.args["alias"]).key, cte.this.unnest()
        names = [evaluator.name(each) for each in cte.args["alias"].columns]
        tables = body.find_all(exp.Table) if may_recur and isinstance(body, exp.Union) else ()
        recurs = any(not each.db and each.name and evaluator.name(each).key == key for each in tables)
        first = _branches(body)[0] if recurs else cte.this
        ctes[key] = renamed(relation_of(evaluator, first, scope), names, evaluator, cte)
        while recurs:  # Each round can only add sources, so this ends.
            before = ctes[key]
            ctes[key] = renamed(relation_of(evaluator, body, scope), names, evaluator, cte)
            recurs = _reach(before) != _reach(ctes[key])
    return scope


def _reach(relation: Relation) -> list[set[Node]]:
    """Fields count only to a certain depth, since a query may nest a struct further in each round."""
    level = [column.value for column in relation.columns]
    values = list(level)
    for _ in range(_DEEPEST_FIELD):
        level = [
            inner
            for each in level
            if each.shape
            for inner in [f.value for f in each.fields] or [each.element]
        ]
        values += level
    return [set(relation.filters), *(set(part) for each in values for part in (each.sources, each.filters))]


def _branches(query: exp.Expr) -> list[exp.Expr]:
    """The first query of a chain of set operations, then each operation. A long chain is a deep tree."""
    chain = [query]
    while isinstance(chain[-1], exp.SetOperation):
        chain.append(chain[-1].this)
    return chain[::-1]


def _set_operation(evaluator: Evaluator, query: exp.Expr, scope: Scope) -> Relation:
    first, *operations = _branches(query)
    # Combining two at a time would read the earlier branches of a long UNION again for each later one.
    stack, compared = [relation_of(evaluator, first, scope)], 0
    for operation, following in zip_longest(operations, operations[1:]):
        right = relation_of(evaluator, operation.expression, scope)
        if not (_is_plain_union(operation) and _is_plain_union(following) and _line_up(stack[0], right)):
            stack, compared = [combined(_stacked(stack), right, operation, evaluator.reporter)], 0
        elif operation.args.get("distinct"):  # Whole rows are compared, so each branch filters, once.
            filters = distinct(right.filters, _stacked(stack[compared:]).influences, right.influences)
            stack.append(right.with_filters(filters))
            compared = len(stack)
        else:
            stack.append(right)
    return stack[0]


def _is_plain_union(operation: exp.Expr | None) -> bool:
    return isinstance(operation, exp.Union) and not operation.args.get("by_name")


def _line_up(left: Relation, right: Relation) -> bool:
    """Return True if both have known columns, as many on each side, and no struct among them."""
    has_structs = any(column.value.shape for column in (*left.columns, *right.columns))
    return len(left.columns) == len(right.columns) and not (left.unlisted or right.unlisted or has_structs)


def _stacked(relations: Sequence[Relation]) -> Relation:
    if len(relations) == 1:
        return relations[0]
    alike = zip(*(each.columns for each in relations), strict=True)
    return Relation(
        [columns[0]._replace(value=either([each.value for each in columns])) for columns in alike],
        filters=distinct(*(each.filters for each in relations)),
        tables=distinct(*(each.tables for each in relations)),
    )


def _values(evaluator: Evaluator, query: exp.Values, scope: Scope) -> Relation:
    rows = [row.expressions if isinstance(row, exp.Tuple) else [row] for row in query.expressions]
    return Relation(
        [
            Column(
                evaluator.dialect.name(f"column{number}", quoted=False),
                either([evaluator.value(cell, scope) for cell in cells]),
            )
            for number, cells in enumerate(zip(*rows, strict=False), 1)
        ]
    )


def _is_limited(query: exp.Expr) -> bool:
    return bool(query.args.get("limit") or query.args.get("offset"))


def _keys(evaluator: Evaluator, keys: Sequence[exp.Expr], result: Relation, scope: Scope) -> tuple[Node, ...]:
    """What GROUP BY or ORDER BY reads. A number is a position in the result."""
    found = []
    for key in keys:
        inner = key.this if isinstance(key, exp.Ordered) else key
        is_name = isinstance(key, exp.Ordered) and isinstance(inner, exp.Column) and not inner.table
        if isinstance(inner, exp.Literal) and inner.is_int:
            found.append(Relation(result.columns[int(inner.name) - 1 : int(inner.name)]).influences)
        elif isinstance(key, _GROUPS_OF_KEYS) and not evaluator.dialect.among("oracle"):
            # In ORDER BY, `(a, 2)` is a mere row. In Oracle's `ROLLUP (1)`, the number is a constant.
            found.append(_keys(evaluator, list(inner.iter_expressions()), result, scope))
        elif isinstance(inner, exp.Var) and inner.name.upper() == "ALL":
            found.append(result.influences)
        elif is_name and (named := result.named(evaluator.name(inner))):
            found.append(Relation(named).influences)
        else:
            found.append(evaluator.influences(inner, scope))
    return distinct(*found)


def _reads_own_name(alias: exp.Alias, nodes: Sequence[exp.Expr]) -> bool:
    """As `trim(name) AS name` does, which shows that a table has such a column."""
    return alias.alias.casefold() in [each.name.casefold() for each in of_kind(exp.Column, nodes)]


class _Select:
    def __init__(self, evaluator: Evaluator, select: exp.Select, scope: Scope) -> None:
        self._evaluator, self._select, self._scope = evaluator, select, scope
        self._ungrouped: list[Column] = []

    def relation(self) -> Relation:
        evaluator, select, scope = self._evaluator, self._select, self._scope
        if select.args.get("match") or select.args.get("pivots"):
            raise UnreadableError("MATCH_RECOGNIZE, and a pivot after a join, are not followed")
        FromClause(evaluator, scope).read(select)
        scope.windows = {evaluator.name(each.this).key: each for each in select.args.get("windows") or ()}
        results: dict[str, Value] = {}
        if not evaluator.dialect.among(*_NO_ALIASES_IN_SELECT):
            scope.aliases = results
        parts = []
        groups_by_all = (group := select.args.get("group")) and group.args.get("all")
        for expression in select.expressions:
            nodes = [] if isinstance(expression, exp.Column) else nodes_in(expression)
            parts.append(part := self._projection(expression, nodes))
            if groups_by_all and not expression.find(exp.AggFunc, exp.Window):
                self._ungrouped += part.columns
            if isinstance(expression, exp.Alias) and not _reads_own_name(expression, nodes):
                results[evaluator.name(expression.args["alias"]).key] = part.columns[0].value
        result = side_by_side(parts, tables=scope.row.tables)
        if select.args.get("kind") == "VALUE" and len(result.columns) == 1:
            result = replace(result, columns=list(result.columns[0].value.fields or result.columns))
        return result.with_filters(distinct(scope.row.filters, *self._filters(result, results)))

    def _filters(self, result: Relation, results: dict[str, Value]) -> Iterator[tuple[Node, ...]]:
        evaluator, clauses = self._evaluator, self._select.args
        scope = replace(self._scope, aliases=results) if evaluator.dialect.among("sqlite") else self._scope
        for key in ("where", "prewhere", "connect"):
            yield evaluator.influences(clauses.get(key), scope)
        scope = replace(scope, aliases=results, trusts_aliases=True)
        if group := clauses.get("group"):
            yield _keys(evaluator, list(group.iter_expressions()), result, scope)
            yield Relation(self._ungrouped).influences
        for key in ("having", "qualify"):
            yield evaluator.influences(clauses.get(key), scope)
        unique = clauses.get("distinct")
        on = unique.args.get("on") if unique else None
        if unique:
            yield _keys(evaluator, on.expressions or [on], result, scope) if on else result.influences
        if (limit := clauses.get("limit")) and limit.expressions:  # ClickHouse's LIMIT 1 BY x.
            yield _keys(evaluator, limit.expressions, result, scope)
        if (order := clauses.get("order")) and (on or _is_limited(self._select) or self._is_numbered()):
            yield _keys(evaluator, order.expressions, result, scope)

    def _is_numbered(self) -> bool:
        """Oracle limits a sorted subquery by ROWNUM in the query around it."""
        return self._evaluator.dialect.among("oracle") and self._select.parent_select is not None

    def _projection(self, expression: exp.Expr, nodes: Sequence[exp.Expr]) -> Relation:
        """`nodes` are all that is in it, unless it is a mere column."""
        evaluator = self._evaluator
        if isinstance(expression, exp.Column) and not expression.is_star:
            return Relation([Column(evaluator.name(expression), evaluator.value(expression, self._scope))])
        is_star = expression.is_star and not isinstance(expression, exp.Query | exp.Alias)
        if is_star and (source := evaluator.starred(expression, self._scope)):
            return self._star(expression.args.get("expression") or expression.this or expression, source)
        if is_star or isinstance(expression, exp.Columns):
            raise UnreadableError(
                f"the columns of `{sql_of(expression, evaluator.dialect)[:40]}` are not known"
            )
        call = expression.this if isinstance(expression, exp.Aliases | exp.Alias) else expression
        names = (
            [evaluator.name(each) for each in expression.expressions]
            if isinstance(expression, exp.Aliases)
            else []
        )
        if isinstance(call, exp.Inline | exp.Stack | exp.Posexplode) and not isinstance(
            expression, exp.Alias
        ):
            made = TableFunction(expression, evaluator, self._scope).of_call(call, names)
            self._add_filters(made.filters)
            return made
        if isinstance(call, exp.Explode) and evaluator.dialect.among("duckdb"):
            made = TableFunction(expression, evaluator, self._scope).in_duckdb_select(
                call, self._result_name(expression)
            )
            self._add_filters(made.filters)
            return made
        value = evaluator.value(call if names else expression, self._scope)
        if of_kind(exp.Explode, nodes):
            self._add_filters(value.influences)
        if names:
            return Relation([Column(name, value) for name in names])
        return Relation([Column(self._result_name(expression), value)])

    def _add_filters(self, filters: Sequence[Node]) -> None:
        self._scope.row = self._scope.row.with_filters(distinct(self._scope.row.filters, filters))

    def _result_name(self, expression: exp.Expr) -> Name | None:
        if isinstance(expression, exp.Alias | exp.Subquery) and (alias := expression.args.get("alias")):
            return self._evaluator.name(alias)
        if self._evaluator.dialect.among("postgres", "redshift"):
            return postgres_result_name(expression, self._evaluator.dialect)
        while isinstance(expression, exp.Paren):
            expression = expression.this
        if isinstance(expression, exp.Column | exp.Dot):
            return self._evaluator.name(expression.args.get("expression") or expression)
        return None

    def _star(self, star: exp.Expr, source: Relation) -> Relation:
        evaluator = self._evaluator
        if star.args.get("ilike"):
            raise UnreadableError("which columns ILIKE picks is not worked out")
        dropped = {evaluator.name(each).key: each for each in star.args.get("except_") or ()}
        changed: dict[str, Column] = {}
        for each in star.args.get("replace") or ():
            name = evaluator.name(each.args.get("alias") or each)
            changed[name.key] = Column(name, evaluator.value(each, self._scope))
        for each in star.args.get("rename") or ():
            old = evaluator.name(each.this)
            value = Resolver(evaluator.reporter, each).within(source, old, "what `*` stands for")
            changed[old.key] = Column(evaluator.name(each.args.get("alias") or each), value)
        hidden = {*dropped, *changed}
        origin = evaluator.reporter.origin(star)
        kept = (
            column if column.value.origin else column._replace(value=column.value.placed(origin))
            for column in source.visible
            if not self._is_dropped(column, dropped)
        )
        columns = [changed.pop(column.name.key, column) if column.name else column for column in kept]
        unlisted = [each._replace(hidden=each.hidden | hidden) for each in source.unlisted]
        return Relation([*columns, *changed.values()], unlisted)

    def _is_dropped(self, column: Column, dropped: dict[str, exp.Expr]) -> bool:
        written = dropped.get(column.name.key) if column.name else None
        return written is not None and written.text("table").casefold() in ("", column.owner.casefold())


def combined(left: Relation, right: Relation, operation: exp.Expr, reporter: Reporter) -> Relation:
    filters = distinct(left.filters, right.filters)
    if operation.args.get("distinct") or not isinstance(operation, exp.Union):
        filters = distinct(filters, left.influences, right.influences)  # Whole rows are compared.
    both = Relation(filters=filters, tables=distinct(left.tables, right.tables))
    if unlisted := [*left.unlisted, *right.unlisted]:
        message = (
            f"the columns of `{unlisted[0].owner}` are not known, so they cannot be lined up with others"
        )
        reporter.unresolved(message, operation.expression, DECLARE_IT)
        columns = [column._replace(value=either([column.value, LOST])) for column in left.columns]
        unknown = [Unlisted(unlisted[0].owner, lambda _: LOST, both.tables)] if left.unlisted else []
        return replace(both, columns=columns, unlisted=unknown)
    if operation.args.get("by_name"):
        return replace(both, columns=_by_name(left, right))
    if len(left.columns) != len(right.columns):
        counts = f"{len(left.columns)} and {len(right.columns)}"
        raise UnreadableError(f"the sides of its {operation.key.upper()} have {counts} columns")
    if isinstance(operation, exp.Except):
        return replace(both, columns=left.columns)
    pairs = zip(left.columns, right.columns, strict=True)
    return replace(
        both, columns=[one._replace(value=either([one.value, other.value])) for one, other in pairs]
    )


def _by_name(left: Relation, right: Relation) -> list[Column]:
    """The database calls a result that has no name after its expression."""
    groups: dict[str | int, list[Column]] = {}
    for index, column in enumerate([*left.columns, *right.columns]):
        logic = next((term.logic.casefold() for term in column.value.terms if term.logic), index)
        groups.setdefault(column.name.key if column.name else logic, []).append(column)
    return [group[0]._replace(value=either([each.value for each in group])) for group in groups.values()]
