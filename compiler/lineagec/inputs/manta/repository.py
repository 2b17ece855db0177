"""What the inputs hold, merged as Manta merges them. Every origin is that of a row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from lineagec.model.graph import Graph, Layer, Node, Resource
from lineagec.model.origin import Origin
from lineagec.model.template import EdgeType, Form, NodeType, Role, Template

EdgeKey: TypeAlias = tuple[Node, Node, EdgeType]
Attributes: TypeAlias = dict[str, list[str]]


@dataclass(slots=True)
class Repository:
    """Resources are free-form and no node is a leaf, until `shaping` decides otherwise.

    A node that only a link names has no type.
    """

    graph: Graph = field(default_factory=lambda: Graph([], [], [], []))
    """Its layers, resources and canvases. It has no edges."""
    edges: dict[EdgeKey, Origin] = field(default_factory=dict)
    attributes: dict[Node | EdgeKey, Attributes] = field(default_factory=dict)
    layer_origins: dict[Layer, Origin] = field(default_factory=dict)
    edge_resources: dict[EdgeKey, Resource] = field(default_factory=dict)
    roles: dict[Node, Role] = field(default_factory=dict)
    """Where an input says."""
    undeclared: set[Resource] = field(default_factory=set)
    """Those that only links name."""
    _roots: dict[str, list[Node]] = field(default_factory=dict)
    _kinds: dict[str, NodeType] = field(default_factory=dict)

    def layer(self, layer: Layer, origin: Origin) -> Layer:
        if layer not in self.layer_origins:
            self.layer_origins[layer] = origin
            self.graph.layers.append(layer)
        return layer

    def resource(
        self, name: str, type_name: str, layer: Layer, origin: Origin, *, external: bool
    ) -> Resource:
        """The one of that name and type, which is made if there is none."""
        roots = self._roots.setdefault(name, [])
        if known := next((root for root in roots if root.type == type_name), None):
            return known.resource
        resource = Resource(name, Template(type_name, Form.FREE), layer, origin, external=external)
        self.graph.resources.append(resource)
        roots.append(resource.root)
        for root in roots if len(roots) > 1 else ():
            root.namesakes = roots
        return resource

    def node(self, parent: Node, name: str, type_name: str, resource: Resource, origin: Origin) -> Node:
        """The child of that name and type, which is made if there is none."""
        for known in parent.children_named(name):
            if known.type == type_name:
                return known
        node = parent.add_child(name, origin)
        node.resource = resource
        node.kind = self._kinds.get(type_name) or self._kinds.setdefault(type_name, NodeType(type_name))
        return node

    def children_named(self, parent: Node | None, name: str) -> Sequence[Node]:
        """The children of nothing are the roots of the resources."""
        return parent.children_named(name) if parent else self._roots.get(name, ())

    def children(self, parent: Node | None) -> Iterator[Node]:
        return iter(parent.children.values()) if parent else (each.root for each in self.graph.resources)

    def add_attribute(self, owner: Node | EdgeKey, name: str, value: str) -> None:
        self.attributes.setdefault(owner, {}).setdefault(name, []).append(value)
