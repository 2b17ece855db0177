"""The CSV files of Open Manta Extensions.

Manta's CSV is not RFC 4180: every field is quoted, and a backslash goes before a quote or a backslash.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import attrgetter

from lineagec.backends.target import sibling_runs
from lineagec.formats.manta import manta_attributes, written_details
from lineagec.model.details import Details, overridden
from lineagec.model.graph import Edge, Graph, Node, Resource
from lineagec.model.paths import quote
from lineagec.model.template import EdgeType, Role
from lineagec.syntax.values import Map, truth

HEADERS = {
    "layer.csv": ("ID", "Layer Name", "Layer Type"),
    "resource.csv": ("Id", "Resource name", "Resource type", "Resource description", "Layer ID"),
    "node.csv": ("Id", "Parent id", "Node name", "Node type", "Resource id"),
    "edge.csv": ("ID", "Source Node ID", "Target Node ID", "Edge Type", "Resource ID"),
    "node_attribute.csv": ("Node ID", "Attribute Name", "Attribute Value"),
    "edge_attribute.csv": ("Edge ID", "Attribute Name", "Attribute Value"),
    "links.csv": ("Source", "Target"),
}

_OMD_ONLY = {EdgeType.APPLICATION_DIRECT: EdgeType.DIRECT, EdgeType.APPLICATION_FILTER: EdgeType.FILTER}


def escape(text: str) -> str:
    """Return a field without its outer quotes. Joining these takes a third of the `csv` module's time."""
    return text.replace("\\", "\\\\").replace('"', '\\"')


def row(*fields: str) -> str:
    return '"' + '","'.join(map(escape, fields)) + '"\n'


def link_path(node: Node) -> str:
    """Return a path as `links.csv` has it: no types, and a backslash calls for quotes too."""
    names = (each.name for each in node.ancestry())
    return "".join(f"/{quote(name) if '/' in name or escape(name) != name else name}" for name in names)


def csv_edges(graph: Graph) -> Sequence[Edge]:
    """CSV has no application edges. They become DIRECT and FILTER, and merge with any that is there."""
    if _OMD_ONLY.keys().isdisjoint(map(attrgetter("type"), graph.edges)):
        return graph.edges
    merged: dict[tuple[Node, Node, EdgeType], Edge] = {}
    for edge in graph.edges:
        key = edge.source, edge.target, _OMD_ONLY.get(edge.type, edge.type)
        first = merged.setdefault(key, Edge(*key, edge.flow, edge.origin, edge.details))
        first.details = overridden(edge.details, first.details)
    return list(merged.values())


def has_header(settings: Map) -> bool:
    return truth(settings.get("header", ""))


def with_header(name: str, rows: Iterable[str], settings: Map) -> Iterable[str]:
    return chain([row(*HEADERS[name])], rows) if has_header(settings) else rows


class OmeFiles:
    """The rows of the six files, which are made as they are written and are never whole in memory."""

    def __init__(
        self, graph: Graph, resources: Sequence[Resource], nodes: Sequence[Node], edges: Sequence[Edge]
    ) -> None:
        self._graph, self._nodes, self._edges = graph, nodes, edges
        self._resource_ids = {resource: str(number) for number, resource in enumerate(resources, 1)}
        # A node's id is its parent's id, a slash and its segment. Leaves are most of the nodes, so their ids
        # are not kept; and nearly every name is a plain word, which is its own segment and needs no escapes.
        self._odd_segments = {
            node: segment
            for node in chain(graph.roots, nodes)
            if (node.namesakes or not node.name.isidentifier())
            and (segment := escape(node.segment)) != node.name
        }
        self._parent_ids: dict[Node | None, str] = {None: ""}
        self._jobs: set[Node | None] = set()
        for parent in graph.parents():
            self._parent_ids[parent] = self._id(parent)
            if parent.role in (Role.JOB, Role.STEP):
                self._jobs.add(parent)

    def members(self, settings: Map, folder: str = "") -> dict[str, Iterable[str]]:
        files = {
            "layer.csv": self._layers(),
            "resource.csv": self._resources(),
            "node.csv": self._node_rows(),
            "edge.csv": self._edge_rows(),
            "node_attribute.csv": self._node_attributes(),
            "edge_attribute.csv": self._edge_attributes(),
        }
        return {folder + name: with_header(name, rows, settings) for name, rows in files.items()}

    def _id(self, node: Node) -> str:
        """Return the node's id, already escaped."""
        return f"{self._parent_ids[node.parent]}/{self._odd_segments.get(node, node.name)}"

    def _layers(self) -> Iterator[str]:
        return (row(str(number), *layer) for number, layer in enumerate(self._graph.layers, 1))

    def _resources(self) -> Iterator[str]:
        for resource, number in self._resource_ids.items():
            layer_id = str(self._graph.layers.index(resource.layer) + 1)
            yield row(number, resource.name, resource.type, resource.description, layer_id)

    def _node_rows(self) -> Iterator[str]:
        odd, parent_ids, resource_ids = self._odd_segments, self._parent_ids, self._resource_ids
        for siblings in sibling_runs(self._nodes):
            first = siblings[0]
            parent_id = parent_ids[first.parent]
            start = f'"{parent_id}/'
            middle = f'","{parent_id if first.parent and first.parent.parent else ""}","'
            end = f'","{escape(first.type)}","{resource_ids[first.resource]}"\n'
            yield from [
                f"{start}{odd[node]}{middle}{escape(node.name)}{end}"
                if node in odd
                else f"{start}{node.name}{middle}{node.name}{end}"
                for node in siblings
            ]

    def _edge_rows(self) -> Iterator[str]:
        odd, parent_ids = self._odd_segments, self._parent_ids
        source_parent = target_parent = kind = owner_resource = None
        for number, edge in enumerate(self._edges, 1):
            source, target = edge.source, edge.target
            # Edges come in runs between the same two tables, whose rows have most of their text in common.
            if source.parent is not source_parent or target.parent is not target_parent or number == 1:
                source_parent, target_parent = source.parent, target.parent
                start, middle = f'","{parent_ids[source_parent]}/', f'","{parent_ids[target_parent]}/'
                is_from_job = source_parent in self._jobs
            # Manta's scanners give an edge the resource of the transformation.
            owner = source if is_from_job or (target.external and not source.external) else target
            if edge.type is not kind or owner.resource is not owner_resource:
                kind, owner_resource = edge.type, owner.resource
                end = f'","{kind}","{self._resource_ids[owner_resource]}"\n'
            yield (
                f'"{number}{start}{odd.get(source, source.name)}{middle}{odd.get(target, target.name)}{end}'
            )

    def _node_attributes(self) -> Iterator[str]:
        for node in self._nodes:
            if node.details:
                yield from _attribute_rows(self._id(node), written_details(node))

    def _edge_attributes(self) -> Iterator[str]:
        for number, edge in enumerate(self._edges, 1):
            if edge.details:
                yield from _attribute_rows(str(number), edge.details)


def _attribute_rows(escaped_id: str, details: Details) -> Iterator[str]:
    for name, values in manta_attributes(details).items():
        for value in values:
            yield f'"{escaped_id}","{escape(name)}","{escape(value)}"\n'
