"""Pass: give a type to each node that has none written. Where none fits, the node stays UNTYPED."""

from collections.abc import Container, Iterable

from lineagec.lowering.builder import Builder
from lineagec.model.graph import Node
from lineagec.model.template import LEAF_ROLES, UNTYPED, NodeType


def infer_types(builder: Builder) -> None:
    """Can run again once more nodes are made: a Directory that has gained columns becomes a File."""
    _infer_below(builder.graph.parents(), builder.fixed_types)


def infer_types_around(builder: Builder, node: Node) -> None:
    """For one node, all below it, and those above it that may have changed.

    The others are passed over, since reading a schema's tables once for each of them would be quadratic.
    """
    for each in node.ancestry()[1:]:
        if each.kind is UNTYPED or each is node or each is node.table:
            _infer(each, builder.fixed_types)
    _infer_below((each for each in node.walk() if each.children), builder.fixed_types)


def _infer_below(parents: Iterable[Node], fixed: Container[Node]) -> None:
    for parent in parents:
        leaf_type = _leaf_type(parent)
        for child in parent.children.values():
            if child.leaf and not child.type_written and child not in fixed:
                child.kind = leaf_type
            else:
                _infer(child, fixed)


def _infer(node: Node, fixed: Container[Node]) -> None:
    if node.parent is not None and not node.type_written and node not in fixed:
        node.kind = _leaf_type(node.parent) if node.leaf else _type_above_leaves(node, node.parent)
    if node.kind.role in LEAF_ROLES and not node.children:
        node.leaf = True


def _leaf_type(parent: Node) -> NodeType:
    return parent.resource.template.leaf_type(parent.kind)


def _type_above_leaves(node: Node, parent: Node) -> NodeType:
    template = parent.resource.template
    children = node.children.values()
    if any(map(_is_leaf_by_itself, children)):
        table_type = template.table_type(parent.kind)
        # Where no table fits, the fault is the node's if it has only plain columns, and else the leaf's.
        if table_type is not UNTYPED or all(child.leaf and not child.type_written for child in children):
            return table_type
    return template.first_type(parent.kind, has_children=bool(children))


def _is_leaf_by_itself(node: Node) -> bool:
    return node.leaf or (node.type_written and node.kind.role in LEAF_ROLES)
