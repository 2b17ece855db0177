"""Collibra's operating model as it comes out of the box, and what a project changes in it."""

import re
from collections.abc import Mapping

from lineagec.backends.catalogues import Json
from lineagec.syntax.values import Map, texts, truth

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def built_in(number: int, group: int = 0) -> str:
    return f"00000000-0000-0000-{group:04}-{number:012}"


DOMAINS = {
    "systems": "Systems & Databases",
    "physical": "Physical Data Assets",
    "transformations": "Data Transformation",
    "logical": "Logical Model",
    "reports": "Reports",
}
DOMAIN_TYPES = {
    "systems": built_in(30004),
    "physical": built_in(30011),
    "transformations": "Mapping Domain",
    "logical": "Logical Data Dictionary",
    "reports": built_in(30022),
}
TYPES = {
    "system": built_in(31302),
    "database": built_in(31006),
    "directory": built_in(31303),
    "file": built_in(31304),
    "schema": built_in(400000002, group=1),
    "table": built_in(31007),
    "column": built_in(31008),
    "model": built_in(31003),
    "entity": built_in(31004),
    "attribute": built_in(31005),
    "report": built_in(31102),
    "report_attribute": built_in(31027),
    "specification": built_in(31030),
    "field_mapping": built_in(7502),
}
RELATIONS = {
    # Each is written from one end only. The suffix is the role of the assets that are listed under it.
    "technology_in_technology": f"{built_in(7054)}:SOURCE",
    "schema_in_database": f"{built_in(7024)}:SOURCE",
    "table_in_schema": f"{built_in(7043)}:SOURCE",
    "table_in_database": f"{built_in(7045)}:TARGET",
    "table_in_file": f"{built_in(2600000002, group=1)}:SOURCE",
    "table_in_technology": f"{built_in(7005)}:TARGET",
    "column_in_table": f"{built_in(7042)}:TARGET",
    "entity_in_model": f"{built_in(7046)}:TARGET",
    "attribute_in_entity": f"{built_in(7047)}:SOURCE",
    "attribute_represents_column": f"{built_in(7094)}:TARGET",
    "report_in_report": f"{built_in(120000000004)}:SOURCE",
    "attribute_in_report": f"{built_in(7058)}:TARGET",
    "specification_sources": f"{built_in(7028)}:SOURCE",
    "specification_targets": f"{built_in(7029)}:SOURCE",
    "mapping_sources": f"{built_in(7088)}:TARGET",
    "mapping_target": f"{built_in(7089)}:TARGET",
    "mapping_specification": f"{built_in(7090)}:TARGET",
    "column_sources": f"{built_in(7069)}:SOURCE",
}
ATTRIBUTES = {
    "DESCRIPTION": built_in(3114),
    "DATA_TYPE": built_in(219),
    "TRANSFORMATION_LOGIC": built_in(249),
}


class CollibraSettings:
    def __init__(self, written: Map, connection: str) -> None:
        def changed(defaults: Mapping[str, str], key: str) -> dict[str, str]:
            return {**defaults, **written.get(key, {})}

        self.community: str = written.get("community", connection)
        self.domains = changed(DOMAINS, "domains")
        self.domain_types = changed(DOMAIN_TYPES, "domain_types")
        self.types = changed(TYPES, "types")
        self.node_types = changed({}, "node_types")
        self.file_types = texts(written.get("file_types", "File"))
        self.relations = changed(RELATIONS, "relations")
        self.attributes = changed(ATTRIBUTES, "attributes")
        self.plain_attributes = texts(written.get("plain_attributes", "DATA_TYPE"))
        self.status: str = written.get("status", built_in(5009))
        self.separator: str = written.get("separator", ">")
        self.column_suffix: str = written.get("column_suffix", "")
        self.system_in_names = truth(written.get("system_in_names", "true"))
        self.column_relations = truth(written.get("column_relations", "false"))
        self.external_system: str = written.get("external_system_id", f"lineagec-{connection}")
        self.batch_size = int(written.get("batch_size", 10_000))
        self.rules: Map | None = written.get("rules")


def name_or_id(text: str) -> Json:
    return {"id" if _UUID.fullmatch(text) else "name": text}
