"""Functions in FROM, such as UNNEST, EXPLODE and FLATTEN, which make rows of their arguments."""

import re
from collections.abc import Sequence

from sqlglot import exp

from lineagec.inputs.sql.dialects import Name
from lineagec.inputs.sql.expressions import Evaluator
from lineagec.inputs.sql.functions import unknown_function
from lineagec.inputs.sql.methods import is_built_in
from lineagec.inputs.sql.parsing import sql_of
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.scope import Scope
from lineagec.inputs.sql.values import LOST, Column, Relation, Unlisted, Value, computed, either

_SERIES = (exp.GenerateSeries, exp.Generator, exp.Unnest, exp.Explode, exp.Inline, exp.Stack)
_SPLITS_ITS_ARGUMENT = re.compile(
    r"JSONB?_(?:EACH|TREE|OBJECT_KEYS|ARRAY_ELEMENTS|TO_RECORD)\w*|STRING_SPLIT|\w*SPLIT_TO_TABLE",
    re.IGNORECASE,
)
_SPREADS_ROWS = ("postgres", "trino", "presto", "athena")
"""Here UNNEST gives a column for each field of an array's elements."""
_OF_FLATTEN = ("SEQ", "KEY", "PATH", "INDEX", "VALUE", "THIS")


def elements_of(array: Value, logic: str) -> Value:
    element = array.element
    return computed([element], logic)._replace(shape=element.shape)


class TableFunction:
    def __init__(self, item: exp.Expr, evaluator: Evaluator, scope: Scope) -> None:
        self._item, self._evaluator, self._scope, self._dialect = item, evaluator, scope, evaluator.dialect

    def relation(self, names: Sequence[Name]) -> Relation:
        """`names` are those that its alias gives the columns."""
        if calls := self._item.args.get("rows_from"):
            return self._side_by_side(
                [each if isinstance(each, exp.Unnest) else each.this for each in calls], names
            )
        call = self._item if isinstance(self._item, exp.Unnest) else self._item.this
        if not isinstance(call, exp.Expr):
            raise UnreadableError("what stands in its FROM is no table")
        if isinstance(variable := self._item.args.get("db"), exp.Parameter):  # As in `@xml.nodes('/row')`.
            call = exp.Dot(this=variable.copy(), expression=call.copy())
        if isinstance(call, exp.Unnest) and len(call.expressions) > 1:
            return self._side_by_side([call], names)
        return self.of_call(_unnamed(call), names)

    def in_duckdb_select(self, call: exp.Expr, name: Name | None) -> Relation:
        """There UNNEST gives the elements of a list as rows, but the fields of a struct as columns."""
        value = self._evaluator.value(call.this, self._scope)
        logic = self._evaluator.logic(call, [(call.this, value)])
        if value.fields and not call.expressions:
            return Relation(value.fields)
        element = elements_of(value, logic)._replace(origin=value.origin)
        if not value.shape or not call.expressions:
            return Relation([Column(name, element)], filters=value.influences)
        if [(each.name.lower(), each.expression) for each in call.expressions] != [("recursive", exp.true())]:
            raise UnreadableError("the columns that this UNNEST gives are not worked out")
        while isinstance(value.shape, Value):
            value = value.shape
        return Relation(_innermost_fields(value), filters=value.influences)

    def of_call(self, call: exp.Expr, names: Sequence[Name]) -> Relation:
        logic = self._evaluator.logic(call, [])
        label = logic.partition("(")[0][:40]
        whole, element = self._read(call, logic)
        if isinstance(call, exp.Explode) and self._dialect.among("snowflake"):
            names = names or [self._dialect.stored(each) for each in _OF_FLATTEN]
        if (
            not names
            and isinstance(call, exp.Explode)
            and self._dialect.among("spark", "databricks")
            and element.shape
        ):
            names = [
                self._dialect.stored(each) for each in ("pos", "col")[not isinstance(call, exp.Posexplode) :]
            ]
        if not names and self._item.alias and _is_known(call, label) and self._dialect.among("postgres"):
            names = [] if element.fields else [self._evaluator.name(self._item.args["alias"])]
        columns = self._columns(call, names, whole, element)
        has_more = not columns or (label.upper().startswith("JSON") and "TO_RECORD" not in label.upper())
        if self._dialect.among("bigquery", "redshift") and not element.fields:
            has_more = True
        columns += self._position(call, whole)
        # An array's length decides how many rows there are.
        return Relation(columns, [Unlisted(label, lambda _: whole)] if has_more else [], whole.influences)

    def _read(self, call: exp.Expr, logic: str) -> tuple[Value, Value]:
        """Return all that the call reads, and an element of the array that it takes apart."""
        label = logic.partition("(")[0][:40]
        if isinstance(call, exp.Unnest | exp.Explode | exp.Inline):
            arguments = [each for each in call.iter_expressions() if each.arg_key != "offset"]
            if len(arguments) == 1:
                array = arguments[0].expression if isinstance(arguments[0], exp.Kwarg) else arguments[0]
                value = self._evaluator.value(array, self._scope)
                if value.shape:
                    return computed([value], logic, value.origin), elements_of(value, logic)
                whole = computed([value], self._evaluator.logic(call, [(array, value)]), value.origin)
                return whole, whole
        value = self._evaluator.value(call, self._scope)._replace(shape=None)
        if not _is_known(call, label) and (self._is_users(call) or not (value.sources or value.lost)):
            self._evaluator.reporter.unresolved(f"what `{label}` reads is not known", self._item)
            value = value._replace(lost=True)
        return value, value

    def _is_users(self, call: exp.Expr) -> bool:
        """Return True for a function that is not built in, with or without its schema."""
        if isinstance(call, exp.Dot) and isinstance(call.expression, exp.Anonymous):
            return bool(unknown_function(call.expression, self._dialect)) and not is_built_in(
                call, self._dialect
            )
        return isinstance(call, exp.Anonymous)

    def _columns(self, call: exp.Expr, names: Sequence[Name], whole: Value, element: Value) -> list[Column]:
        fields = element.fields
        if fields and self._dialect.among("bigquery"):
            return [*fields, *(Column(name, element, hidden=True) for name in names)]
        if isinstance(call, exp.Stack) and names and not len(call.expressions) % len(names):
            cells = [self._evaluator.value(each, self._scope) for each in call.expressions]
            return [Column(name, either(cells[at :: len(names)])) for at, name in enumerate(names)]
        if isinstance(call, exp.Explode) and isinstance(call.this, exp.VarMap) and len(names) == 2:
            halves = (self._evaluator.value(call.this.args[key], self._scope) for key in ("keys", "values"))
            return list(map(Column, names, halves))
        spreads = self._dialect.among(*_SPREADS_ROWS) and (len(names) != 1 or len(fields) == 1)
        if fields and (spreads or isinstance(call, exp.Inline)):
            renamed = [each._replace(name=name) for each, name in zip(fields, names, strict=False)]
            return [*renamed, *fields[len(names) :]]
        holder = 0 if len(names) == 1 else None
        if isinstance(call, exp.Posexplode):
            holder = 1 if len(names) == 2 else None
        elif isinstance(call, exp.Explode) and self._dialect.among("snowflake"):
            holder = _OF_FLATTEN.index("VALUE")
        return [Column(name, element if at == holder else whole) for at, name in enumerate(names)]

    def _position(self, call: exp.Expr, whole: Value) -> list[Column]:
        offset = call.args.get("offset")
        return [Column(self._evaluator.name(offset), whole)] if isinstance(offset, exp.Identifier) else []

    def _side_by_side(self, calls: Sequence[exp.Expr], names: Sequence[Name]) -> Relation:
        """Each array of one UNNEST, or each function of ROWS FROM, gives its own columns."""
        singles: list[exp.Expr] = []
        for call in calls:
            is_unnest = isinstance(call, exp.Unnest)
            singles += (
                [exp.Unnest(expressions=[each.copy()]) for each in call.expressions] if is_unnest else [call]
            )
        read = [self._read(each, sql_of(each, self._dialect)) for each in singles]
        whole = either([each for each, _ in read])
        values = [element for _, element in read]
        if len(names) != len(values):
            values = [value for each in values for value in [f.value for f in each.fields] or [each]]
        if self._item.args.get("ordinality"):
            values.append(whole)
        if len(names) != len(values):
            message = "which of these arrays fills which column is not known"
            self._evaluator.reporter.unresolved(
                message, self._item, "give an alias with one name for each array"
            )
            unlisted = [] if names else [Unlisted("UNNEST", lambda _: LOST)]
            return Relation([Column(name, LOST) for name in names], unlisted, whole.influences)
        columns = [*map(Column, names, values), *self._position(calls[0], whole)]
        return Relation(columns, filters=whole.influences)


def _innermost_fields(struct: Value) -> list[Column]:
    return [inner for each in struct.fields for inner in _innermost_fields(each.value) or [each]]


def _unnamed(call: exp.Expr) -> exp.Expr:
    """UNNEST holds its own alias and the joins after it, which are no part of its logic."""
    if not isinstance(call, exp.Unnest):
        return call
    bare = call.copy()
    for key in ("alias", "joins", "laterals"):
        bare.set(key, None)
    return bare


def _is_known(call: exp.Expr, label: str) -> bool:
    return isinstance(call, _SERIES) or bool(_SPLITS_ITS_ARGUMENT.fullmatch(label))
