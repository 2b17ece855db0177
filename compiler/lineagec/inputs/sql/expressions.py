"""The value of an expression: the columns that it reads, and its text as logic."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sqlglot import exp

from lineagec.inputs.sql.catalogue import Table
from lineagec.inputs.sql.cursor import QualifiedName
from lineagec.inputs.sql.dialects import Dialect, Name
from lineagec.inputs.sql.methods import is_built_in, receiver
from lineagec.inputs.sql.parsing import name_of, sql_of
from lineagec.inputs.sql.reporting import Reporter
from lineagec.inputs.sql.scope import DECLARE_IT, Resolver, Scope
from lineagec.inputs.sql.values import LOST, Relation, Term, Value, computed, either
from lineagec.model.graph import Node

_LONGEST_INLINED = 300
"""The logic of a column of a CTE replaces its name up to this length, past which it would only confuse."""
_ONE_TERM = re.compile(r"[\w.]+|'[^']*'|\w*\((?:[^()]|\([^()]*\))*\)")
_PSEUDO_COLUMNS = {
    *("SYSDATE", "SYSTIMESTAMP", "ROWNUM", "ROWID", "NEXTVAL", "CURRVAL", "DEFAULT", "CURRENT_USER"),
    *("SESSION_USER", "SYSTEM_USER", "CURRENT_SCHEMA", "CURRENT_ROLE", "LOCALTIMESTAMP", "LOCALTIME"),
}
_DATE_FUNCTION = re.compile("(?:DATE|TIME|TIMESTAMP)_?(?:ADD|SUB|DIFF|PART|NAME|TRUNC|BUCKET)", re.IGNORECASE)
_DATE_PARTS = {"YEAR", "QUARTER", "MONTH", "WEEK", "WEEKDAY", "DAY", "HOUR", "MINUTE", "SECOND", "EPOCH"}


@dataclass
class Evaluator:
    dialect: Dialect
    reporter: Reporter
    find_table: Callable[[QualifiedName], Table]
    query: Callable[["Evaluator", exp.Expr, Scope], Relation]
    """Passed in, since queries and expressions hold each other."""

    def name(self, identifier: exp.Expr) -> Name:
        return name_of(identifier, self.dialect)

    def relation(self, query: exp.Expr, scope: Scope) -> Relation:
        return self.query(self, query, scope)

    def influences(self, expression: exp.Expr | None, scope: Scope) -> tuple[Node, ...]:
        """Every column that a condition reads."""
        if not expression:
            return ()
        read: dict[Node, None] = {}
        for node, value in self._inputs(expression, scope):
            for column in value.influences:
                read[column] = None
                if column not in self.reporter.conditions:
                    self.reporter.conditions[column] = self.reporter.origin(node)
        return tuple(read)

    def value(self, expression: exp.Expr, scope: Scope) -> Value:
        origin = self.reporter.origin(expression)
        while isinstance(expression, exp.Alias | exp.Paren):
            expression = expression.this
        inputs = list(self._inputs(expression, scope))
        for node in expression.walk(prune=lambda node: isinstance(node, exp.Query)):
            if isinstance(node, exp.Parameter):
                self.reporter.unresolved(
                    f"where `{sql_of(node, self.dialect)}` comes from is not known", node
                )
                inputs.append((node, LOST))
        if inputs and inputs[0][0] is expression and isinstance(expression, exp.Column):
            return inputs[0][1]._replace(origin=origin)
        return computed([value for _, value in inputs], self._logic(expression, inputs), origin)

    def _inputs(self, expression: exp.Expr, scope: Scope) -> Iterator[tuple[exp.Expr, Value]]:
        pending, windows = [expression], dict(scope.windows)
        while pending:
            node = pending.pop()
            if isinstance(node, exp.Query):
                yield node, self._subquery(node, scope)
            elif isinstance(node, exp.Star) or (isinstance(node, exp.Column) and node.is_star):
                yield node, self._whole_row(node, scope)
            elif isinstance(node, exp.Columns):
                self.reporter.unresolved("which columns COLUMNS() picks is not worked out", node)
                yield node, LOST
            elif isinstance(node, exp.Column):
                if not self._is_keyword(node, scope):
                    parts = [self.name(part) for part in node.parts]
                    has_structs = self.dialect.among(
                        "bigquery", "duckdb", "spark", "databricks", "hive", "trino"
                    )
                    yield node, Resolver(self.reporter, node).resolve(parts, scope, has_structs=has_structs)
            elif (column := receiver(node, self.dialect)) and (
                is_built_in(node, self.dialect) or self._is_in_scope(column, scope)
            ):
                pending += [node.expression, column]
            else:
                pending += reversed(list(node.iter_expressions()))
                if isinstance(node, exp.Window) and (base := node.args.get("alias")):
                    pending += filter(None, [windows.pop(self.name(base).key, None)])

    def _is_in_scope(self, column: exp.Column, scope: Scope) -> bool:
        *qualifiers, name = map(self.name, column.parts)
        rows = scope.ranges_named(qualifiers) if qualifiers else [each.row for each in scope.outwards()]
        return any(row.named(name) for row in rows)

    def _is_keyword(self, column: exp.Column, scope: Scope) -> bool:
        """sqlglot takes some keywords for columns."""
        word, parent = column.name.upper(), column.parent
        if isinstance(parent, exp.XMLElement) and column.arg_key == "this":
            return not parent.args.get("evalname")
        if column.this.args.get("quoted"):
            return False
        if isinstance(parent, exp.Anonymous) and word in _DATE_PARTS and _DATE_FUNCTION.match(parent.name):
            return column.index == 0
        is_pseudo = word in _PSEUDO_COLUMNS or (self.dialect.among("oracle") and word in ("LEVEL", "USER"))
        return is_pseudo and not scope.row.named(self.name(column))

    def _subquery(self, query: exp.Expr, scope: Scope) -> Value:
        relation = self.relation(query, scope)
        if isinstance(query.parent, exp.Exists):
            return Value(filters=relation.filters)
        return self._all_of(relation, query).filtered(relation.filters)

    def _whole_row(self, star: exp.Expr, scope: Scope) -> Value:
        if isinstance(star.parent, exp.Count):
            # It reads no column. Where no filter ties it to its tables either, they are its source.
            select = star.parent_select
            clauses = ("where", "group", "having")
            is_tied = scope.row.filters or (select and any(map(select.args.get, clauses)))
            return Value() if is_tied else Value((Term(scope.row.tables),))
        qualifiers = [self.name(part) for part in star.parts[:-1]] if isinstance(star, exp.Column) else []
        ranges = scope.ranges_named(qualifiers) if qualifiers else []
        return self._all_of(ranges[0] if ranges else scope.row, star)

    def _all_of(self, relation: Relation, at: exp.Expr) -> Value:
        for each in relation.unlisted:
            self.reporter.unresolved(f"the columns of `{each.owner}` are not known", at, DECLARE_IT)
        return either([*(column.value for column in relation.columns), *(LOST for _ in relation.unlisted)])

    def _logic(self, expression: exp.Expr, inputs: list[tuple[exp.Expr, Value]]) -> str:
        inlined = {
            id(node): logic
            for node, value in inputs
            if isinstance(node, exp.Column) and not node.is_star and len(value.terms) == 1
            if (logic := value.terms[0].logic) and len(logic) <= _LONGEST_INLINED
        }
        if inlined:
            original, expression = expression, expression.copy()
            for node, twin in list(zip(original.walk(), expression.walk(), strict=True)):
                if logic := inlined.get(id(node)):
                    twin.replace(exp.Var(this=logic if _ONE_TERM.fullmatch(logic) else f"({logic})"))
        return sql_of(expression, self.dialect)
