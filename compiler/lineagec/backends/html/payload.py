"""A Graph as the JSON that templates/viewer/graph.js reads.

Nodes and edges are numbered, and each of their properties is one array, which a browser parses far faster
than a record for each.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache
from typing import Any

from lineagec.backends.html.links import source_url
from lineagec.backends.target import Build
from lineagec.diagnostics.sources import SourceFile
from lineagec.formats.manta import MANTA_NAMES
from lineagec.model.details import Details, Field, attributes, field_values
from lineagec.model.graph import Edge, Node
from lineagec.model.origin import Origin
from lineagec.queries.canvases import canvas_views
from lineagec.queries.compare import Comparison
from lineagec.queries.gaps import Gaps
from lineagec.queries.logic import Logic, logic_in
from lineagec.queries.original_sources import OriginalSources

_KIND = ("type", "role", "layer", "leaf", "external", "generated", "member")
_FACTS = ("description", "datatype", "logic", "attributes")
_NO_FACTS = ((), (), (), ())


class Payload:
    """With `since`, what only the base had comes after the head's items."""

    def __init__(self, head: Build, since: tuple[Build, Comparison] | None = None) -> None:
        self._head = head
        self._versions = [(head, list(head.graph.walk()), list(head.graph.edges))]
        self._files: dict[tuple[str, str], int] = {}
        self.numbers: dict[Node | None, int] = {}
        """A node of the base that is still there has the number of its counterpart."""
        if since:
            base, (_, edge_changes, kept) = since
            gone = [node for node in base.graph.walk() if node not in kept]
            self._versions.append((base, gone, edge_changes.removed))
        self.nodes = [node for _, nodes, _ in self._versions for node in nodes]
        self.edges = [edge for _, _, edges in self._versions for edge in edges]
        self.numbers |= {node: index for index, node in enumerate(self.nodes)}
        if since:
            self.numbers |= {old: self.numbers[now] for old, now in kept.items()}

    def data(self) -> dict[str, Any]:
        head, number, nodes, edges = self._head, self.numbers, self.nodes, self.edges
        versions = self._versions
        return {
            "title": head.connection,
            "description": head.project.settings.description,
            "nodes": {
                "name": [node.name for node in nodes],
                "parent": [number.get(node.parent, -1) for node in nodes],
                "segment": {number[node]: text for node in nodes if (text := node.segment) != node.name},
                "kind": _pooled((_kind(build, node) for build, some, _ in versions for node in some), _KIND),
                "facts": _pooled(map(_node_facts, nodes), _FACTS),
                "places": _pooled(each for build, some, _ in versions for each in self._places(build, some)),
            },
            "edges": {
                "source": [number[edge.source] for edge in edges],
                "target": [number[edge.target] for edge in edges],
                "type": _pooled(edge.type for edge in edges),
                "external": [index for index, edge in enumerate(edges) if edge.external],
                "member": _pooled(_member(build, edge) for build, _, some in versions for edge in some),
                "facts": _pooled(
                    (each for build, _, some in versions for each in _edge_facts(build, some)), _FACTS
                ),
                "places": _pooled(each for build, _, some in versions for each in self._places(build, some)),
            },
            "originalSources": [self._original_sources(build) for build, _, _ in versions],
            "unread": self._unread(),
            "files": list(self._files),
            "canvases": [
                {
                    "name": view.canvas.name,
                    "placed": [number[node] for node in view.placed],
                    "hidden": [number[node] for node, _ in view.canvas.hidden],
                }
                for view in canvas_views(head.graph)
            ],
        }

    def _original_sources(self, build: Build) -> list[tuple[int, str]]:
        """Return the number of each, with the remark that `evidence` makes on it."""
        graph = build.graph
        sources = OriginalSources(build.once(_gaps), build.once(_logic))
        return [(self.numbers[node], sources.remark_on(node)) for node in graph.walk() if node in sources]

    def _unread(self) -> list[dict[str, Any]]:
        """Return what the inputs' readers left out, with the nodes that `evidence` lists it under."""
        place = self._placer(self._head)
        return [
            {
                "message": each.warning.message,
                "place": place(each.warning.origin),
                "nodes": [self.numbers[node] for node in each.nodes],
                "mayWriteMore": each.may_write_more,
            }
            for each in self._head.once(_gaps).unread
        ]

    def _places(self, build: Build, items: Iterable[Node | Edge]) -> list[tuple[tuple[int, int], ...]]:
        """Return each place that states each item."""
        place = self._placer(build)
        return [tuple(dict.fromkeys(map(place, build.graph.places(item)))) for item in items]

    def _placer(self, build: Build) -> Callable[[Origin], tuple[int, int]]:
        """Return a function that gives the file's number and the line."""
        sources = build.project.sources

        @cache
        def numbered(file: SourceFile) -> int:
            # The path starts at the project's root, so that the page does not depend on the working folder.
            # A workbook's tab follows it, as in `mapping.xlsx[Orders]`.
            _, bracket, tab = file.shown_as.rpartition("[") if file.shown_as.endswith("]") else ("", "", "")
            url = source_url(build.workspace or build.project, file.path) if build is self._head else ""
            return self._files.setdefault((f"{file.path}{bracket}{tab}", url), len(self._files))

        @cache
        def place(origin: Origin) -> tuple[int, int]:
            origin = sources.as_written(origin)
            file = sources.file_of(origin)
            return numbered(file), file.line_and_column(origin)[0]

        return place


def _gaps(build: Build) -> Gaps:
    return Gaps(build.graph, build.project.sources, build.unread)


def _logic(build: Build) -> Logic:
    return Logic(build.graph)


def _pooled(values: Iterable[Any], fields: Sequence[str] = ()) -> dict[str, Any]:
    """Return each distinct value once, and each item's position among them. `fields` name a tuple's parts."""
    pool: dict[Any, int] = {}
    positions = [pool.setdefault(value, len(pool)) for value in values]
    distinct = [dict(zip(fields, value, strict=True)) if fields else value for value in pool]
    return {"pool": distinct, "positions": positions}


def _kind(build: Build, node: Node) -> Hashable:
    layer, member = node.resource.layer.name, _member(build, node)
    return node.type, node.role, layer, node.leaf, node.external, node.generated, member


def _member(build: Build, item: Node | Edge) -> str:
    return build.graph.owner(item).project if (build.workspace or build.project).members else ""


def _node_facts(node: Node) -> Hashable:
    if node.parent is None and node.resource.description:
        return (node.resource.description,), (), (), ()
    return _facts(node.details, logic_in(node.details)) if node.details else _NO_FACTS


def _edge_facts(build: Build, edges: Iterable[Edge]) -> list[Hashable]:
    logic = build.once(_logic)
    return [_facts(edge.details, logic.of_hop(edge)) for edge in edges]


def _facts(details: Details, logic: tuple[str, ...]) -> Hashable:
    if not details and not logic:
        return _NO_FACTS
    fields = [field_values(details, field) for field in (Field.DESCRIPTION, Field.DATATYPE)]
    others = [each for each in attributes(details).items() if each[0] != MANTA_NAMES[Field.LOGIC]]
    return *fields, logic, tuple(others)
