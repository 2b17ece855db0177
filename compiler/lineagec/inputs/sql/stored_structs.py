"""The structs that a table's columns hold. Either a struct is one column, or each of its fields is one."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from lineagec.inputs.sql.dialects import Dialect, Name
from lineagec.inputs.sql.parsing import declared_shape
from lineagec.inputs.sql.values import Column, Struct, Term, Value, array_of, computed, copy_of, reshaped
from lineagec.model.details import Field, field_values
from lineagec.model.graph import Node


class StructColumns:
    """Those of one table.

    Where a struct is spread over a column for each field, a node that is not in the graph stands for it, so
    that statements can name the struct and count it as one column.
    """

    def __init__(self, table: Node, dialect: Dialect, *, flatten: bool) -> None:
        self._table, self._dialect, self._flatten = table, dialect, flatten
        self._shapes: dict[Node, Value] = {}
        """Of the columns that hold a whole struct."""
        self._spread: dict[Node, Value] = {}

    def holds_any(self) -> bool:
        return bool(self._shapes or self._spread)

    def is_spread(self, column: Node) -> bool:
        return column in self._spread

    def spreads(self, shape: Value) -> bool:
        return self._flatten and can_spread(shape)

    def spread(self, name: str, shape: Value, column_for: Callable[[str, str | None], Node]) -> Node:
        """Return the stand-in. `column_for` takes a field's dotted name and its data type."""
        types = {path: each.datatype for path, each in innermost(shape, name)}
        value = _filled(shape, name, lambda path: copy_of(column_for(path, types[path])))
        stand_in = Node(name, self._table, self._table.resource, self._table.origin, True)
        self._spread[stand_in] = value
        return stand_in

    def hold(self, column: Node, shape: Value) -> None:
        if shape.shape:
            self._shapes.setdefault(column, shape)

    def grouped(self, leaves: Sequence[Node]) -> list[Node]:
        """Return the columns that a project declares, with one stand-in for those of each spread struct."""
        groups: dict[str, dict[str, Node]] = {}
        taken = {leaf.name for leaf in leaves}
        for leaf in leaves:
            for datatype in field_values(leaf.details, Field.DATATYPE):
                self.hold(leaf, declared_shape(datatype, self._dialect))
            first = leaf.name.partition(".")[0]
            name = first if self._flatten and first not in taken else leaf.name
            groups.setdefault(name, {})[leaf.name] = leaf
        return [group.get(name) or self._spread_over(name, group) for name, group in groups.items()]

    def _spread_over(self, name: str, leaves: Mapping[str, Node]) -> Node:
        shape = shape_of_names([each.split(".")[1:] for each in leaves], self._dialect)
        return self.spread(name, shape, lambda path, _: leaves[path])

    def value(self, column: Node) -> Value:
        if column in self._spread:
            return self._spread[column]
        if column not in self._shapes:
            return copy_of(column)
        fields = _filled(self._shapes[column], column.name, lambda path: Value((Term((column,), path),)))
        return copy_of(column)._replace(shape=fields.shape)

    def stored(self, column: Node) -> Sequence[Node]:
        """The nodes in the graph that hold a column."""
        return self._spread[column].sources if column in self._spread else (column,)


def shares(stored: Value, value: Value) -> Iterator[tuple[Node, Value]]:
    """Pair the column of each field of a stored struct with its part of the value that is written to it."""
    parts = innermost(reshaped(value, stored), "")
    for (_, target), (_, part) in zip(innermost(stored, ""), parts, strict=True):
        for column in target.value.sources:
            yield column, part.value._replace(origin=value.origin)


def can_spread(shape: Value) -> bool:
    """A JSON object stays one column, and so does a struct with a field that has no name."""
    inner = shape.shape
    if isinstance(inner, Value):
        return can_spread(inner)
    return (
        inner is not None
        and not inner.is_json
        and bool(inner.fields)
        and all(each.name for each in inner.fields)
    )


def innermost(value: Value, path: str, datatype: str | None = None) -> Iterator[tuple[str, Column]]:
    """The fields that hold no further fields, each with its dotted name."""
    if not can_spread(value):
        yield path, Column(None, value, datatype=datatype)
    elif isinstance(value.shape, Struct):
        for each in value.shape.fields:
            yield from innermost(each.value, f"{path}.{each.name and each.name.text}", each.datatype)
    else:
        yield from innermost(value.element, path)


def shape_of_names(paths: Sequence[Sequence[str]], dialect: Dialect) -> Value:
    """Return the struct that has these fields, each given as the parts of its dotted name."""
    groups: dict[Name, list[Sequence[str]]] = {}
    for first, *rest in filter(None, paths):
        groups.setdefault(dialect.stored(first), []).append(rest)
    fields = [Column(name, shape_of_names(rests, dialect)) for name, rests in groups.items()]
    return Value(
        shape=Struct(fields, by_name=dialect.among("duckdb", "snowflake"), may_be_array=True)
        if fields
        else None
    )


def _filled(shape: Value, path: str, read: Callable[[str], Value]) -> Value:
    if not can_spread(shape):
        return read(path)
    if not isinstance(shape.shape, Struct):
        return array_of(_filled(shape.element, path, read))
    fields = [
        each._replace(value=_filled(each.value, f"{path}.{each.name and each.name.text}", read))
        for each in shape.shape.fields
    ]
    return computed([each.value for each in fields], path)._replace(shape=shape.shape.having(fields))
