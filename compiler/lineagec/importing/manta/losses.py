"""`lossy-import`: whatever a build of the written sources would not give back."""

from collections.abc import Iterable, Mapping, Sequence

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.formats.manta import manta_attributes
from lineagec.inputs.manta.repository import EdgeKey, Repository
from lineagec.lowering.builder import Builder
from lineagec.lowering.declare.layers import Layers
from lineagec.lowering.error_recovery import ErrorRecovery
from lineagec.model.details import NO_DETAILS, Details
from lineagec.model.graph import Edge, Flow, Graph, Node
from lineagec.model.origin import Origin
from lineagec.model.template import EdgeType
from lineagec.rules.edges import check_edges
from lineagec.syntax.document import Text

_HINT = "this is a fault in lineagec: please report it, with this row"


def check_representable(repository: Repository, problems: Problems) -> None:
    """The language's own rules for layers and edges, applied to the rows, where they can be put right."""
    refused, recovery = Problems(), ErrorRecovery((), files_missing=False)
    layers = [(Text(name, origin), Text(kind)) for (name, kind), origin in repository.layer_origins.items()]
    Layers(Builder({}, recovery, refused), layers)
    between_layers = [
        Edge(*edge, Flow(origin), origin, NO_DETAILS)
        for edge, origin in repository.edges.items()
        if edge[2] in (EdgeType.MAPS_TO, EdgeType.PERSPECTIVE)
    ]
    check_edges(Graph(edges=between_layers), recovery, refused)
    for (source, target, _), origin in repository.edges.items():
        if source is target and not source.leaf:
            message = f"`{source.path}` is at the top of its resource, so it cannot have an edge to itself"
            refused.add(Code.INVALID_EDGE, origin, message)
    problems.extend(
        each._replace(code=Code.LOSSY_IMPORT, message=f"no source can say this row: {each.message}")
        for each in refused
    )


def check_nothing_lost(repository: Repository, built: Graph, problems: Problems) -> None:
    """`built` is what the sources compile to."""
    _Comparison(repository, problems).compare(built)


class _Comparison:
    def __init__(self, repository: Repository, problems: Problems) -> None:
        self._repository, self._problems = repository, problems
        self._originals: dict[Node, Node] = {}
        self._start = min((resource.root.origin for resource in repository.graph.resources), default=0)

    def compare(self, built: Graph) -> None:
        for layer in set(built.layers).symmetric_difference(self._repository.layer_origins):
            self._report(
                self._repository.layer_origins.get(layer, self._start), f"change the layer `{layer.name}`"
            )
        self._compare_nodes(built)
        left = dict(self._repository.edges)
        originals = self._originals
        for edge in built.edges:
            key = originals.get(edge.source, edge.source), originals.get(edge.target, edge.target), edge.type
            if (origin := left.pop(key, None)) is None:
                self._report(self._start, f"add {_describe(key)}")
            elif not self._has_attributes(key, edge.details):
                self._report(origin, f"change the attributes of {_describe(key)}")
        for key, origin in left.items():
            self._report(origin, f"lose {_describe(key)}")

    def _compare_nodes(self, built: Graph) -> None:
        self._pair(
            None, [resource.root for resource in built.resources], len(self._repository.graph.resources)
        )
        for resource in built.resources:
            if original := self._originals.get(resource.root):
                read = original.resource
                if (read.layer, read.description) != (resource.layer, resource.description):
                    self._report(original.origin, f"change the layer or description of `{read.name}`")
            for node in resource.root.walk():
                if (original := self._originals.get(node)) is None:
                    continue
                if node.children or original.children:
                    self._pair(original, node.children.values(), len(original.children))
                if self._originals.get(node.resource.root) is not original.resource.root:
                    self._report(original.origin, f"move `{original.path}` to another resource")
                if node.external != original.external or not self._has_attributes(original, node.details):
                    self._report(original.origin, f"change the attributes of `{original.path}`")

    def _pair(self, parent: Node | None, built: Iterable[Node], expected: int) -> None:
        paired = set()
        for node in built:
            for original in self._repository.children_named(parent, node.name):
                if original.kind.name in (node.kind.name, ""):
                    self._originals[node] = original
                    paired.add(original)
                    break
            else:
                self._report(parent.origin if parent else self._start, f"add the {node.type} `{node.path}`")
        for original in self._repository.children(parent) if len(paired) < expected else ():
            if original not in paired:
                self._report(original.origin, f"lose the {original.type} `{original.path}`")

    def _has_attributes(self, owner: Node | EdgeKey, details: Details) -> bool:
        read = self._repository.attributes.get(owner)
        if not read or not details:
            return not read and not details
        return value_sets(read) == value_sets(manta_attributes(details))

    def _report(self, origin: Origin, change: str) -> None:
        self._problems.add(Code.LOSSY_IMPORT, origin, f"the sources would {change}", hint=_HINT)


def value_sets(attributes: Mapping[str, Sequence[str]]) -> dict[str, set[str]]:
    """Manta keeps an attribute's values in no order."""
    return {name: set(values) for name, values in attributes.items()}


def _describe(edge: EdgeKey) -> str:
    return f"the {edge[2]} edge from `{edge[0].path}` to `{edge[1].path}`"
