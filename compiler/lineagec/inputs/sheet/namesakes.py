"""Which names of a sheet are one table, where some rows give its system or schema and others do not."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from lineagec.queries.walk import breadth_first

TableName = tuple[str, ...]
"""A table's name after its qualifiers, as one side of a row gives it."""


class Namesakes:
    """A name joins the only longer one that ends in it, unless the rows lead from one to the other."""

    def __init__(self, rows: Iterable[tuple[Sequence[TableName], Sequence[TableName]]]) -> None:
        """`rows` has the source tables and the target tables of each row."""
        self._targets: dict[TableName, set[TableName]] = {}
        for sources, targets in rows:
            for name in (*sources, *targets):
                self._targets.setdefault(name, set())
            for name in sources:
                self._targets[name].update(targets)
        self._groups = {name: [name] for name in self._targets}
        self._longer: dict[TableName, list[TableName]] = {}
        for name in self._targets:
            for start in range(1, len(name)):
                self._longer.setdefault(_folded(name[start:]), []).append(name)
        self._doubts: dict[TableName, list[TableName]] = {}
        for name in sorted(self._targets, key=len, reverse=True):
            self._join(name)

    def full_name(self, name: TableName) -> TableName:
        return self._groups.get(name, [name])[0]

    def doubts(self, name: TableName) -> Sequence[TableName]:
        """Return the longer names that it was kept apart from, though it could be one of them."""
        return self._doubts.get(name, ())

    def _join(self, name: TableName) -> None:
        longer = list(dict.fromkeys(map(self.full_name, self._longer.get(_folded(name), ()))))
        if len(longer) == 1 and longer[0][-len(name) :] == name and not self._are_linked(name, longer[0]):
            self._groups[name] = self._groups[longer[0]]
            self._groups[name].append(name)
        else:
            self._doubts[name] = [
                other for other in longer if other not in self._next(name) and name not in self._next(other)
            ]

    def _are_linked(self, one: TableName, other: TableName) -> bool:
        return other in breadth_first([one], self._next) or one in breadth_first([other], self._next)

    def _next(self, name: TableName) -> Iterator[TableName]:
        return map(self.full_name, chain.from_iterable(self._targets[each] for each in self._groups[name]))


def _folded(name: TableName) -> TableName:
    return tuple(step.casefold() for step in name)
