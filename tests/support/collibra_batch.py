"""A stand-in for Edge. It loads custom technical lineage, and refuses what Collibra's manual rules out."""

import json
import re
from typing import NamedTuple

UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
USUAL = ["Database", "Schema", "Table"]


class RefusedError(Exception):
    pass


class Relation(NamedTuple):
    source: tuple
    """Its names, from the top down."""
    target: tuple
    transformation: str | None
    highlighted: list


def require(condition, reason):
    if not condition:
        raise RefusedError(reason)


def load_batch(folder, *, use_system_name=False):
    require((folder / "metadata.json").is_file(), "no metadata.json")
    metadata = json.loads((folder / "metadata.json").read_bytes())
    require(metadata["version"] == 3 and metadata["application_name"], "the version must be 3")
    require(all(UUID.fullmatch(each["uuid"]) for each in metadata["asset_types"].values()), "not a UUID")
    files = sorted(folder.glob("lineage*.json"))
    require(files, "no lineage file")
    relations = []
    for entry in (entry for file in files for entry in json.loads(file.read_bytes())):
        require(entry.keys() <= {"src", "trg", "source_code"}, "an unknown key")
        source, target = (
            _names(entry[key], metadata["asset_types"], use_system_name) for key in ("src", "trg")
        )
        require("leaf" in entry["src"] or "leaf" not in entry["trg"], "from a table to a column")
        relations.append(Relation(source, target, *_source_code(entry.get("source_code"), folder)))
    return relations


def _names(end, types, use_system_name):
    require(end.keys() <= {"nodes", "parent", "leaf", "props"}, "an unknown key")
    require(end["nodes"], "an end needs a node")
    above_leaf = [*end["nodes"], end["parent"]]
    assets = [*above_leaf, end["leaf"]] if "leaf" in end else above_leaf
    require(all(each.keys() == {"name", "type"} and each["name"] for each in assets), "a name and a type")
    require(all(each["type"] in types for each in assets), "a type that metadata.json lacks")
    kinds = [each["type"] for each in above_leaf]
    require(use_system_name or "System" not in kinds, "a System without useCollibraSystemName")
    require(not use_system_name or kinds != USUAL, "no System with useCollibraSystemName")
    if "props" in end:
        require(kinds not in (USUAL, ["System", *USUAL]), "props in the usual hierarchy")
        require(end["props"].keys() == {"fullname", "domain_id"}, "props need a full name and a domain")
    return tuple(each["name"] for each in assets)


def _source_code(code, folder):
    if code is None:
        return None, []
    file = (folder / code["path"]).resolve()
    require(file.is_relative_to(folder.resolve()) and file.is_file(), "no such source code")
    text, highlights = file.read_bytes().decode(), code.get("highlights", [])
    require(
        all(0 <= each["start"] < each["start"] + each["len"] <= len(text) for each in highlights), "a range"
    )
    marked = [text[each["start"] : each["start"] + each["len"]] for each in highlights]
    return code.get("transformation_display_name"), marked
