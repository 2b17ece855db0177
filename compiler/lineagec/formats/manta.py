"""Manta's rules: the names of its attributes and node types, and the edges that `links.csv` can carry."""

from lineagec.model.details import Details, Field
from lineagec.model.graph import Edge, Node
from lineagec.model.template import DIRECT_TYPES, Role, Template

RESERVED_ON_NODES = frozenset({"mapsTo", "sourceLocation"})
RESERVED_ON_EDGES = frozenset(
    {"label", "tranStart", "tranEnd", "targetId", "interpolated", "layer", "childName", "sourceLocalName"}
)
FIELD_BYTES = 4 * 1024 * 1024
SERIALISED_PREFIX = "B64:"
MANTA_NAMES = {
    Field.DESCRIPTION: "DESCRIPTION",
    Field.DATATYPE: "DATA_TYPE",
    Field.LOGIC: "TRANSFORMATION_LOGIC",
}
_TYPES_BY_ROLE = {
    Role.SYSTEM: ("Server",),
    Role.DATABASE: ("Database",),
    Role.SCHEMA: ("Schema",),
    Role.DATASET: ("Table", "View", "Materialized View", "Synonym", "File"),
    Role.FIELD: ("Column", "Pseudocolumn"),
    Role.JOB: ("Procedure", "Function", "Trigger", "PLSQL Cursor"),
    Role.JOB_FIELD: ("PLSQL Variable",),
}
"""These mean the same in every technology that has them."""
_ROLE_OF_TYPE = {name: role for role, names in _TYPES_BY_ROLE.items() for name in names}


def usual_template(template: Template | None) -> Template | None:
    """An optional template says nothing of the types of a resource that does not follow it."""
    return None if template and template.optional else template


def known_role(type_name: str, usual: Template | None) -> Role | None:
    """Return the role of a scanner's node type. `usual` is the template of its technology."""
    if usual and type_name in usual.node_types:
        return usual.node_types[type_name].role
    return _ROLE_OF_TYPE.get(type_name)


def written_details(node: Node) -> Details:
    """The scanner knows an external column's data type better than we do."""
    if node.external and Field.DATATYPE in node.details:
        return {key: fact for key, fact in node.details.items() if key is not Field.DATATYPE}
    return node.details


def manta_attributes(details: Details) -> dict[str, tuple[str, ...]]:
    """Fields first, then attributes by name, so that the order of keys in a source does not show."""
    merged = {name: details[field].values for field, name in MANTA_NAMES.items() if field in details}
    for name in sorted(key for key in details if isinstance(key, str)):
        merged[name] = tuple(dict.fromkeys(merged.get(name, ()) + details[name].values))
    return merged


def is_link(edge: Edge) -> bool:
    """A link names its ends by their names alone, so it needs no guess at the scanners' node types."""
    source, target = edge.source, edge.target
    return (
        (source.external or target.external)
        and edge.type in DIRECT_TYPES
        and source.parent is not None
        and target.parent is not None
        and not edge.details
        and _is_known_by_name(source)
        and _is_known_by_name(target)
    )


def _is_known_by_name(node: Node | None) -> bool:
    while node is not None and node.namesakes is None:
        node = node.parent
    return node is None
