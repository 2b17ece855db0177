"""Plain values that remember where they were written. Every scalar is text, or None for nothing."""

from collections.abc import Iterable, Iterator
from typing import Any

from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile
from lineagec.model.origin import Origin


class Seq(list[Any]):
    __slots__ = ("origins", "start")
    start: Origin
    origins: list[Origin]

    def entries(self) -> Iterator[tuple[Any, Origin]]:
        return zip(self, self.origins, strict=True)

    def discard(self, positions: set[int]) -> None:
        self[:] = [item for i, item in enumerate(self) if i not in positions]
        self.origins = [origin for i, origin in enumerate(self.origins) if i not in positions]


class Map(dict[str, Any]):
    __slots__ = ("damaged", "origins", "start")
    start: Origin
    origins: list[Origin]
    """The origins of the first key, its value, the second key, and so on."""
    damaged: bool
    """A faulty part was reported and taken out, so what is left may not be all that was meant."""

    def entries(self) -> Iterator[tuple[str, Any, Origin, Origin]]:
        """Yield each key and its value, with the origin of both."""
        return zip(self, self.values(), self.origins[::2], self.origins[1::2], strict=True)

    def key_origin(self, key: str) -> Origin:
        return self.origins[2 * list(self).index(key)]

    def value_origin(self, key: str) -> Origin:
        return self.origins[2 * list(self).index(key) + 1]

    def discard(self, keys: set[str]) -> None:
        self.origins = [
            origin for key, _, *origins in self.entries() if key not in keys for origin in origins
        ]
        for key in keys:
            del self[key]


def make_seq(start: Origin, entries: Iterable[tuple[Any, Origin]]) -> Seq:
    seq = Seq()
    seq.start, seq.origins = start, []
    for item, origin in entries:
        seq.append(item)
        seq.origins.append(origin)
    return seq


def make_map(start: Origin, entries: Iterable[tuple[str, Any, Origin, Origin]]) -> Map:
    """Build a Map. If a key is repeated, its first entry is kept."""
    mapping = Map()
    mapping.start, mapping.origins, mapping.damaged = start, [], False
    for key, value, key_origin, value_origin in entries:
        if key not in mapping:
            mapping[key] = value
            mapping.origins += (key_origin, value_origin)
    return mapping


def scalars_in(value: Any) -> Iterator[str]:
    """Yield every key and scalar in a value. A container that YAML aliases share is read once."""
    pending, seen = [value], set()
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            yield value
        elif value is not None and id(value) not in seen:
            seen.add(id(value))
            pending += value
            if isinstance(value, dict):
                pending += value.values()


def truth(text: str | None) -> bool:
    """Return the meaning of text that the schema has accepted as a truth value. A missing one is false."""
    return text is not None and text.lower() in ("true", "yes", "on")


def texts(value: str | list[str] | None) -> tuple[str, ...]:
    """Return the value of a key that takes one text or a list of them, always as a tuple."""
    return (value,) if isinstance(value, str) else tuple(value or ())


class Reading:
    """The state that the steps of reading one file share."""

    def __init__(self, file: SourceFile, problems: Problems) -> None:
        self.file = file
        self.problems = problems
        self.unread: list[str] = []
        """Text that was set aside after a finding. A name in it may well be declared there."""

    def set_aside(self, value: Any) -> None:
        self.unread += scalars_in(value)


def open_brackets(text: str) -> int:
    """Return how many more brackets a data type or an expression opens than it closes."""
    return sum(map(text.count, "([<")) - sum(map(text.count, ")]>"))
