"""Pass: a resource that does not fit an optional template becomes free-form, as if there were none."""

from collections.abc import Iterator

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Note
from lineagec.lowering.builder import Builder
from lineagec.model.graph import Node, Resource
from lineagec.model.template import LEAF_ROLES, UNTYPED, NodeType, Template, free_template


def drop_unfitting_templates(builder: Builder) -> None:
    """It runs once the nodes are declared, and again for the nodes and edges that the flows add."""
    for resource in builder.resources:
        if resource.template.optional and (misfit := next(_misfits(builder, resource), None)):
            _make_free_form(builder, resource, misfit)


def _misfits(builder: Builder, resource: Resource) -> Iterator[Note]:
    template = resource.template
    if resource.layer.type not in template.layers:
        yield Note(resource.root.origin, f"the template allows no {resource.layer.type} layer")
    # Free form needs written types. A source that leans on inference is better told what is out of place.
    tops = resource.root.children.values()
    if tops and not any(_is_typed(builder, node) for node in tops):
        return
    nodes = _nodes_of(builder, resource)
    if any(node.kind is not UNTYPED and not _is_typed(builder, node) for node in nodes):
        return
    for node in nodes:
        if _is_typed(builder, node) and not _has_place(node, template):
            yield Note(node.origin, f"the template has no place for the {node.type} `{node.name}`")
    for edge in builder.edges:
        for end, allowed in ((edge.source, edge.source.kind.starts), (edge.target, edge.target.kind.ends)):
            if end.resource is resource and end.parent and edge.type not in allowed:
                yield Note(edge.origin, f"the template allows no {edge.type} edge at a {end.type}")


def _is_typed(builder: Builder, node: Node) -> bool:
    """Its type is written, or comes from the node that it is `like`."""
    return node.type_written or node in builder.fixed_types


def _nodes_of(builder: Builder, resource: Resource) -> list[Node]:
    """Some may lie under the nodes of another resource."""
    return [node for node in builder.graph.nodes() if node.resource is resource]


def _has_place(node: Node, template: Template) -> bool:
    parent = node.parent
    assert parent is not None
    if node.type not in template.node_types or (node.leaf and node.kind.role not in LEAF_ROLES):
        return False
    return parent.resource is not node.resource or parent.kind is UNTYPED or node.type in parent.kind.children


def _make_free_form(builder: Builder, resource: Resource, misfit: Note) -> None:
    resource.template = free_template(resource.type, {})
    resource.root.kind = resource.root.kind._replace(children=())
    for node in _nodes_of(builder, resource):
        if _is_typed(builder, node):
            node.kind = NodeType(node.type)
    builder.problems.add(
        Code.NO_TEMPLATE,
        resource.root.origin,
        f"this resource does not fit the template for `{resource.type}`, so its hierarchy is not checked",
        hint=f"follow `lineagec templates '{resource.type}'`, or give it `levels`, or say `template: none`",
        note=misfit if misfit.origin != resource.root.origin else None,
    )
