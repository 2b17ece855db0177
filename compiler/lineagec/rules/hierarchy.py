"""`invalid-hierarchy`: a node that its template does not allow where it is."""

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Nearest, Problems
from lineagec.diagnostics.wording import listing
from lineagec.lowering.error_recovery import ErrorRecovery
from lineagec.model.graph import Graph, Node
from lineagec.model.template import LEAF_ROLES, UNTYPED, Form


def check_hierarchy(graph: Graph, recovery: ErrorRecovery, problems: Problems) -> None:
    """Only the topmost fault of a branch is reported: what lies under it cannot be judged."""
    pending = [root for root in graph.roots if root not in recovery.untyped]
    while pending:
        parent = pending.pop()
        kind, reported = None, False
        for node in parent.children.values():
            if node.kind is not kind:  # Most siblings share their type.
                kind = node.kind
                is_allowed, suits_a_leaf = kind.name in parent.kind.children, kind.role in LEAF_ROLES
            if recovery.untyped and node in recovery.untyped:
                continue
            if (is_allowed and (suits_a_leaf or not node.leaf)) or _needs_no_place(node, parent):
                if node.children:
                    pending.append(node)
            elif not (reported and kind is UNTYPED and node.leaf):
                reported = node.leaf
                message, hint = _fault(node, parent)
                problems.add(
                    Code.INVALID_HIERARCHY, node.origin, message, hint=hint, focus=node.name, once=True
                )


def _needs_no_place(node: Node, parent: Node) -> bool:
    template = node.resource.template
    if template.form is Form.FREE:
        return node.kind is not UNTYPED
    if node in node.resource.placed_by_manta:
        return True
    return node.resource is not parent.resource and node.type in template.node_types


def _fault(node: Node, parent: Node) -> tuple[str, str | Nearest]:
    template = node.resource.template
    if template.form is Form.FREE:
        message = (
            f"`{node.path}` needs a type, since `{node.resource.name}` has no template to infer one from"
        )
        return message, f"write `{node.name}[Type]`, or give the resource `levels`"
    usual = f"the usual path in `{template.type}` is {template.usual_path()}"
    place = f"the {parent.type} `{parent.path}`" if parent.parent else f"the resource `{parent.name}`"
    if node.kind is UNTYPED:
        if not parent.kind.children:
            return f"`{node.name}` cannot be in {place}, which holds nothing", usual
        what = "is a column" if node.leaf else "has columns"
        return f"`{node.name}` {what}, so it cannot be directly in {place}", usual
    if node.type not in template.node_types:
        hint = Nearest(node.type, lambda: template.node_types, usual)
        return f"`{template.type}` has no node type `{node.type}`", hint
    if node.type in parent.kind.children:
        return f"`{node.path}` is listed as a column, and a {node.type} is none", "declare it under `nodes`"
    hint_text = f"that holds {listing(parent.kind.children, 'or')}" if parent.kind.children else usual
    return f"the {node.type} `{node.name}` cannot be directly in {place}", hint_text
