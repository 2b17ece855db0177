"""Decides what Manta's files do not say: which template a resource follows, and which nodes are columns."""

from collections.abc import Container, Mapping, Sequence
from itertools import filterfalse

from lineagec.formats.manta import usual_template
from lineagec.inputs.manta.roles import roles_by_type, what_it_holds
from lineagec.inputs.sink import InputFlow, Sink
from lineagec.model.graph import Node, Resource
from lineagec.model.template import (
    LEAF_ROLE_IN,
    LEAF_ROLES,
    Form,
    NodeType,
    Role,
    Template,
    free_template,
    template_from_levels,
)

_UNKNOWN_LEVELS = ("Container*", "Table", "Column")
"""Nodes that only links name get these types, where no template gives any."""

_ABOVE_TABLES = (Role.SYSTEM, Role.DATABASE, Role.SCHEMA, Role.FOLDER)


def shape(sink: Sink, stated: Mapping[Node, Role], only_linked: Container[Resource] = ()) -> None:
    """Give each new resource the template that its nodes and edges fit, and each new node its role.

    Until now those resources are free-form. `stated` are the roles that the files give.
    """
    members: dict[Resource, list[Node]] = {resource: [] for resource in sink.graph.resources}
    for node in filterfalse(sink.is_declared, sink.graph.nodes()):
        members[node.resource].append(node)
    new = {each: sink.templates.get(each.type) for each in members if not sink.is_declared(each.root)}
    fitting = {
        resource: kinds
        for resource, template in new.items()
        if template and resource.layer.type in template.layers
        if (kinds := _kinds(template, members[resource])) is not None
        if not (template.optional and resource in only_linked) or _end_at_leaves(kinds)
    }
    for resource in _refusing_their_edges(sink.flows, fitting):
        del fitting[resource]
    for resource in new.keys() - fitting.keys():
        if resource not in only_linked:
            resource.holds = what_it_holds(resource, members[resource], usual_template(new[resource]), stated)

    ends = {end for flow in sink.flows for end in flow[:2]} if len(fitting) < len(members) else set()
    for resource, nodes in members.items():
        template, kinds = sink.templates.get(resource.type), fitting.get(resource)
        if kinds is None and resource in only_linked:
            template = template_from_levels(resource.type, _UNKNOWN_LEVELS)
            kinds = _kinds(template, nodes)
        if template and kinds is not None:
            _follow_template(resource, template, kinds)
        elif resource in new:
            roles = _roles_and_leaves(resource, nodes, usual_template(template), stated, ends)
            resource.template = free_template(resource.type, _beyond_holds(roles, nodes))
            for node in nodes:
                node.kind = resource.template.node_types.get(node.type, node.kind)
        else:
            _join_declared_resource(resource, nodes, usual_template(template), stated, ends)


def _kinds(template: Template, nodes: Sequence[Node]) -> dict[Node, NodeType] | None:
    """Return None if a node has no place in the template."""
    kinds: dict[Node, NodeType] = {}
    for node in nodes:
        parent = node.parent
        assert parent is not None
        if parent.resource is not node.resource:
            allowed: Sequence[str] = list(template.node_types)
        else:
            allowed = kinds[parent].children if parent.parent else template.top
        name = node.kind.name or _inferred(template, allowed, node)
        if name not in allowed:
            return None
        kinds[node] = template.node_types[name]
    return kinds


def _end_at_leaves(kinds: Mapping[Node, NodeType]) -> bool:
    """Links have no types, so nearly any path fits a template in which folders repeat."""
    return all(node.children or kind.role in LEAF_ROLES for node, kind in kinds.items())


def _inferred(template: Template, allowed: Sequence[str], node: Node) -> str:
    """A link's end is taken for a column wherever the template has one at that depth."""
    kinds = [template.node_types[name] for name in allowed]
    if not node.children:
        kinds.sort(key=lambda kind: kind.role not in LEAF_ROLES)
    elif any(not child.children for child in node.children.values()):
        kinds.sort(key=lambda kind: not template.can_hold_leaves(kind))
    else:
        kinds.sort(key=lambda kind: kind.is_only_a_leaf)
    return kinds[0].name if kinds else ""


def _refusing_their_edges(
    flows: Sequence[InputFlow], fitting: dict[Resource, dict[Node, NodeType]]
) -> set[Resource]:
    refusing = set()
    for source, target, kind, *_ in flows:
        if source and (kinds := fitting.get(source.resource)) and kind not in kinds[source].starts:
            refusing.add(source.resource)
        if (kinds := fitting.get(target.resource)) and kind not in kinds[target].ends:
            refusing.add(target.resource)
    return refusing


def _follow_template(resource: Resource, template: Template, kinds: dict[Node, NodeType]) -> None:
    resource.template = template
    resource.root.kind = resource.root.kind._replace(children=template.top)
    for node, kind in kinds.items():
        node.leaf = not node.children and kind.role in LEAF_ROLES
        if node.type_written:  # A guess stays unwritten, so that `guessed-type` can speak of it.
            node.kind = kind


def _join_declared_resource(
    resource: Resource,
    nodes: Sequence[Node],
    usual: Template | None,
    stated: Mapping[Node, Role],
    ends: Container[object],
) -> None:
    """The project's template stays as it is, and Manta's nodes need no place in it."""
    template = resource.template
    if template.form is not Form.FREE:
        for node in nodes:
            node.leaf = not node.type and not node.children  # Lowering infers the types of a link's nodes.
        nodes = [node for node in nodes if node.type]
    roles = _roles_and_leaves(resource, nodes, usual, stated, ends)
    unknown = free_template(resource.type, roles).node_types
    for node in nodes:
        if kind := template.node_types.get(node.type):
            node.leaf = not node.children and kind.role in LEAF_ROLES
        elif node.type not in unknown and template.form is Form.TEMPLATE and node.leaf:
            kind = NodeType(node.type, LEAF_ROLE_IN.get(node.table.kind.role, Role.FIELD))
        node.kind = kind or unknown.get(node.type, node.kind)
    for node in nodes if template.form is Form.TEMPLATE else ():
        if node.type not in template.node_types and node.kind.role is Role.CONTAINER and node.is_table:
            node.kind = NodeType(node.type, Role.DATASET)
    resource.placed_by_manta.update(nodes)


def _roles_and_leaves(
    resource: Resource,
    nodes: Sequence[Node],
    usual: Template | None,
    stated: Mapping[Node, Role],
    ends: Container[object],
) -> dict[str, Role]:
    """Mark the leaves, and return the role of each type that has one.

    A childless node is a column, unless its type or its place shows it to be an empty table or folder.
    """
    for node in nodes:
        if not node.type:
            node.set_type(_type_like_its_siblings(node))
    roles = roles_by_type(nodes, usual, resource.holds, stated)
    parent_types = {node.type for node in nodes if node.children}
    for node in nodes:
        assert node.parent is not None
        if role := roles.get(node.type) or stated.get(node):
            is_column = role in LEAF_ROLES
        elif roles.get(node.parent.type, node.parent.kind.role) in _ABOVE_TABLES:
            is_column = False
        else:
            is_column = node.type not in parent_types or node in ends
        node.leaf = is_column and not node.children and node.parent is not resource.root
    return roles


def _beyond_holds(roles: Mapping[str, Role], nodes: Sequence[Node]) -> dict[str, Role]:
    """Leave out the types whose nodes have their role anyway, by `holds` or by the table that they are in."""
    needed = set()
    for node in nodes:
        role = roles.get(node.type)
        if node.leaf and (of_table := roles.get(node.table.type)) and node.table.resource is node.resource:
            is_implied = role is LEAF_ROLE_IN.get(of_table)
        else:
            is_implied = role is node.role
        if not is_implied:
            needed.add(node.type)
    return {name: role for name, role in roles.items() if name in needed}


def _type_like_its_siblings(node: Node) -> str:
    assert node.parent is not None
    siblings = node.parent.children.values()
    alike = (each.type for each in siblings if each.type and bool(each.children) == bool(node.children))
    folder, table, column = (level.removesuffix("*") for level in _UNKNOWN_LEVELS)
    above_tables = any(child.children for child in node.children.values())
    return next(alike, folder if above_tables else table if node.children else column)
