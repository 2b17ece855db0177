"""What the page shows of a build, keyed by path so that two builds can be compared."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple, TypeAlias

from lineagec.backends.target import Build
from lineagec.model.details import Details, Field, attributes, field_values
from lineagec.model.graph import Edge, Node
from lineagec.model.origin import Origin
from lineagec.queries.canvases import canvas_views
from lineagec.queries.lookup import NodePaths

EdgeKey: TypeAlias = tuple[str, str, str]
"""The paths of the source and the target, and the type."""


class Kind(NamedTuple):
    """What many nodes have in common."""

    type: str
    role: str
    resource: str
    layer: str
    leaf: bool
    external: bool
    generated: bool


class Facts(NamedTuple):
    description: tuple[str, ...] = ()
    datatype: tuple[str, ...] = ()
    logic: tuple[str, ...] = ()
    attributes: tuple[tuple[str, tuple[str, ...]], ...] = ()


class NodeRecord(NamedTuple):
    name: str
    parent: str
    """The parent's path, which is empty for a resource."""
    kind: Kind
    facts: Facts
    places: tuple[str, ...]


class EdgeRecord(NamedTuple):
    facts: Facts
    places: tuple[str, ...]


class CanvasRecord(NamedTuple):
    name: str
    placed: Sequence[str]
    hidden: Sequence[str]


class Snapshot(NamedTuple):
    title: str
    description: str = ""
    nodes: Mapping[str, NodeRecord] = {}
    """Each parent before its children."""
    edges: Mapping[EdgeKey, EdgeRecord] = {}
    canvases: Sequence[CanvasRecord] = ()


_NO_FACTS = Facts()


def take_snapshot(build: Build) -> Snapshot:
    graph, sources, paths = build.graph, build.project.sources, NodePaths()

    @cache
    def place(origin: Origin) -> str:
        # From the project's root, so that the page does not depend on the working folder.
        file = sources.file_of(origin)
        return f"{file.path}:{file.line_and_column(origin)[0]}"

    def places(item: Node | Edge) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(place, graph.places(item))))

    def record(node: Node) -> NodeRecord:
        parent = paths[node.parent] if node.parent else ""
        return NodeRecord(node.name, parent, _kind(node), _node_facts(node), places(node))

    nodes = {paths[node]: record(node) for resource in graph.resources for node in resource.root.walk()}
    edges: dict[EdgeKey, EdgeRecord] = {
        (paths[edge.source], paths[edge.target], edge.type): EdgeRecord(_facts(edge.details), places(edge))
        for edge in graph.edges
    }
    canvases = [
        CanvasRecord(
            view.canvas.name,
            [paths[node] for node in view.placed],
            [paths[node] for node, _ in view.canvas.hidden],
        )
        for view in canvas_views(graph)
    ]
    return Snapshot(build.connection, build.project.settings.description, nodes, edges, canvases)


def _kind(node: Node) -> Kind:
    resource = node.resource
    return Kind(
        node.type, node.role, resource.name, resource.layer.name, node.leaf, node.external, node.generated
    )


def _node_facts(node: Node) -> Facts:
    if node.parent is None and node.resource.description:
        return Facts(description=(node.resource.description,))
    return _facts(node.details)


def _facts(details: Details) -> Facts:
    if not details:
        return _NO_FACTS
    return Facts(
        field_values(details, Field.DESCRIPTION),
        field_values(details, Field.DATATYPE),
        field_values(details, Field.LOGIC),
        tuple(attributes(details).items()),
    )
