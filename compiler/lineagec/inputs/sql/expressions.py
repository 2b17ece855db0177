"""The value of an expression: the columns that it reads, and its text as logic."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from operator import attrgetter
from typing import Protocol

from sqlglot import exp

from lineagec.inputs.sql.catalogue import Table
from lineagec.inputs.sql.cursor import QualifiedName
from lineagec.inputs.sql.dialects import DIALECTS, Dialect, Name
from lineagec.inputs.sql.functions import unknown_function
from lineagec.inputs.sql.methods import is_built_in, receiver
from lineagec.inputs.sql.nesting import deeply_nested
from lineagec.inputs.sql.parsing import name_of, sql_of
from lineagec.inputs.sql.reporting import Reporter
from lineagec.inputs.sql.scope import DECLARE_IT, Resolver, Scope
from lineagec.inputs.sql.structs import MAY_BUILD, StructPass, builds_struct
from lineagec.inputs.sql.trees import nodes_in, of_kind
from lineagec.inputs.sql.values import LOST, Relation, Struct, Term, Value, computed, either
from lineagec.model.details import Rendered
from lineagec.model.graph import Node

_LOGIC = attrgetter("logic")
_NAMES = (exp.Column, exp.Parameter, exp.Placeholder)
_WRAPPERS = (exp.Alias, exp.Paren)
_DOTTED = (exp.Column, exp.Dot)
_PICKERS = (exp.Columns, exp.PositionalColumn, exp.DynamicIdentifier)
"""They pick columns by a pattern, a position or a string."""
_READERS = (exp.Query, exp.Star, exp.Anonymous, exp.Window, *_PICKERS, *_DOTTED)
_LONGEST_INLINED = 300
"""The logic of a column of a CTE replaces its name up to this length, past which it would only confuse."""
_ONE_TERM = re.compile(r"[\w.]+|'[^']*'|\w*\((?:[^()]|\([^()]*\))*\)")
_PSEUDO_COLUMNS = {
    *("SYSDATE", "SYSTIMESTAMP", "ROWNUM", "ROWID", "NEXTVAL", "CURRVAL", "DEFAULT", "CURRENT_USER"),
    *("SESSION_USER", "SYSTEM_USER", "CURRENT_SCHEMA", "CURRENT_ROLE", "LOCALTIMESTAMP", "LOCALTIME"),
    *("_TABLE_SUFFIX", "_PARTITIONTIME", "_PARTITIONDATE", "CURRENT_SQLID", "CURRENT_SERVER"),
    "CURRENT_TIMEZONE",
}
_PSEUDO_IN_ORACLE = {"LEVEL", "USER"}
_MAY_BE_PSEUDO = _PSEUDO_COLUMNS | _PSEUDO_IN_ORACLE
_LIKE_ORACLE = ("oracle", "ansi", "db2", "exasol", "mysql")
_PSEUDO_ONLY_IN = {
    "ROWNUM": _LIKE_ORACLE,
    "ROWID": (*_LIKE_ORACLE, "netezza", "sqlite", "duckdb", "teradata"),
    **dict.fromkeys(("NEXTVAL", "CURRVAL"), (*_LIKE_ORACLE, "snowflake")),
}
"""In other dialects, a table whose columns are not listed may have one of this name."""
_TAKE_KEYWORDS = (exp.XMLElement, exp.NextValueFor, exp.Anonymous)
_DATE_FUNCTION = re.compile("(?:DATE|TIME|TIMESTAMP)_?(?:ADD|SUB|DIFF|PART|NAME|TRUNC|BUCKET)", re.IGNORECASE)
_DATE_PARTS = {"YEAR", "QUARTER", "MONTH", "WEEK", "WEEKDAY", "DAY", "HOUR", "MINUTE", "SECOND", "EPOCH"}


@cache
def _may_read(kind: type) -> bool:
    """Most parts of an expression, such as `+`, do no more than hold others."""
    return kind in MAY_BUILD or issubclass(kind, _READERS)


class Outside(Protocol):
    """The variables and routines that a statement can name. Each method returns None for anything else."""

    def value(self, evaluator: "Evaluator", node: exp.Expr, scope: Scope) -> Value | None: ...

    def rows(self, evaluator: "Evaluator", item: exp.Expr, scope: Scope) -> Relation | None: ...


@dataclass
class Evaluator:
    dialect: Dialect
    reporter: Reporter
    find_table: Callable[[QualifiedName], Table]
    query: Callable[["Evaluator", exp.Expr, Scope], Relation]
    """Passed in, since queries and expressions hold each other."""
    tables_like: Callable[[QualifiedName], list[Table]] = lambda _: []
    """The tables that fit a name which ends in `*`."""
    outside: "Outside | None" = None

    def name(self, identifier: exp.Expr) -> Name:
        return name_of(identifier, self.dialect)

    def relation(self, query: exp.Expr, scope: Scope) -> Relation:
        with deeply_nested():
            return self.query(self, query, scope)

    def influences(self, expression: exp.Expr | None, scope: Scope) -> tuple[Node, ...]:
        """Every column that a condition reads."""
        if not expression:
            return ()
        read: dict[Node, None] = {}
        inputs, has_structs = self._read(expression, scope)
        kept = set(self._by_field(expression, inputs, has_logic=False).influences) if has_structs else None
        for node, value in inputs:
            for column in value.influences:
                if kept is not None and column not in kept:
                    continue
                read[column] = None
                if column not in self.reporter.conditions:
                    self.reporter.conditions[column] = self.reporter.origin(node)
        return tuple(read)

    def value(self, expression: exp.Expr, scope: Scope) -> Value:
        origin = self.reporter.origin(expression)
        while isinstance(expression, _WRAPPERS):
            expression = expression.this
        if isinstance(expression, exp.Column) and not (
            self.outside or expression.is_star or self.is_keyword(expression, scope)
        ):
            return self._column(expression, scope).placed(origin)  # Most results are no more than this.
        inputs, has_structs = self._read(expression, scope)
        nodes = nodes_in(expression)
        if of_kind(exp.Parameter, nodes):
            inputs += self._unknown_parameters(expression, inputs)
        if inputs and inputs[0][0] is expression and isinstance(expression, _NAMES):
            return inputs[0][1].placed(origin)
        if has_structs:
            value = self._by_field(expression, inputs)
            if isinstance(expression, exp.Query):
                value = computed([value], self.logic(expression, inputs))._replace(shape=value.shape)
            return value._replace(origin=origin)
        return computed([value for _, value in inputs], self.logic(expression, inputs, nodes), origin)

    def _unknown_parameters(
        self, expression: exp.Expr, inputs: list[tuple[exp.Expr, Value]]
    ) -> list[tuple[exp.Expr, Value]]:
        known = {id(node) for node, value in inputs if not any(term.unknown_calls for term in value.terms)}
        known |= {id(node) for node, _ in inputs if isinstance(node, exp.Parameter)}
        nodes = expression.walk(prune=lambda node: isinstance(node, exp.Query) or id(node) in known)
        unknown = [node for node in nodes if isinstance(node, exp.Parameter) and id(node) not in known]
        for node in unknown:
            self.reporter.unresolved(f"where `{sql_of(node, self.dialect)}` comes from is not known", node)
        return [(node, LOST) for node in unknown]

    def starred(self, star: exp.Expr, scope: Scope) -> Relation | None:
        """What `*`, `t.*` or `struct.*` stands for. None if the fields before the star are not known."""
        if isinstance(star, exp.Star):
            return scope.row
        if isinstance(star, exp.Column):
            qualifiers = [self.name(part) for part in star.parts[:-1]]
            if ranges := scope.ranges_named(qualifiers):
                return ranges[0] if len(ranges) == 1 else None
            holder = Resolver(self.reporter, star).resolve(qualifiers, scope, has_structs=True)
        else:
            holder = self.value(star.this, scope)
        origin = self.reporter.origin(star)
        fields = [each._replace(value=each.value._replace(origin=origin)) for each in holder.fields]
        return Relation(fields) if fields else None

    def _read(self, expression: exp.Expr, scope: Scope) -> tuple[list[tuple[exp.Expr, Value]], bool]:
        """Return the parts that read something, with their values, and whether a struct is involved."""
        builders: list[exp.Expr] = []
        inputs = list(self._inputs(expression, scope, builders))
        return inputs, any(value.shape for _, value in inputs) or any(map(builds_struct, builders))

    def _by_field(
        self, expression: exp.Expr, inputs: list[tuple[exp.Expr, Value]], *, has_logic: bool = True
    ) -> Value:
        def logic(node: exp.Expr) -> str | None:
            return self.logic(node, inputs) if has_logic else None

        structs = StructPass(self.dialect, {id(node): value for node, value in inputs}, logic)
        with deeply_nested():
            value = structs.value(expression)
        if others := list(structs.unused.values()):
            text = logic(expression)
            return value.with_each_field(lambda each: computed([each, *others], text))
        return value

    def _inputs(
        self, expression: exp.Expr, scope: Scope, builders: list[exp.Expr]
    ) -> Iterator[tuple[exp.Expr, Value]]:
        """Adds the parts that may make a struct to `builders` on its way."""
        pending, windows = [expression], dict(scope.windows)
        while pending:
            node = pending.pop()
            kind: type = type(node)
            if not (self.outside or _may_read(kind)):
                pending += node.iter_expressions(reverse=True)
            elif isinstance(node, exp.Query):
                yield node, self._subquery(node, scope)
            elif isinstance(node, exp.Star) or (isinstance(node, _DOTTED) and node.is_star):
                yield node, self._whole_row(node, scope)
            elif self.outside and (value := self.outside.value(self, node, scope)) is not None:
                yield node, value
            elif isinstance(node, _PICKERS):
                picker = "COLUMNS()" if kind is exp.Columns else f"`{sql_of(node, self.dialect)}`"
                self.reporter.unresolved(f"which columns {picker} picks is not worked out", node)
                pending += node.expressions
                yield node, LOST
            elif isinstance(node, exp.Column):
                if not self.is_keyword(node, scope):
                    yield node, self._column(node, scope)
            else:
                pending += self._inside(node, scope, windows)
                if kind in MAY_BUILD:
                    builders.append(node)
                if isinstance(node, exp.Anonymous) and (name := unknown_function(node, self.dialect)):
                    yield node, self._unknown_call(node, name)

    def _unknown_call(self, call: exp.Anonymous, name: str) -> Value:
        """Most such functions read only their arguments, but one of another input is known to read more."""
        if call.name.casefold() not in self.reporter.foreign_functions:
            return Value((Term((), unknown_calls=(name,)),))
        message = f"`{name}` is defined in another input, so what it reads is not known here"
        self.reporter.unresolved(message, call, "list the files of both under one `sql`")
        return LOST

    def _inside(self, node: exp.Expr, scope: Scope, windows: dict[str, exp.Expr]) -> list[exp.Expr]:
        """Return its parts, the last first. A named window is among them the first time that it is used."""
        column = receiver(node, self.dialect)
        if column and (is_built_in(node, self.dialect) or self._is_in_scope(column, scope)):
            return [node.expression, column]
        parts = list(node.iter_expressions(reverse=True))
        if isinstance(node, exp.Window) and (base := node.args.get("alias")):
            parts += filter(None, [windows.pop(self.name(base).key, None)])
        return parts

    def _column(self, column: exp.Column, scope: Scope) -> Value:
        parts = [name_of(part, self.dialect) for part in column.parts]
        return Resolver(self.reporter, column).resolve(parts, scope, has_structs=self.dialect.has_structs)

    def _is_in_scope(self, column: exp.Column, scope: Scope) -> bool:
        *qualifiers, name = map(self.name, column.parts)
        if not qualifiers:
            return scope.has_column(name)
        return any(row.named(name) for row in scope.ranges_named(qualifiers))

    def is_keyword(self, column: exp.Column, scope: Scope) -> bool:
        """sqlglot takes some keywords for columns."""
        word, parent = column.name.upper(), column.parent
        if word not in _MAY_BE_PSEUDO and not isinstance(parent, _TAKE_KEYWORDS):
            return False
        if isinstance(parent, exp.XMLElement) and column.arg_key == "this":
            return not parent.args.get("evalname")
        if isinstance(parent, exp.NextValueFor) and column.arg_key == "this":
            return True
        if isinstance(parent, exp.Anonymous) and parent.name.upper() == "IDENTITY":
            return self.dialect.among("tsql")  # Its first argument is a data type.
        if column.this.args.get("quoted"):
            return False
        if isinstance(parent, exp.Anonymous) and word in _DATE_PARTS and _DATE_FUNCTION.match(parent.name):
            return column.index == 0
        is_pseudo = word in _PSEUDO_COLUMNS or (self.dialect.among("oracle") and word in _PSEUDO_IN_ORACLE)
        return is_pseudo and not self._hides_pseudo_column(column, word, scope)

    def _hides_pseudo_column(self, column: exp.Column, word: str, scope: Scope) -> bool:
        """Tell whether a column, a field or a result has that name here."""
        *qualifiers, name = map(self.name, column.parts)
        if not qualifiers and (scope.row.named(name) or name.key in scope.aliases):
            return True
        rows = scope.ranges_named(qualifiers) if qualifiers else []
        if qualifiers and not rows:
            return self.dialect.has_structs  # Elsewhere the qualifier may be a sequence.
        if word not in _PSEUDO_ONLY_IN or self.dialect in map(DIALECTS.get, _PSEUDO_ONLY_IN[word]):
            return any(row.named(name) for row in rows)
        rows = rows or [each.row for each in scope.outwards()]
        return any(row.named(name) or row.may_hold(name) for row in rows)

    def _subquery(self, query: exp.Expr, scope: Scope) -> Value:
        relation = self.relation(query, scope)
        if isinstance(query.parent, exp.Exists):
            return Value(filters=relation.filters)
        value, select = self._all_of(relation, query), query.unnest()
        kind = select.args.get("kind") if isinstance(select, exp.Select) else None
        if kind != "STRUCT" and len(relation.columns) == 1 and not relation.unlisted:
            value = value._replace(shape=relation.columns[0].value.shape)
        elif not kind:
            value = value._replace(shape=None)
        return value.filtered(relation.filters)

    def _whole_row(self, star: exp.Expr, scope: Scope) -> Value:
        if isinstance(star.parent, exp.Count):
            # It reads no column. Where no filter ties it to its tables either, they are its source.
            select = star.parent_select
            clauses = ("where", "group", "having")
            is_tied = scope.row.filters or (select and any(map(select.args.get, clauses)))
            return Value() if is_tied else Value((Term(scope.row.tables),))
        if (relation := self.starred(star, scope)) is None:
            self.reporter.unresolved(f"the fields of `{sql_of(star, self.dialect)[:40]}` are not known", star)
            return LOST
        options = star.find(exp.Star) or star
        dropped = {self.name(each).key for each in options.args.get("except_") or ()}
        kept = [each for each in relation.columns if not each.name or each.name.key not in dropped]
        return self._all_of(Relation(kept, relation.unlisted), star)

    def _all_of(self, relation: Relation, at: exp.Expr) -> Value:
        for each in relation.unlisted:
            self.reporter.unresolved(f"the columns of `{each.owner}` are not known", at, DECLARE_IT)
        columns = relation.visible
        values = [column.value._replace(shape=None) for column in columns]
        whole = either([*values, *(LOST for _ in relation.unlisted)])
        return whole if relation.unlisted else whole._replace(shape=Struct(columns))

    def logic(
        self, expression: exp.Expr, inputs: list[tuple[exp.Expr, Value]], nodes: Sequence[exp.Expr] = ()
    ) -> str:
        """A caller that has the expression's nodes saves a walk by giving them."""
        nodes = nodes or nodes_in(expression)
        ends = self.reporter.ends(nodes)
        computed_before = [each for each in inputs if any(map(_LOGIC, each[1].terms))]
        in_order = sorted(computed_before, key=lambda each: self.reporter.origin(each[0]))
        earlier = [term.logic for _, value in in_order for term in value.terms if term.logic]
        inlined = {
            id(node): logic
            for node, value in computed_before
            if isinstance(node, exp.Column) and not node.is_star and len(value.terms) == 1
            if (logic := value.terms[0].logic) and len(logic) <= _LONGEST_INLINED
        }
        if is_copy := bool(inlined) and id(expression) not in inlined:
            expression = expression.copy()
            for node, twin in zip(nodes, nodes_in(expression), strict=True):
                if logic := inlined.get(id(node)):
                    twin.replace(exp.Var(this=logic if _ONE_TERM.fullmatch(logic) else f"({logic})"))
        text = sql_of(expression, self.dialect, is_copy=is_copy)
        return Rendered(text, [*ends, *earlier] if ends else [text, *earlier])
