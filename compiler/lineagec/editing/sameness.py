"""Whether a project says after a move what it said before, apart from the node's path."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import chain, repeat

from lineagec.editing.index import Index
from lineagec.editing.relocation import Relocation
from lineagec.model.details import Details
from lineagec.model.graph import Graph, Node
from lineagec.pipeline import Compilation

_Key = tuple[Hashable, ...]
_Keys = Mapping[Node, _Key]
_Facts = Mapping[Hashable, tuple[Hashable, Sequence[Node]]]
"""For each node, edge and placement: what is said of it, and the nodes to name in a message."""


def differences(relocation: Relocation, after: Compilation) -> Iterator[str]:
    """Each is a clause that follows "it would"."""
    before = relocation.index.compilation
    old_keys = _keys(before, lambda node: [(relocation.name_of(n), n) for n in relocation.ancestry_of(node)])
    new_keys = _keys(after, lambda node: [(n.name, n) for n in node.ancestry()])
    old, new = _facts(before.graph, old_keys), _facts(after.graph, new_keys)
    for key, (said, nodes) in old.items():
        if key not in new and not _was_only_on_the_way(relocation, nodes):
            kind = _type_in_its_place(relocation, nodes[0], after) if len(nodes) == 1 else None
            yield f"make {_named(nodes)} a {kind}" if kind else f"lose {_named(nodes)}"
        elif key in new and new[key][0] != said:
            yield f"change the attributes, the layer or `external` of {_named(nodes)}"
    yield from (f"add {_named(nodes)}" for key, (_, nodes) in new.items() if key not in old)
    yield from _changed_settings(relocation, after, old_keys, new_keys)


def _changed_settings(relocation: Relocation, after: Compilation, old: _Keys, new: _Keys) -> Iterator[str]:
    """Each path in the settings must mean the nodes that it meant."""
    index = relocation.index
    before = index.mentions_in_settings()
    meant = [old[each.nodes[-1]] for each in before]
    now = [new[each.nodes[-1]] for each in Index(after).mentions_in_settings()]
    for mention, was, is_now in zip(before, meant, chain(now, repeat(None)), strict=False):
        if was != is_now:
            place = index.compilation.project.sources.place(mention.slot.text.origin)
            yield f"take `{mention.nodes[-1].path}` from the setting at {place}"


def _keys(compilation: Compilation, steps: Callable[[Node], list[tuple[str, Node]]]) -> _Keys:
    graph = compilation.graph
    keys: dict[Node, _Key] = {
        node: tuple((name, each.type) for name, each in steps(node))
        for resource in graph.resources
        for node in resource.root.walk()
    }
    # A job's leaf is named after the column that it writes, so that column is what identifies it.
    return keys | {leaf: (keys[leaf.table], keys[column]) for leaf, column in _job_leaves(compilation)}


def _facts(graph: Graph, keys: _Keys) -> _Facts:
    facts: dict[Hashable, tuple[Hashable, Sequence[Node]]] = {}
    for node, key in keys.items():
        layer = node.resource.layer.type
        facts["node", key] = (node.external, node.generated, layer, _said(node.details)), [node]
    for edge in graph.edges:
        facts[keys[edge.source], keys[edge.target], edge.type] = (
            _said(edge.details),
            [edge.source, edge.target],
        )
    for canvas in graph.canvases:
        for placement in (*canvas.placed, *canvas.hidden):
            facts["canvas", canvas.name, keys[placement.node]] = None, [placement.node]
    return facts


def _job_leaves(compilation: Compilation) -> Iterator[tuple[Node, Node]]:
    written = {
        (expansion.job, column)
        for expansion in compilation.lowered.expansions
        if expansion.job
        for pairing in expansion.pairings
        for column in pairing.written()
    }
    edges = compilation.graph.edges
    return ((edge.source, edge.target) for edge in edges if (edge.source.parent, edge.target) in written)


def _said(details: Details) -> Hashable:
    return frozenset((key, frozenset(fact.values)) for key, fact in details.items())


def _was_only_on_the_way(relocation: Relocation, nodes: Sequence[Node]) -> bool:
    """A parent that nothing declares but the moved node's own path goes with it."""
    node, *others = nodes
    if others or node not in relocation.node.ancestry()[:-1]:
        return False
    return all(each.nodes[-1] is not node for each in relocation.index.declarations_of(node))


def _type_in_its_place(relocation: Relocation, node: Node, after: Compilation) -> str | None:
    """If the node is still there, but is inferred to be something else."""
    root, *names = map(relocation.name_of, relocation.ancestry_of(node))
    found = [each.root for each in after.graph.resources if each.name == root]
    for name in names:
        found = [child for parent in found for child in parent.children_named(name)]
    return next((each.type for each in found if each.type != node.type), None)


def _named(nodes: Sequence[Node]) -> str:
    return (
        f"`{nodes[0].path}`" if len(nodes) == 1 else f"the edge from `{nodes[0].path}` to `{nodes[1].path}`"
    )
