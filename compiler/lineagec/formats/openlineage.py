"""The namespace and name of a dataset, by OpenLineage's naming conventions."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from lineagec.model.graph import Node
from lineagec.model.template import Form, Role

Json = dict[str, Any]

PRODUCER_PREFIX = "urn:lineagec:"
NO_JOB = "FLOW"
"""The job type of flows that pass through no job."""
NO_TYPE = "UNKNOWN"
"""The data type of a column that has none, for a consumer that needs one."""
WITH_LOGIC_OF_INPUTS = "TRANSFORMATION"
"""The `transformationType` of a column whose `transformationDescription` starts with `logic_of_inputs`."""
NO_TIME = "1970-01-01T00:00:00Z"
"""The time of an event that was built without one."""


class Name(NamedTuple):
    namespace: str
    name: str


class Convention(NamedTuple):
    scheme: str
    port: int | None = None
    """The usual one, where the namespace has a port."""


CONVENTIONS = {
    "BigQuery": Convention("bigquery"),
    "Databricks": Convention("unitycatalog"),
    "DB2": Convention("db2", 50000),
    "Hive": Convention("hive", 10000),
    "Kafka": Convention("kafka", 9092),
    "MSSQL": Convention("mssql", 1433),
    "MySQL": Convention("mysql", 3306),
    "Oracle": Convention("oracle", 1521),
    "PostgreSQL": Convention("postgres", 5432),
    "Redshift": Convention("redshift", 5439),
    "Snowflake": Convention("snowflake"),
    "Teradata": Convention("teradata", 1025),
}
"""By resource type."""

FILES = "Filesystem"
BUCKET = "Bucket"
LOCAL_HOST = "localhost"
OBJECT_STORES = ("s3", "s3a", "s3n", "gs", "wasbs")
"""Their names are keys, which do not start with a slash."""

_HAS_PORT = re.compile(r":\d+\Z")


def dataset_name(table: Node, namespaces: Mapping[Node, str]) -> Name:
    """The nearest node at or above the table that is in `namespaces` overrides the convention."""
    chain = table.ancestry()
    given = next((namespaces[node] for node in reversed(chain) if node in namespaces), None)
    root, *nodes = chain
    resource = root.resource
    is_file = resource.type == FILES
    if (
        resource.template.form is not Form.TEMPLATE
        or len(nodes) < 2
        or not (is_file or resource.type in CONVENTIONS)
    ):
        return Name(given or root.name, "/".join(node.segment for node in nodes) or root.name)
    host = nodes[0].name
    if is_file:
        namespace = given or _file_namespace(nodes[0])
        start = "" if namespace.partition("://")[0] in OBJECT_STORES else "/"
        return Name(namespace, start + "/".join(node.name for node in nodes[1:]))
    # Oracle's paths have no server, so there the database stands for the host as well.
    name = ".".join(node.name for node in nodes if node.role is not Role.SYSTEM)
    return Name(given or _namespace(CONVENTIONS[resource.type], host), name)


def _file_namespace(top: Node) -> str:
    """Manta calls an S3 bucket by its bare name. Any other store has its namespace for a name."""
    if "://" in top.name:
        return top.name
    if top.type == BUCKET:
        return f"s3://{top.name}"
    return "file" if top.name == LOCAL_HOST else f"file://{top.name}"


def logic_of_inputs(column: Json) -> str:
    """Return what the input fields of one entry of `columnLineage` say, each text once."""
    ways = (way for each in column["inputFields"] for way in each.get("transformations", ()))
    return "\n".join(dict.fromkeys(way["description"] for way in ways if "description" in way))


def _namespace(convention: Convention, host: str) -> str:
    if convention.scheme == "bigquery":
        return convention.scheme
    port = f":{convention.port}" if convention.port and not _HAS_PORT.search(host) else ""
    return f"{convention.scheme}://{host}{port}"
