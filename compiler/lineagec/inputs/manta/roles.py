"""Decides the role of each type of node in a resource that fits no template."""

import re
from collections.abc import Mapping, Sequence

from lineagec.formats.manta import known_role
from lineagec.model.graph import Node, Resource
from lineagec.model.template import LEAF_ROLES, Role, Template

_JOBS = re.compile(
    r"scripts?\b|\b(?:etl|ddl|ssis|datastage|informatica|ifpc|talend|odi|pig|sqoop|bteq|pentaho|jobs?)\b",
    re.I,
)
_REPORTS = re.compile(r"\b(?:reports?|ssrs|cognos|obiee|tableau|power ?bi|qlik|microstrategy)\b", re.I)


def what_it_holds(
    resource: Resource, nodes: Sequence[Node], usual: Template | None, stated: Mapping[Node, Role]
) -> Role:
    """Return the role of the tables whose type says nothing. `usual` is the template of the technology."""
    roles = {known_role(name, usual) for name in {node.type for node in nodes}}
    if said := {stated[node] for node in nodes if node in stated}:
        if usual and Role.DATASET in roles:  # An earlier import took some databases for scripts.
            return Role.DATASET
        return next((role for role in (Role.DATASET, Role.JOB, Role.REPORT) if role in said), Role.DATASET)
    # Scripts lie under the routines of a database, and its local routines under the scripts again.
    is_database = not roles.isdisjoint((Role.DATABASE, Role.SCHEMA))
    lies_under_another = any(node.parent and node.parent.resource is not resource for node in nodes)
    if _JOBS.search(resource.type) or (lies_under_another and not usual and not is_database):
        return Role.JOB
    return Role.REPORT if _REPORTS.search(resource.type) else Role.DATASET


def roles_by_type(
    nodes: Sequence[Node], usual: Template | None, holds: Role, stated: Mapping[Node, Role]
) -> dict[str, Role]:
    """Return the types whose role is known: from the template, from the files, or from Manta's own use."""
    by_type: dict[str, list[Node]] = {}
    for node in nodes:
        by_type.setdefault(node.type, []).append(node)
    roles = {}
    for name, alike in by_type.items():
        if usual and name in usual.node_types:
            roles[name] = usual.node_types[name].role
        elif said := {stated[node] for node in alike if node in stated}:
            roles[name] = said.pop() if len(said) == 1 else Role.CONTAINER
        elif (role := known_role(name, usual)) and (holds is Role.DATASET or role is not Role.FIELD):
            # A report's Table is a visual, and a Column of a job or a report is a part of that.
            roles[name] = Role.REPORT if (role, holds) == (Role.DATASET, Role.REPORT) else role
    for name, alike in by_type.items():
        is_unknown_table = name not in roles and all(node.children for node in alike)
        if is_unknown_table and holds is not Role.JOB and all(_is_in_job(node, roles) for node in alike):
            roles[name] = Role.STEP
    return {
        name: role
        for name, role in roles.items()
        if role is not Role.CONTAINER and not (role in LEAF_ROLES and any(map(_is_topmost, by_type[name])))
    }


def _is_in_job(node: Node, roles: Mapping[str, Role]) -> bool:
    return any(
        roles.get(each.type) is Role.JOB
        if each.resource is node.resource
        else each.resource.holds is Role.JOB
        for each in node.ancestry()[1:-1]
    )


def _is_topmost(node: Node) -> bool:
    """No table holds such a node, so it cannot be a column."""
    return node.parent is node.resource.root
