"""The selection of nodes by their attributes, which `--where`, policies and the Python API share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain, product
from typing import NamedTuple

from lineagec.diagnostics.wording import listing
from lineagec.errors import UsageError
from lineagec.model.details import Details, Fact, attributes
from lineagec.model.graph import Graph, Node
from lineagec.syntax.values import texts

_DENIALS = frozenset({"false", "no", "off", "0", ""})
_ANY_VALUE: Sequence[str | None] = (None,)


def attribute(details: Details, name: str) -> Fact | None:
    """Case is ignored, so that `pii` on one column does not slip past a policy on `PII`."""
    if name in details:
        return details[name]
    alike = (key for key in details if isinstance(key, str) and key.casefold() == name.casefold())
    return next((details[key] for key in alike), None)


def inherited(node: Node, name: str) -> Fact | None:
    """Return the node's own attribute, or else that of the nearest node above it."""
    holder: Node | None = node
    while holder is not None:
        if holder.details and (fact := attribute(holder.details, name)):
            return fact
        holder = holder.parent
    return None


class Condition(NamedTuple):
    """A node meets a condition if its attribute has one of the values, in any case."""

    name: str
    values: tuple[str, ...] = ()
    """With none, any value will do that is not a denial such as `false`."""

    def holds_for(self, node: Node) -> bool:
        if (fact := inherited(node, self.name)) is None:
            return False
        found = {value.casefold() for value in fact.values}
        return not found.isdisjoint(map(str.casefold, self.values)) if self.values else bool(found - _DENIALS)

    def __str__(self) -> str:
        return f"{self.name}={'|'.join(self.values)}" if self.values else self.name


class Selection(NamedTuple):
    """A selection holds the nodes that meet all its conditions. With none, it holds every node."""

    conditions: Sequence[Condition] = ()

    @classmethod
    def parse(cls, words: Iterable[str]) -> "Selection":
        """Read `NAME` and `NAME=VALUE`. Several values for one name are alternatives."""
        by_name: dict[str, Condition] = {}
        for word in words:
            name, has_value, value = map(str.strip, word.partition("="))
            earlier = by_name.get(name.casefold(), Condition(name))
            by_name[name.casefold()] = Condition(name, (*earlier.values, value)) if has_value else earlier
        return cls(list(by_name.values()))

    @classmethod
    def of(cls, wanted: Mapping[str, str | list[str] | None]) -> "Selection":
        """Read a map from each name to a value, to a list of alternatives, or to None for any value."""
        return cls([Condition(name, texts(values)) for name, values in wanted.items()])

    def holds(self, node: Node) -> bool:
        return all(condition.holds_for(node) for condition in self.conditions)

    def columns(self, nodes: Iterable[Node]) -> Iterator[Node]:
        """Yield only selected nodes without children, since a column may deny what its table says."""
        return (node for node in nodes if not node.children and self.holds(node))

    def require_match(self, *graphs: Graph) -> None:
        """Raise UsageError if it, or one of its alternatives, selects no column in any of the graphs."""
        alternatives = [
            Selection([Condition(name, (value,))]) for name, values in self.conditions for value in values
        ]
        for each in [*alternatives, self] if self.conditions else ():
            if not any(any(each.columns(graph.nodes())) for graph in graphs):
                raise UsageError(f"{each} selects nothing; {each.attributes_in_use(*graphs)}")

    def attributes_in_use(self, *graphs: Graph) -> str:
        """Return a clause that lists the attributes, and the values of those that the conditions name."""
        used: dict[str, set[str]] = {}
        for node in (node for graph in graphs for node in graph.nodes() if node.details):
            for name, values in attributes(node.details).items():
                used.setdefault(name, set()).update(values)
        if not used:
            return "no node has an attribute"
        asked = {condition.name.casefold() for condition in self.conditions}
        names = sorted(used)
        known = [
            f"`{name}` is {listing(sorted(used[name]), 'or')}" for name in names if name.casefold() in asked
        ]
        return "; ".join([f"the attributes in use are {listing(names, most=40)}", *known])

    def __str__(self) -> str:
        return listing(map(str, self.conditions))


EVERYTHING = Selection()


class _Stated(NamedTuple):
    """An attribute's values on one node, and where that node comes in a walk of the graph."""

    position: int
    node: Node
    values: Sequence[str]


class AttributeIndex:
    """Where a graph states each attribute, so that each of many selections costs only what it finds."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._by_holder = cache(self._index)

    def selected(self, where: Selection, roots: Iterable[Node]) -> list[Node]:
        """Return the selected nodes at or below the roots, in the order of a walk from each root."""
        nodes = (node for root in roots for top in self._tops(where, root) for node in top.walk())
        return list(filter(where.holds, dict.fromkeys(nodes)))

    def _tops(self, where: Selection, root: Node) -> list[Node]:
        """A condition that fails at the root can hold only at or below a node that states its attribute."""
        stating = [
            [
                self._by_holder(condition.name.casefold()).get((root, value), [])
                for value in [*map(str.casefold, condition.values)] or _ANY_VALUE
            ]
            for condition in where.conditions
            if not condition.holds_for(root)
        ]
        if not stating:
            return [root]
        rarest = min(stating, key=lambda lists: sum(map(len, lists)))
        return [each.node for each in sorted(chain(*rarest), key=lambda each: each.position)]

    def _index(self, name: str) -> dict[tuple[Node, str | None], list[_Stated]]:
        """List the nodes that state the attribute, by each node above them and by each of their values."""
        index: dict[tuple[Node, str | None], list[_Stated]] = {}
        for each in self._by_name.get(name, ()):
            for key in product(each.node.ancestry()[:-1], [*_ANY_VALUE, *map(str.casefold, each.values)]):
                index.setdefault(key, []).append(each)
        return index

    @cached_property
    def _by_name(self) -> dict[str, list[_Stated]]:
        found: dict[str, list[_Stated]] = {}
        for position, node in enumerate(self._graph.nodes()):
            for name, fact in node.details.items():
                if isinstance(name, str):
                    found.setdefault(name.casefold(), []).append(_Stated(position, node, fact.values))
        return found
