"""What a query yields: columns, and for each the stored columns that it comes from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

from lineagec.inputs.sql.dialects import Name
from lineagec.model.graph import Node
from lineagec.model.origin import NOWHERE, Origin

_T = TypeVar("_T")


def distinct(*groups: Iterable[_T]) -> tuple[_T, ...]:
    return tuple(dict.fromkeys(each for group in groups for each in group))


@dataclass(frozen=True, slots=True)
class Term:
    sources: tuple[Node, ...]
    logic: str | None = None
    """None for a plain copy."""
    origin: Origin = field(default=NOWHERE, compare=False)
    """Of the expression that computes it, or of its branch of a union."""


class Value(NamedTuple):
    terms: tuple[Term, ...] = ()
    """One for each branch of a union."""
    filters: tuple[Node, ...] = ()
    """Those that bear on this value alone, as the WHERE of a scalar subquery does."""
    lost: bool = False
    """Some of its sources could not be worked out, which has been reported."""
    origin: Origin = NOWHERE
    """Of the outermost expression that names it."""

    @property
    def sources(self) -> tuple[Node, ...]:
        return distinct(*(term.sources for term in self.terms))

    @property
    def influences(self) -> tuple[Node, ...]:
        return distinct(self.sources, self.filters)

    def placed_terms(self) -> Sequence[Term]:
        if not self.origin:
            return self.terms
        return [term if term.origin else replace(term, origin=self.origin) for term in self.terms]

    def filtered(self, filters: Iterable[Node]) -> "Value":
        return self._replace(filters=distinct(self.filters, filters))


LOST = Value(lost=True)


def copy_of(column: Node) -> Value:
    return Value((Term((column,)),))


def either(values: Sequence[Value]) -> Value:
    return Value(
        distinct(*(value.placed_terms() for value in values)),
        distinct(*(value.filters for value in values)),
        any(value.lost for value in values),
        values[0].origin if values else NOWHERE,
    )


def computed(values: Sequence[Value], logic: str, origin: Origin = NOWHERE) -> Value:
    sources, filters = (
        distinct(*(each.sources for each in values)),
        distinct(*(each.filters for each in values)),
    )
    return Value((Term(sources, logic, origin),), filters, any(each.lost for each in values), origin)


class Column(NamedTuple):
    name: Name | None
    value: Value
    owner: str = ""
    """What the query calls its table, for messages."""


class Unlisted(NamedTuple):
    """Columns that nothing lists, such as those of a table with no CREATE."""

    owner: str
    value_of: Callable[[Name], Value | None]
    """For a column that is known to be among them. None if even that does not help."""
    tables: tuple[Node, ...] = ()
    hidden: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Relation:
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
