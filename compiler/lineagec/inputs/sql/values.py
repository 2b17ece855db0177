"""What a query yields: columns, and for each the stored columns that it comes from."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple, TypeVar

from lineagec.inputs.sql.dialects import Name
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.model.details import Rendered
from lineagec.model.graph import Node
from lineagec.model.origin import NOWHERE, Origin
from lineagec.model.tuples import maker_of

_T = TypeVar("_T")
_FILTERS, _IS_LOST = attrgetter("filters"), attrgetter("lost")
_NUMBERED = re.compile(r"(?:col)?([1-9][0-9]{0,4})")
"""ClickHouse calls the first field of a struct `1`, and Hive `col1`."""
_MOST_FIELDS = 15_000
"""As in BigQuery. A struct that holds another twice doubles in size at every step."""


def distinct(*groups: Iterable[_T]) -> tuple[_T, ...]:
    return tuple({each: None for group in groups for each in group})


@dataclass(unsafe_hash=True, slots=True)
class Term:
    """It is never changed, but a frozen dataclass would take three times as long to make."""

    sources: tuple[Node, ...]
    logic: str | None = None
    """None for a plain copy."""
    origin: Origin = field(default=NOWHERE, compare=False)
    """Of the expression that computes it, or of its branch of a union."""
    unknown_calls: tuple[str, ...] = ()
    """The functions in it that are not built in, and so may read tables of their own."""

    @property
    def is_plain_copy(self) -> bool:
        """It says no more than its one source."""
        return len(self.sources) == 1 and self.logic is None and not (self.origin or self.unknown_calls)


def distinct_terms(terms: Iterable[Term]) -> tuple[Term, ...]:
    """Return each term once. Two that read alike may stand for different expressions, so both are kept."""
    kept: dict[Term, Term] = {}
    for term in terms:
        first = kept.setdefault(term, term)
        if first.logic and term.logic and first.logic is not term.logic:
            kept[term] = replace(first, logic=Rendered(first.logic, [first.logic, term.logic]))
    return tuple(kept.values())


class Value(NamedTuple):
    terms: tuple[Term, ...] = ()
    """One for each branch of a union."""
    filters: tuple[Node, ...] = ()
    """Those that bear on this value alone, as the WHERE of a scalar subquery does."""
    lost: bool = False
    """Some of its sources could not be worked out, which has been reported."""
    origin: Origin = NOWHERE
    """Of the outermost expression that names it."""
    shape: "Struct | Value | None" = None
    """The fields of a struct, or an element of an array that holds structs. `terms` covers them all."""

    @property
    def sources(self) -> tuple[Node, ...]:
        return distinct(*[term.sources for term in self.terms])

    @property
    def influences(self) -> tuple[Node, ...]:
        return distinct(self.sources, self.filters)

    def placed(self, origin: Origin) -> "Value":
        terms, filters, lost, _, shape = self
        return new_value((terms, filters, lost, origin, shape))

    def placed_terms(self) -> Sequence[Term]:
        if not self.origin:
            return self.terms
        return [term if term.origin else replace(term, origin=self.origin) for term in self.terms]

    def filtered(self, filters: Iterable[Node]) -> "Value":
        added = tuple(filters)
        if not added:
            return self
        terms, own, lost, origin, shape = self
        if isinstance(shape, Struct):
            shape = shape.having([each._replace(value=each.value.filtered(added)) for each in shape.fields])
        elif shape:
            shape = shape.filtered(added)
        if own or len(set(added)) < len(added):  # Otherwise the columns of a query can share them.
            added = distinct(own, added)
        return new_value((terms, added, lost, origin, shape))

    @property
    def fields(self) -> Sequence["Column"]:
        """Empty unless it is a struct whose fields are known."""
        return self.shape.fields if isinstance(self.shape, Struct) else ()

    @property
    def element(self) -> "Value":
        """Of an array. Where no more is known, it comes from all that the array does."""
        if isinstance(self.shape, Struct) and not self.shape.may_be_array:
            return self._replace(shape=None)
        return self.shape if isinstance(self.shape, Value) else self

    def part(self, path: Sequence[Name | None], logic: Callable[[], str | None]) -> "Value":
        """Follow the names of fields, with None for an element. `logic` is for a step that is not known."""
        if not path:
            return self
        step, rest = path[0], path[1:]
        if step is None and self.element.shape:
            return self.element.part(rest, logic)
        if isinstance(self.shape, Value):
            return array_of(self.shape.part(path, logic))  # In Spark, `items.sku` is the array of each `sku`.
        found = [each.value for each in self.fields if step and each.name and each.name.key == step.key]
        if step and not found and (number := _NUMBERED.fullmatch(step.text)):
            found = [each.value for each in self.fields[int(number[1]) - 1 : int(number[1])]]
        return either(found).part(rest, logic) if found else computed([self], logic())

    def with_each_field(self, change: Callable[["Value"], "Value"]) -> "Value":
        """Change the value and everything in it."""
        shape = self.shape
        if isinstance(shape, Struct):
            shape = shape.having([f._replace(value=f.value.with_each_field(change)) for f in shape.fields])
        elif shape:
            shape = shape.with_each_field(change)
        return change(self)._replace(shape=shape)

    @property
    def size(self) -> int:
        """How many fields it holds, at any depth."""
        return self.shape.size if self.shape else 0


@dataclass
class Struct:
    fields: Sequence["Column"]
    by_name: bool = False
    """Its fields line up with those of another struct by their names, and not by their positions."""
    is_json: bool = False
    may_be_array: bool = False
    """It is known only from the dotted names of columns, which an array of such structs has too."""

    def __post_init__(self) -> None:
        self.size = sum(1 + each.value.size for each in self.fields)
        if self.size > _MOST_FIELDS:
            raise UnreadableError(f"a struct in it has more than {_MOST_FIELDS:,} fields")

    def having(self, fields: Sequence["Column"]) -> "Struct":
        return replace(self, fields=fields)


new_value = maker_of(Value)
LOST = Value(lost=True)


def copy_of(column: Node, origin: Origin = NOWHERE) -> Value:
    return new_value(((Term((column,)),), (), False, origin, None))


def with_earlier(logic: str | None, values: Sequence[Value]) -> str | None:
    """Return the same text, which now remembers how the values that it reads were computed."""
    earlier = [term.logic for value in values for term in value.terms if term.logic]
    return Rendered(logic, [logic, *earlier]) if logic and earlier else logic


def array_of(element: Value) -> Value:
    return element._replace(shape=element if element.shape else None)


def either(values: Sequence[Value]) -> Value:
    if len(values) == 1 and values[0].shape:
        return values[0]
    return Value(
        distinct_terms(term for value in values for term in value.placed_terms()),
        distinct(*(value.filters for value in values)),
        any(value.lost for value in values),
        values[0].origin if values else NOWHERE,
        _common_shape(values) if any(value.shape for value in values) else None,
    )


def _common_shape(values: Sequence[Value]) -> Struct | Value | None:
    shapes = [value.shape for value in values if value.shape]
    if all(isinstance(shape, Value) for shape in shapes):
        return either([value.element for value in values])
    structs = [shape for shape in shapes if isinstance(shape, Struct)]
    if len(structs) < len(shapes):
        return None
    first = next((each for each in structs if all(field.name for field in each.fields)), structs[0])
    if all(each.by_name for each in structs):
        named = {field.name.key: field for each in structs for field in each.fields if field.name}
        first = first.having(list(named.values()))
    sides = zip(*(_lined_up(value, first) for value in values), strict=True)
    return first.having(
        [each._replace(value=either(side)) for each, side in zip(first.fields, sides, strict=True)]
    )


def _lined_up(value: Value, struct: Struct) -> list[Value]:
    """The part of a value that goes into each field of a struct. Where that is not known, all of it does."""
    if isinstance(value.shape, Struct) and value.shape.by_name and all(each.name for each in struct.fields):
        named = {each.name.key: each.value for each in value.fields if each.name}
        found = [named.get(each.name.key) if each.name else None for each in struct.fields]
        if any(found):
            return [each or computed([], "NULL") for each in found]
    if len(value.fields) == len(struct.fields):
        return [each.value for each in value.fields]
    return [value._replace(shape=None)] * len(struct.fields)


def reshaped(value: Value, model: Value) -> Value:
    """Return the value with the fields of another, as a cast or an assignment leaves it."""
    shape = model.shape
    if isinstance(shape, Struct):
        given = value.shape if shape.may_be_array and isinstance(value.shape, Value) else value
        pairs = zip(shape.fields, _lined_up(given, shape), strict=True)
        shape = shape.having([each._replace(value=reshaped(part, each.value)) for each, part in pairs])
    elif shape:
        shape = reshaped(value.element, shape)
    return value._replace(shape=shape)


def computed(values: Sequence[Value], logic: str | None, origin: Origin = NOWHERE) -> Value:
    terms = [term for each in values for term in each.terms]
    sources = distinct(*[term.sources for term in terms])
    calls = () if sources else distinct(*(term.unknown_calls for term in terms))
    filters, lost = distinct(*map(_FILTERS, values)), any(map(_IS_LOST, values))
    return new_value(((Term(sources, logic, origin, calls),), filters, lost, origin, None))


def struct_of(fields: Sequence["Column"], logic: str | None) -> Value:
    return computed([each.value for each in fields], logic)._replace(shape=Struct(fields))


class Column(NamedTuple):
    name: Name | None
    value: Value
    owner: str = ""
    """What the query calls its table, for messages."""
    hidden: bool = False
    """It can be named, but `*` leaves it out."""
    datatype: str | None = None
    """Of a field of a declared struct."""


new_column = maker_of(Column)


class Unlisted(NamedTuple):
    """Columns that nothing lists, such as those of a table with no CREATE."""

    owner: str
    value_of: Callable[[Name], Value | None]
    """For a column that is known to be among them. None if even that does not help."""
    tables: tuple[Node, ...] = ()
    hidden: frozenset[str] = frozenset()


@dataclass(unsafe_hash=True)
class Relation:
    """Like a term, it is never changed."""

    columns: Sequence[Column] = ()
    unlisted: Sequence[Unlisted] = ()
    filters: tuple[Node, ...] = ()
    """The columns that decide which rows it has."""
    tables: tuple[Node, ...] = ()
    """The stored tables that its rows come from."""

    @cached_property
    def _by_key(self) -> dict[str, list[Column]]:
        found: dict[str, list[Column]] = {}
        for column in self.columns:
            if column.name:
                found.setdefault(column.name.key, []).append(column)
        return found

    @property
    def visible(self) -> list[Column]:
        return [column for column in self.columns if not column.hidden]

    def owned_by(self, owner: str) -> "Relation":
        columns = [
            new_column((name, value, owner, hidden, datatype))
            for name, value, _, hidden, datatype in self.columns
        ]
        return Relation(columns, self.unlisted, self.filters, self.tables)

    def with_filters(self, filters: tuple[Node, ...]) -> "Relation":
        return Relation(self.columns, self.unlisted, filters, self.tables)

    def named(self, name: Name) -> Sequence[Column]:
        return self._by_key.get(name.key, ())

    def may_hold(self, name: Name) -> list[Unlisted]:
        return [each for each in self.unlisted if name.key not in each.hidden]

    def value_of(self, name: Name) -> Value | None:
        """Of a column that it is known to have, unless that could be one of several."""
        if named := self.named(name):
            return named[0].value if len(named) == 1 else None
        holders = self.may_hold(name)
        return holders[0].value_of(name) if len(holders) == 1 else None

    @property
    def influences(self) -> tuple[Node, ...]:
        return distinct(*(column.value.influences for column in self.columns))


def side_by_side(
    parts: Sequence[Relation], filters: tuple[Node, ...] = (), tables: tuple[Node, ...] = ()
) -> Relation:
    """Return the columns of all the parts, listed or not. Their own filters and tables are left behind."""
    columns = [column for part in parts for column in part.columns]
    return Relation(columns, [each for part in parts for each in part.unlisted], filters, tables)
