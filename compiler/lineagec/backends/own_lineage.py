"""The part of a Graph that a project loads into a catalogue. Someone else loads the rest."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cache

from lineagec.model.details import Details
from lineagec.model.graph import Canvas, Edge, Flow, Graph, Node, Owner, Placement, Resource
from lineagec.model.origin import Origin, file_id


def own_lineage(graph: Graph, is_ours: Callable[[Owner], bool]) -> Graph:
    """Return the graph without its external flows, and without what the other owners say.

    Their nodes stay only where our lineage needs them, and are then external and bare. The result has nodes
    of its own, unless there is nothing to leave out.
    """
    if all(map(is_ours, graph.owners.values())) and not any(flow.external for flow in _flows(graph)):
        return graph
    return _OwnLineage(graph, is_ours).graph()


def _flows(graph: Graph) -> Iterator[Flow]:
    yield from (edge.flow for edge in graph.edges)
    yield from (each.flow for each in graph.generations)


class _OwnLineage:
    def __init__(self, whole: Graph, is_ours: Callable[[Owner], bool]) -> None:
        self._whole = whole
        self._others_files = {file for file, owner in whole.owners.items() if not is_ours(owner)}
        self._nodes: dict[Node, Node] = {}
        """The copy of each node that stays."""
        self._flow = cache(self._copy_flow)
        self._resource = cache(self._copy_resource)

    def graph(self) -> Graph:
        whole, nodes = self._whole, self._nodes
        edges = [edge for edge in whole.edges if self._is_our_flow(edge.flow)]
        generations = [each for each in whole.generations if self._is_our_flow(each.flow)]
        flows = {each.flow for each in edges} | {each.flow for each in generations}
        canvases = self._canvases_showing(flows)
        self._copy_nodes(
            [
                *(node for node in whole.walk() if self._owns(node) or self._details(node)),
                *(end for edge in edges for end in (edge.source, edge.target)),
                *(each.column for each in generations),
                *(flow.job for flow in flows if flow.job),
                *(node for canvas in canvases for node, _ in (*canvas.placed, *canvas.hidden)),
            ]
        )
        generated_by_others = {each.column for each in whole.generations if each.flow not in flows}
        for column in generated_by_others.difference(each.column for each in generations) & nodes.keys():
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
            via_details={copies[edge]: said for edge, said in whole.via_details.items() if edge in copies},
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

    def _is_our_flow(self, flow: Flow) -> bool:
        return not flow.external and self._is_ours(flow.origin)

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
        twin.jobs = {nodes[job] for job in resource.jobs if job in nodes}
        twin.generated = {nodes[column] for column in resource.generated if column in nodes}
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
