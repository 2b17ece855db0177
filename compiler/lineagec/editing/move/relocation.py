"""A node's new parent and name, and the paths that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass

from lineagec.editing.index import Index
from lineagec.model.graph import Node
from lineagec.model.origin import Origin
from lineagec.model.paths import Typed, join_path, name_and_type, without_variables


@dataclass(frozen=True)
class Relocation:
    index: Index
    node: Node
    parent: Node | None
    """The new parent. A resource has none."""
    name: str

    @property
    def moves(self) -> bool:
        return self.parent is not self.node.parent

    def name_of(self, node: Node) -> str:
        return self.name if node is self.node else node.name

    def ancestry_of(self, node: Node) -> list[Node]:
        """Return the chain from the root down to a node, as it will be after the move."""
        chain = node.ancestry()
        if self.parent is None or self.node not in chain:
            return chain
        return self.parent.ancestry() + chain[chain.index(self.node) :]

    def renamed(self, segment: str) -> str:
        """Return the moved node's segment under its new name, with the type that the segment had."""
        type_name = None if segment == self.node.name else name_and_type(segment)[1]
        name = without_variables(self.name)
        return Typed(name, type_name) if type_name else name

    def segments(self, nodes: Sequence[Node]) -> list[str]:
        """Spell each node as its declaration does, so that `${host}` stays a variable."""
        return [self._segment(node) for node in nodes]

    def reference_to(self, node: Node, origin: Origin) -> str:
        """Return a reference for use at this origin: from the nearest alias above, or else from the root."""
        chain = self.ancestry_of(node)
        for depth in range(len(chain) - 1, 0, -1):
            if alias := self.index.alias_of(chain[depth - 1], origin):
                return join_path([alias, *self.segments(chain[depth:])])
        return self.path_to(node)

    def path_to(self, node: Node) -> str:
        return "/" + join_path(self.segments(self.ancestry_of(node)))

    def _segment(self, node: Node) -> str:
        if node is self.node and self.name != node.name:
            return self.renamed(node.name)
        written = [each.segments[each.nodes.index(node)] for each in self.index.declarations_of(node)]
        name = name_and_type(written[0])[0] if written and not node.leaf else without_variables(node.name)
        return Typed(name, node.type) if node.namesakes and node is not self.node else name
