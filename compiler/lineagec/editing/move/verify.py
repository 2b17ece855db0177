"""Checking that a project says after a move what it said before, apart from the node's path."""

from collections.abc import Iterator, Mapping
from itertools import chain, repeat

from lineagec.diagnostics.findings import with_place
from lineagec.editing.edits import CannotEditError
from lineagec.editing.index import Index
from lineagec.editing.move.relocation import Relocation
from lineagec.model.graph import Edge, Node
from lineagec.model.paths import Typed
from lineagec.pipeline import Compilation
from lineagec.queries.compare import by_first_fit, compare, compare_canvases, counterparts
from lineagec.queries.lookup import look_up

_CHANGE = "change the attributes, the layer or `external` of"


def verify(relocation: Relocation, after: Compilation) -> None:
    """Raise CannotEditError for the first error or difference in the edited project."""
    for error in after.every_error:
        raise CannotEditError(f"it would leave an error at {with_place(error)}")
    for difference in _differences(relocation, after):
        raise CannotEditError(f"it would {difference}")


def _differences(relocation: Relocation, after: Compilation) -> Iterator[str]:
    """Yield each difference as a clause that follows "it would"."""
    base, head, node = relocation.index.compilation.graph, after.graph, relocation.node
    match = by_first_fit(lambda old, new: old is not node and (old.name, old.type) == (new.name, new.type))
    path = [Typed(relocation.name_of(each), each.type, quoted=True) for each in relocation.ancestry_of(node)]
    found = look_up(head.roots, path)
    moved = {} if found.rest else {node: found.nodes[0]}

    # A job's leaf is named after the column that it writes, so it follows that column.
    if after.lowered.job_leaves:
        paired = dict(counterparts(base.roots, head.roots, match, moved))
        for job, leaves in relocation.index.compilation.lowered.job_leaves.items():
            new_leaves = after.lowered.job_leaves.get(paired[job], {}) if job in paired else {}
            for column, leaf in leaves.items():
                if column in paired and (new := new_leaves.get(paired[column])):
                    moved[leaf] = new
    nodes, edges, kept = compare(base, head, match=match, moved=moved)

    # A node may move to another resource, but it must not take on another layer or `external` there.
    changed = {
        old for old, _, facts in nodes.changed if any(f.is_attribute or f.name != "resource" for f in facts)
    }
    changed |= {
        old
        for old, new in moved.items()
        if (old.external, old.resource.layer.type) != (new.external, new.resource.layer.type)
    }
    for old in base.walk():
        if old in changed:
            yield f"{_CHANGE} {_named(old)}"
        elif old not in kept and not _was_only_on_the_way(relocation, old):
            found = look_up(head.roots, [relocation.name_of(each) for each in relocation.ancestry_of(old)])
            types = [] if found.rest else [each.type for each in found.nodes if each.type != old.type]
            yield f"make {_named(old)} a {types[0]}" if types else f"lose {_named(old)}"
    placed, unplaced = ([entry.node for entry in each] for each in compare_canvases(base, head, kept))
    lost: list[Node | Edge] = [*edges.removed, *unplaced]
    added: list[Node | Edge] = [*nodes.added, *edges.added, *placed]
    yield from (f"lose {_named(each)}" for each in lost)
    yield from (f"{_CHANGE} {_named(each.before)}" for each in edges.changed)
    yield from (f"add {_named(each)}" for each in added)
    yield from _changed_settings(relocation.index, Index(after), kept)


def _changed_settings(before: Index, after: Index, kept: Mapping[Node, Node]) -> Iterator[str]:
    """Each path in the settings must mean the nodes that it meant."""
    now = chain((each.nodes[-1] for each in after.mentions_in_settings()), repeat(None))
    for mention, meant in zip(before.mentions_in_settings(), now, strict=False):
        if meant is None or kept.get(mention.nodes[-1]) is not meant:
            place = before.compilation.project.sources.place(mention.slot.text.origin)
            yield f"take `{mention.nodes[-1].path}` from the setting at {place}"


def _was_only_on_the_way(relocation: Relocation, node: Node) -> bool:
    """Return True for a parent that only the moved node's own path declares, and that so goes with it."""
    is_above = node in relocation.node.ancestry()[:-1]
    return is_above and all(each.nodes[-1] is not node for each in relocation.index.declarations_of(node))


def _named(item: Node | Edge) -> str:
    if isinstance(item, Node):
        return f"`{item.path}`"
    return f"the edge from `{item.source.path}` to `{item.target.path}`"
