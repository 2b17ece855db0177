"""The part of a Graph that a project loads into a catalogue. Someone else loads the rest."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from copy import copy
from dataclasses import replace
from functools import cache, cached_property
from typing import TypeVar

from lineagec.model.details import Details
from lineagec.model.graph import Canvas, Edge, Flow, Graph, Node, Owner, Placement, Resource
from lineagec.model.origin import FileId, Origin, file_id

T = TypeVar("T")


class LineageByFile:
    """What each file states, so that a workspace's graph is walked once and not once for each member."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    @cached_property
    def nodes(self) -> Mapping[FileId, Sequence[Node]]:
        """A file has the nodes that it declares, and those that it says something of."""
        graph, found = self.graph, defaultdict(list)
        for node in graph.walk():
            found[file_id(node.origin)].append(node)
            for origin in graph.shared.get(node, ()):
                found[file_id(origin)].append(node)
            for fact in node.details.values():
                found[file_id(fact.origin)].append(node)
        return found

    @cached_property
    def edges(self) -> Mapping[FileId, Sequence[int]]:
        return _positions(edge.flow for edge in self.graph.edges)

    @cached_property
    def generations(self) -> Mapping[FileId, Sequence[int]]:
        return _positions(each.flow for each in self.graph.generations)

    @cached_property
    def generated(self) -> Set[Node]:
        return {each.column for each in self.graph.generations}


def _positions(flows: Iterable[Flow]) -> Mapping[FileId, Sequence[int]]:
    """Return where each file's items are in their list. Those of external flows are left out."""
    found = defaultdict(list)
    for position, flow in enumerate(flows):
        if not flow.external:
            found[file_id(flow.origin)].append(position)
    return found


def own_lineage(parts: LineageByFile, is_ours: Callable[[Owner], bool]) -> Graph:
    """Return the graph without its external flows, and without what the other owners say.

    Their nodes stay only where our lineage needs them, and are then external and bare. The result has nodes
    of its own, unless there is nothing to leave out.
    """
    graph = parts.graph
    if all(map(is_ours, graph.owners.values())) and not graph.has_external_flows:
        return graph
    return _OwnLineage(parts, is_ours).graph()


class _OwnLineage:
    def __init__(self, parts: LineageByFile, is_ours: Callable[[Owner], bool]) -> None:
        self._parts = parts
        self._whole = whole = parts.graph
        self._others_files = {file for file, owner in whole.owners.items() if not is_ours(owner)}
        self._nodes: dict[Node, Node] = {}
        """The copy of each node that stays."""
        self._flow = cache(self._copy_flow)
        self._resource = cache(self._copy_resource)

    def graph(self) -> Graph:
        whole, parts, nodes = self._whole, self._parts, self._nodes
        edges = [whole.edges[position] for position in sorted(self._ours(parts.edges))]
        generations = [whole.generations[position] for position in sorted(self._ours(parts.generations))]
        flows = {each.flow for each in edges} | {each.flow for each in generations}
        canvases = self._canvases_showing(flows)
        self._copy_nodes(
            [
                *(node for node in self._ours(parts.nodes) if self._owns(node) or self._details(node)),
                *(end for edge in edges for end in (edge.source, edge.target)),
                *(each.column for each in generations),
                *(flow.job for flow in flows if flow.job),
                *(node for canvas in canvases for node, _ in (*canvas.placed, *canvas.hidden)),
            ]
        )
        for column in (nodes.keys() & parts.generated).difference(each.column for each in generations):
            nodes[column].generated = False

        resources = [self._resource(each) for each in whole.resources if each.root in nodes]
        used = {resource.layer for resource in resources}
        copies: dict[Edge, Edge] = {edge: self._copy_edge(edge) for edge in edges}
        return replace(
            whole,
            layers=[layer for layer in whole.layers if layer in used or not self._others_files],
            resources=resources,
            edges=list(copies.values()),
            canvases=[
                each._replace(placed=self._placements(each.placed), hidden=self._placements(each.hidden))
                for each in canvases
            ],
            via_details={
                twin: whole.via_details[edge] for edge, twin in copies.items() if edge in whole.via_details
            },
            generations=[
                each._replace(column=nodes[each.column], flow=self._flow(each.flow)) for each in generations
            ],
            restated={},
            missed_tables=frozenset(),
            own_details={},
            shared={},
        ).frozen()

    def _is_ours(self, origin: Origin) -> bool:
        return file_id(origin) not in self._others_files

    def _owns(self, node: Node) -> bool:
        return self._is_ours(node.origin) or any(map(self._is_ours, self._whole.shared.get(node, ())))

    def _ours(self, by_file: Mapping[FileId, Sequence[T]]) -> Iterator[T]:
        return (item for file in by_file.keys() - self._others_files for item in by_file[file])

    def _details(self, node: Node) -> Details:
        details = self._whole.own_details.get(node, node.details)
        return details and {key: fact for key, fact in details.items() if self._is_ours(fact.origin)}

    def _canvases_showing(self, flows: Iterable[Flow]) -> list[Canvas]:
        """A default canvas shows the flows of some files, so it goes when they all do."""
        files = {file_id(flow.origin) for flow in flows}
        return [
            canvas
            for canvas in self._whole.canvases
            if not files.isdisjoint(canvas.files)
            or (not canvas.files and all(self._is_ours(each.origin) for each in canvas.placed))
        ]

    def _copy_nodes(self, needed: list[Node]) -> None:
        """A node's path depends on its namesakes, and its role on its leaves, so those stay with it."""
        kept: set[Node] = set()
        while needed:
            if (node := needed.pop()) not in kept:
                kept.add(node)
                needed += filter(None, [node.parent, node.resource.root, *(node.namesakes or ())])
                needed += node.leaves()
        nodes = self._nodes
        nodes.update((node, copy(node)) for node in kept)
        for node, twin in nodes.items():
            twin.parent = node.parent and nodes[node.parent]
            twin.resource = self._resource(node.resource)
            twin.namesakes = node.namesakes and [nodes[each] for each in node.namesakes]
            twin.details = self._details(node)
            twin.external = node.external or not self._owns(node)
            if node.children:
                twin.children = {key: nodes[child] for key, child in node.children.items() if child in kept}

    def _copy_resource(self, resource: Resource) -> Resource:
        nodes, twin = self._nodes, copy(resource)
        twin.root = nodes[resource.root]
        twin.jobs = {nodes[job] for job in nodes.keys() & resource.jobs}
        twin.generated = {nodes[column] for column in nodes.keys() & resource.generated}
        if not self._owns(resource.root):
            twin.external, twin.description = True, ""
        return twin

    def _copy_flow(self, flow: Flow) -> Flow:
        return Flow(flow.origin, flow.job and self._nodes[flow.job])

    def _copy_edge(self, edge: Edge) -> Edge:
        source, target = self._nodes[edge.source], self._nodes[edge.target]
        return Edge(source, target, edge.type, self._flow(edge.flow), edge.origin, edge.details)

    def _placements(self, placements: Sequence[Placement]) -> list[Placement]:
        return [Placement(self._nodes[node], origin) for node, origin in placements]
