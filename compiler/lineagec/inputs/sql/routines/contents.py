"""What a variable holds, and the symbols that stand for what is not known yet.

A body is analysed once, with symbols for its parameters and for what an earlier turn of a loop left.
A call puts its arguments in place of the symbols, so that two calls never meet.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple, TypeAlias

from lineagec.inputs.sql.dialects import Name
from lineagec.inputs.sql.tokens import Token
from lineagec.inputs.sql.values import (
    Column,
    Relation,
    Term,
    Unlisted,
    Value,
    copy_of,
    distinct,
    distinct_terms,
    either,
    with_earlier,
)
from lineagec.model.details import Rendered
from lineagec.model.graph import Node
from lineagec.model.origin import NOWHERE, Origin
from lineagec.queries.walk import breadth_first

MOST_TEXTS = 16
"""How many constant texts a variable may hold, by different paths, before it counts as not constant."""
MOST_EXPRESSIONS = 20
"""How many of those that a variable may hold, by different paths, are kept as logic."""
_OTHERS = "other expressions"


class Text(NamedTuple):
    text: str
    literal: tuple[Origin, Token] | None = None
    """The start of the file and the string, if one string spells all of it."""


class Content(NamedTuple):
    value: Value = Value()
    """That of a scalar, or of the fields that `row` lacks."""
    row: Relation | None = None
    """The fields of a record, or the columns of a cursor or of a temporary table."""
    texts: tuple[Text, ...] = ()
    """Empty unless it is constant text."""
    is_result: bool = False
    """It is what a query gave, so its columns line up with those of another by position."""

    @property
    def columns(self) -> Sequence[Column]:
        return self.row.columns if self.row else ()

    @property
    def names(self) -> list[Name]:
        return [column.name for column in self.columns if column.name]

    @property
    def filters(self) -> tuple[Node, ...]:
        """The columns that decide which rows it has."""
        if self.row:
            return self.row.filters
        symbols = (each for each in self.value.sources if isinstance(each, Symbol) and each.part == WHOLE)
        return distinct(self.value.filters, (each.unknown.symbol(ROWS) for each in symbols))

    def whole(self) -> Value:
        if not self.row:
            return self.value
        values = [column.value for column in self.columns]
        if self.row.unlisted:
            values.append(Value((Term(self.row.tables),), lost=not self.row.tables))
        is_single = len(values) == 1 and self.value == Value()
        return (values[0] if is_single else either([*values, self.value])).filtered(self.row.filters)

    def field(self, name: Name, position: int | None = None) -> Value:
        """`position` counts if no column has the name."""
        if (found := self.own_field(name, position)) is None:
            found = self.whole() if self.is_result else self.value
        return found.filtered(self.row.filters) if self.row else found

    def own_field(self, name: Name, position: int | None = None) -> Value | None:
        """Return it without the filters of the rows."""
        if self.row and (found := self.row.value_of(name)) is not None:
            return found
        if self.is_result and position is not None and position < len(self.columns):
            return self.columns[position].value
        if self.is_result:
            return None
        if (record := self.value if self.value.fields else self.value.element).fields:
            return record.part([name], lambda: name.text)
        part = partial(_field_of_symbol, name, position)
        return substituted(self.value, part)

    def with_field(self, name: Name, value: Value) -> "Content":
        row = self.row or Relation()
        columns = [
            each._replace(value=value) if each.name and each.name.key == name.key else each
            for each in row.columns
        ]
        added = [] if row.named(name) else [Column(name, value)]
        return Content(self.value, replace(row, columns=[*columns, *added]), (), self.is_result)

    def filtered(self, filters: Sequence[Node]) -> "Content":
        if self.row:
            return self._replace(row=replace(self.row, filters=distinct(self.row.filters, filters)))
        return self._replace(value=self.value.filtered(filters))

    def changed(self, change: Callable[[Value], Value]) -> "Content":
        """Change every value in it."""
        if not (row := self.row):
            return self._replace(value=change(self.value))

        def unlisted_value(holder: Unlisted, name: Name) -> Value | None:
            value = holder.value_of(name)
            return None if value is None else change(value)

        row = replace(
            row,
            columns=[each._replace(value=change(each.value)) for each in row.columns],
            unlisted=[each._replace(value_of=partial(unlisted_value, each)) for each in row.unlisted],
            filters=change(Value(filters=row.filters)).filters,
        )
        return self._replace(value=change(self.value), row=row)


EMPTY = Content(texts=(Text(""),))


def result_content(rows: Relation, names: Sequence[Name] = ()) -> Content:
    """Every column gets a name of its own: from `names` if there are as many, or else from its position."""
    given = list(names) if len(names) == len(rows.columns) and not rows.unlisted else []
    columns: dict[str, Column] = {}
    for index, column in enumerate(rows.columns):
        name = given[index] if given else column.name
        if name is None or name.key in columns:
            name = Name(f"_col{index + 1}", f"_col{index + 1}")
        columns[name.key] = Column(name, column.value)
    return Content(row=replace(rows, columns=list(columns.values())), is_result=True)


def merged(contents: Iterable[Content]) -> Content:
    """Return what a variable holds if it may hold any of these."""
    different = list({id(each): each for each in contents}.values())
    return reduce(_merged_pair, different) if different else Content()


def merged_by_width(results: Iterable[Content]) -> list[Content]:
    """Kept apart, the result sets of a routine would double with each level of calls."""
    by_width: dict[tuple[int, bool], list[Content]] = {}
    for each in results:
        alike = by_width.setdefault((len(each.columns), bool(each.row and each.row.unlisted)), [])
        alike.append(result_content(each.row, alike[0].names) if alike and each.row else each)
    return list(map(merged, by_width.values()))


def _merged_pair(one: Content, other: Content) -> Content:
    texts = distinct(one.texts, other.texts) if one.texts and other.texts else ()
    value, texts = _shortened(either([one.value, other.value])), texts if len(texts) <= MOST_TEXTS else ()
    rows = [each.row for each in (one, other) if each.row]
    if not rows:
        return Content(value, None, texts)
    is_result = all(each.is_result or each.whole() == Value() for each in (one, other))
    lines_up = is_result and len(one.columns) == len(other.columns) and not set(other.names) <= set(one.names)
    if lines_up and other.row:
        other = result_content(other.row, one.names)

    def field(name: Name) -> Value:
        values = [found for each in (one, other) if (found := each.own_field(name)) is not None]
        return _shortened(either(values))

    names = {name.key: name for name in (*one.names, *other.names)}
    unlisted = [each._replace(value_of=field) for row in rows for each in row.unlisted][:1]
    filters, tables = (distinct(*(getattr(row, part) for row in rows)) for part in ("filters", "tables"))
    row = Relation([Column(name, field(name)) for name in names.values()], unlisted, filters, tables)
    return Content(value, row, texts, is_result)


def _shortened(value: Value) -> Value:
    """Otherwise each step of a long body would repeat the logic of all before it. No source is lost."""
    if len(value.terms) <= MOST_EXPRESSIONS:
        return value
    alike: dict[Term, list[str]] = {}
    for term in value.terms[MOST_EXPRESSIONS:]:
        alike.setdefault(replace(term, logic=term.logic and _OTHERS), []).extend(filter(None, [term.logic]))
    others = (
        replace(term, logic=Rendered(_OTHERS, logic)) if logic else term for term, logic in alike.items()
    )
    return value._replace(terms=(*value.terms[:MOST_EXPRESSIONS], *others))


def stored(value: Value) -> Value:
    """A plain copy takes its place from the statement that writes it, and not from an assignment."""
    terms = tuple(term if term.logic else replace(term, origin=NOWHERE) for term in value.terms)
    return value._replace(terms=terms, origin=NOWHERE)


class _Field(NamedTuple):
    name: Name
    position: int | None


_Part: TypeAlias = _Field | str
WHOLE, ROWS = "whole", "rows"


class Symbol(Node):
    """It stands among the sources of a value for all of an unknown, a field of it, or its rows' filters."""

    __slots__ = ("part", "unknown")

    def __init__(self, unknown: "Unknown", part: _Part) -> None:
        self.name, self.parent, self.leaf = unknown.name, None, False
        self.unknown, self.part = unknown, part

    def within(self, content: Content) -> Value:
        if isinstance(self.part, _Field):
            return content.field(*self.part)
        return Value(filters=content.filters) if self.part == ROWS else content.whole()


class Unknown:
    def __init__(self, name: str, *, is_local: bool = False) -> None:
        self.name = name
        self.is_local = is_local
        """All that it may hold is known once its own routine has been analysed."""
        self.given: list[Content] = []
        """All that it may hold."""
        self._symbols: dict[_Part, Symbol] = {}

    def symbol(self, part: _Part = WHOLE) -> Symbol:
        if part not in self._symbols:
            self._symbols[part] = Symbol(self, part)
        return self._symbols[part]

    def content(self, names: Sequence[Name] = (), *, is_closed: bool = True) -> Content:
        """`is_closed` says that it has no fields but these."""
        if not names:
            return Content(copy_of(self.symbol()))
        columns = [Column(name, copy_of(self.symbol(_Field(name, i)))) for i, name in enumerate(names)]
        row = Relation(columns, filters=(self.symbol(ROWS),))
        return Content(Value() if is_closed else copy_of(self.symbol()), row)


def _field_of_symbol(name: Name, position: int | None, symbol: Symbol) -> Value | None:
    return copy_of(symbol.unknown.symbol(_Field(name, position))) if symbol.part == WHOLE else None


def has_symbols(value: Value) -> bool:
    return any(isinstance(each, Symbol) for each in value.influences)


Meaning: TypeAlias = Callable[[Symbol], Value | None]
"""It gives None for a symbol that is to stay."""


def substituted(value: Value, meaning: Meaning) -> Value:
    meant: dict[Node, Value] = {
        node: found
        for node in value.influences
        if isinstance(node, Symbol) and (found := meaning(node)) is not None
    }
    return value.with_each_field(partial(_with_meanings, meant)) if meant else value


def _with_meanings(meant: dict[Node, Value], value: Value) -> Value:
    terms: list[Term] = []
    filters = [meant[each].influences if each in meant else (each,) for each in value.filters]
    lost = value.lost
    for term in value.terms:
        inner = [meant[each] for each in term.sources if each in meant]
        kept = tuple(each for each in term.sources if each not in meant)
        filters += [each.filters for each in inner]
        lost |= any(each.lost for each in inner)
        if term.logic or not inner:
            sources = distinct(kept, *(each.sources for each in inner))
            terms.append(replace(term, sources=sources, logic=with_earlier(term.logic, inner)))
            continue
        terms += [replace(term, sources=kept)] if kept else []
        terms += [
            each if each.logic else replace(each, origin=term.origin) for v in inner for each in v.terms
        ]
    return value._replace(terms=distinct_terms(terms), filters=distinct(*filters), lost=lost)


class Resolution:
    """It replaces the symbols of some unknowns by all that they were given, to any depth."""

    def __init__(self, covers: Callable[[Unknown], bool]) -> None:
        self._covers = covers
        self._given: dict[Symbol, Value] = {}

    def of(self, value: Value) -> Value:
        return substituted(value, self._meaning)

    def has_met(self, symbol: Symbol) -> bool:
        return symbol in self._given

    def _is_covered(self, node: Node) -> bool:
        return isinstance(node, Symbol) and self._covers(node.unknown)

    def _given_to(self, symbol: Node) -> Value:
        assert isinstance(symbol, Symbol)
        if symbol not in self._given:
            self._given[symbol] = either([stored(symbol.within(each)) for each in symbol.unknown.given])
        return self._given[symbol]

    def _meaning(self, symbol: Symbol) -> Value | None:
        if not self._covers(symbol.unknown):
            return None

        def values_from(starts: Iterable[Node], onward: Callable[[Value], Iterable[Node]]) -> list[Value]:
            reached = breadth_first(
                list(filter(self._is_covered, starts)),
                lambda each: filter(self._is_covered, onward(self._given_to(each))),
            )
            return list(map(self._given_to, reached))

        direct = either(values_from([symbol], lambda value: value.sources))
        deciding = values_from(direct.filters, lambda value: value.influences)
        filters = distinct(direct.filters, *(each.influences for each in deciding))
        terms = (
            replace(term, sources=sources)
            for term in direct.terms
            if (sources := tuple(each for each in term.sources if not self._is_covered(each)))
            or term.logic
            or term.unknown_calls
        )
        kept = tuple(each for each in filters if not self._is_covered(each))
        # The next walk that comes here need go no further.
        self._given[symbol] = Value(distinct_terms(terms), kept, direct.lost)
        return self._given[symbol]
