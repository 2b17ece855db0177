"""What a query yields: columns, and for each the stored columns that it comes from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

from lineagec.inputs.sql.dialects import Name
from lineagec.model.graph import Node

_T = TypeVar("_T")


def distinct(*groups: Iterable[_T]) -> tuple[_T, ...]:
    return tuple(dict.fromkeys(each for group in groups for each in group))


class Term(NamedTuple):
    sources: tuple[Node, ...]
    logic: str | None = None
    """None for a plain copy."""


class Value(NamedTuple):
    terms: tuple[Term, ...] = ()
    """One for each branch of a union."""
    filters: tuple[Node, ...] = ()
    """Those that bear on this value alone, as the WHERE of a scalar subquery does."""
    lost: bool = False
    """Some of its sources could not be worked out, which has been reported."""

    @property
    def sources(self) -> tuple[Node, ...]:
        return distinct(*(term.sources for term in self.terms))

    @property
    def influences(self) -> tuple[Node, ...]:
        return distinct(self.sources, self.filters)

    def filtered(self, filters: Iterable[Node]) -> "Value":
        return self._replace(filters=distinct(self.filters, filters))


LOST = Value(lost=True)


def copy_of(column: Node) -> Value:
    return Value((Term((column,)),))


def either(values: Sequence[Value]) -> Value:
    return Value(
        distinct(*(value.terms for value in values)),
        distinct(*(value.filters for value in values)),
        any(value.lost for value in values),
    )


def computed(values: Sequence[Value], logic: str) -> Value:
    inputs = either(values)
    return inputs._replace(terms=(Term(inputs.sources, logic),))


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
