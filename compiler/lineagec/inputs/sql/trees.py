"""The walks through sqlglot's trees that every query needs. Its own take three times as long."""

from collections.abc import Iterable
from typing import TypeVar

from sqlglot.expressions import Expr

_E = TypeVar("_E", bound=Expr)


def nodes_in(root: Expr) -> list[Expr]:
    """Return it and all below it, level by level, as `walk` does."""
    nodes = [root]
    for node in nodes:
        for part in node.args.values():
            if type(part) is list:
                nodes += [each for each in part if isinstance(each, Expr)]
            elif part and type(part) is not str and isinstance(part, Expr):
                nodes.append(part)
    return nodes


def of_kind(kind: type[_E], nodes: Iterable[Expr]) -> list[_E]:
    return [node for node in nodes if isinstance(node, kind)]


def offsets_of(nodes: Iterable[Expr]) -> list[int]:
    """Only names and literals have one."""
    return [start for node in nodes if (start := node.meta_get("start")) is not None]


def first_offset(root: Expr) -> int:
    """Return the first that a depth-first walk meets, or else zero."""
    node: object = root
    while isinstance(node, Expr):  # Most often it is at the end of the leftmost branch.
        if (start := node.meta_get("start")) is not None:
            return int(start)
        node = next(iter(node.args.values()), None)
    return next(iter(offsets_of(root.dfs())), 0)
