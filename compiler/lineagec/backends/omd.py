"""The target `omd`: the Connection with its canvases, as our own JSON or through the project's template."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from lineagec.backends.layout import MARGIN, lay_out
from lineagec.backends.target import Build, Counts, written_nodes
from lineagec.diagnostics.problems import Problems
from lineagec.errors import UsageError
from lineagec.formats.manta import manta_attributes, written_details
from lineagec.model.details import Details
from lineagec.model.graph import Edge, Node
from lineagec.project.user_templates import check_user_template, render_user_template
from lineagec.queries.canvases import CanvasView, canvas_views, owning_canvases, visible_rows
from lineagec.queries.lookup import NodePaths
from lineagec.syntax.fields import text_at

_encode = json.JSONEncoder(ensure_ascii=False).encode
FORMAT = "lineagec-omd/1"

_CARD_WIDTH = 260
_TITLE_HEIGHT = 48
_ROW_HEIGHT = 24


def check(build: Build, problems: Problems) -> None:
    if setting := text_at(build.project.settings.section("omd"), "template"):
        check_user_template(build.project, setting, problems)


def emit(build: Build, folder: Path) -> dict[str, Counts]:
    model = _model(build)
    name = f"{build.connection}.omd.json"
    template = build.project.settings.section("omd").get("template")
    with (folder / name).open("w", encoding="utf-8", newline="\n") as file:
        file.writelines([_rendered(build, template, model)] if template else _lines(model))
    return {
        name: {"node": len(model["nodes"]), "edge": len(model["edges"]), "canvas": len(model["canvases"])}
    }


def _rendered(build: Build, path: str, model: Mapping[str, Any]) -> str:
    text = render_user_template(build.project.location.tree, path, model)
    try:
        json.loads(text)
    except ValueError as error:
        shown = build.project.location.tree.shown_as(path)
        raise UsageError(f"{shown} does not give JSON: {error}. Write each value with `| tojson`.") from error
    return text


def _lines(model: Mapping[str, Any]) -> Iterator[str]:
    """Yield JSON with a line for each record, which reads well in a diff."""
    for position, (key, value) in enumerate(model.items()):
        yield f"{',' if position else '{'}\n  {_encode(key)}: "
        if value and isinstance(value, list):
            yield from (f"{',' if index else '['}\n    {_encode(item)}" for index, item in enumerate(value))
            yield "\n  ]"
        else:
            yield _encode(value)
    yield "\n}\n"


def _model(build: Build) -> dict[str, Any]:
    """Return the Connection as plain data, in the shape of `schemas/omd.schema.json`."""
    graph, paths = build.graph, NodePaths()
    views = canvas_views(graph)
    owners = owning_canvases(views)
    named = [node for canvas in graph.canvases for node, _ in (*canvas.placed, *canvas.hidden)]
    nodes = written_nodes(graph, graph.edges, also=named)
    edge_ids = {edge: str(number) for number, edge in enumerate(graph.edges, 1)}
    written = set(nodes)
    return {
        "format": FORMAT,
        "connection": {"name": build.connection, "description": build.project.settings.description},
        "layers": [{"id": layer.name, "name": layer.name, "type": layer.type} for layer in graph.layers],
        "resources": [
            {
                "id": resource.root.path,
                "name": resource.name,
                "type": resource.type,
                "description": resource.description,
                "layer": resource.layer.name,
                "external": resource.external,
            }
            for resource in graph.resources
        ],
        "nodes": [_node(node, paths) for node in nodes],
        "edges": [
            {
                "id": edge_id,
                "source": paths[edge.source],
                "target": paths[edge.target],
                "type": edge.type.value,
                "canvas": owners.get(edge),
                "attributes": _attributes(edge.details),
            }
            for edge, edge_id in edge_ids.items()
        ],
        "canvases": [_canvas(view, written, paths, edge_ids, owners) for view in views],
    }


def _node(node: Node, paths: NodePaths) -> dict[str, Any]:
    parent = node.parent
    return {
        "id": paths[node],
        "parent": paths[parent] if parent and parent.parent else None,
        "name": node.name,
        "type": node.type,
        "role": node.role.value,
        "resource": paths[node.resource.root],
        "external": node.external,
        "attributes": _attributes(written_details(node)),
    }


def _attributes(details: Details) -> dict[str, list[str]]:
    return {name: list(values) for name, values in manta_attributes(details).items()} if details else {}


def _canvas(
    view: CanvasView,
    written: set[Node],
    paths: NodePaths,
    edge_ids: Mapping[Edge, str],
    owners: Mapping[Edge, str],
) -> dict[str, Any]:
    joined, hidden = view.joined_nodes(), dict.fromkeys(node for node, _ in view.canvas.hidden)
    rows = {
        card: [row for row in visible_rows(view, card, joined, hidden) if row in written]
        for card in view.placed
    }
    boxes = lay_out(
        {card: (_CARD_WIDTH, _TITLE_HEIGHT + _ROW_HEIGHT * len(rows[card])) for card in view.placed},
        ((view.card_of[edge.source], view.card_of[edge.target]) for edge in view.edges),
    )
    return {
        "name": view.canvas.name,
        "width": max((box.x + box.width for box in boxes.values()), default=0) + MARGIN,
        "height": max((box.y + box.height for box in boxes.values()), default=0) + MARGIN,
        "nodes": [
            {
                "node": paths[card],
                **boxes[card]._asdict(),
                "visible": [paths[row] for row in rows[card]],
                "hidden": [paths[node] for node in hidden if view.card_of[node] is card],
            }
            for card in view.placed
        ],
        "edges": [
            {"edge": edge_ids[edge], "read_only": owners[edge] != view.canvas.name} for edge in view.edges
        ],
    }
