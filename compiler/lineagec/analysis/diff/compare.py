"""Two graphs to what was added, removed and changed."""

from collections.abc import Iterable, Iterator, Mapping

from lineagec.analysis.diff.model import Changed, Changes, Comparison, Difference
from lineagec.model.details import Details, Field
from lineagec.model.graph import Edge, Graph, Node


def compare(base: Graph, head: Graph) -> Comparison:
    kept = dict(counterparts(_roots(base), _roots(head)))
    still_there = set(kept.values())
    nodes = Changes(
        [node for node in _nodes(head) if node not in still_there],
        [node for node in _nodes(base) if node not in kept],
        [
            Changed(before, after, found)
            for before, after in kept.items()
            if (found := node_differences(before, after))
        ],
    )
    return Comparison(nodes, compare_edges(base.edges, head.edges, kept), kept)


def counterparts(before: Iterable[Node], after: Iterable[Node]) -> Iterator[tuple[Node, Node]]:
    """Siblings of the same name, and so on downwards. The type counts only among namesakes."""
    pending = [(before, after)]
    for olds, news in pending:
        by_name = {node.name: node for node in news}
        for old in olds:
            new = by_name.get(old.name)
            if new and (old.namesakes or new.namesakes):
                new = next((each for each in new.namesakes or [new] if each.type == old.type), None)
            if new:
                yield old, new
                if old.children:
                    pending.append((old.children.values(), new.children.values()))


def compare_edges(before: Iterable[Edge], after: Iterable[Edge], kept: Mapping[Node, Node]) -> Changes[Edge]:
    unmatched: dict[object, Edge] = {(edge.source, edge.target, edge.type): edge for edge in after}
    removed, changed = [], []
    for old in before:
        new = unmatched.pop((kept.get(old.source), kept.get(old.target), old.type), None)
        if new is None:
            removed.append(old)
        elif (old.details or new.details) and (found := _differences(old.details, new.details)):
            changed.append(Changed(old, new, found))
    return Changes(list(unmatched.values()), removed, changed)


def node_differences(before: Node, after: Node) -> list[Difference]:
    found = _differences(before.details, after.details) if before.details or after.details else []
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
    return [
        Difference(name, False, (old[name],) if old[name] else (), (value,) if value else (), after.span)
        for name, value in new.items()
        if old[name] != value and inherited.get(name) != (old[name], value)
    ] + found


def _properties(node: Node) -> dict[str, str]:
    """What a node is, beside its details."""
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


def _differences(before: Details, after: Details) -> list[Difference]:
    found = []
    for key, fact in {**before, **after}.items():
        old, new = (side[key].values if key in side else () for side in (before, after))
        if set(old) != set(new):  # Their order follows that of the files.
            name = key.value if isinstance(key, Field) else key
            found.append(Difference(name, isinstance(key, str), old, new, fact.span, key not in after))
    return found


def _roots(graph: Graph) -> list[Node]:
    return [resource.root for resource in graph.resources]


def _nodes(graph: Graph) -> Iterator[Node]:
    """A resource comes and goes with its nodes. One that has none stands for itself."""
    yield from (root for root in _roots(graph) if not root.children)
    yield from graph.nodes()
