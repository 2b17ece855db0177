"""The look-up of a path: from its segments to the nodes that they mean."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from lineagec.model.graph import Node
from lineagec.model.paths import Typed


class Found(NamedTuple):
    """How far a path leads. It leads all the way if `rest` is empty."""

    nodes: Sequence[Node]
    """The deepest nodes on the way: several if they are namesakes, and none if no root fits."""
    rest: Sequence[str]
    """The segments that are left, starting with the one that failed."""


def look_up(roots: Iterable[Node], segments: Sequence[str]) -> Found:
    """Follow a path that starts at one of the roots. A name without a type means all its namesakes."""
    tops = fitting_among(segments[0], list(roots))
    return look_below(tops, segments[1:]) if tops else Found((), segments)


def look_below(nodes: Sequence[Node], segments: Sequence[str], *, unique: bool = False) -> Found:
    """Follow a path down from some nodes. With `unique`, a segment that fits several nodes fails."""
    for position, segment in enumerate(segments):
        named = nodes[0].children_named if len(nodes) == 1 else partial(_children_named, nodes)
        children = fitting(segment, named)
        if not children or (unique and len(children) > 1):
            return Found(nodes, tuple(segments[position:]))
        nodes = children
    return Found(nodes, ())


def by_name(nodes: Iterable[Node]) -> dict[str, list[Node]]:
    index: dict[str, list[Node]] = {}
    for node in nodes:
        index.setdefault(node.name, []).append(node)
    return index


def by_folded_name(nodes: Iterable[Node]) -> dict[str, list[Node]]:
    index: dict[str, list[Node]] = {}
    for node in nodes:
        index.setdefault(node.name.casefold(), []).append(node)
    return index


def fitting(segment: str, named: Callable[[str], Sequence[Node]]) -> Sequence[Node]:
    """Return the nodes that a segment means. An unquoted `name[Type]` is tried as a literal name first."""
    if not isinstance(segment, Typed):
        return named(segment)
    literal = () if segment.quoted else named(segment)
    return literal or [node for node in named(segment.name) if node.type == segment.type]


def fitting_among(segment: str, nodes: Sequence[Node]) -> Sequence[Node]:
    return fitting(segment, lambda name: [node for node in nodes if node.name == name])


def _children_named(parents: Sequence[Node], name: str) -> list[Node]:
    return [child for parent in parents for child in parent.children_named(name)]


class NodePaths:
    """`paths[node]` is `node.path`, without the walk to the root. Only the paths of parents are kept."""

    def __init__(self) -> None:
        self._of_parents: dict[Node | None, str] = {None: ""}

    def __getitem__(self, node: Node) -> str:
        try:
            return f"{self._of_parents[node.parent]}/{node.segment}"
        except KeyError:
            assert node.parent is not None
            self._of_parents[node.parent] = self[node.parent]
            return self[node]
