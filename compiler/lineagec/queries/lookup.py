"""Finding the nodes that one segment of a reference means."""

from collections.abc import Callable, Sequence

from lineagec.model.graph import Node
from lineagec.model.paths import Typed


def fitting(segment: str, named: Callable[[str], Sequence[Node]]) -> Sequence[Node]:
    """`name[Type]` is tried as a literal name first, unless its name is quoted."""
    if not isinstance(segment, Typed):
        return named(segment)
    literal = () if segment.quoted else named(segment)
    return literal or [node for node in named(segment.name) if node.type == segment.type]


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
