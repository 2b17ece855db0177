"""What Manta's files do not say: which template a resource follows, and which nodes are columns."""

import re
from collections.abc import Sequence

from lineagec.inputs.draft import Draft
from lineagec.inputs.manta.repository import Repository
from lineagec.model.graph import Node, Resource
from lineagec.model.template import LEAF_ROLES, Form, NodeType, Role, Template, template_from_levels

UNKNOWN_LEVELS = ("Container*", "Table", "Column")
"""For nodes that only links name, where no template gives their types."""

_JOBS = re.compile(
    r"scripts?\b|\b(?:etl|ddl|ssis|datastage|informatica|ifpc|talend|odi|pig|sqoop|bteq|pentaho|jobs?)\b",
    re.I,
)
_REPORTS = re.compile(r"\b(?:reports?|ssrs|cognos|obiee|tableau|power ?bi|qlik|microstrategy)\b", re.I)


def shape(repository: Repository, draft: Draft) -> None:
    """Gives the repository's resources their templates, and its nodes their kinds and `leaf`."""
    members: dict[Resource, list[Node]] = {resource: [] for resource in repository.graph.resources}
    for node in repository.graph.nodes():
        members[node.resource].append(node)
    loops = {source for source, target, _ in repository.edges if source is target}
    bundled = {resource: draft.templates.get(resource.type) for resource in members}
    fitting = {
        resource: kinds
        for resource, template in bundled.items()
        if template and resource.layer.type in template.layers
        if (kinds := _kinds(template, members[resource], loops)) is not None
    }
    for resource in _refusing_their_edges(repository, fitting):
        del fitting[resource]

    ends: set[Node] = set()
    if len(fitting) < len(members):
        ends = {end for edge in repository.edges for end in edge[:2]}
    for resource, nodes in members.items():
        template, kinds = bundled[resource], fitting.get(resource)
        if kinds is None and resource in repository.undeclared:
            template = template_from_levels(resource.type, list(UNKNOWN_LEVELS))
            if (kinds := _kinds(template, nodes, loops)) is not None:
                draft.levels[resource] = UNKNOWN_LEVELS
        if template and kinds is not None:
            _follow_template(resource, template, kinds)
        else:
            resource.holds = _holds(resource, nodes, repository)
            _find_free_leaves(nodes, bundled[resource], repository, ends, loops)


def _kinds(template: Template, nodes: Sequence[Node], loops: set[Node]) -> dict[Node, NodeType] | None:
    """None if a node has no place in the template. Only a column can have an edge to itself."""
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
    repository: Repository, fitting: dict[Resource, dict[Node, NodeType]]
) -> set[Resource]:
    refusing = set()
    for source, target, kind in repository.edges:
        if (kinds := fitting.get(source.resource)) and kind not in kinds[source].starts:
            refusing.add(source.resource)
        if (kinds := fitting.get(target.resource)) and kind not in kinds[target].ends:
            refusing.add(target.resource)
    return refusing


def _follow_template(resource: Resource, template: Template, kinds: dict[Node, NodeType]) -> None:
    resource.template = template
    resource.root.kind = resource.root.kind._replace(children=template.top)
    for node, kind in kinds.items():
        node.leaf = not node.children and kind.role in LEAF_ROLES
        if node.kind.name:  # A guess stays unwritten, so that `guessed-type` can speak of it.
            node.kind = kind


def _holds(resource: Resource, nodes: Sequence[Node], repository: Repository) -> Role:
    stated = {repository.roles[node] for node in nodes if node in repository.roles}
    if stated:
        return next((role for role in (Role.DATASET, Role.JOB, Role.REPORT) if role in stated), Role.DATASET)
    lodges = any(node.parent and node.parent.resource is not resource for node in nodes)
    if _JOBS.search(resource.type) or lodges:
        return Role.JOB
    return Role.REPORT if _REPORTS.search(resource.type) else Role.DATASET


def _find_free_leaves(
    nodes: Sequence[Node], usual: Template | None, repository: Repository, ends: set[Node], loops: set[Node]
) -> None:
    """A childless node is a column, unless its type shows it to be a table or a folder that is empty."""
    known = usual.node_types if usual and usual.form is Form.TEMPLATE else {}
    for node in nodes:
        if not node.type:
            node.kind = NodeType(_type_like_its_siblings(node))
    parent_types = {node.type for node in nodes if node.children}
    for node in nodes:
        role = repository.roles.get(node) or (known[node.type].role if node.type in known else None)
        is_column = role in LEAF_ROLES if role else node.type not in parent_types or node in ends
        is_at_top = node.parent is node.resource.root
        node.leaf = not is_at_top and (node in loops or (is_column and not node.children))


def _type_like_its_siblings(node: Node) -> str:
    assert node.parent is not None
    siblings = node.parent.children.values()
    alike = (each.type for each in siblings if each.type and bool(each.children) == bool(node.children))
    folder, table, column = (level.removesuffix("*") for level in UNKNOWN_LEVELS)
    above_tables = any(child.children for child in node.children.values())
    return next(alike, folder if above_tables else table if node.children else column)
