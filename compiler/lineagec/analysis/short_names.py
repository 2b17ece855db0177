"""Names for people, which are shorter than paths and still mean one node."""

from collections.abc import Iterable

from lineagec.model.graph import Node
from lineagec.queries.lookup import by_name


class Name(str):
    """A name from the sources."""


class ShortNames:
    """A short name is the end of a path, with as many parents as tell its table from the others."""

    def __init__(self, parents: Iterable[Node]) -> None:
        self._tables: dict[Node, str] = {}
        self._namesakes = by_name(
            node for each in parents for node in each.children.values() if not node.leaf
        )
        self._endings: dict[tuple[str, int], dict[tuple[str, ...], set[str]]] = {}

    def __getitem__(self, node: Node) -> Name:
        table = node.table
        if table not in self._tables:
            self._tables[table] = self._shortest(table)
        return Name(f"{self._tables[table]}/{node.segment}" if node.leaf else self._tables[table])

    def _shortest(self, table: Node) -> str:
        for length in range(1, len(table.ancestry())):
            if (table.name, length) not in self._endings:
                endings = self._endings[table.name, length] = {}
                for each in self._namesakes[table.name]:
                    endings.setdefault(_ending(each, length), set()).add(each.path)
            if len(self._endings[table.name, length][ending := _ending(table, length)]) == 1:
                return "/".join(ending)
        return table.path


def _ending(node: Node, length: int) -> tuple[str, ...]:
    return tuple(each.segment for each in node.ancestry()[-length:])
