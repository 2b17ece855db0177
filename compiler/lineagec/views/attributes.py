"""Details as the attributes that Manta is given."""

from lineagec.model.details import Details, Field
from lineagec.model.graph import Node

MANTA_NAMES = {
    Field.DESCRIPTION: "DESCRIPTION",
    Field.DATATYPE: "DATA_TYPE",
    Field.LOGIC: "TRANSFORMATION_LOGIC",
}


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
