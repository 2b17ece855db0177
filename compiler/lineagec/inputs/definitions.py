"""The tables that one input defines, each worked out once: when it is first needed, or else in turn."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial

from lineagec.inputs.sink import Sink
from lineagec.queries.ordering import needs_first


class Definitions:
    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._needs: dict[Hashable, Sequence[Hashable]] = {}
        """Of those that have not been started."""
        self._work: dict[Hashable, Callable[[], None]] = {}
        self._running: set[Hashable] = set()

    def add(
        self, key: Hashable, path: Sequence[str] | None, needs: Iterable[Hashable], work: Callable[[], None]
    ) -> None:
        """`path` is the table's, from its resource on. `needs` may name keys that are never added."""
        self._needs[key], self._work[key] = list(needs), work
        if path:
            self._sink.provide(path, partial(self.define, key))

    def run_all(self) -> None:
        for key in list(needs_first(self._needs)):
            self._run(key)

    def define(self, key: Hashable) -> bool:
        """Return False if it needs one that is half done, which is a circle."""
        ordered = list(needs_first(self._needs, starts=[key]))
        if not self._running.isdisjoint([key, *(need for each in ordered for need in self._needs[each])]):
            return False
        for each in ordered:
            self._run(each)
        return True

    def _run(self, key: Hashable) -> None:
        if self._needs.pop(key, None) is not None:
            self._running.add(key)
            self._work.pop(key)()
            self._running.remove(key)
