"""`invalid-edge`: an edge that a template or the layers do not allow. One finding a flow."""

from collections.abc import Iterable, Iterator
from itertools import combinations

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Note, Problems
from lineagec.diagnostics.wording import listing
from lineagec.lowering.error_recovery import ErrorRecovery
from lineagec.model.graph import Edge, Graph, Layer, Node
from lineagec.model.template import ABSTRACT_TO_CONCRETE, PERSPECTIVE_LAYER, EdgeType

_BETWEEN_LAYERS = frozenset({EdgeType.MAPS_TO, EdgeType.PERSPECTIVE})


def check_edges(graph: Graph, recovery: ErrorRecovery, problems: Problems) -> None:
    in_doubt = recovery.unknown_template | recovery.wrong_layer
    perspective_parents: dict[tuple[Node, Layer], Edge] = {}
    for edge in _suspects(graph.edges):
        resources = (edge.source.resource, edge.target.resource)
        is_excused = edge.flow.unchecked or not in_doubt.isdisjoint(resources)
        if is_excused or problems.has(Code.INVALID_EDGE, edge.flow.origin):
            continue
        if fault := _layer_fault(edge) or _type_fault(edge):
            message = (
                f"no {edge.type} edge can go from `{edge.source.path}` to `{edge.target.path}`: {fault[0]}"
            )
            problems.add(Code.INVALID_EDGE, edge.flow.origin, message, hint=fault[1], once=True)
        elif (first := _first_parent(edge, perspective_parents)) is not edge:
            _report_second_parent(first, edge, problems)


def edges_against_the_rules(edges: Iterable[Edge]) -> set[Edge]:
    """Return the edges that only an `unchecked` flow can state."""
    perspective_parents: dict[tuple[Node, Layer], Edge] = {}
    return {
        edge
        for edge in _suspects(edges)
        if _layer_fault(edge) or _type_fault(edge) or _first_parent(edge, perspective_parents) is not edge
    }


def _suspects(edges: Iterable[Edge]) -> Iterator[Edge]:
    """Edges come in long runs of one type between the same types of nodes, and a run is judged once."""
    kind = start = end = None
    for edge in edges:
        if edge.type is not kind or edge.source.kind is not start or edge.target.kind is not end:
            kind, start, end = edge.type, edge.source.kind, edge.target.kind
            is_suspect = kind in _BETWEEN_LAYERS or kind not in start.starts or kind not in end.ends
        if is_suspect:
            yield edge


def _first_parent(edge: Edge, seen: dict[tuple[Node, Layer], Edge]) -> Edge:
    if edge.type is not EdgeType.PERSPECTIVE:
        return edge
    return seen.setdefault((edge.source, edge.target.resource.layer), edge)


def _layer_fault(edge: Edge) -> tuple[str, str] | None:
    source, target = edge.source.resource.layer.type, edge.target.resource.layer.type
    if edge.type is EdgeType.PERSPECTIVE and target != PERSPECTIVE_LAYER:
        return (
            f"it ends in a {target} layer",
            f"it goes from a node to its parent in a {PERSPECTIVE_LAYER} layer",
        )
    if edge.type is EdgeType.MAPS_TO and (source, target) not in combinations(ABSTRACT_TO_CONCRETE, 2):
        hint = f"it goes from a more abstract layer to a less: {', '.join(ABSTRACT_TO_CONCRETE)}"
        return f"it goes from a {source} layer to a {target} layer", hint
    return None


def _type_fault(edge: Edge) -> tuple[str, str] | None:
    for node, verb, allowed in (
        (edge.source, "start", edge.source.kind.starts),
        (edge.target, "end", edge.target.kind.ends),
    ):
        if edge.type not in allowed:
            what = f"a {node.type}" if node.parent else "a resource"
            types = listing([kind.lower() for kind in EdgeType if kind in allowed], "or")
            return f"{what} cannot {verb} one", f"it can {verb} {types}" if allowed else "name a node in it"
    return None


def _report_second_parent(first: Edge, second: Edge, problems: Problems) -> None:
    message = f"`{second.source.path}` is put under both `{first.target.path}` and `{second.target.path}`"
    note = Note(first.flow.origin, "its other parent is given here") if first.flow != second.flow else None
    hint = "a node has one parent in a perspective layer"
    problems.add(Code.INVALID_EDGE, second.flow.origin, message, hint=hint, note=note, once=True)
