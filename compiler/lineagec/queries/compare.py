"""The one comparison of two graphs: what was added, removed and changed.

Nodes are paired from the roots down, among siblings, by a matcher. Two edges are the same if they have the
same type and their ends are paired. Where a thing is written is never a difference.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from lineagec.model.details import Details, Field
from lineagec.model.graph import Edge, Graph, Layer, Node
from lineagec.model.origin import Origin
from lineagec.queries.logic import Logic, logic_in, with_logic_restored
from lineagec.queries.lookup import by_folded_name

Item = TypeVar("Item", Node, Edge)

Matcher: TypeAlias = Callable[[Iterable[Node], Iterable[Node]], Iterable[tuple[Node, Node]]]
"""A function that pairs the children of a node in the base with those of its counterpart in the head."""

Facts: TypeAlias = Callable[[Details], Mapping[Any, Sequence[str]]]
"""A function that gives the values to compare, by field or by attribute's name."""


class Difference(NamedTuple):
    """One fact that two versions of a node or an edge disagree on."""

    name: str
    is_attribute: bool
    before: Sequence[str]
    after: Sequence[str]
    origin: Origin
    """The place is in the head, unless only the base states the fact."""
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
    """What `compare` found. A resource's root counts as added or removed only if it has no nodes."""

    nodes: Changes[Node]
    edges: Changes[Edge]
    kept: Mapping[Node, Node]
    """The head's node for each root and node of the base that is still there."""

    @property
    def is_empty(self) -> bool:
        return not any((*self.nodes, *self.edges))


class CanvasEntry(NamedTuple):
    canvas: str
    node: Node
    hidden: bool


def by_name(olds: Iterable[Node], news: Iterable[Node]) -> Iterator[tuple[Node, Node]]:
    """Pair the siblings that have the same name. The type counts only among namesakes."""
    named = {node.name: node for node in news}
    for old in olds:
        new = named.get(old.name)
        if new and (old.namesakes or new.namesakes):
            new = next((each for each in new.namesakes or [new] if each.type == old.type), None)
        if new:
            yield old, new


def by_first_fit(*tests: Callable[[Node, Node], bool]) -> Matcher:
    """Return a matcher that tries each test in turn on the siblings that are still unpaired.

    A test is asked only about two nodes whose names differ at most in case.
    """

    def match(olds: Iterable[Node], news: Iterable[Node]) -> Iterable[tuple[Node, Node]]:
        unpaired = by_folded_name(news)
        candidates = {old: unpaired.get(old.name.casefold(), []) for old in olds}
        pairs: dict[Node, Node] = {}
        for fits in tests:
            for old, alike in candidates.items():
                if old not in pairs and (new := next((each for each in alike if fits(old, each)), None)):
                    pairs[old] = new
                    alike.remove(new)
        return [(old, pairs[old]) for old in candidates if old in pairs]

    return match


def _as_stated(details: Details) -> Mapping[Any, Sequence[str]]:
    return {key: fact.values for key, fact in details.items()}


def compare(
    base: Graph,
    head: Graph,
    *,
    match: Matcher = by_name,
    moved: Mapping[Node, Node] | None = None,
    facts: Facts = _as_stated,
) -> Comparison:
    """Compare nodes and edges. A renamed node is one removed and one added, unless `moved` pairs the two."""
    kept = dict(counterparts(base.roots, head.roots, match, moved))
    still_there = set(kept.values())
    nodes = Changes(
        [node for node in _nodes(head) if node not in still_there],
        [node for node in _nodes(base) if node not in kept],
        [
            Changed(before, after, found)
            for before, after in kept.items()
            if (found := node_differences(before, after, facts))
        ],
    )
    return Comparison(nodes, compare_edges(base.edges, head.edges, kept, facts), kept)


def counterparts(
    olds: Iterable[Node],
    news: Iterable[Node],
    match: Matcher = by_name,
    moved: Mapping[Node, Node] | None = None,
) -> Iterator[tuple[Node, Node]]:
    """Pair two sets of siblings, and so on downwards. The pairs in `moved` hold wherever their nodes are."""
    moved = moved or {}
    taken = set(moved.values())
    yield from moved.items()
    pending = [(olds, news), *((old.children.values(), new.children.values()) for old, new in moved.items())]
    for before, after in pending:
        free = [node for node in before if node not in moved] if moved else before
        for old, new in match(free, [node for node in after if node not in taken] if moved else after):
            if new not in taken:  # A matcher may reach it as a namesake.
                yield old, new
                if old.children:
                    pending.append((old.children.values(), new.children.values()))


def compare_edges(
    before: Iterable[Edge], after: Iterable[Edge], kept: Mapping[Node, Node], facts: Facts = _as_stated
) -> Changes[Edge]:
    unmatched = _by_identity(after)
    removed, changed = [], []
    for old in before:
        new = unmatched.pop((kept.get(old.source), kept.get(old.target), old.type), None)
        if new is None:
            removed.append(old)
            continue
        found = _differences(old, new, facts) if old.details or new.details else []
        if old.external != new.external:
            was, now = ((str(each.external).lower(),) for each in (old, new))
            found.insert(0, Difference("external", False, was, now, new.flow.origin))
        if found:
            changed.append(Changed(old, new, found))
    return Changes(list(unmatched.values()), removed, changed)


def kept_edges(
    before: Iterable[Edge], after: Iterable[Edge], kept: Mapping[Node, Node]
) -> Iterator[tuple[Edge, Edge]]:
    """Pair each edge that is still there with the head's, whether or not its details have changed."""
    news = _by_identity(after)
    for old in before:
        if new := news.get((kept.get(old.source), kept.get(old.target), old.type)):
            yield old, new


def _by_identity(edges: Iterable[Edge]) -> dict[object, Edge]:
    return {(edge.source, edge.target, edge.type): edge for edge in edges}


def reassigned_logic(base: Graph, head: Graph, kept: Mapping[Node, Node]) -> Iterator[Changed[Edge]]:
    """Yield the edges into a job's leaf that gained or lost logic which the leaf itself had or keeps.

    When two feeds swap their formulas, the leaf that pools them does not change.
    """
    if not base.via_details and not head.via_details:
        return
    before, after = Logic(base), Logic(head)
    leaves = {kept.get(edge.target) for edge in base.via_details} | {edge.target for edge in head.via_details}
    for old, new in kept_edges(base.edges, (edge for edge in head.edges if edge.target in leaves), kept):
        was, now = before.of_hop(old), after.of_hop(new)
        pooled = set(logic_in(old.target.details)).intersection(logic_in(new.target.details))
        if pooled & (set(was) ^ set(now)):
            yield Changed(old, new, [Difference(Field.LOGIC.value, False, was, now, new.origin)])


def add_differences(changes: Changes[Item], found: Iterable[Changed[Item]]) -> None:
    """An item that has changed already is still listed once."""
    merged = {each.after: each for each in changes.changed}
    for before, after, differences in found:
        if differences:
            earlier: Sequence[Difference] = merged[after].differences if after in merged else ()
            merged[after] = Changed(before, after, tuple(chain(earlier, differences)))
    changes.changed[:] = merged.values()


def compare_layers(base: Graph, head: Graph) -> tuple[list[Layer], list[Layer]]:
    """Return the layers that were added, and those that were removed."""
    return (
        [layer for layer in head.layers if layer not in base.layers],
        [layer for layer in base.layers if layer not in head.layers],
    )


def compare_canvases(
    base: Graph, head: Graph, kept: Mapping[Node, Node]
) -> tuple[list[CanvasEntry], list[CanvasEntry]]:
    """Return what only the head's canvases place or hide, and what only the base's do."""
    after = _canvas_entries(head)
    before = {
        (name, kept.get(node, node), hidden): entry
        for (name, node, hidden), entry in _canvas_entries(base).items()
    }
    return (
        [entry for key, entry in after.items() if key not in before],
        [entry for key, entry in before.items() if key not in after],
    )


def _canvas_entries(graph: Graph) -> dict[tuple[str, Node, bool], CanvasEntry]:
    return {
        (canvas.name, node, hidden): CanvasEntry(canvas.name, node, hidden)
        for canvas in graph.canvases
        for hidden, placements in ((False, canvas.placed), (True, canvas.hidden))
        for node, _ in placements
    }


def node_differences(before: Node, after: Node, facts: Facts = _as_stated) -> list[Difference]:
    """Compare the details, and `type`, `generated`, `external`, `resource`, `layer` and `description`."""
    found = _differences(before, after, facts) if before.details or after.details else []
    if (
        before.leaf
        and before.kind.name == after.kind.name
        and before.generated == after.generated
        and before.external == after.external
        and before.resource.name == after.resource.name
    ):
        return found  # Nearly every node of a large project ends here.
    old, new = _properties(before), _properties(after)
    inherited = _changed_above(before, after)
    # A column is generated by the line that gives its logic, and all else is said where it is declared.
    logic = next((each for each in found if each.name == "logic" and not each.is_attribute), None)
    places = {"generated": (logic.origin, logic.in_base)} if logic else {}
    return [
        Difference(name, False, _values(old[name]), _values(value), *places.get(name, (after.origin, False)))
        for name, value in new.items()
        if old[name] != value and inherited.get(name) != (old[name], value)
    ] + found


def _values(text: str) -> tuple[str, ...]:
    return (text,) if text else ()


def _properties(node: Node) -> dict[str, str]:
    """Return what a node is, apart from its details."""
    resource, is_root = node.resource, node.parent is None
    return {
        "type": node.type,
        "generated": str(node.generated).lower(),
        "external": str(node.external).lower(),
        "resource": "" if is_root else resource.name,
        "layer": f"{resource.layer.name} [{resource.layer.type}]" if is_root else "",
        "description": resource.description if is_root else "",
    }


def _changed_above(before: Node, after: Node) -> dict[str, tuple[str, str]]:
    """A change that a whole subtree inherits is reported at its top alone."""
    if before.parent is None or after.parent is None:
        return {}
    return {
        "external": (str(before.parent.external).lower(), str(after.parent.external).lower()),
        "resource": (before.parent.resource.name, after.parent.resource.name),
    }


def _differences(before: Item, after: Item, facts: Facts) -> list[Difference]:
    if _as_stated(before.details) == _as_stated(after.details):
        return []
    was, now = with_logic_restored(before.details), with_logic_restored(after.details)
    olds, news, found = facts(was), facts(now), []
    for key in {**olds, **news}:
        old, new = olds.get(key, ()), news.get(key, ())
        if set(old) != set(new):  # Their order follows that of the files.
            name = key.value if isinstance(key, Field) else key
            stating, details = (after, now) if key in news else (before, was)
            origin = details.get(key, stating).origin
            found.append(Difference(name, isinstance(key, str), old, new, origin, key not in news))
    return found


def _nodes(graph: Graph) -> Iterator[Node]:
    """A resource comes and goes with its nodes. One that has none stands for itself."""
    yield from (root for root in graph.roots if not root.children)
    yield from graph.nodes()
