"""A diff, as plain data. What was removed belongs to the base's graph, and all else to the head's."""

from collections.abc import Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from lineagec.model.graph import Edge, Node
from lineagec.model.span import Span

Item = TypeVar("Item", Node, Edge)


class Difference(NamedTuple):
    """One fact that two versions of a node or an edge disagree on."""

    name: str
    is_attribute: bool
    before: Sequence[str]
    after: Sequence[str]
    span: Span
    """In the head, unless only the base states the fact."""
    in_base: bool = False


class Changed(NamedTuple, Generic[Item]):
    before: Item
    after: Item
    differences: Sequence[Difference]


class Changes(NamedTuple, Generic[Item]):
    added: list[Item]
    removed: list[Item]
    changed: list[Changed[Item]]


class Comparison(NamedTuple):
    """Exact: here a renamed node is one removed and one added."""

    nodes: Changes[Node]
    edges: Changes[Edge]
    kept: Mapping[Node, Node]
    """The head's node for each of the base's that is still there."""

    @property
    def is_empty(self) -> bool:
        return not any((*self.nodes, *self.edges))


class Break(NamedTuple):
    column: Node
    """In the base."""
    edge: Edge
    """A removed edge that shows it: to a consumer, or from a source."""
    is_gone: bool
    """If not, it has lost its last source."""

    @property
    def removed(self) -> Node | Edge:
        """What went, and so broke it."""
        return self.column if self.is_gone else self.edge

    @property
    def reason(self) -> str:
        return "is gone, and had a consumer" if self.is_gone else "lost its last source"
