"""Definitions in the order in which they can be worked out."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import TypeVar

_T = TypeVar("_T", bound=Hashable)


def needs_first(needs: Mapping[_T, Iterable[_T]]) -> Iterator[_T]:
    """Each key after the keys that it needs. Unlike graphlib, this goes on through a cycle."""
    seen: set[_T] = set()
    stack: list[tuple[_T | None, Iterator[_T]]] = [(None, iter(needs))]
    while stack:
        key, remaining = stack[-1]
        needed = next((each for each in remaining if each in needs and each not in seen), None)
        if needed is not None:
            seen.add(needed)
            stack.append((needed, iter(needs[needed])))
            continue
        stack.pop()
        if key is not None:
            yield key
