"""The topological order: each thing after those that it needs."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Reversible
from typing import TypeVar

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
