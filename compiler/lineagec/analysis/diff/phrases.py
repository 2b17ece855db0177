"""Sentences that keep users' text apart from ours, so that each format can escape it in its own way."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from lineagec.model.graph import Node


class Name(str):
    """A name from the sources."""


class Value(Name):
    """Logic, a description or the like, which needs quotes where nothing else sets it off."""


Phrase: TypeAlias = Sequence[str]


def render(phrase: Phrase, escape: Callable[[Name], str]) -> str:
    return "".join([escape(part) if isinstance(part, Name) else part for part in phrase])


def joined(names: Iterable[Name], most: int = 8) -> list[str]:
    every = list(names)
    parts = [part for name in every[:most] for part in (", ", name)][1:]
    return [*parts, f" and {len(every) - most:,} more"] if len(every) > most else parts


class ShortNames:
    """The end of a path: a table with as many parents as tell it from the others, and a column's name."""

    def __init__(self, parents: Iterable[Node]) -> None:
        self._tables: dict[Node, str] = {}
        self._namesakes: dict[str, list[Node]] = {}
        self._endings: dict[tuple[str, int], dict[tuple[str, ...], set[str]]] = {}
        for parent in parents:
            for node in parent.children.values():
                if not node.leaf:
                    self._namesakes.setdefault(node.name, []).append(node)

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
