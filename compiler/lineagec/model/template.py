"""Resource templates: which layers, nodes and edges a technology allows."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple


class EdgeType(StrEnum):
    DIRECT = "DIRECT"
    FILTER = "FILTER"
    MAPS_TO = "MAPS_TO"
    PERSPECTIVE = "PERSPECTIVE"
    APPLICATION_DIRECT = "APPLICATION_DIRECT"
    APPLICATION_FILTER = "APPLICATION_FILTER"


DIRECT_TYPES = frozenset({EdgeType.DIRECT, EdgeType.APPLICATION_DIRECT})
FILTER_TYPES = frozenset({EdgeType.FILTER, EdgeType.APPLICATION_FILTER})
ALL_EDGE_TYPES = frozenset(EdgeType)

PHYSICAL_LAYER = "Physical"
PERSPECTIVE_LAYER = "Perspective"
ABSTRACT_TO_CONCRETE = ("Conceptual", "Logical", PHYSICAL_LAYER)


class Role(StrEnum):
    """What a node is, whatever its technology calls it. Back ends and analyses read this, never a type."""

    SYSTEM = "system"
    DATABASE = "database"
    SCHEMA = "schema"
    FOLDER = "folder"
    DATASET = "dataset"
    FIELD = "field"
    JOB = "job"
    STEP = "step"
    JOB_FIELD = "job_field"
    REPORT = "report"
    REPORT_FIELD = "report_field"
    ENTITY = "entity"
    ATTRIBUTE = "attribute"
    CONTAINER = "container"


LEAF_ROLE_IN = {
    Role.DATASET: Role.FIELD,
    Role.JOB: Role.JOB_FIELD,
    Role.STEP: Role.JOB_FIELD,
    Role.REPORT: Role.REPORT_FIELD,
    Role.ENTITY: Role.ATTRIBUTE,
}
JOB_ROLES = frozenset({Role.JOB, Role.STEP, Role.JOB_FIELD})
LEAF_ROLES = frozenset(LEAF_ROLE_IN.values())


class CanvasRule(NamedTuple):
    placeable: bool
    visible_children: int


class NodeType(NamedTuple):
    name: str
    role: Role = Role.CONTAINER
    children: tuple[str, ...] = ()
    starts: frozenset[EdgeType] = ALL_EDGE_TYPES
    ends: frozenset[EdgeType] = ALL_EDGE_TYPES
    canvas: CanvasRule | None = None
    """None where no template speaks: the node's role decides."""

    @property
    def is_only_a_leaf(self) -> bool:
        """An untyped node that has children skips such a type."""
        return self.role in LEAF_ROLES and not self.children


UNTYPED = NodeType("")
"""The type of a node that has none yet, or for which none fits."""


class Form(StrEnum):
    """How much a resource says about its own shape."""

    TEMPLATE = "template"
    LEVELS = "levels"
    FREE = "free"


class Template(NamedTuple):
    type: str
    form: Form
    top: tuple[str, ...] = ()
    node_types: Mapping[str, NodeType] = {}
    layers: tuple[str, ...] = ()
    """The layer types allowed, the default first. Empty allows any."""
    evidence: str = "assumed"
    description: str = ""
    levels: tuple[str, ...] = ()
    """As they were written, if it was made from them."""
    optional: bool = False
    """A resource or an input that has its name and another shape is read as if there were no template."""

    @property
    def default_layer(self) -> str:
        return self.layers[0] if self.layers else PHYSICAL_LAYER

    def node_type(self, name: str) -> NodeType:
        """The type of that name; one that the template lacks allows every edge and no child."""
        return self.node_types.get(name) or NodeType(name)

    def usual_path(self) -> str:
        """The types from the top down, taking the first choice each time: `Database/Schema/Table/Column`."""
        path: list[str] = []
        choices = self.top
        while unused := [name for name in choices if name not in path]:
            path.append(unused[0])
            choices = self.node_types[unused[0]].children
        return "/".join(path)

    def first_type(self, parent: NodeType, *, has_children: bool = False) -> NodeType:
        """What an untyped node is under this parent. Like the next two, UNTYPED if nothing fits."""
        kinds = [self.node_types[name] for name in parent.children]
        if has_children:
            kinds.sort(key=lambda kind: kind.is_only_a_leaf)
        return kinds[0] if kinds else UNTYPED

    def table_type(self, parent: NodeType) -> NodeType:
        for name in parent.children:
            if self.can_hold_leaves(kind := self.node_type(name)):
                return kind
        return UNTYPED

    def leaf_type(self, parent: NodeType) -> NodeType:
        for name in parent.children:
            if self.node_types[name].role in LEAF_ROLES:
                return self.node_types[name]
        return UNTYPED

    def can_hold_leaves(self, node_type: NodeType) -> bool:
        return self.leaf_type(node_type) is not UNTYPED


def levels_above_tables(template: Template) -> list[str]:
    levels = template.usual_path().split("/")
    roles = [template.node_type(name).role for name in levels]
    return levels[: roles.index(Role.DATASET)] if Role.DATASET in roles else []


def free_template(type_name: str, roles: Mapping[str, Role]) -> Template:
    """The template of a free-form resource. It knows the roles of some types, and allows anything."""
    node_types = {name: NodeType(name, role) for name, role in roles.items()}
    return Template(type_name, Form.FREE, node_types=node_types)


def template_from_levels(type_name: str, levels: Sequence[str]) -> Template:
    """The template that `levels: [Server, Folder*, Job, Field]` stands for."""
    names = [level.removesuffix("*") for level in levels]

    def allowed_from(depth: int) -> tuple[str, ...]:
        required = (i for i in range(depth, len(levels)) if not levels[i].endswith("*"))
        return tuple(names[depth : next(required, len(levels)) + 1])

    roles = [Role.CONTAINER] * (len(levels) - 2) + [Role.DATASET, Role.FIELD][-len(levels) :]
    node_types = {
        name: NodeType(name, role, allowed_from(depth if level.endswith("*") else depth + 1))
        for depth, (name, level, role) in enumerate(zip(names, levels, roles, strict=True))
    }
    return Template(type_name, Form.LEVELS, allowed_from(0), node_types, levels=tuple(levels))
