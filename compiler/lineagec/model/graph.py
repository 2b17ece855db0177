"""The Graph: layers, resources, nodes, edges and canvases. Lowering builds it; everything else reads it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from operator import attrgetter
from types import MappingProxyType
from typing import NamedTuple

from lineagec.model.details import NO_DETAILS, Details
from lineagec.model.origin import FileId, Origin, file_id
from lineagec.model.paths import format_name, format_type, quote
from lineagec.model.template import (
    LEAF_ROLE_IN,
    LEAF_ROLES,
    UNTYPED,
    EdgeType,
    Form,
    NodeType,
    Role,
    Template,
)

_NO_CHILDREN: dict[Hashable, Node] = {}
_is_leaf = attrgetter("leaf")


class Layer(NamedTuple):
    name: str
    type: str


class Node:
    """A node, or the root that stands for a resource at the start of a path.

    `children` is in order of declaration. It is keyed by name, except that the second and later of several
    namesakes are keyed by name and position; `children_named` finds them all.
    """

    __slots__ = (
        "children",
        "details",
        "external",
        "fed",
        "kind",
        "leaf",
        "name",
        "namesakes",
        "origin",
        "parent",
        "resource",
        "type_written",
    )

    def __init__(
        self, name: str, parent: Node | None, resource: Resource, origin: Origin, leaf: bool = False
    ) -> None:
        self.name = name
        self.parent = parent
        self.resource = resource
        self.origin = origin
        self.leaf = leaf
        self.external: bool = resource.external if parent is None else parent.external
        self.kind: NodeType = UNTYPED
        self.type_written = False
        self.children = _NO_CHILDREN
        self.namesakes: list[Node] | None = None
        self.details = NO_DETAILS
        self.fed = False
        """A direct flow gives it a source, through a job or not."""

    def add_child(self, name: str, origin: Origin, *, leaf: bool = False) -> Node:
        assert not self.resource.frozen
        return self._adopt(Node(name, self, self.resource, origin, leaf))

    def keep_children(self, kept: Sequence[Node]) -> None:
        assert not self.resource.frozen
        self.children = _NO_CHILDREN
        for child in kept:
            child.namesakes = None
            self._adopt(child)

    def _adopt(self, child: Node) -> Node:
        if self.children is _NO_CHILDREN:
            self.children = {}
        first = self.children.setdefault(child.name, child)
        if first is not child:
            first.namesakes = child.namesakes = first.namesakes or [first]
            self.children[child.name, len(child.namesakes)] = child
            child.namesakes.append(child)
        return child

    def add_leaves(self, names: Sequence[str], origins: Iterable[Origin]) -> None:
        """The names must differ from each other and from those of the present children."""
        resource = self.resource
        assert not resource.frozen
        leaves: dict[Hashable, Node] = {
            name: Node(name, self, resource, origin, True)
            for name, origin in zip(names, origins, strict=True)
        }
        self.children = self.children | leaves if self.children else leaves or _NO_CHILDREN

    def set_type(self, name: str) -> None:
        """Give it a type that inference leaves alone."""
        self.kind, self.type_written = self.resource.template.node_type(name), True

    def children_named(self, name: str) -> Sequence[Node]:
        first = self.children.get(name)
        return () if first is None else first.namesakes or (first,)

    def leaves(self) -> list[Node]:
        return [child for child in self.children.values() if child.leaf]

    def walk(self) -> Iterator[Node]:
        """This node and all below it, each parent before its children."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            if node.children:
                pending.extend(reversed(node.children.values()))

    def descendants(self) -> list[Node]:
        """All that `walk` gives after this node, in half its time."""
        found = []
        for child in self.children.values():
            found.append(child)
            if child.children:
                found += child.descendants()
        return found

    def ancestry(self) -> list[Node]:
        """From the resource's root down to this node."""
        chain = [self]
        while (parent := chain[-1].parent) is not None:
            chain.append(parent)
        chain.reverse()
        return chain

    @property
    def type(self) -> str:
        return self.kind.name

    @property
    def generated(self) -> bool:
        """A flow computes it from no column. Few are, so it costs the others no slot."""
        return self in self.resource.generated

    @generated.setter
    def generated(self, value: bool) -> None:
        (self.resource.generated.add if value else self.resource.generated.discard)(self)

    @property
    def is_table(self) -> bool:
        return any(map(_is_leaf, self.children.values()))

    @property
    def table(self) -> Node:
        """The node that holds this leaf; any other node stands for itself."""
        return self.parent if self.leaf and self.parent is not None else self

    @property
    def role(self) -> Role:
        resource = self.resource
        form = resource.template.form
        if form is Form.TEMPLATE:
            return self.kind.role
        table = self.table
        if table in resource.jobs:
            role = Role.JOB
        elif form is Form.FREE and (stated := self._stated_role()):
            return stated
        elif self.leaf or self.kind.role is Role.DATASET or self.is_table:
            role = resource.holds
        else:
            return Role.CONTAINER
        return LEAF_ROLE_IN[role] if self.leaf else role

    def _stated_role(self) -> Role | None:
        """Return what its resource's `roles` say of its type or, for a leaf, of its table's type."""
        own, above = self.kind.role, self.table.kind.role
        if not self.leaf:
            return None if own is Role.CONTAINER else own
        return next((role for role in (own, above) if role in LEAF_ROLES), LEAF_ROLE_IN.get(above))

    @property
    def segment(self) -> str:
        """The last step of `path`, with the type only where a sibling has the same name."""
        if self.namesakes is None:
            return format_name(self.name)
        suffix = format_type(self.type)
        taken_literally = self.parent is not None and self.name + suffix in self.parent.children
        return (quote(self.name) if taken_literally else format_name(self.name)) + suffix

    @property
    def path(self) -> str:
        """The node's identity, and a reference to it."""
        return "".join([f"/{node.segment}" for node in self.ancestry()])

    def __repr__(self) -> str:
        return f"<Node {self.path}>"


class Resource:
    """A technology and the tree of nodes under it."""

    def __init__(
        self, name: str, template: Template, layer: Layer, origin: Origin, *, external: bool
    ) -> None:
        self.name = name
        self.template = template
        self.layer = layer
        self.external = external
        self.description = ""
        self.holds = Role.DATASET
        """The role of its tables, where neither a template nor `roles` gives one."""
        self.placed_by_manta: set[Node] = set()
        """If it is declared, the nodes that a `manta` input gives it. They need no place in its template."""
        self.jobs: set[Node] = set()
        """The nodes that a `via` names."""
        self.generated: set[Node] = set()
        self.frozen = False
        """Lowering is over, and it takes no more nodes."""
        self.root = Node(name, None, self, origin)
        self.root.kind = NodeType(template.type, Role.CONTAINER, template.top, frozenset(), frozenset())

    @property
    def type(self) -> str:
        return self.template.type


class Flow:
    """One statement that gives edges: a flow of a source, a `like` that takes edges, or part of an input.

    Its identity is the object. Several flows may have one origin, as when YAML repeats one through an alias.
    """

    __slots__ = ("external", "job", "origin", "unchecked")

    def __init__(
        self, origin: Origin, job: Node | None = None, external: bool = False, unchecked: bool = False
    ) -> None:
        self.origin = origin
        self.job = job
        """What its `via` names."""
        self.external = external
        """Someone else loads its edges into the catalogues."""
        self.unchecked = unchecked
        """Its edges need not keep the rules of layers and templates."""


class Edge:
    __slots__ = ("details", "flow", "origin", "source", "target", "type")

    def __init__(
        self, source: Node, target: Node, type: EdgeType, flow: Flow, origin: Origin, details: Details
    ) -> None:
        self.source = source
        self.target = target
        self.type = type
        self.flow = flow
        """The flow that first stated it. Our own flows come before external ones."""
        self.origin = origin
        """The part of that flow which did: a `columns` entry, a filter, or the flow itself."""
        self.details = details

    @property
    def external(self) -> bool:
        """Only external flows state it."""
        return self.flow.external

    def __repr__(self) -> str:
        return f"<Edge {self.source.path} -{self.type}-> {self.target.path}>"


class Generation(NamedTuple):
    """A flow computes this column from no other."""

    column: Node
    flow: Flow
    origin: Origin
    details: Details


class Placement(NamedTuple):
    node: Node
    origin: Origin


class Canvas(NamedTuple):
    name: str
    placed: Sequence[Placement]
    hidden: Sequence[Placement]
    files: Sequence[FileId] = ()
    """Set on a default canvas, which places whatever the flows of these files touch."""


class Owner(NamedTuple):
    """Who wrote a node or an edge."""

    project: str
    """The name of its connection."""
    input: str | None = None
    """The name of the input that gave it, such as `sql: ../warehouse`. None for the project's sources."""
    external: bool = False
    """The input is marked `external`: someone else loads what it gives."""


@dataclass(frozen=True, eq=False)
class Graph:
    """The only store of edges. Lowering fills one, and hands on what `frozen` returns."""

    layers: Sequence[Layer] = ()
    resources: Sequence[Resource] = ()
    edges: Sequence[Edge] = ()
    canvases: Sequence[Canvas] = ()
    restated: Mapping[Node | Edge, Sequence[Origin]] = field(default_factory=dict)
    """The further places that wrote a node or an edge, beyond its own origin."""
    missed_tables: Set[Node] = frozenset()
    """A direct flow was to fill these, and matched none of their columns."""
    via_details: Mapping[Edge, Details] = field(default_factory=dict)
    """A job's leaf pools what all its flows say. This is the share of each edge into it."""
    generations: Sequence[Generation] = ()
    owners: Mapping[FileId, Owner] = field(default_factory=dict)
    own_details: Mapping[Node, Details] = field(default_factory=dict)
    """External flows add to the details of these nodes. This is what each says without them."""
    shared: Mapping[Node, Sequence[Origin]] = field(default_factory=dict)
    """Where further members of a workspace declare a schema or a folder as their own too."""
    final_parents: Sequence[Node] | None = None
    """A frozen graph keeps what `parents` gives, since finding them takes a look at every leaf."""

    def frozen(self) -> Graph:
        """The same graph, to which nothing can be added."""
        for resource in self.resources:
            resource.frozen = True
        return Graph(
            tuple(self.layers),
            tuple(self.resources),
            tuple(self.edges),
            tuple(self.canvases),
            MappingProxyType(self.restated),
            frozenset(self.missed_tables),
            MappingProxyType(self.via_details),
            tuple(self.generations),
            MappingProxyType(self.owners),
            MappingProxyType(self.own_details),
            shared=MappingProxyType(self.shared),
            final_parents=tuple(self._find_parents()),
        )

    @property
    def roots(self) -> list[Node]:
        return [resource.root for resource in self.resources]

    def walk(self) -> Iterator[Node]:
        """Every root and every node, each parent before its children."""
        for resource in self.resources:
            yield from resource.root.walk()

    def owner(self, item: Node | Edge) -> Owner:
        """A node belongs to whoever declared or made it first, and an edge to whoever stated it first."""
        return self.owners[file_id(item.origin)]

    def nodes(self) -> list[Node]:
        """Every node, each parent before its children. The roots of resources are not nodes."""
        return list(chain.from_iterable(map(Node.descendants, self.roots)))

    def parents(self) -> Iterator[Node]:
        """Every root and node that has children, from the top down."""
        return self._find_parents() if self.final_parents is None else iter(self.final_parents)

    def _find_parents(self) -> Iterator[Node]:
        pending = [resource.root for resource in reversed(self.resources) if resource.root.children]
        while pending:
            node = pending.pop()
            yield node
            pending += [child for child in reversed(node.children.values()) if child.children]

    @cached_property
    def has_external_flows(self) -> bool:
        """Only a frozen graph can say."""
        return any(each.flow.external for stated in (self.edges, self.generations) for each in stated)

    def places(self, item: Node | Edge) -> list[Origin]:
        return [item.origin, *self.restated.get(item, ())]
