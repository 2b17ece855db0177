"""Paths for many nodes at once."""

from lineagec.model.graph import Node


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
