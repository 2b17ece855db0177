"""Manta's paths, and the Direct Links that are made of them."""

import re
from collections.abc import Iterable

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.wording import listing
from lineagec.inputs.manta.csv_rows import Row
from lineagec.inputs.manta.repository import Repository
from lineagec.model.graph import Layer, Node
from lineagec.model.limits import PATH_SEGMENTS
from lineagec.model.origin import Origin
from lineagec.model.paths import PathError
from lineagec.model.template import PHYSICAL_LAYER, EdgeType
from lineagec.project.templates import Templates

_SEGMENT = re.compile(r'/(?:"((?:[^"\\]|\\.)++)"|([^/"]++))(?=/|\Z)', re.DOTALL)
_ESCAPE = re.compile(r'\\(["\\])')


def link_names(path: str) -> list[str]:
    """Unlike a reference, such a path has no types: brackets are part of a name."""
    text = path if path.startswith("/") else f"/{path}"
    found = list(_SEGMENT.finditer(text))
    if sum(len(each[0]) for each in found) != len(text):
        raise PathError("a segment is empty, or its quotes do not enclose it")
    if not 1 < len(found) <= PATH_SEGMENTS:
        raise PathError(f"it needs a resource and a node, in at most {PATH_SEGMENTS} segments")
    return [each[2] or _ESCAPE.sub(r"\1", each[1]) for each in found]


def node_at(repository: Repository, path: str) -> Node | None:
    try:
        found, rest = _follow(repository, link_names(path))
    except PathError:
        return None
    return found[0] if len(found) == 1 and not rest else None


def merge_links(repository: Repository, rows: Iterable[Row], problems: Problems) -> None:
    for origin, paths in rows:
        source, target = (_end(repository, path, origin, problems) for path in paths)
        if source and target:
            repository.edges.setdefault((source, target, EdgeType.DIRECT), origin)


def _follow(repository: Repository, names: list[str]) -> tuple[list[Node], list[str]]:
    """The deepest nodes that the names lead to, and the names that are left."""
    found = list(repository.children_named(None, names[0]))
    if not found:
        return [], names
    for depth, name in enumerate(names[1:], 1):
        if not (below := [child for node in found for child in node.children_named(name)]):
            return found, names[depth:]
        found = below
    return found, []


def _end(repository: Repository, path: str, origin: Origin, problems: Problems) -> Node | None:
    """What no input declares is made, as an external node."""
    try:
        found, rest = _follow(repository, link_names(path))
    except PathError as error:
        problems.add(Code.INVALID_INPUT, origin, f"`{path}` is not a path: {error}")
        return None
    if len(found) > 1:
        message = f"`{path}` could lead through {listing([node.path for node in found], 'or')}"
        problems.add(
            Code.INVALID_INPUT, origin, message, hint="a link has no types; state this edge in edge.csv"
        )
        return None
    node = found[0] if found else _undeclared_resource(repository, rest.pop(0), origin)
    for name in rest:
        node = node.add_child(name, origin)
        node.external = True
    return node


def _undeclared_resource(repository: Repository, name: str, origin: Origin) -> Node:
    template = Templates().get(name)
    layer_type = template.default_layer if template else PHYSICAL_LAYER
    layer = next((each for each in repository.graph.layers if each.type == layer_type), None)
    layer = layer or repository.layer(Layer(layer_type, layer_type), origin)
    resource = repository.resource(name, name, layer, origin, external=True)
    repository.undeclared.add(resource)
    return resource.root
