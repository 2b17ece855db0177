"""What an importer has found: nodes, and the column lineage between them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from lineagec.model.details import NO_DETAILS, Details, Fact, Field, accumulated, overridden
from lineagec.model.graph import Graph, Layer, Node, Resource
from lineagec.model.template import EdgeType, Form, Role, Template, template_from_levels
from lineagec.project.templates import Templates


@dataclass(slots=True)
class Lineage:
    """The edges that pass through one job, or through none."""

    edges: dict[tuple[Node, Node, EdgeType], Details] = field(default_factory=dict)
    """Through a job, the details are those of its leaf, so all edges to a column share them."""
    generated: dict[Node, Details] = field(default_factory=dict)


class Draft:
    """Nodes may be left untyped: the sources then leave their types to inference."""

    def __init__(self, existing: Graph | None = None, templates: Templates | None = None) -> None:
        """`existing` is a project's graph, which the draft takes over and adds to."""
        self.graph = (
            replace(existing, resources=list(existing.resources)) if existing else Graph([], [], [], [])
        )
        for each in self.graph.resources:
            each.frozen = False
        self.templates = templates or Templates()
        self.existing = {each for resource in self.graph.resources for each in resource.root.walk()}
        """These are referred to, and never declared again."""
        self.lineage: dict[Node | None, Lineage] = {}
        """By job."""
        self.levels: dict[Resource, Sequence[str]] = {}
        self.made: set[Node] = set()
        """Leaves of jobs that `via` makes, which are declared only to give them a type."""

    def resource(
        self,
        name: str,
        type_name: str | None = None,
        *,
        levels: Sequence[str] = (),
        holds: Role = Role.DATASET,
        external: bool = False,
    ) -> Node:
        """The root of the first resource of that name, which is made if there is none.

        It takes its type's template; failing that `levels`, and failing those it is free-form.
        """
        for resource in self.graph.resources:
            if resource.name == name:
                return resource.root
        type_name = type_name or name
        bundled = self.templates.get(type_name)
        template = bundled or (
            template_from_levels(type_name, list(levels)) if levels else Template(type_name, Form.FREE)
        )
        layer_type = template.default_layer
        resource = self.add_resource(name, template, Layer(layer_type, layer_type), external=external)
        if not bundled:
            self.levels[resource], resource.holds = levels, holds
        return resource.root

    def add_resource(
        self, name: str, template: Template, layer: Layer, *, external: bool = False
    ) -> Resource:
        resource = Resource(name, template, layer, 0, external=external)
        self.graph.resources.append(resource)
        namesakes = [each.root for each in self.graph.resources if each.name == name]
        for root in namesakes if len(namesakes) > 1 else ():
            root.namesakes = namesakes
        return resource

    def node(
        self,
        parent: Node,
        name: str,
        type_name: str | None = None,
        *,
        leaf: bool = False,
        details: Details = NO_DETAILS,
    ) -> Node:
        """The first child of that name, which is made if there is none. What was said of it first stands."""
        node = next(iter(parent.children_named(name)), None) or parent.add_child(name, 0, leaf=leaf)
        if node not in self.existing:
            node.details = overridden(details, node.details)
            if type_name and not node.type:
                node.kind = node.resource.template.node_type(type_name)
        return node

    def path(self, parent: Node, names: Iterable[str]) -> Node:
        for name in names:
            parent = self.node(parent, name)
        return parent

    def edge(
        self,
        source: Node,
        target: Node,
        kind: EdgeType = EdgeType.DIRECT,
        details: Details = NO_DETAILS,
        *,
        job: Node | None = None,
    ) -> None:
        """Between two columns, or between any two nodes as a whole. Stated again, its details add up."""
        edges = self._lineage_of(job).edges
        known = edges.get((source, target, kind))
        edges[source, target, kind] = accumulated(known, details) if known else details

    def generated(self, column: Node, details: Details = NO_DETAILS, *, job: Node | None = None) -> None:
        generated = self._lineage_of(job).generated
        generated[column] = accumulated(generated.get(column, NO_DETAILS), details)

    def _lineage_of(self, job: Node | None) -> Lineage:
        if job not in self.lineage:
            self.lineage[job] = Lineage()
        return self.lineage[job]


def facts(
    *, description: str | None = None, datatype: str | None = None, logic: str | None = None
) -> Details:
    """Details from whichever of these are not empty."""
    given = {Field.DESCRIPTION: description, Field.DATATYPE: datatype, Field.LOGIC: logic}
    return {key: Fact((value,), 0) for key, value in given.items() if value} or NO_DETAILS
