"""How DataHub identifies a dataset and a field."""

import re
from typing import NamedTuple

from lineagec.syntax.values import Map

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
