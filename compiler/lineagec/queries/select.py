"""The selection of nodes by their attributes, which `--where`, policies and the Python API share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from lineagec.diagnostics.wording import listing
from lineagec.errors import UsageError
from lineagec.model.details import Details, Fact, attributes
from lineagec.model.graph import Graph, Node
from lineagec.syntax.values import texts

_DENIALS = frozenset({"false", "no", "off", "0", ""})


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
