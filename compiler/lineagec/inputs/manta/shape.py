"""Decides what Manta's files do not say: which template a resource follows, and which nodes are columns."""

import re
from collections.abc import Container, Mapping, Sequence
from itertools import filterfalse

from lineagec.inputs.sink import InputFlow, Sink
from lineagec.model.graph import Node, Resource
from lineagec.model.template import LEAF_ROLES, Form, NodeType, Role, Template, template_from_levels

_UNKNOWN_LEVELS = ("Container*", "Table", "Column")
"""Nodes that only links name get these types, where no template gives any."""

_JOBS = re.compile(
    r"scripts?\b|\b(?:etl|ddl|ssis|datastage|informatica|ifpc|talend|odi|pig|sqoop|bteq|pentaho|jobs?)\b",
    re.I,
)
_REPORTS = re.compile(r"\b(?:reports?|ssrs|cognos|obiee|tableau|power ?bi|qlik|microstrategy)\b", re.I)


def shape(sink: Sink, roles: Mapping[Node, Role], only_linked: Container[Resource] = ()) -> None:
    """Give each new resource the template that its nodes and edges fit, and mark the new columns as leaves.

    Until now those resources are free-form. `roles` are the ones that the files state.
    """
    members: dict[Resource, list[Node]] = {resource: [] for resource in sink.graph.resources}
    for node in filterfalse(sink.is_declared, sink.graph.nodes()):
        members[node.resource].append(node)
    loops = {flow.target for flow in sink.flows if flow.source is flow.target}
    bundled = {each: sink.templates.get(each.type) for each in members if not sink.is_declared(each.root)}
    fitting = {
        resource: kinds
        for resource, template in bundled.items()
        if template and resource.layer.type in template.layers
        if (kinds := _kinds(template, members[resource], loops)) is not None
    }
    for resource in _refusing_their_edges(sink.flows, fitting):
        del fitting[resource]

    ends = {end for flow in sink.flows for end in flow[:2]} if len(fitting) < len(members) else set()
    for resource, nodes in members.items():
        template, kinds = bundled.get(resource), fitting.get(resource)
        if kinds is None and resource in only_linked:
            template = template_from_levels(resource.type, _UNKNOWN_LEVELS)
            kinds = _kinds(template, nodes, loops)
        if template and kinds is not None:
            _follow_template(resource, template, kinds)
            continue
        if resource in bundled:
            resource.holds = _holds(resource, nodes, roles)
        else:  # The project's own resource has its template already.
            for node in nodes:
                if node.type_written and node.type in resource.template.node_types:
                    node.set_type(node.type)
        _find_leaves(nodes, bundled.get(resource) or resource.template, roles, ends, loops)


def _kinds(template: Template, nodes: Sequence[Node], loops: set[Node]) -> dict[Node, NodeType] | None:
    """Return None if a node has no place in the template. Only a column can have an edge to itself."""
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
    if any(node.children or kinds[node].role not in LEAF_ROLES for node in loops if node in kinds):
        return None
    return kinds


def _inferred(template: Template, allowed: Sequence[str], node: Node) -> str:
    """A link's end is taken for a column wherever the template has one at that depth."""
    kinds = [template.node_types[name] for name in allowed]
    if not node.children:
        kinds.sort(key=lambda kind: kind.role not in LEAF_ROLES)
    elif any(not child.children for child in node.children.values()):
        kinds.sort(key=lambda kind: not template.can_hold_leaves(kind))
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


def _holds(resource: Resource, nodes: Sequence[Node], roles: Mapping[Node, Role]) -> Role:
    stated = {roles[node] for node in nodes if node in roles}
    if stated:
        return next((role for role in (Role.DATASET, Role.JOB, Role.REPORT) if role in stated), Role.DATASET)
    lodges = any(node.parent and node.parent.resource is not resource for node in nodes)
    if _JOBS.search(resource.type) or lodges:
        return Role.JOB
    return Role.REPORT if _REPORTS.search(resource.type) else Role.DATASET


def _find_leaves(
    nodes: Sequence[Node],
    usual: Template,
    roles: Mapping[Node, Role],
    ends: Container[object],
    loops: set[Node],
) -> None:
    """A childless node is a column, unless its type shows it to be a table or a folder that is empty."""
    known = usual.node_types if usual.form is Form.TEMPLATE else {}
    for node in nodes:
        if not node.type:
            node.set_type(_type_like_its_siblings(node))
    parent_types = {node.type for node in nodes if node.children}
    for node in nodes:
        role = roles.get(node) or (known[node.type].role if node.type in known else None)
        is_column = role in LEAF_ROLES if role else node.type not in parent_types or node in ends
        is_at_top = node.parent is node.resource.root
        node.leaf = not is_at_top and (node in loops or (is_column and not node.children))


def _type_like_its_siblings(node: Node) -> str:
    assert node.parent is not None
    siblings = node.parent.children.values()
    alike = (each.type for each in siblings if each.type and bool(each.children) == bool(node.children))
    folder, table, column = (level.removesuffix("*") for level in _UNKNOWN_LEVELS)
    above_tables = any(child.children for child in node.children.values())
    return next(alike, folder if above_tables else table if node.children else column)
