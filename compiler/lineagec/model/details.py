"""What a node or an edge says about itself: description, data type, logic and attributes."""

from collections.abc import Iterable, Mapping
from enum import Enum
from typing import NamedTuple, Self, TypeAlias

from lineagec.model.origin import Origin


class Field(Enum):
    """The facts that the language has a key for. Only a back end turns them into attributes."""

    DESCRIPTION = "description"
    DATATYPE = "datatype"
    LOGIC = "logic"

    __hash__ = object.__hash__  # Enum's own is written in Python, and every look-up in Details calls it.


class Rendered(str):
    """Logic in a reader's words, which remembers the author's. Only those are the same in every version."""

    __slots__ = ("parts",)

    parts: tuple[Origin | str, ...]
    """A place in each expression that went into it or, where no place is known, its text."""

    def __new__(cls, text: str, parts: Iterable[Origin | str] = ()) -> Self:
        self = str.__new__(cls, text)
        spread: list[Origin | str] = []
        for each in parts:
            spread += each.parts if type(each) is Rendered else (each,)
        self.parts = tuple(dict.fromkeys(spread))
        return self


class Fact(NamedTuple):
    values: tuple[str, ...]
    origin: Origin


FactKey: TypeAlias = Field | str
"""A field, or an attribute's name."""

Details: TypeAlias = Mapping[FactKey, Fact]
"""Shared between nodes and edges, so never changed in place."""

NO_DETAILS: Details = {}


def field_values(details: Details, field: Field) -> tuple[str, ...]:
    """A job's leaf that several flows write has several values; anything else has at most one."""
    return details[field].values if field in details else ()


def attributes(details: Details) -> dict[str, tuple[str, ...]]:
    return {key: fact.values for key, fact in details.items() if isinstance(key, str)}


def only(details: Details, field: Field) -> Details:
    return {field: details[field]} if field in details else NO_DETAILS


def overridden(base: Details, own: Details) -> Details:
    return {**base, **own} if base and own else base or own


def accumulated(*parts: Details) -> Details:
    """Every value of them all, once."""
    said = [each for each in parts if each]
    if len(said) < 2:
        return said[0] if said else NO_DETAILS
    facts: dict[FactKey, list[Fact]] = {}
    for details in said:
        for key, fact in details.items():
            facts.setdefault(key, []).append(fact)
    return {
        key: Fact(tuple(dict.fromkeys(value for fact in alike for value in fact.values)), alike[0].origin)
        for key, alike in facts.items()
    }


def without(details: Details, removed: Details) -> Details:
    """Undo `accumulated`."""
    kept = {
        key: fact._replace(
            values=tuple(v for v in fact.values if key not in removed or v not in removed[key].values)
        )
        for key, fact in details.items()
    }
    return {key: fact for key, fact in kept.items() if fact.values}


def disagreements(first: Details, second: Details) -> list[FactKey]:
    return [key for key in second if key in first and set(first[key].values) != set(second[key].values)]


def describe_key(key: FactKey) -> str:
    return f"`{key.value}`" if isinstance(key, Field) else f"the attribute `{key}`"
