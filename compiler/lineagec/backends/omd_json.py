"""The text of `lineagec-omd/1`, in the shape of `schemas/omd.schema.json`.

Each record has a line, which reads well in a diff. The records are made as they are written. Nodes and edges
repeat long paths, so each path is encoded once and put into them as text.
"""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from json.encoder import encode_basestring as _text

from lineagec.backends.layout import MARGIN, Box, lay_out
from lineagec.backends.target import Build, sibling_runs, written_nodes
from lineagec.formats.manta import manta_attributes, written_details
from lineagec.model.details import Details
from lineagec.model.graph import Graph, Node, Resource
from lineagec.model.template import EdgeType
from lineagec.queries.canvases import CanvasView, canvas_views, owning_canvases, visible_rows

FORMAT = "lineagec-omd/1"

_encode = json.JSONEncoder(ensure_ascii=False).encode
_TRUTH = {True: "true", False: "false"}
_RECORDS_AT_ONCE = 1024
_CARD_WIDTH = 260
_TITLE_HEIGHT = 48
_ROW_HEIGHT = 24


class OmdJson:
    def __init__(self, build: Build) -> None:
        self._build = build
        self._graph = graph = build.graph
        named = [node for canvas in graph.canvases for node, _ in (*canvas.placed, *canvas.hidden)]
        self.nodes = written_nodes(graph, graph.edges, also=named)
        self._views = canvas_views(graph)
        self._owners = owning_canvases(graph, self._views)
        self._runs = list(sibling_runs(self.nodes))
        self._ids = _encoded_paths(graph, self._runs)

    def text(self) -> Iterator[str]:
        graph = self._graph
        connection = {"name": self._build.connection, "description": self._build.project.settings.description}
        yield f'{{\n  "format": {_text(FORMAT)},\n  "connection": {_encode(connection)}'
        layers = ({"id": layer.name, "name": layer.name, "type": layer.type} for layer in graph.layers)
        yield from _section("layers", map(_encode, layers))
        yield from _section("resources", map(_resource, graph.resources))
        yield from _section("nodes", self._nodes())
        yield from _section("edges", self._edges())
        yield from _section("canvases", map(self._canvas, self._views))
        yield "\n}\n"

    def _nodes(self) -> Iterator[str]:
        ids = self._ids
        for siblings in self._runs:
            first = siblings[0]
            parent_id = ids[first.parent] if first.parent and first.parent.parent else "null"
            shared = (
                f'"type": {_text(first.type)}, "role": {_text(first.role)}, '
                f'"resource": {ids[first.resource.root]}, "external": {_TRUTH[first.external]}'
            )
            for node in siblings:
                attributes = _attributes(written_details(node)) if node.details else "{}"
                yield (
                    f'{{"id": {ids[node]}, "parent": {parent_id}, "name": {_text(node.name)}, {shared}, '
                    f'"attributes": {attributes}}}'
                )

    def _edges(self) -> Iterator[str]:
        ids, types = self._ids, {kind: _text(kind) for kind in EdgeType}
        canvases = {None: "null"} | {canvas.name: _text(canvas.name) for canvas in self._graph.canvases}
        for number, (edge, owner) in enumerate(zip(self._graph.edges, self._owners, strict=True), 1):
            attributes = _attributes(edge.details) if edge.details else "{}"
            yield (
                f'{{"id": "{number}", "source": {ids[edge.source]}, "target": {ids[edge.target]}, '
                f'"type": {types[edge.type]}, "canvas": {canvases[owner]}, "attributes": {attributes}}}'
            )

    def _canvas(self, view: CanvasView) -> str:
        ids, owners, name, card_of = self._ids, self._owners, view.canvas.name, view.card_of
        joined, hidden = view.joined_nodes(), dict.fromkeys(node for node, _ in view.canvas.hidden)
        rows = {
            card: [ids[row] for row in visible_rows(view, card, joined, hidden) if row in ids]
            for card in view.placed
        }
        boxes = lay_out(
            {card: (_CARD_WIDTH, _TITLE_HEIGHT + _ROW_HEIGHT * len(rows[card])) for card in view.placed},
            [(card_of[edge.source], card_of[edge.target]) for edge in view.edges],
        )
        width = max((box.x + box.width for box in boxes.values()), default=0) + MARGIN
        height = max((box.y + box.height for box in boxes.values()), default=0) + MARGIN
        hidden_in: dict[Node, list[str]] = {card: [] for card in view.placed}
        for node in hidden:
            hidden_in[card_of[node]].append(ids[node])
        cards = _array(_card(ids[card], boxes[card], rows[card], hidden_in[card]) for card in view.placed)
        edges = _array(
            f'{{"edge": "{position + 1}", "read_only": {_TRUTH[owners[position] != name]}}}'
            for position in view.positions
        )
        size = f'"width": {width}, "height": {height}'
        return f'{{"name": {_text(name)}, {size}, "nodes": {cards}, "edges": {edges}}}'


def _card(node_id: str, box: Box, visible: Iterable[str], hidden: Iterable[str]) -> str:
    return (
        f'{{"node": {node_id}, "x": {box.x}, "y": {box.y}, "width": {box.width}, "height": {box.height}, '
        f'"visible": {_array(visible)}, "hidden": {_array(hidden)}}}'
    )


def _encoded_paths(graph: Graph, runs: Iterable[list[Node]]) -> dict[Node | None, str]:
    """Return each node's path as a JSON string. Parents come before their children."""
    paths: dict[Node | None, str] = {root: _text(root.path) for root in graph.roots}
    for siblings in runs:
        start = paths[siblings[0].parent][:-1]
        for node in siblings:
            is_plain = node.name.isidentifier() and not node.namesakes
            paths[node] = f'{start}/{node.name}"' if is_plain else f"{start}/{_text(node.segment)[1:]}"
    return paths


def _resource(resource: Resource) -> str:
    return _encode(
        {
            "id": resource.root.path,
            "name": resource.name,
            "type": resource.type,
            "description": resource.description,
            "layer": resource.layer.name,
            "external": resource.external,
        }
    )


def _attributes(details: Details) -> str:
    return _encode(manta_attributes(details))


def _array(items: Iterable[str]) -> str:
    return f"[{', '.join(items)}]"


def _section(key: str, records: Iterator[str]) -> Iterator[str]:
    yield f',\n  "{key}": ['
    before, end = "\n    ", "]"
    while chunk := ",\n    ".join(islice(records, _RECORDS_AT_ONCE)):
        yield before
        yield chunk
        before, end = ",\n    ", "\n  ]"
    yield end
