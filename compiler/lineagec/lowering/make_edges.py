"""Pass: turn expansions into edges, then add the edges that `like` takes."""

from collections.abc import Iterable, Mapping

from lineagec.lowering.builder import Builder, LimitError
from lineagec.lowering.edge_set import EdgeSet
from lineagec.lowering.expand_flows import Expanded
from lineagec.lowering.expansion import Pairing
from lineagec.model import limits
from lineagec.model.details import Details, Field, accumulated, only, overridden
from lineagec.model.graph import Edge, Node
from lineagec.model.span import Span
from lineagec.model.template import DIRECT_TYPES, EdgeType
from lineagec.syntax.document import Flow

_APPLICATION_TYPES = (EdgeType.APPLICATION_DIRECT, EdgeType.APPLICATION_FILTER)


def make_edges(builder: Builder, expanded: Expanded) -> None:
    _refuse_too_many(expanded)
    edges = EdgeSet(builder)
    for flow, pairings, job, _ in expanded.expansions:
        for pairing in pairings:
            if job is None:
                _join_directly(builder, edges, flow, pairing)
            elif leaves := expanded.job_leaves.get(job):
                _join_through_job(edges, flow, pairing, leaves)
    if expanded.edges_to_duplicate:
        _duplicate_edges(edges, expanded.edges_to_duplicate)
    builder.graph.edges = list(edges)


def _refuse_too_many(expanded: Expanded) -> None:
    total = 0
    for flow, pairings, job, _ in expanded.expansions:
        for pairing in pairings:
            total += pairing.edge_count() + (len(pairing.written()) if job else 0)
        _check_total(total, flow.span)


def _check_total(total: int, span: Span) -> None:
    if total > limits.EDGES:
        raise LimitError(span, f"this takes the project past {limits.EDGES:,} edges")


def _join_directly(builder: Builder, edges: EdgeSet, flow: Flow, pairing: Pairing) -> None:
    kind, details = flow.options.type, flow.options.details
    edges.add(pairing.matched(), kind, flow.span, flow.span, details)
    for target, sources, span, own in pairing.feeds:
        edges.add([(source, target) for source in sources], kind, flow.span, span, overridden(details, own))
        if not sources:
            target.generated = True
            builder.add_details(target, overridden(only(details, Field.LOGIC), own))
    if pairing.filters:
        _add_filters(edges, flow, pairing, pairing.written(), details)
    if kind in DIRECT_TYPES:
        for column in pairing.fed():
            column.fed = True


def _join_through_job(edges: EdgeSet, flow: Flow, pairing: Pairing, leaves: Mapping[Node, Node]) -> None:
    """The job's leaf carries what the flow says, and the edges on both sides of it carry nothing."""
    kind, details = flow.options.type, flow.options.details
    own = {feed.target: feed for feed in pairing.feeds}
    written = pairing.written()
    edges.add(((source, leaves[column]) for source, column in pairing.matched()), kind, flow.span, flow.span)
    for target, sources, span, _ in pairing.feeds:
        edges.add([(source, leaves[target]) for source in sources], kind, flow.span, span)
        leaves[target].generated |= not sources
    onward = EdgeType.APPLICATION_DIRECT if kind in _APPLICATION_TYPES else EdgeType.DIRECT
    for column in written:
        leaf, feed = leaves[column], own.get(column)
        leaf.details = accumulated(leaf.details, overridden(details, feed.details) if feed else details)
        edges.add([(leaf, column)], onward, flow.span, feed.span if feed else flow.span, may_repeat=True)
        if kind in DIRECT_TYPES:
            column.fed = True
            leaf.fed |= feed is None or bool(feed.sources)
    _add_filters(edges, flow, pairing, [leaves[column] for column in written], {})


def _add_filters(edges: EdgeSet, flow: Flow, pairing: Pairing, targets: list[Node], details: Details) -> None:
    kind = EdgeType.APPLICATION_FILTER if flow.options.type in _APPLICATION_TYPES else EdgeType.FILTER
    for column, span in pairing.filters:
        edges.add([(column, target) for target in targets], kind, flow.span, span, details)


def _duplicate_edges(edges: EdgeSet, likes: Iterable[tuple[Span, Mapping[Node, Node]]]) -> None:
    touching: dict[Node, list[Edge]] = {}
    total = 0

    def index(edge: Edge) -> None:
        nonlocal total
        total += 1
        for end in (edge.source, edge.target):
            touching.setdefault(end, []).append(edge)

    for edge in edges:
        index(edge)
    for span, duplicates in likes:
        taken = dict.fromkeys(edge for original in duplicates for edge in touching.get(original, ()))
        _check_total(total + len(taken), span)
        for edge in taken:
            source, target = (duplicates.get(end, end) for end in (edge.source, edge.target))
            if source is not target or edge.source is edge.target:
                edges.add([(source, target)], edge.type, span, span, edge.details)
                index(Edge(source, target, edge.type, span, span, edge.details))
        for original, duplicate in duplicates.items():
            duplicate.fed |= original.fed
            duplicate.generated |= original.generated
            # Flows have put logic on generated columns and on the leaves of jobs since `like` ran.
            duplicate.details = overridden(original.details, duplicate.details)
