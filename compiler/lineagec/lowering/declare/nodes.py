"""Pass: make the declared nodes.

It goes down one level at a time with every declaration of that level in hand, whichever file made it. So what
an untyped declaration joins never depends on the order of the files.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Nearest
from lineagec.lowering.builder import Builder, Duplicate
from lineagec.lowering.declare.resources import group_by_type, resource_segment, written_type
from lineagec.lowering.ownership import Ownership
from lineagec.model.graph import Node, Resource
from lineagec.model.origin import Origin
from lineagec.model.paths import best_spelling, name_and_type
from lineagec.queries.lookup import fitting
from lineagec.syntax.document import NodeBody, NodeDeclaration, Text, aliases_in

_BARE = NodeBody()


class _Mention(NamedTuple):
    """A declaration as one of the nodes on its path sees it."""

    segments: Sequence[str]
    """From this node on."""
    origin: Origin
    body: NodeBody
    is_column: bool = False

    @property
    def ends_here(self) -> bool:
        return len(self.segments) == 1


def declare_nodes(
    builder: Builder, declared: Mapping[Resource, Sequence[NodeDeclaration]], ownership: Ownership | None
) -> None:
    for resource, declarations in declared.items():
        if resource in builder.recovery.unknown_template:
            builder.recovery.untyped.add(resource.root)
        _declare_children(
            builder, resource.root, [_Mention([resource.name], 0, NodeBody(nodes=declarations))], 1, ownership
        )


def _declare_children(
    builder: Builder, parent: Node, mentions: Sequence[_Mention], depth: int, ownership: Ownership | None
) -> None:
    first = mentions[0].body
    if len(mentions) == 1 and mentions[0].ends_here and not first.nodes and not first.columns.bodies:
        # Names alone, listed once: there is nothing to merge.
        names, origins, _ = first.columns
        if names and builder.has_room_below(depth, origins[0]):
            builder.count_nodes(len(names), parent.origin)
            parent.add_leaves(names, origins)
        return

    by_name: dict[str, list[tuple[str | None, Origin, _Mention]]] = {}
    for child in _mentions_below(builder, parent, mentions):
        key = child.body.type if child.ends_here else None
        type_name = written_type(child.segments[0], key, child.origin, builder.problems)
        by_name.setdefault(name_and_type(child.segments[0])[0], []).append((type_name, child.origin, child))
    for name, namesakes in by_name.items():
        if not builder.has_room_below(depth, namesakes[0][1]):
            builder.recovery.incomplete.add(parent)
            return
        for type_name, own in group_by_type(name, namesakes, builder.problems).items():
            node = _declare(builder, parent, name, type_name, own)
            _set_external(builder, node, own, ownership)
            _declare_children(builder, node, own, depth + 1, ownership)


def _mentions_below(builder: Builder, parent: Node, mentions: Sequence[_Mention]) -> Iterable[_Mention]:
    for mention in mentions:
        if not mention.ends_here:
            yield mention._replace(segments=mention.segments[1:])
            continue
        names, origins, bodies = mention.body.columns
        for name, origin in zip(names, origins, strict=True):
            yield _Mention([name], origin, bodies.get(name, _BARE), is_column=True)
        for declaration in mention.body.nodes:
            if segments := builder.paths.segments(declaration.path):
                yield _Mention(segments, declaration.path.origin, declaration.body)
            else:
                builder.recovery.incomplete.add(parent)
                builder.recovery.set_aside(aliases_in([declaration]))


def _declare(
    builder: Builder, parent: Node, name: str, type_name: str | None, mentions: list[_Mention]
) -> Node:
    if len(mentions) == 1 and not mentions[0].body.resource and not type_name:  # Nothing to merge or move.
        (only,) = mentions
        builder.count_nodes(1, only.origin)
        node = parent.add_child(name, only.origin, leaf=only.is_column)
        if only.ends_here:
            _apply(builder, node, only.body)
        return node
    own = [mention for mention in mentions if mention.ends_here]
    first, *later = own or mentions[:1]
    builder.count_nodes(1, first.origin)
    if len(mentions) > 1:
        name = best_spelling(name_and_type(mention.segments[0])[0] for mention in mentions)
    node = parent.add_child(name, first.origin, leaf=any(mention.is_column for mention in own))
    if later:
        builder.restated[node] = [mention.origin for mention in later]
    bodies = [mention.body for mention in own]
    if other := builder.agreed((body.resource for body in bodies), "resource", node):
        _move_to_resource(builder, node, other, typed=type_name is not None)
    if type_name:
        node.set_type(type_name)
    for body in bodies:
        _apply(builder, node, body)
    return node


def _set_external(
    builder: Builder, node: Node, mentions: list[_Mention], ownership: Ownership | None
) -> None:
    if not ownership and not mentions[0].body.external and len(mentions) == 1:
        return
    said = [(each.origin, each.body.external if each.ends_here else None) for each in mentions]
    if ownership:
        is_moved = node.parent is not None and node.resource is not node.parent.resource
        ownership.declare(node, node.resource.root if is_moved else node.parent, said)
    elif external := builder.agreed((text for _, text in said), "external", node):
        node.external = external.text == "true"


def _apply(builder: Builder, node: Node, body: NodeBody) -> None:
    if body.details:
        builder.add_details(node, body.details)
    if body.alias:
        builder.node_aliases.append((body.alias, node))
    if body.like:
        builder.duplicates.append(Duplicate(node, body.like))
    if body.damaged:
        builder.recovery.untyped.add(node)


def _move_to_resource(builder: Builder, node: Node, name: Text, *, typed: bool) -> None:
    segment = resource_segment(builder, name)
    roots = fitting(segment, lambda each: builder.roots.get(each, ())) if segment else ()
    if len(roots) == 1 and roots[0].resource is node.resource:
        return
    if len(roots) == 1 and typed and node.parent is not node.resource.root:
        node.resource = roots[0].resource
        node.external = node.resource.external
        return
    builder.recovery.untyped.add(node)
    if len(roots) > 1:
        message = f"several resources are named `{name.text}`"
        builder.problems.add(Code.AMBIGUOUS_NODE, name.origin, message, hint=f"write `{roots[0].segment}`")
    elif roots:
        cause = "cannot be at the top of this one" if typed else "needs a written type"
        message = f"`{node.path}` belongs to another resource, so it {cause}"
        builder.problems.add(Code.INVALID_HIERARCHY, node.origin, message, focus=node.name)
    elif segment and not builder.recovery.may_be_declared(segment):
        hint = Nearest(segment, lambda: builder.roots)
        builder.problems.add(Code.UNKNOWN_NODE, name.origin, f"there is no resource `{segment}`", hint=hint)
