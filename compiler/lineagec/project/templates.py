"""Reading resource templates: the bundled ones, and a project's own."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from lineagec.bundled import TEMPLATES
from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Nearest, Problems
from lineagec.diagnostics.sources import SourceMap
from lineagec.model.origin import Origin
from lineagec.model.template import PHYSICAL_LAYER, CanvasRule, EdgeType, Form, NodeType, Role, Template
from lineagec.project.reader import FileReader
from lineagec.project.tree import DiskTree
from lineagec.syntax.document import Text
from lineagec.syntax.fields import texts_at
from lineagec.syntax.values import Map, Reading, truth
from lineagec.syntax.yaml.reader import read_yaml

_BUNDLED = TEMPLATES / "resources"


class Templates:
    """Templates by resource type. A bundled one is read when it is first asked for."""

    def __init__(self, own: Mapping[str, Template] | None = None) -> None:
        self.own = own or {}

    def get(self, type_name: str) -> Template | None:
        if type_name in self.own:
            return self.own[type_name]
        stem = re.sub("[^a-z0-9]+", "-", type_name.lower())
        template = _bundled(stem) if stem in _bundled_stems() else None
        return template if template and template.type == type_name else None

    def all(self) -> dict[str, Template]:
        every = {template.type: template for template in map(_bundled, _bundled_stems())} | dict(self.own)
        return dict(sorted(every.items(), key=lambda item: item[0].casefold()))


def read_templates(folders: Sequence[Text], reader: FileReader) -> Templates | None:
    """None if one has mistakes, since the sources could then not be judged fairly."""
    reported = len(reader.problems)
    own: dict[str, Template] = {}
    origins: dict[str, Origin] = {}
    for path in template_files(folders, reader):
        if (written := reader.checked_yaml(path, "template")) and _types_are_known(written, reader.problems):
            name, origin = written["type"], written.value_origin("type")
            if origins.setdefault(name, origin) != origin:
                reader.problems.clash(
                    Code.CONFLICTING_DECLARATION, origins[name], origin, f"two templates are for `{name}`"
                )
            own[name] = _template(written)
    return Templates(own) if len(reader.problems) == reported else None


def template_files(folders: Sequence[Text], reader: FileReader) -> list[str]:
    paths: set[str] = set()
    for folder in folders:
        if reader.tree.exists(folder.text):
            paths.update(path for path in reader.tree.files(folder.text) if path.endswith((".yaml", ".yml")))
        else:
            reader.problems.add(Code.INVALID_VALUE, folder.origin, f"there is no folder `{folder.text}`")
    return sorted(paths)


def role_canvas_rule(role: Role) -> CanvasRule:
    """For a node whose resource has no template to say."""
    return _canvas_rule(_role_defaults()[role])


@cache
def _bundled_stems() -> frozenset[str]:
    return frozenset(path.stem for path in _BUNDLED.glob("*.yaml"))


def _read_bundled(path: str) -> Map:
    """Our own files are held to their schema by the tests, not on each run."""
    file = SourceMap().add(path, path, DiskTree(TEMPLATES).read(path).decode())
    written: Map = read_yaml(Reading(file, Problems()))[0][0]
    return written


@cache
def _bundled(stem: str) -> Template:
    return _template(_read_bundled(f"resources/{stem}.yaml"))


@cache
def _role_defaults() -> Map:
    return _read_bundled("roles.yaml")


def _types_are_known(written: Map, problems: Problems) -> bool:
    declared: Map = written["nodes"]
    used = texts_at(written, "top") + [
        child for body in declared.values() for child in texts_at(body, "children")
    ]
    unknown = [name for name in used if name.text not in declared]
    for name in unknown:
        message = f"this template has no node type `{name.text}`"
        problems.add(Code.INVALID_VALUE, name.origin, message, hint=Nearest(name.text, lambda: declared))
    return not unknown


def _template(written: Map) -> Template:
    return Template(
        written["type"],
        Form.TEMPLATE,
        top=tuple(written["top"]),
        node_types={name: _node_type(name, body) for name, body in written["nodes"].items()},
        layers=tuple(written.get("layers", [PHYSICAL_LAYER])),
        evidence=written.get("evidence", "assumed"),
        description=written.get("description") or "",
        optional=truth(written.get("optional")),
    )


def _node_type(name: str, body: Map) -> NodeType:
    given = {**_role_defaults()[body["role"]], **body}
    starts, ends = (
        frozenset(EdgeType(edge.upper()) for edge in given[key] or ()) for key in ("starts", "ends")
    )
    return NodeType(
        name, Role(body["role"]), tuple(body.get("children") or ()), starts, ends, _canvas_rule(given)
    )


def _canvas_rule(given: Mapping[str, Any]) -> CanvasRule:
    return CanvasRule(truth(given["placeable"]), int(given["visible_children"]))
