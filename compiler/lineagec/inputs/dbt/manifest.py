"""What lineage needs from manifest.json and catalog.json."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

from lineagec.diagnostics.sources import SourceMap
from lineagec.errors import UsageError
from lineagec.inputs.texts import read_text
from lineagec.project.input_files import InputFile

_T = TypeVar("_T")
Attributes: TypeAlias = Mapping[str, Sequence[str]]
_KINDS = ("source", "seed", "snapshot", "model")


class Fields:
    """A JSON object whose values are checked as they are taken. A missing one is empty."""

    def __init__(self, values: Mapping[str, Any], place: str) -> None:
        self._values, self._place = values, place

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def get(self, key: str, kind: type[_T]) -> _T:
        value = self._values.get(key)
        if value is not None and not isinstance(value, kind):
            raise UsageError(f"{self._place}: `{key}` is not what dbt writes there")
        return value or kind()

    def text(self, *keys: str) -> str:
        """The first that is not empty."""
        return next(filter(None, (self.get(key, str) for key in keys)), "")

    def texts(self, key: str) -> list[str]:
        """One text, or a list of them."""
        values = [self._values[key]] if isinstance(self._values.get(key), str) else self.get(key, list)
        return [str(each) for each in values]

    def at(self, key: str) -> "Fields":
        return Fields(self.get(key, dict), f"{self._place}: {key}")

    def each(self, key: str) -> list["Fields"]:
        """The objects in a list."""
        return [Fields({key: each}, self._place).at(key) for each in self.get(key, list)]

    def plain(self, key: str) -> Any:
        """A value that users write, which may be any JSON."""
        return self._values.get(key)

    def members(self, key: str) -> dict[str, "Fields"]:
        holder = self.at(key)
        return {name: holder.at(name) for name in holder._values}


class DbtColumn(NamedTuple):
    name: str
    datatype: str
    description: str
    quoted: bool
    attributes: Attributes


class DbtNode(NamedTuple):
    id: str
    kind: str
    name: str
    parts: tuple[str, str, str]
    """Database, schema and table, any of which may be empty."""
    relation: str
    """How compiled SQL refers to it."""
    config: Fields
    sql: str
    is_python: bool
    description: str
    parents: list[str]
    documented: list[DbtColumn]
    catalogued: list[DbtColumn]
    path: str
    """Of its file in the dbt project. It is empty for the nodes of other packages."""
    attributes: Attributes

    @property
    def materialized(self) -> str:
        return self.config.text("materialized")

    @property
    def is_built(self) -> bool:
        return self.kind in ("model", "snapshot")


class Exposure(NamedTuple):
    id: str
    name: str
    description: str
    parents: list[str]
    attributes: Attributes


class DbtProject(NamedTuple):
    file: InputFile
    name: str
    adapter: str
    nodes: dict[str, DbtNode]
    exposures: list[Exposure]
    hooks: list[tuple[str, str]]
    """The id of a node, and the Jinja of a hook that it runs."""


def read_project(file: InputFile) -> DbtProject:
    manifest = _read(file, "manifest")
    beside = file.beside("catalog.json")
    catalog = _read(beside, "catalog") if beside else Fields({}, "")
    entries = catalog.members("nodes") | catalog.members("sources")
    groups = {each.text("name"): each for each in manifest.members("groups").values()}
    metadata, uncatalogued = manifest.at("metadata"), Fields({}, "")
    name = metadata.text("project_name")
    nodes = {
        key: _node(key, fields, entries.get(key, uncatalogued), name, groups)
        for key, fields in sorted((manifest.members("sources") | manifest.members("nodes")).items())
        if fields.text("resource_type") in _KINDS
    }
    exposures = [
        Exposure(
            key,
            each.text("name") or key,
            each.text("description"),
            each.at("depends_on").texts("nodes"),
            _attributes(each, groups),
        )
        for key, each in sorted(manifest.members("exposures").items())
    ]
    adapter = metadata.text("adapter_type")
    return DbtProject(file, name or "dbt", adapter, nodes, exposures, list(_hooks(manifest)))


def _hooks(manifest: Fields) -> Iterator[tuple[str, str]]:
    for key, fields in sorted(manifest.members("nodes").items()):
        if fields.text("resource_type") == "operation":  # on-run-start and on-run-end
            yield key, fields.text("raw_code", "raw_sql")
        for when in ("pre-hook", "post-hook"):
            yield from ((key, hook.text("sql")) for hook in fields.at("config").each(when))


def _read(file: InputFile, kind: str) -> Fields:
    path = file.shown_as
    try:
        values = json.loads(read_text(file, SourceMap()).text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not JSON: {error}") from None
    fields = Fields(values if isinstance(values, dict) else {}, path)
    schema = fields.at("metadata").text("dbt_schema_version")
    if "nodes" not in fields or (schema and f"/{kind}/" not in schema):
        raise UsageError(f"{path} is not a dbt {kind}; `dbt docs generate` writes target/{kind}.json")
    return fields


def _node(key: str, fields: Fields, entry: Fields, project: str, groups: Mapping[str, Fields]) -> DbtNode:
    is_own = not project or fields.text("package_name") in ("", project)
    name = fields.text("name") or key
    in_order = sorted(entry.members("columns").items(), key=lambda item: item[1].get("index", int))
    return DbtNode(
        key,
        fields.text("resource_type"),
        name,
        (fields.text("database"), fields.text("schema"), fields.text("identifier", "alias") or name),
        fields.text("relation_name"),
        fields.at("config"),
        fields.text("compiled_code", "compiled_sql"),
        fields.text("language") == "python",
        fields.text("description").strip() or entry.at("metadata").text("comment").strip(),
        fields.at("depends_on").texts("nodes"),
        [_column(*item) for item in fields.members("columns").items() if item[0]],
        [_column(*item) for item in in_order if item[0]],
        fields.text("original_file_path").replace("\\", "/") if is_own else "",
        _attributes(fields, groups),
    )


def _column(name: str, fields: Fields) -> DbtColumn:
    description = fields.text("description", "comment").strip()
    return DbtColumn(
        name,
        fields.text("data_type", "type"),
        description,
        fields.get("quote", bool),
        _attributes(fields, {}),
    )


def _attributes(fields: Fields, groups: Mapping[str, Fields]) -> Attributes:
    """Its tags, group, owner and `meta`. Its own override those of its group or its source."""
    config = fields.at("config")
    name = fields.text("group") or config.text("group")
    group = groups.get(name, Fields({}, ""))
    found: dict[str, list[str]] = {"group": [name]}
    for holder in (group, fields):
        owner = holder.plain("owner")
        if isinstance(owner, dict):
            others = {key: value for key, value in owner.items() if key != "name"}
            owner = {"": owner.get("name") or owner.get("email")} | others
        found |= _spelled_out("owner", owner)
    for meta in (fields.plain("source_meta"), fields.plain("meta"), config.plain("meta")):
        if isinstance(meta, dict):
            found |= _spelled_out("", meta)
    found["tags"] = [*found.get("tags", ()), *fields.texts("tags"), *config.texts("tags")]
    kept = {key: list(dict.fromkeys(filter(None, map(str.strip, values)))) for key, values in found.items()}
    return {key: values for key, values in sorted(kept.items()) if key and values}


def _spelled_out(name: str, value: Any) -> dict[str, list[str]]:
    """A mapping gives names with dots, and a list gives several values."""
    found, pending = {}, [(name, value)]
    for path, each in pending:
        if isinstance(each, dict):
            pending += [(".".join(filter(None, (path, key.strip()))), inner) for key, inner in each.items()]
        elif each is not None:
            items = [item for item in (each if isinstance(each, list) else [each]) if item is not None]
            found[path] = [
                item if isinstance(item, str) else json.dumps(item, ensure_ascii=False) for item in items
            ]
    return found
