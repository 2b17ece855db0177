"""The entries of a lineage file, once their shape is checked."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile
from lineagec.inputs.shapes import NAME, TEXT, Schema, Shape, list_of, record
from lineagec.model.origin import Origin
from lineagec.syntax.values import Map, Reading
from lineagec.syntax.yaml.reader import read_yaml


def _closed(*required: str, **properties: Schema) -> Schema:
    """A misspelt key would lose lineage, so none is allowed. An optional key may be left empty."""
    optional = {
        key: each | {"type": [each["type"], "null"]}
        for key, each in properties.items()
        if key not in required
    }
    return record(*required, **(properties | optional)) | {"additionalProperties": False}


_ENTRIES = list_of({"$ref": "#/definitions/entry"})
_ENTRY = _closed(
    "entity",
    entity=_closed("name", "platform", name=NAME, platform=NAME, type=TEXT, env=TEXT, platform_instance=TEXT),
    upstream=_ENTRIES,
    fineGrainedLineages=list_of(
        _closed(
            upstreamType=TEXT,
            upstreams=list_of(TEXT),
            downstreamType=TEXT,
            downstreams=list_of(TEXT),
            transformOperation=TEXT,
            confidenceScore=TEXT,
        )
    ),
)
_FILE = Shape(
    record("lineage", version={"const": "1"}, lineage=_ENTRIES) | {"definitions": {"entry": _ENTRY}}
)


def read_entries(file: SourceFile, reported: Problems) -> list[Map]:
    """Those nested under `upstream` too. None at all if the file has a mistake."""
    problems = Problems(reported.sources)
    documents = read_yaml(Reading(file, problems))
    if not documents and not problems:
        problems.add(Code.INVALID_INPUT, file.start, "this file is empty")
    for value, origin in documents if not problems else ():
        for path, message in _FILE.misfits(value):
            problems.add(
                Code.INVALID_INPUT,
                _origin_at(value, origin, path),
                f"this is not as DataHub has it: {message}",
            )
    reported.extend(problems)
    entries = [] if problems else [entry for value, _ in documents for entry in value["lineage"]]
    for entry in entries:
        entries.extend(entry.get("upstream") or ())
    return entries


def _origin_at(value: Any, origin: Origin, path: Sequence[str | int]) -> Origin:
    for step in path:
        origin, value = (
            value.value_origin(str(step)) if isinstance(value, Map) else value.origins[step],
            value[step],
        )
    return origin


_DATASET = r"urn:li:dataset:\(urn:li:dataPlatform:([^,]+),(.+),\s*(\w+)\)"
_DATASET_URN = re.compile(_DATASET)
_FIELD_URN = re.compile(rf"urn:li:schemaField:\({_DATASET},\s*(.+)\)")
_TYPE_MARK = re.compile(r"\[(?:version|type|key)=[^\]]*\]\.?")


class Dataset(NamedTuple):
    platform: str
    name: str
    """After its platform instance and a dot, if it has one."""
    env: str


def entity_dataset(entity: Map) -> Dataset:
    name = ".".join(filter(None, [entity.get("platform_instance"), entity["name"]]))
    platform = entity["platform"].removeprefix("urn:li:dataPlatform:")
    return Dataset(platform, name, (entity.get("env") or "PROD").upper())


def parse_urn(urn: str) -> tuple[Dataset, str | None] | None:
    """A dataset, with a field if the URN is a field's. None for any other text."""
    if not (found := _FIELD_URN.fullmatch(urn) or _DATASET_URN.fullmatch(urn)):
        return None
    platform, name, env, *field = map(_decoded, found.groups())
    return Dataset(platform, name, env.upper()), (_TYPE_MARK.sub("", field[0]) or field[0]) if field else None


def _decoded(part: str) -> str:
    return part.replace("%2C", ",").replace("%28", "(").replace("%29", ")")
