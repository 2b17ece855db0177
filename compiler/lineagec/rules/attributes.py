"""`invalid-attribute`: what Manta would misread, or take for its own."""

from collections.abc import Collection

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.formats.manta import (
    FIELD_BYTES,
    RESERVED_ON_EDGES,
    RESERVED_ON_NODES,
    SERIALISED_PREFIX,
    written_details,
)
from lineagec.lowering.error_recovery import ErrorRecovery
from lineagec.model.details import Details, describe_key
from lineagec.model.graph import Graph
from lineagec.model.origin import Origin, file_id

_SURELY_SHORT = FIELD_BYTES // 4
"""No text of this many characters is over the limit."""


def check_attributes(graph: Graph, recovery: ErrorRecovery, problems: Problems) -> None:
    for resource in graph.resources:
        for text in (resource.name, resource.type, resource.description):
            _check_length(text, resource.root.origin, "this resource's name, type or description", problems)
    for parent in graph.parents():
        for node in parent.children.values():
            if len(node.name) > _SURELY_SHORT:
                _check_length(node.name, node.origin, "this name", problems)
            if node.details:
                own = graph.own_details.get(node, written_details(node))
                _check_details(own, RESERVED_ON_NODES, graph, problems)
    written = (edge.details for edge in graph.edges if edge.details and not edge.external)
    for details in {id(details): details for details in written}.values():
        _check_details(details, RESERVED_ON_EDGES, graph, problems)


def _check_details(details: Details, reserved: Collection[str], graph: Graph, problems: Problems) -> None:
    on_node = reserved is RESERVED_ON_NODES
    for key, (values, origin) in details.items():
        if (owner := graph.owners.get(file_id(origin))) and owner.external:  # It never reaches Manta.
            continue
        if key in reserved:
            message = f"Manta keeps {describe_key(key)} of {'a node' if on_node else 'an edge'} for itself"
            problems.add(Code.INVALID_ATTRIBUTE, origin, message, hint="give it another name", once=True)
        if isinstance(key, str):
            _check_length(key, origin, "the name of this attribute", problems)
        for value in values:
            _check_length(value, origin, "this value", problems)
            if on_node and value.startswith(SERIALISED_PREFIX):
                message = (
                    f"{describe_key(key)} starts with `{SERIALISED_PREFIX}`, so Manta would deserialise it"
                )
                problems.add(
                    Code.INVALID_ATTRIBUTE, origin, message, hint="start it with anything else", once=True
                )


def _check_length(text: str, origin: Origin, what: str, problems: Problems) -> None:
    if len(text) > _SURELY_SHORT and len(text.encode()) > FIELD_BYTES:
        message = f"{what} is longer than the {FIELD_BYTES // 2**20} MiB that Manta allows a field"
        problems.add(Code.INVALID_ATTRIBUTE, origin, message, once=True)
