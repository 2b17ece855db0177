"""Expressions that make structs and arrays of them, pass them on, and take them apart.

The evaluator first finds everything that an expression reads. Only where that involves a struct does this
second pass work out which of those sources belong to which field.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from sqlglot import exp

from lineagec.inputs.sql.dialects import Dialect, Name
from lineagec.inputs.sql.parsing import (
    declared_shape,
    field_name,
    function_name,
    shape_of,
    sql_of,
    type_of_cast,
)
from lineagec.inputs.sql.values import Column, Struct, Value, array_of, computed, either, reshaped

_BUILDS_OBJECT = ("JSON_BUILD_OBJECT", "JSONB_BUILD_OBJECT", "JSON_OBJECT", "NAMED_STRUCT")
_ROW_AS_JSON = ("TO_JSON", "TO_JSONB", "ROW_TO_JSON")
_IS_TYPE = re.compile(r"\s*(?:STRUCT|ARRAY|MAP)\s*<", re.IGNORECASE)
_BUILDERS = {"ROW", "LIST_ZIP", "ARRAY_ZIP", *_BUILDS_OBJECT}
MAY_BUILD = frozenset(
    {exp.Struct, exp.Tuple, exp.JSONObject, exp.ArraysZip, exp.FromJson, exp.Anonymous, exp.DataType}
)
"""The classes for which `builds_struct` can be true."""

_OWN = ("this",)
_PASSED_ON: Mapping[type[exp.Expr], tuple[str, ...]] = {
    **dict.fromkeys((exp.Paren, exp.Alias, exp.IgnoreNulls, exp.RespectNulls, exp.ToVariant), _OWN),
    **dict.fromkeys((exp.AnyValue, exp.First, exp.Last, exp.Max, exp.Min, exp.ArgMax, exp.ArgMin), _OWN),
    **dict.fromkeys((exp.Window, exp.FirstValue, exp.LastValue, exp.NthValue, exp.Nullif), _OWN),
    **dict.fromkeys((exp.Order, exp.Limit, exp.HavingMax, exp.Filter, exp.WithinGroup), _OWN),
    **dict.fromkeys((exp.ArrayFilter, exp.ArraySlice, exp.ArrayReverse, exp.ArrayConcatAgg), _OWN),
    **dict.fromkeys((exp.ArraySort, exp.ArrayDistinct), _OWN),
    **dict.fromkeys((exp.Coalesce, exp.ArrayConcat, exp.Distinct), ("this", "expressions")),
    **dict.fromkeys((exp.Lag, exp.Lead), ("this", "default")),
    exp.If: ("true", "false"),
    exp.Case: ("ifs", "default"),
}
"""The arguments of which one is the result. The others choose among them."""
_COMPARES_WHOLE = (
    exp.Max,
    exp.Min,
    exp.Distinct,
    exp.Nullif,
    exp.ArraySort,
    exp.ArrayDistinct,
)
_CHOOSES_ROWS = (exp.Order, exp.Limit, exp.HavingMax, exp.Filter, exp.WithinGroup, exp.ArgMax, exp.ArgMin)
_JSON_PICKS = (exp.JSONExtract, exp.JSONExtractScalar)


def builds_struct(node: exp.Expr) -> bool:
    if isinstance(node, exp.DataType):
        return node.this is exp.DataType.Type.STRUCT
    return not isinstance(node, exp.Anonymous) or node.name.upper() in _BUILDERS


@dataclass
class StructPass:
    dialect: Dialect
    inputs: Mapping[int, Value]
    """What the first pass found, by the id of the expression that reads it."""
    logic: Callable[[exp.Expr], str | None]
    unused: dict[int, Value] = field(init=False)
    """The inputs that the pass has not met, such as those of a named window."""
    _parameters: dict[str, Value] = field(default_factory=dict)
    """Those of the lambdas around the expression at hand."""

    def __post_init__(self) -> None:
        self.unused = dict(self.inputs)

    def value(self, node: exp.Expr) -> Value:
        self.unused.pop(id(node), None)
        known = self.inputs.get(id(node))
        is_unknown_call = isinstance(node, exp.Anonymous) and known and not known.sources and not known.shape
        if known and not is_unknown_call:
            return known
        if isinstance(node, exp.Identifier):
            return self._parameters.get(node.name, Value())
        if type(node) in _PASSED_ON:
            return self._passed_on(node)
        if (value := self._picked(node) or self._built(node) or self._mapped(node)) is not None:
            return value
        return self._whole(node, [*map(self.value, _operands(node)), known or Value()])

    def _whole(self, node: exp.Expr, parts: Sequence[Value], shape: Struct | Value | None = None) -> Value:
        return computed(parts, self.logic(node))._replace(shape=shape)

    def _passed_on(self, node: exp.Expr) -> Value:
        results, choosers = [], []
        for operand in node.iter_expressions():
            if isinstance(node, exp.Case) and operand.arg_key == "ifs":
                choosers.append(self.value(operand.this))
                results.append(self.value(operand.args["true"]))
            elif isinstance(operand, exp.Lambda):
                element = results[0].element
                choosers.append(self._applied(operand.this, _bound(operand, element, element)))
            else:
                is_result = operand.arg_key in _PASSED_ON[type(node)]
                (results if is_result else choosers).append(self.value(operand))
        result = either(results)
        if isinstance(node, exp.Paren | exp.Alias):
            return result
        whole = self._whole(node, [result, *choosers])
        if isinstance(node, _COMPARES_WHOLE):
            result = result.filtered(either([result, *choosers]).influences)
        elif isinstance(node, (*_CHOOSES_ROWS, exp.ArrayFilter)):
            result = result.filtered(either(choosers).influences)
        elif choosers:
            result = result.with_each_field(lambda each: self._whole(node, [each, *choosers]))
        return whole._replace(shape=result.shape)

    def _picked(self, node: exp.Expr) -> Value | None:
        """A field of a struct, or an element of an array."""
        keys, indexes = self._path(node)
        if keys is None:
            return None
        operand = node.expressions[0] if isinstance(node, exp.Anonymous) else node.this
        holder, choosers = self.value(operand), [self.value(each) for each in indexes]
        if holder.shape is None:
            return self._whole(node, [holder, *choosers])
        if isinstance(holder.shape, Struct) and keys == [None] and not holder.element.shape:
            if 0 < (number := _field_number(node, indexes, self.dialect)) <= len(holder.fields):
                return holder.fields[number - 1].value
            return self._whole(node, [holder, *choosers])
        return holder.part(keys, lambda: self.logic(node)).filtered(either(choosers).influences)

    def _path(self, node: exp.Expr) -> tuple[list[Name | None] | None, Sequence[exp.Expr]]:
        """The steps that an expression takes into its first operand, and the expressions that choose them."""
        if isinstance(node, exp.Explode | exp.Inline) and not isinstance(node, exp.Posexplode):
            return [None], node.expressions
        if isinstance(node, exp.Dot) and isinstance(node.expression, exp.Identifier | exp.Literal):
            return [field_name(node.expression, self.dialect)], ()
        is_tuple_element = function_name(node) == "TUPLEELEMENT"
        if is_tuple_element and [type(each) for each in node.expressions[1:]] == [exp.Literal]:
            return [field_name(node.expressions[1], self.dialect)], ()
        if isinstance(node, exp.Bracket | exp.StructExtract | exp.GetExtract):
            keys = node.expressions or [node.expression]
            if keys[0].is_string:
                return [field_name(keys[0], self.dialect)], ()
            return [] if isinstance(keys[0], exp.Slice) else [None], keys
        if (
            isinstance(node, _JSON_PICKS)
            and isinstance(node.expression, exp.JSONPath)
            and not node.expressions
        ):
            steps = node.expression.expressions[1:]
            if all(
                isinstance(step.this, str | int) and not isinstance(step, exp.JSONPathRecursive)
                for step in steps
            ):
                is_key = exp.JSONPathKey
                return [self.dialect.stored(s.this) if isinstance(s, is_key) else None for s in steps], ()
        return None, ()

    def _built(self, node: exp.Expr) -> Value | None:
        if isinstance(node, exp.Array | exp.ArrayAgg | exp.ArrayUniqueAgg):
            element = either([self.value(each) for each in node.iter_expressions()])
            return self._whole(node, [element], element if element.shape else None)
        datatype = type_of_cast(node)
        if datatype and (shape := shape_of(datatype, self.dialect)).shape:
            inner = self.value(node.this)
            return self._whole(node, [inner], reshaped(inner, shape).shape)
        if datatype and datatype.is_type("variant", "object", "array", "json", "jsonb"):
            inner = self.value(node.this)
            return self._whole(node, [inner], inner.shape)
        name = function_name(node)
        if isinstance(node, exp.FromJson) and node.expression.is_string:
            schema, text = node.expression.name, self._whole(node, [self.value(node.this)])
            return reshaped(
                text, declared_shape(schema if _IS_TYPE.match(schema) else f"STRUCT<{schema}>", self.dialect)
            )
        if isinstance(node, exp.StarMap) or (name in _ROW_AS_JSON and len(node.expressions) == 1):
            row = self.value(next(node.iter_expressions()))
            return self._struct(node, row.fields) if row.fields else self._whole(node, [row])
        if isinstance(node, exp.ArraysZip) or name in ("LIST_ZIP", "ARRAY_ZIP"):
            arrays = list(self._fields(list(node.iter_expressions())))
            row = self._struct(node, [each._replace(value=each.value.element) for each in arrays])
            return self._whole(node, [each.value for each in arrays], row)
        if isinstance(node, exp.Struct | exp.Tuple | exp.JSONObject) or name == "ROW":
            return self._struct(node, list(self._fields(node.expressions)))
        if name in _BUILDS_OBJECT and len(node.expressions) % 2 == 0:
            pairs = zip(node.expressions[::2], node.expressions[1::2], strict=True)
            return self._struct(node, [self._entry(key, value) for key, value in pairs])
        if name in ("STRUCT_INSERT", "STRUCT_UPDATE") and node.expressions:
            return self._extended(node, node.expressions[0], list(self._fields(node.expressions[1:])))
        if isinstance(node, exp.ObjectInsert):
            return self._extended(node, node.this, [self._entry(node.args["key"], node.args["value"])])
        return None

    def _extended(self, node: exp.Expr, struct: exp.Expr, added: Sequence[Column]) -> Value:
        old = self.value(struct)
        if not old.fields:
            return self._whole(node, [old, *(each.value for each in added)])
        fields = {each.name.key if each.name else at: each for at, each in enumerate([*old.fields, *added])}
        return self._struct(node, list(fields.values()))

    def _struct(self, node: exp.Expr, fields: Sequence[Column]) -> Value:
        is_json = isinstance(node, exp.JSONObject) or "JSON" in function_name(node)
        is_object = is_json or self.dialect.among("snowflake")
        values, is_named = [each.value for each in fields], all(each.name for each in fields)
        if is_object and not is_named:  # A key that is computed could be any.
            return self._whole(node, values)
        if isinstance(node, exp.Tuple) and not self.dialect.among(
            "bigquery", "duckdb", "postgres", "clickhouse"
        ):
            return self._whole(node, values)
        by_name = is_object or (is_named and self.dialect.among("duckdb"))
        return self._whole(
            node, values, Struct(fields, by_name, is_json and not self.dialect.among("snowflake"))
        )

    def _fields(self, arguments: Sequence[exp.Expr]) -> Iterator[Column]:
        for number, each in enumerate(arguments, 1):
            if isinstance(each, exp.PropertyEQ | exp.JSONKeyValue):
                yield self._entry(each.this, each.expression)
            elif isinstance(each, exp.Star | exp.Column) and each.is_star:
                whole = self.value(each)
                yield from whole.fields or [Column(None, whole)]
            elif self.dialect.among("postgres"):
                yield Column(self.dialect.stored(f"f{number}"), self.value(each))
            elif isinstance(each, exp.Column | exp.Dot | exp.Alias) and self.dialect.among(
                "bigquery", "spark", "databricks"
            ):
                last = each.args.get("alias") or each.args.get("expression") or each.this
                name = field_name(last, self.dialect) if isinstance(last, exp.Identifier) else None
                yield Column(name, self.value(each))
            elif self.dialect.among("hive", "spark", "databricks"):
                yield Column(self.dialect.stored(f"col{number}"), self.value(each))
            else:
                yield Column(None, self.value(each))

    def _entry(self, key: exp.Expr, value: exp.Expr) -> Column:
        if key.is_string or isinstance(key, exp.Identifier):
            return Column(field_name(key, self.dialect), self.value(value))
        return Column(None, computed([self.value(key), self.value(value)], self.logic(value)))

    def _mapped(self, node: exp.Expr) -> Value | None:
        """An array whose elements a lambda or a comprehension makes from those of another."""
        if isinstance(node, exp.Comprehension):
            array = self.value(node.args["iterator"])
            bound = {node.expression.name: array.element}
            parts = [self._applied(each, bound) for each in (node.this, node.args.get("condition")) if each]
            element = self._whole(node, parts)._replace(shape=parts[0].shape)
        elif isinstance(node, exp.Transform) and isinstance(node.expression, exp.Lambda):
            array = self.value(node.this)
            element = self._applied(node.expression.this, _bound(node.expression, array.element))
        else:
            return None
        # An array that no element is made from still gives the length.
        whole = self._whole(
            node, [element, array] if set(array.sources).isdisjoint(element.sources) else [element]
        )
        return whole._replace(
            shape=element.shape if isinstance(node, exp.Comprehension) else array_of(element).shape
        )

    def _applied(self, body: exp.Expr, arguments: dict[str, Value]) -> Value:
        outer = self._parameters
        self._parameters = outer | arguments
        result = self.value(body)
        self._parameters = outer
        return result


def _bound(function: exp.Expr, *arguments: Value) -> dict[str, Value]:
    """A parameter that gets no argument is a position, which reads nothing."""
    names = [each.name for each in function.expressions]
    return dict.fromkeys(names, Value()) | dict(zip(names, arguments, strict=False))


def _field_number(pick: exp.Expr, indexes: Sequence[exp.Expr], dialect: Dialect) -> int:
    """Counted from one, or zero if it is not known. Only BigQuery counts the fields of a row from zero."""
    if len(indexes) != 1 or not indexes[0].is_int:
        return 0
    if dialect.among("bigquery"):
        return int(indexes[0].to_py()) + (pick.args.get("offset") != 1)
    # Some versions of sqlglot shift a subscript in the tree, and all print it as it was written.
    written = re.search(r"\[(\d+)\]$", sql_of(pick, dialect))
    return int(written[1] if written else indexes[0].to_py())


def _operands(node: exp.Expr) -> list[exp.Expr]:
    """A long chain of operators is a deep tree, which is passed through in one step."""
    found, pending = [], list(node.iter_expressions())
    while pending:
        each = pending.pop()
        if isinstance(each, exp.Connector | exp.Add | exp.Sub | exp.Mul | exp.DPipe):
            pending += each.iter_expressions()
        else:
            found.append(each)
    return found[::-1]
