"""The topological order: each thing after those that it needs."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Reversible
from typing import TypeVar

from lineagec.queries.walk import breadth_first

T = TypeVar("T", bound=Hashable)


def needs_first(
    needs: Mapping[T, Iterable[T]],
    on_cycle: Callable[[Reversible[T], T], None] | None = None,
    *,
    starts: Iterable[T] | None = None,
) -> Iterator[T]:
    """Yield each key after the keys that it needs, and otherwise in the order given.

    Unlike graphlib, this goes on through a cycle: it ignores the need that closes one. `on_cycle` is then
    given the chain of keys that are waiting, and the one among them that the last needs. With `starts`,
    only those keys and what they need are yielded.
    """
    done: set[T] = set()
    for first in needs if starts is None else filter(needs.__contains__, starts):
        waiting = {} if first in done else {first: iter(needs[first])}
        while waiting:
            for needed in next(reversed(waiting.values())):
                if needed not in waiting and needed not in done and needed in needs:
                    waiting[needed] = iter(needs[needed])
                    break
                if on_cycle and needed in waiting:
                    on_cycle(waiting, needed)
            else:
                key, _ = waiting.popitem()
                done.add(key)
                yield key


def cycles_needs_first(needs: Mapping[T, Iterable[T]]) -> list[list[T]]:
    """Group the keys that need each other, and put each group after those that it needs.

    A key that is in no cycle is a group of its own. This is Kosaraju's algorithm.
    """
    needed_by: dict[T, list[T]] = {key: [] for key in needs}
    for key, needed in needs.items():
        for each in filter(needs.__contains__, needed):
            needed_by[each].append(key)
    groups: list[list[T]] = []
    grouped: set[T] = set()
    for key in reversed(list(needs_first(needs))):
        if group := list(breadth_first([key], needed_by.__getitem__, lambda each: each not in grouped)):
            grouped.update(group)
            groups.append(group)
    return groups[::-1]
