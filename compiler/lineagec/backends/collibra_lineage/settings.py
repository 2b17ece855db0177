"""The section `collibra-lineage` of lineagec.yaml, and the asset types that Collibra comes with."""

from typing import NamedTuple

from lineagec.backends.collibra.settings import TYPES
from lineagec.syntax.values import Map, truth

TARGET = "collibra-lineage"


class AssetType(NamedTuple):
    name: str
    uuid: str


SYSTEM = AssetType("System", TYPES["system"])
DATABASE = AssetType("Database", TYPES["database"])
SCHEMA = AssetType("Schema", TYPES["schema"])
TABLE = AssetType("Table", TYPES["table"])
COLUMN = AssetType("Column", TYPES["column"])
DIRECTORY = AssetType("Directory", TYPES["directory"])
FILE = AssetType("File", TYPES["file"])
REPORT = AssetType("Report", TYPES["report"])
REPORT_ATTRIBUTE = AssetType("Report Attribute", TYPES["report_attribute"])
ENTITY = AssetType("Data Entity", TYPES["entity"])
ATTRIBUTE = AssetType("Data Attribute", TYPES["attribute"])


class LineageSettings:
    def __init__(self, written: Map) -> None:
        self.application_name: str = written.get("application_name", "lineagec")
        self.system = truth(written.get("system", "false"))
        self.filters = truth(written.get("filters", "false"))
        self.sql = truth(written.get("sql", "true"))
        self.node_types = {
            name: AssetType(each["name"], each["uuid"])
            for name, each in written.get("node_types", {}).items()
        }
        self.rules: Map | None = written.get("rules")
