"""Merges rows into nodes and edges as Manta does: two rows with one name, type and parent are one node."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TypeAlias, TypeVar

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Nearest, Note
from lineagec.diagnostics.wording import listing
from lineagec.formats.manta import MANTA_NAMES, RESERVED_ON_EDGES, RESERVED_ON_NODES, SERIALISED_PREFIX
from lineagec.inputs.manta.batches import COLUMNS, Batch
from lineagec.inputs.manta.csv_rows import CsvRow
from lineagec.inputs.manta.selection import find_top, subtrees
from lineagec.inputs.sink import InputFlow, Sink
from lineagec.model.details import NO_DETAILS, Details, Fact, FactKey, Field
from lineagec.model.graph import Canvas, Layer, Node, Placement, Resource
from lineagec.model.limits import PATH_SEGMENTS
from lineagec.model.origin import Origin
from lineagec.model.paths import PathError
from lineagec.model.template import PHYSICAL_LAYER, EdgeType, Form, NodeType, Role, Template
from lineagec.queries.lookup import Found, by_name, look_up

T = TypeVar("T")
EdgeKey: TypeAlias = tuple[Node, Node, EdgeType]

_EDGE_TYPES = {kind.value: kind for kind in EdgeType}
_FIELDS = {name: field for field, name in MANTA_NAMES.items()}
_EXTERNAL_FIELDS = {name: field for name, field in _FIELDS.items() if field is not Field.DATATYPE}
"""An external node's `datatype` is never built, so there it stays an attribute."""

_free_type = lru_cache(NodeType)
"""Nodes share their type, which saves making a million of them."""

_SEGMENT = re.compile(r'/(?:"((?:[^"\\]|\\.|"[^"/\\]++")++)"|([^/"]++))(?=/|\Z)', re.DOTALL)
"""A pair of quotes inside a quoted name may lack its backslashes, as in IBM's example `"#"Query1""`."""
_ESCAPE = re.compile(r'\\(["\\])')


class Merger:
    """Gives the rows to a Sink. Its resources are free-form, and a node that only links name has no type."""

    def __init__(self, sink: Sink) -> None:
        self._sink, self._problems = sink, sink.problems
        self._roots = by_name(sink.graph.roots)
        # The rest is what the rows say beyond what a Graph holds.
        self.roles: dict[Node, Role] = {}
        self.only_linked: set[Resource] = set()
        """The resources that no row but a link names."""
        self.edge_resources: dict[EdgeKey, Resource] = {}
        self.described: list[Node] = []
        """The nodes that have attributes, in the order of the attributes' rows."""
        self.reserved: list[CsvRow] = []
        """The attribute rows that were left out."""

    def merge(self, batches: Sequence[Batch], selected: Sequence[str] = (), *, edges: bool = True) -> None:
        """Every row is checked. Then only the `selected` subtrees are kept, if any are named."""
        for batch in batches:
            self._merge_resources(batch)
            self._merge_nodes(batch)
        # Any other row may name a node of another batch by its path.
        stated: dict[EdgeKey, Origin] = {}
        on_nodes: dict[Node, list[CsvRow]] = {}
        on_edges: dict[EdgeKey, list[CsvRow]] = {}
        for batch in batches:
            by_id = self._read_edges(batch, stated)
            for row in self._attribute_rows(batch.rows["node_attribute"], RESERVED_ON_NODES):
                if node := self._node(batch, row.fields[0], row.origin):
                    on_nodes.setdefault(node, []).append(row)
            for row in self._attribute_rows(batch.rows["edge_attribute"], RESERVED_ON_EDGES):
                if edge := self._with_id(batch, by_id, "edge", row.fields[0], row.origin):
                    on_edges.setdefault(edge, []).append(row)
            self._add_canvases(batch)
        for origin, paths in (row for batch in batches for row in batch.rows["links"]):
            source, target = (self._link_end(path, origin) for path in paths)
            if source and target:
                stated.setdefault((source, target, EdgeType.DIRECT), origin)

        if selected:
            kept = self._keep_subtrees(selected)
            on_nodes = {node: rows for node, rows in on_nodes.items() if node in kept}
            stated = {edge: origin for edge, origin in stated.items() if kept.issuperset(edge[:2])}
        self.described = list(on_nodes)
        for node, rows in on_nodes.items():
            self._sink.describe(node, _details(rows, _EXTERNAL_FIELDS if node.external else _FIELDS))
        for edge, origin in stated.items() if edges else ():
            details = _edge_details(on_edges[edge]) if edge in on_edges else NO_DETAILS
            self._sink.flows.append(InputFlow(*edge, details, origin, unchecked=True))

    def _add_canvases(self, batch: Batch) -> None:
        for origin, name, *lists in batch.canvases:
            found = ([self._node(batch, key, origin) for key in keys] for keys in lists)
            placed, hidden = ([Placement(node, origin) for node in each if node] for each in found)
            self._sink.add_canvas(Canvas(name, placed, hidden))

    def _keep_subtrees(self, paths: Sequence[str]) -> set[Node]:
        sink = self._sink
        kept = subtrees([find_top(sink.graph, sink.segments(path)) for path in paths])
        kept.update([node.resource.root for node in kept])
        sink.remove({node for node in sink.graph.walk() if node not in kept and not sink.is_declared(node)})
        return kept

    def _merge_resources(self, batch: Batch) -> None:
        layers = {}
        for origin, (key, name, type_name) in self._complete_rows(batch, "layer").values():
            layers[key] = Layer(name, type_name)
            self._sink.add_layer(layers[key], origin)
        for origin, fields in self._complete_rows(batch, "resource").values():
            key, name, type_name, description, layer_id = fields
            if layer := self._with_id(batch, layers, "layer", layer_id, origin):
                external = ("resource", key) in batch.external
                resource = batch.resources[key] = self._resource(name, type_name, layer, origin, external)
                if not self._sink.is_declared(resource.root):
                    self._agree(resource, layer, description, origin)
            else:
                batch.refused.add(("resource", key))

    def _resource(self, name: str, type_name: str, layer: Layer, origin: Origin, external: bool) -> Resource:
        roots = self._roots.setdefault(name, [])
        if known := next((root for root in roots if root.type == type_name), None):
            return known.resource
        template = Template(type_name, Form.FREE)
        roots.append(self._sink.add_resource(name, template, origin, layer=layer, external=external).root)
        return roots[-1].resource

    def _agree(self, resource: Resource, layer: Layer, description: str, origin: Origin) -> None:
        resource.description = resource.description or description
        if resource.layer != layer:
            message = f"`{resource.name}` is in both the layer `{resource.layer.name}` and `{layer.name}`"
            self._problems.clash(Code.INVALID_INPUT, resource.root.origin, origin, message)
        elif description not in ("", resource.description):
            message = f"`{resource.name}` has another description already, so this one is left out"
            note = Note(resource.root.origin, "first given here")
            self._problems.add(Code.DROPPED_DATA, origin, message, note=note)

    def _merge_nodes(self, batch: Batch) -> None:
        """A row that comes before its parent's waits for it."""
        rows = self._complete_rows(batch, "node")
        waiting: dict[str, list[CsvRow]] = {}
        for row in rows.values():
            parent_id = row.fields[1]
            if parent_id and parent_id not in batch.nodes:
                waiting.setdefault(parent_id, []).append(row)
                continue
            ready = [row]
            for each in ready:
                if not self._merge_node(batch, each):
                    batch.refused.add(("node", each.fields[0]))
                elif waiting:
                    ready += waiting.pop(each.fields[0], ())
        self._report_orphans(batch, rows, [row for each in waiting.values() for row in each])

    def _merge_node(self, batch: Batch, row: CsvRow) -> bool:
        origin, (key, parent_id, name, type_name, resource_id) = row
        resource = self._with_id(batch, batch.resources, "resource", resource_id, origin)
        if resource is None:
            return False
        parent = batch.nodes[parent_id] if parent_id else resource.root
        if not parent.children and len(parent.ancestry()) >= PATH_SEGMENTS:
            message = f"this node's path has more than {PATH_SEGMENTS} segments"
            self._problems.add(Code.LIMIT_EXCEEDED, origin, message)
            return False
        for node in parent.children_named(name):
            if not node.type_written and not node.namesakes:  # Only a declaration can be untyped here.
                self._sink.describe(node, NO_DETAILS, type_name)
            if node.type == type_name:
                break
        else:
            node = parent.add_child(name, origin)
            node.resource, node.external = resource, ("node", key) in batch.external
            node.kind, node.type_written = _free_type(type_name), True
        if self._sink.is_declared(node):
            self._sink.restate(node, origin)
            node.resource.placed_by_manta.add(node)
        if node.resource is not resource:
            message = f"`{node.path}` stays in the resource `{node.resource.name}`, not `{resource.name}`"
            self._problems.add(Code.DROPPED_DATA, origin, message, note=Note(node.origin, "first given here"))
        batch.nodes[key] = node
        if key in batch.roles:
            self.roles[node] = batch.roles[key]
        return True

    def _report_orphans(self, batch: Batch, rows: Mapping[str, CsvRow], orphans: list[CsvRow]) -> None:
        """Report only the topmost node of each branch, or one node of a circle."""
        seen: set[str] = set()
        for origin, (key, *_) in orphans:
            climbed: set[str] = set()
            while key in rows and key not in seen and ("node", key) not in batch.refused:
                seen.add(key)
                climbed.add(key)
                origin, (_, key, *_) = rows[key]
            if key in climbed:
                self._problems.add(Code.INVALID_INPUT, origin, "this node is among its own parents")
            elif key not in rows and ("node", key) not in batch.refused:
                message = f"this node's parent `{key}` is missing: no node has that id"
                self._problems.add(Code.INVALID_INPUT, origin, message, focus=key)
        batch.refused.update(("node", row.fields[0]) for row in orphans)

    def _read_edges(self, batch: Batch, stated: dict[EdgeKey, Origin]) -> dict[str, EdgeKey]:
        """Add the batch's edges to `stated`, and return them by id."""
        edges: dict[str, EdgeKey] = {}
        for origin, (key, source_id, target_id, type_name, owner) in self._rows(batch, "edge").values():
            source = batch.nodes.get(source_id) or self._node(batch, source_id, origin)
            target = batch.nodes.get(target_id) or self._node(batch, target_id, origin)
            if (kind := _EDGE_TYPES.get(type_name)) is None:
                message = f"there is no edge type `{type_name}`"
                hint = Nearest(type_name, lambda: _EDGE_TYPES, f"the types are {listing(_EDGE_TYPES)}")
                self._problems.add(Code.INVALID_INPUT, origin, message, hint=hint, focus=type_name or None)
            resource = self._with_id(batch, batch.resources, "resource", owner, origin) if owner else None
            if source and target and kind:
                edges[key] = edge = source, target, kind
                stated.setdefault(edge, origin)
                if resource:
                    self.edge_resources[edge] = resource
            else:
                batch.refused.add(("edge", key))
        return edges

    def _attribute_rows(self, rows: Sequence[CsvRow], reserved: frozenset[str]) -> Iterator[CsvRow]:
        for row in rows:
            _, name, value = row.fields
            if not name:
                self._problems.add(Code.INVALID_INPUT, row.origin, "this attribute has no name")
            elif name in reserved or (reserved is RESERVED_ON_NODES and value.startswith(SERIALISED_PREFIX)):
                self.reserved.append(row)
            else:
                yield row

    def _link_end(self, path: str, origin: Origin) -> Node | None:
        """Return the node at a link's path. Whatever no row declares is made, as an external node."""
        try:
            found, rest = self._look_up(path)
        except PathError as error:
            self._problems.add(Code.INVALID_INPUT, origin, f"`{path}` is not a path: {error}")
            return None
        if len(found) > 1:
            message = f"`{path}` could lead through {listing([node.path for node in found], 'or')}"
            hint = "a link has no types; state this edge in edge.csv"
            self._problems.add(Code.INVALID_INPUT, origin, message, hint=hint)
            return None
        node, names = (found[0], rest) if found else (self._linked_resource(rest[0], origin).root, rest[1:])
        for name in names:
            node = node.add_child(name, origin)
            node.external = True
        return node

    def _linked_resource(self, name: str, origin: Origin) -> Resource:
        template = self._sink.templates.get(name)
        kind = template.default_layer if template else PHYSICAL_LAYER
        layer = next((each for each in self._sink.graph.layers if each.type == kind), Layer(kind, kind))
        self._sink.add_layer(layer, origin)
        resource = self._resource(name, name, layer, origin, external=True)
        self.only_linked.add(resource)
        return resource

    def _node(self, batch: Batch, id_or_path: str, origin: Origin) -> Node | None:
        if id_or_path not in batch.nodes:
            with suppress(PathError):
                found, rest = self._look_up(id_or_path)
                if len(found) == 1 and not rest:
                    return found[0]
        return self._with_id(batch, batch.nodes, "node", id_or_path, origin)

    def _look_up(self, path: str) -> Found:
        """Unlike a reference, Manta's path has no types: brackets are part of a name."""
        text = path if path.startswith("/") else f"/{path}"
        segments = list(_SEGMENT.finditer(text))
        if sum(len(each[0]) for each in segments) != len(text):
            raise PathError("a segment is empty, or its quotes do not enclose it")
        if not 1 < len(segments) <= PATH_SEGMENTS:
            raise PathError(f"it needs a resource and a node, in at most {PATH_SEGMENTS} segments")
        names = [each[2] or _ESCAPE.sub(r"\1", each[1]) for each in segments]
        return look_up(self._roots.get(names[0], ()), names)

    def _with_id(self, batch: Batch, known: Mapping[str, T], kind: str, key: str, origin: Origin) -> T | None:
        found = known.get(key)
        if found is None and (kind, key) not in batch.refused:
            self._problems.add(Code.INVALID_INPUT, origin, f"no {kind} has the id `{key}`", focus=key or None)
        return found

    def _rows(self, batch: Batch, kind: str) -> dict[str, CsvRow]:
        """Return the rows of one kind by their ids."""
        rows: dict[str, CsvRow] = {}
        for row in batch.rows[kind]:
            first = rows.setdefault(row.fields[0], row)
            if first is not row and first.fields != row.fields:
                message = f"two {kind}s have the id `{row.fields[0]}`"
                self._problems.clash(Code.INVALID_INPUT, first.origin, row.origin, message)
        return rows

    def _complete_rows(self, batch: Batch, kind: str) -> dict[str, CsvRow]:
        """Return the rows that have an id, a name and a type."""
        rows = self._rows(batch, kind)
        for column in ("id", "name", "type"):
            position = COLUMNS[kind].index(column)
            for key in [key for key, row in rows.items() if not row.fields[position]]:
                self._problems.add(Code.INVALID_INPUT, rows.pop(key).origin, f"this {kind} has no {column}")
                batch.refused.add((kind, key))
        return rows


def _details(rows: Sequence[CsvRow], fields: Mapping[str, Field]) -> Details:
    """An attribute that stands for a field becomes that field, unless one of its values is empty."""
    named: dict[str, tuple[dict[str, None], Origin]] = {}
    for origin, (_, name, value) in rows:
        named.setdefault(name, ({}, origin))[0][value] = None
    details: dict[FactKey, Fact] = {}
    for name, (values, origin) in named.items():
        details[name if "" in values else fields.get(name, name)] = Fact(tuple(values), origin)
    return details


def _edge_details(rows: Sequence[CsvRow]) -> Details:
    """Manta keeps only the last value of an edge's attribute, so dropping repeats must not change which."""
    backwards = _details(rows[::-1], _FIELDS)
    return {
        key: Fact(backwards[key].values[::-1], fact.origin) for key, fact in _details(rows, _FIELDS).items()
    }
