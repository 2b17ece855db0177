"""The section `alation` of lineagec.yaml."""

from lineagec.syntax.values import Map, texts

MULTIPART_TYPES = frozenset(
    {
        *("athena", "azure dw", "azure sql", "bigquery", "databricks", "databricks unity catalog"),
        *("emr presto", "mssql", "netezza", "redshift", "sap ase", "snowflake", "sql server"),
        "starburst trino",
    }
)
"""The resource types whose keys Alation documents as holding the database."""

VIRTUAL_TYPE = "Custom Database"
_EXCLUDED_TYPES = ["Pseudocolumn", "Temporary Table", "Deduced Table", "Sequence", "PLSQL Sequence"]
"""A sequence is no table in Alation, so its key would make a ghost object."""


class AlationSettings:
    def __init__(self, written: Map) -> None:
        self.sources: Map | None = written.get("sources")
        self.batch_size = int(written.get("batch_size", 1_000))
        self.dataflow_per_column = written.get("dataflow_per") == "column"
        self.group: str = written.get("group", "")
        self.exclude_types = texts(written.get("exclude_types", _EXCLUDED_TYPES))
        self.exclude_attributes: dict[str, str] = written.get("exclude_attributes", {})
        self.view_types = texts(written.get("view_types", "View"))
        self.report_types: dict[str, str] = {"Dashboard": "DASHBOARD", **written.get("report_types", {})}
        self.column_otype: str = written.get("column_otype", "column")
        self.bi_key: str = written.get("bi_key", "{server}.{otype}.{external_id}")
        self.bi_placeholder: str = written.get("bi_placeholder", "-")
        self.quote_escape: str | None = written.get("quote_escape")
        self.dotted_schema_prefix: str = written.get("dotted_schema_prefix", "")
