"""One batch of rows into the Repository. Its ids mean nothing outside it."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Nearest, Note, Problems
from lineagec.diagnostics.wording import listing
from lineagec.formats.manta import RESERVED_ON_EDGES, RESERVED_ON_NODES, SERIALISED_PREFIX
from lineagec.inputs.manta.csv_rows import Row
from lineagec.inputs.manta.links import node_at
from lineagec.inputs.manta.records import COLUMNS, Batch
from lineagec.inputs.manta.repository import EdgeKey, Repository
from lineagec.model.graph import Canvas, Layer, Node, Placement, Resource
from lineagec.model.limits import PATH_SEGMENTS
from lineagec.model.origin import Origin
from lineagec.model.template import EdgeType

T = TypeVar("T")

_EDGE_TYPES = {kind.value: kind for kind in EdgeType}


class Merger:
    def __init__(self, repository: Repository, batch: Batch, problems: Problems) -> None:
        self._repository, self._batch, self._problems = repository, batch, problems
        self._resources: dict[str, Resource] = {}
        self._nodes: dict[str, Node] = {}
        self.reserved: list[Row] = []
        """The attribute rows that were left out."""

    def merge_nodes(self) -> None:
        layers = {
            key: self._repository.layer(Layer(name, type_name), origin)
            for origin, (key, name, type_name) in self._complete("layer").values()
        }
        for origin, (key, name, type_name, description, layer_id) in self._complete("resource").values():
            if layer := self._named(layers, "layer", layer_id, origin):
                external = ("resource", key) in self._batch.external
                resource = self._repository.resource(name, type_name, layer, origin, external=external)
                self._resources[key] = resource
                self._agree(resource, layer, description, origin)
            else:
                self._batch.refused.add(("resource", key))
        self._merge_trees(self._complete("node"))

    def merge_edges(self) -> None:
        """Once every batch has merged its nodes, since a row may name one by its path."""
        repository, nodes = self._repository, self._nodes
        edges: dict[str, EdgeKey] = {}
        for origin, (key, source_id, target_id, type_name, resource_id) in self._by_id("edge").values():
            source = nodes.get(source_id) or self._node_by_path(source_id, origin)
            target = nodes.get(target_id) or self._node_by_path(target_id, origin)
            kind = _EDGE_TYPES.get(type_name)
            if kind is None:
                self._report_edge_type(type_name, origin)
            resource = self._named(self._resources, "resource", resource_id, origin) if resource_id else None
            if source and target and kind:
                edges[key] = edge = source, target, kind
                repository.edges.setdefault(edge, origin)
                if resource:
                    repository.edge_resources[edge] = resource
            else:
                self._batch.refused.add(("edge", key))
        for origin, (key, name, value) in self._attributes("node_attribute", RESERVED_ON_NODES):
            if node := nodes.get(key) or self._node_by_path(key, origin):
                repository.add_attribute(node, name, value)
        for origin, (key, name, value) in self._attributes("edge_attribute", RESERVED_ON_EDGES):
            if owner := self._named(edges, "edge", key, origin):
                repository.add_attribute(owner, name, value)
        for origin, name, *lists in self._batch.canvases:
            found = ([nodes.get(key) or self._node_by_path(key, origin) for key in keys] for keys in lists)
            placed, hidden = ([Placement(node, origin) for node in each if node] for each in found)
            repository.graph.canvases.append(Canvas(name, placed, hidden))

    def _merge_trees(self, rows: Mapping[str, Row]) -> None:
        """A row that comes before its parent's waits for it."""
        waiting: dict[str, list[Row]] = {}
        for row in rows.values():
            parent_id = row.fields[1]
            if parent_id and parent_id not in self._nodes:
                waiting.setdefault(parent_id, []).append(row)
                continue
            ready = [row]
            for each in ready:
                if self._merge_node(each) and waiting:
                    ready += waiting.pop(each.fields[0], ())
        self._report_orphans(rows, [row for each in waiting.values() for row in each])

    def _merge_node(self, row: Row) -> bool:
        origin, (key, parent_id, name, type_name, resource_id) = row
        batch = self._batch
        resource = self._named(self._resources, "resource", resource_id, origin)
        if resource is None:
            batch.refused.add(("node", key))
            return False
        parent = self._nodes[parent_id] if parent_id else resource.root
        if not parent.children and len(parent.ancestry()) >= PATH_SEGMENTS:
            self._problems.add(
                Code.LIMIT_EXCEEDED, origin, f"this node's path has more than {PATH_SEGMENTS} segments"
            )
            batch.refused.add(("node", key))
            return False
        node = self._nodes[key] = self._repository.node(parent, name, type_name, resource, origin)
        if node.origin == origin:
            node.external = ("node", key) in batch.external
        elif node.resource is not resource:
            message = f"`{node.path}` stays in the resource `{node.resource.name}`, not `{resource.name}`"
            self._problems.add(Code.DROPPED_DATA, origin, message, note=Note(node.origin, "first given here"))
        if key in batch.roles:
            self._repository.roles[node] = batch.roles[key]
        return True

    def _report_orphans(self, rows: Mapping[str, Row], orphans: list[Row]) -> None:
        """Only the topmost of each branch, or one node of a circle."""
        seen: set[str] = set()
        for origin, (key, *_) in orphans:
            climbed: set[str] = set()
            while key in rows and key not in seen and ("node", key) not in self._batch.refused:
                seen.add(key)
                climbed.add(key)
                origin, (_, key, *_) = rows[key]
            if key in climbed:
                self._problems.add(Code.INVALID_INPUT, origin, "this node is among its own parents")
            elif key not in rows and ("node", key) not in self._batch.refused:
                message = f"this node's parent `{key}` is missing: no node has that id"
                self._problems.add(Code.INVALID_INPUT, origin, message, focus=key)
        self._batch.refused.update(("node", row.fields[0]) for row in orphans)

    def _agree(self, resource: Resource, layer: Layer, description: str, origin: Origin) -> None:
        resource.description = resource.description or description
        if resource.layer != layer:
            message = f"`{resource.name}` is in both the layer `{resource.layer.name}` and `{layer.name}`"
            self._problems.clash(Code.INVALID_INPUT, resource.root.origin, origin, message)
        elif description not in ("", resource.description):
            message = f"`{resource.name}` has another description already, so this one is left out"
            self._problems.add(
                Code.DROPPED_DATA, origin, message, note=Note(resource.root.origin, "first given here")
            )

    def _by_id(self, kind: str) -> dict[str, Row]:
        rows: dict[str, Row] = {}
        for row in self._batch.rows[kind]:
            first = rows.setdefault(row.fields[0], row)
            if first is not row and first.fields != row.fields:
                message = f"two {kind}s have the id `{row.fields[0]}`"
                self._problems.clash(Code.INVALID_INPUT, first.origin, row.origin, message)
        return rows

    def _complete(self, kind: str) -> dict[str, Row]:
        """The rows that have an id, a name and a type."""
        rows, columns = self._by_id(kind), COLUMNS[kind]
        for column in ("id", "name", "type"):
            position = columns.index(column)
            for key in [key for key, row in rows.items() if not row.fields[position]]:
                self._problems.add(Code.INVALID_INPUT, rows.pop(key).origin, f"this {kind} has no {column}")
                self._batch.refused.add((kind, key))
        return rows

    def _attributes(self, kind: str, reserved: frozenset[str]) -> Iterator[Row]:
        for row in self._batch.rows[kind]:
            _, name, value = row.fields
            if not name:
                self._problems.add(Code.INVALID_INPUT, row.origin, "this attribute has no name")
            elif name in reserved or (reserved is RESERVED_ON_NODES and value.startswith(SERIALISED_PREFIX)):
                self.reserved.append(row)
            else:
                yield row

    def _named(self, known: Mapping[str, T], kind: str, key: str, origin: Origin) -> T | None:
        found = known.get(key)
        if found is None and (kind, key) not in self._batch.refused:
            self._problems.add(Code.INVALID_INPUT, origin, f"no {kind} has the id `{key}`", focus=key or None)
        return found

    def _node_by_path(self, key: str, origin: Origin) -> Node | None:
        return node_at(self._repository, key) or self._named(self._nodes, "node", key, origin)

    def _report_edge_type(self, name: str, origin: Origin) -> None:
        hint = Nearest(name, lambda: _EDGE_TYPES, f"the types are {listing(_EDGE_TYPES)}")
        self._problems.add(
            Code.INVALID_INPUT, origin, f"there is no edge type `{name}`", hint=hint, focus=name or None
        )
