"""Finding the columns of a flow's tables by name, at a cost that does not grow with the other columns."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from lineagec.lowering.flows.expansion import columns_of
from lineagec.model.graph import Node
from lineagec.queries.lookup import by_name, fitting

_WIDE = 100
"""A table with fewer columns is read sooner than it is indexed."""


class Tables:
    """One side of a flow. A leaf among its nodes stands for itself."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        self.nodes = nodes

    @cached_property
    def columns(self) -> list[Node]:
        return columns_of(self.nodes)

    def columns_named(self, name: str) -> Sequence[Node]:
        return columns_named(self.nodes, name) if self._are_few else self._columns.get(name, ())

    def fitting(self, segment: str) -> Sequence[Node]:
        return fitting(segment, lambda name: self._nodes.get(name, ()))

    @cached_property
    def _are_few(self) -> bool:
        """Asking each table for each name then costs less than indexing the widest."""
        return any(len(node.children) >= len(self.nodes) ** 2 for node in self.nodes)

    @cached_property
    def _columns(self) -> dict[str, list[Node]]:
        return by_name(dict.fromkeys(self.columns))

    @cached_property
    def _nodes(self) -> dict[str, list[Node]]:
        return by_name(self.nodes)


def columns_named(tables: Sequence[Node], name: str) -> list[Node]:
    found = (each for table in tables for each in ([table] if table.leaf else table.children_named(name)))
    return [node for node in dict.fromkeys(found) if node.leaf and node.name == name]


class _Index(NamedTuple):
    of: Mapping[Hashable, Node]
    """The table's `children` when it was indexed. Lowering may add to them, or replace them."""
    children: Sequence[Node]
    positions: Mapping[str, Sequence[int]]


class WideTables:
    """This indexes wide tables once, since each may be matched by name with many narrow ones."""

    def __init__(self) -> None:
        self._indexes: dict[Node, _Index] = {}

    def columns_like(self, tables: Sequence[Node], others: Sequence[Node]) -> list[Node]:
        """Return the columns in order. It may leave out those whose name, in any case, `others` lack."""
        columns: list[Node] = []
        for table in tables:
            if len(table.children) < _WIDE or table.leaf or _outnumber(others, table):
                columns += [table] if table.leaf else table.leaves()
                continue
            _, children, positions = self._index(table)
            names = {column.name.casefold() for column in columns_of(others)}
            found = sorted(position for name in names for position in positions.get(name, ()))
            columns += (children[position] for position in found if children[position].leaf)
        return columns

    def _index(self, table: Node) -> _Index:
        index = self._indexes.get(table)
        if index is None or index.of is not table.children or len(index.children) != len(table.children):
            positions: dict[str, list[int]] = {}
            for position, child in enumerate(table.children.values()):
                positions.setdefault(child.name.casefold(), []).append(position)
            index = self._indexes[table] = _Index(table.children, list(table.children.values()), positions)
        return index


def _outnumber(others: Sequence[Node], table: Node) -> bool:
    return sum(len(other.children) or 1 for other in others) >= len(table.children)
