"""`like`: OMD's Duplicate Node."""

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.wording import listing
from lineagec.lowering.builder import Builder
from lineagec.lowering.declare.types import infer_types_around
from lineagec.model.details import overridden
from lineagec.model.graph import Node
from lineagec.model.origin import Origin
from lineagec.model.template import UNTYPED, Form


def duplicate_node(builder: Builder, node: Node, original: Node, origin: Origin) -> dict[Node, Node]:
    """Give `node` the type, attributes and subtree of `original`. Returns each original's duplicate."""
    infer_types_around(builder, original)
    if builder.recovery.is_incomplete(original):
        builder.recovery.incomplete.add(node)
    if original.parent is None:
        builder.problems.add(
            Code.INVALID_VALUE, origin, f"`like` takes a node, and `{original.path}` is a resource"
        )
        builder.recovery.give_up_on(node)
        return {}
    duplicates: dict[Node, Node] = {}
    _duplicate(builder, node, original, origin, duplicates, len(node.ancestry()))
    infer_types_around(builder, node)  # Its own children may be leaves now, and a copy may read them next.
    builder.likenesses.append(duplicates)
    return duplicates


def _duplicate(
    builder: Builder, node: Node, original: Node, origin: Origin, duplicates: dict[Node, Node], depth: int
) -> None:
    duplicates[original] = node
    _take_type(builder, node, original, origin)
    node.leaf |= original.leaf
    node.details = overridden(original.details, node.details)
    if original in builder.recovery.incomplete:
        builder.recovery.incomplete.add(node)
    if not original.children or not builder.has_room_below(depth, origin):
        return
    for child in original.children.values():
        twin = _own_twin(builder, node, child)
        if twin is None:
            builder.count_nodes(1, origin)
            twin = node.add_child(child.name, origin)
            twin.resource = node.resource if child.resource is original.resource else child.resource
        _duplicate(builder, twin, child, origin, duplicates, depth + 1)


def _own_twin(builder: Builder, node: Node, child: Node) -> Node | None:
    """The node's own declaration of this child: the one of its type, or else an only namesake."""
    candidates = node.children_named(child.name)
    if child.namesakes and len(candidates) == 1 and not (own := candidates[0]).type_written:
        choices = listing([namesake.segment for namesake in child.namesakes], "or")
        message = f"`{own.name}` has no type here, and could be {choices}"
        builder.problems.add(Code.AMBIGUOUS_NODE, own.origin, message, hint="write its type", focus=own.name)
        return own
    if child.namesakes or len(candidates) > 1:
        return next((each for each in candidates if each.type_written and each.type == child.type), None)
    return next(iter(candidates), None)


def _take_type(builder: Builder, node: Node, original: Node, origin: Origin) -> None:
    if original in builder.recovery.untyped or _is_out_of_place(original):
        builder.recovery.untyped.add(node)  # The fault is the original's, and is reported there.
    if original.kind is UNTYPED:
        builder.recovery.untyped.add(node)
    elif (node.type_written or node in builder.fixed_types) and node.type != original.type:
        message = (
            f"`{node.path}` is like the {original.type} `{original.path}`, so it cannot be a {node.type}"
        )
        builder.problems.clash(Code.CONFLICTING_DECLARATION, node.origin, origin, message)
    else:
        node.kind = node.resource.template.node_type(original.type)
        node.type_written |= original.type_written
        builder.fixed_types.add(node)


def _is_out_of_place(node: Node) -> bool:
    parent = node.parent
    if parent is None or parent.resource is not node.resource or node.resource.template.form is Form.FREE:
        return False
    return node.type not in parent.kind.children
