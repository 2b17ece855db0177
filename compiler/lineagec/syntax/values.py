"""Plain values that remember where they were written. Every scalar is text, or None for nothing."""

from collections.abc import Iterable, Iterator
from typing import Any

from lineagec.model.span import Span


class Seq(list[Any]):
    __slots__ = ("spans", "start")
    start: Span
    spans: list[Span]

    def entries(self) -> Iterator[tuple[Any, Span]]:
        return zip(self, self.spans, strict=True)

    def discard(self, positions: set[int]) -> None:
        self[:] = [item for i, item in enumerate(self) if i not in positions]
        self.spans = [span for i, span in enumerate(self.spans) if i not in positions]


class Map(dict[str, Any]):
    __slots__ = ("damaged", "spans", "start")
    start: Span
    spans: list[Span]
    """Of the first key, its value, the second key, and so on."""
    damaged: bool
    """A faulty part was reported and taken out, so what is left may not be all that was meant."""

    def entries(self) -> Iterator[tuple[str, Any, Span, Span]]:
        """Key, value, and the span of each."""
        return zip(self, self.values(), self.spans[::2], self.spans[1::2], strict=True)

    def key_span(self, key: str) -> Span:
        return self.spans[2 * list(self).index(key)]

    def value_span(self, key: str) -> Span:
        return self.spans[2 * list(self).index(key) + 1]

    def discard(self, keys: set[str]) -> None:
        self.spans = [span for key, _, *spans in self.entries() if key not in keys for span in spans]
        for key in keys:
            del self[key]


def make_seq(start: Span, entries: Iterable[tuple[Any, Span]]) -> Seq:
    seq = Seq()
    seq.start, seq.spans = start, []
    for item, span in entries:
        seq.append(item)
        seq.spans.append(span)
    return seq


def make_map(start: Span, entries: Iterable[tuple[str, Any, Span, Span]]) -> Map:
    """Of entries with one key, the first is kept."""
    mapping = Map()
    mapping.start, mapping.spans, mapping.damaged = start, [], False
    for key, value, key_span, value_span in entries:
        if key not in mapping:
            mapping[key] = value
            mapping.spans += (key_span, value_span)
    return mapping


def scalars_in(value: Any) -> Iterator[str]:
    """Every key and scalar in a value. A container that YAML aliases share is read once."""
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


def truth(text: str) -> bool:
    """The meaning of text that the schema has accepted as a truth value."""
    return text.lower() in ("true", "yes", "on")


def texts(value: str | list[str] | None) -> tuple[str, ...]:
    """A key that takes one text or a list of them."""
    return (value,) if isinstance(value, str) else tuple(value or ())
