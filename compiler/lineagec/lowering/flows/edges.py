"""Pass: turn expansions into edges, then add the edges that `like` takes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Note
from lineagec.inputs.sink import InputFlow
from lineagec.lowering.builder import Builder, LimitError
from lineagec.lowering.flows.expand_flows import Expanded
from lineagec.lowering.flows.expansion import Expansion, OneEdge, Pairing
from lineagec.model import limits
from lineagec.model.details import (
    NO_DETAILS,
    Details,
    Field,
    accumulated,
    describe_key,
    disagreements,
    only,
    overridden,
)
from lineagec.model.graph import Edge, Flow, Generation, Node
from lineagec.model.origin import Origin
from lineagec.model.template import DIRECT_TYPES, EdgeType
from lineagec.syntax.document import FlowOptions

_APPLICATION_TYPES = (EdgeType.APPLICATION_DIRECT, EdgeType.APPLICATION_FILTER)


class EdgeSet:
    """Adds edges to the graph. An edge is (source, target, type), and is kept once."""

    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        # Most columns have one source, so a key of all three parts would mostly be memory wasted.
        self._first_into: dict[EdgeType, dict[Node, Edge]] = {kind: {} for kind in EdgeType}
        self._others: dict[tuple[Node, Node, EdgeType], Edge] = {}

    def add(
        self,
        pairs: Iterable[tuple[Node, Node]],
        kind: EdgeType,
        flow: Flow,
        origin: Origin,
        details: Details = NO_DETAILS,
        *,
        may_repeat: bool = False,
    ) -> None:
        first_into, keep = self._first_into[kind], self._builder.edges.append
        for source, target in pairs:
            edge = Edge(source, target, kind, flow, origin, details)
            first = first_into.setdefault(target, edge)
            if first.source is not source:
                first = self._others.setdefault((source, target, kind), edge)
            if first is edge:
                keep(edge)
            else:
                self._merge(first, edge, may_repeat)

    def add_one(self, edge: Edge, *, may_repeat: bool = False) -> None:
        """As `add` does, in half the time, for edges that are stated one by one."""
        first = self._first_into[edge.type].setdefault(edge.target, edge)
        if first.source is not edge.source:
            first = self._others.setdefault((edge.source, edge.target, edge.type), edge)
        if first is edge:
            self._builder.edges.append(edge)
        else:
            self._merge(first, edge, may_repeat)

    def get(self, source: Node, target: Node, kind: EdgeType) -> Edge:
        first = self._first_into[kind][target]
        return first if first.source is source else self._others[source, target, kind]

    def _merge(self, first: Edge, again: Edge, may_repeat: bool) -> None:
        problems = self._builder.problems
        if first.external != again.external:
            self._keep_as_ours(first, again)
            return
        self._builder.restated.setdefault(first, []).append(again.origin)
        conflicts = disagreements(first.details, again.details)
        if conflicts:
            code, fault = (
                Code.CONFLICTING_DECLARATION,
                f"has different values for {describe_key(conflicts[0])}",
            )
        else:
            code, fault = Code.DUPLICATE_EDGE, "is stated twice"
        earlier, later = sorted((first, again), key=lambda edge: self._builder.reading_order(edge.origin))
        if (conflicts or not may_repeat) and not problems.has(code, later.flow.origin):
            message = f"the {first.type} edge from `{first.source.path}` to `{first.target.path}` {fault}"
            note = Note(earlier.origin, "first stated here") if earlier.origin != later.origin else None
            problems.add(code, later.flow.origin, message, note=note, once=True)
        first.details = overridden(again.details, first.details)

    def _keep_as_ours(self, first: Edge, again: Edge) -> None:
        """To state what someone else loads too is no mistake. The edge then says only what we do."""
        ours, theirs = (again, first) if first.external else (first, again)
        self._builder.restated.setdefault(first, []).append(theirs.origin)
        first.flow, first.origin, first.details = ours.flow, ours.origin, ours.details


def make_edges(builder: Builder, expanded: Expanded, of_inputs: Sequence[InputFlow]) -> None:
    _refuse_too_many(expanded, len(of_inputs))
    if of_inputs:
        _check_total(len(of_inputs), of_inputs[-1].origin)
    edges = EdgeSet(builder)
    for external in (False, True):
        expansions = [each for each in expanded.expansions if each.flow.options.external is external]
        input_flows = [each for each in of_inputs if each.external is external]
        if external:
            builder.own_details.update(
                (node, node.details) for node in _described_by(expansions, input_flows, expanded.job_leaves)
            )
        for declared, pairings, job, _ in expansions:
            origin, _, _, options = declared
            flow = Flow(origin, job, external, options.unchecked)
            if type(pairings) is OneEdge:
                edges.add_one(Edge(pairings.source, pairings.target, options.type, flow, origin, NO_DETAILS))
                pairings.target.fed = True
            elif job is None:
                for pairing in pairings:
                    _join_directly(builder, edges, flow, options, pairing)
            elif leaves := expanded.job_leaves.get(job):
                for pairing in pairings:
                    _join_through_job(builder, edges, flow, options, pairing, leaves)
        _join_inputs(builder, edges, input_flows, expanded.job_leaves)
        builder.merge_pools()
    if expanded.edges_to_duplicate:
        _duplicate_edges(builder, edges, expanded.edges_to_duplicate)


def _described_by(
    expansions: Sequence[Expansion],
    input_flows: Sequence[InputFlow],
    job_leaves: Mapping[Node, Mapping[Node, Node]],
) -> Iterator[Node]:
    """Yield the nodes on which these flows may put details: generated columns, and the leaves of jobs."""
    for job in {each.job for each in expansions} | {each.job for each in input_flows}:
        yield from job_leaves.get(job, {}).values() if job else ()
    for expansion in expansions:
        yield from (feed.target for each in expansion.pairings for feed in each.feeds if not feed.sources)
    yield from (each.target for each in input_flows if each.source is None)


def _refuse_too_many(expanded: Expanded, total: int) -> None:
    for flow, pairings, job, _ in expanded.expansions:
        if type(pairings) is OneEdge:
            total += 1
        else:
            for pairing in pairings:
                total += pairing.edge_count() + (len(pairing.written()) if job else 0)
        _check_total(total, flow.origin)


def _check_total(total: int, origin: Origin) -> None:
    if total > limits.EDGES:
        raise LimitError(origin, f"this takes the project past {limits.EDGES:,} edges")


def _join_directly(
    builder: Builder, edges: EdgeSet, flow: Flow, options: FlowOptions, pairing: Pairing
) -> None:
    kind, details = options.type, options.details
    edges.add(pairing.matched(), kind, flow, flow.origin, details)
    for target, sources, origin, own in pairing.feeds:
        edges.add([(source, target) for source in sources], kind, flow, origin, overridden(details, own))
        if not sources:
            target.generated = True
            said = overridden(only(details, Field.LOGIC), own)
            builder.add_details(target, said)
            builder.generations.append(Generation(target, flow, origin, said))
    if pairing.filters:
        _add_filters(edges, flow, options, pairing, pairing.written(), details)
    if kind in DIRECT_TYPES:
        for column in pairing.fed():
            column.fed = True


def _join_through_job(
    builder: Builder,
    edges: EdgeSet,
    flow: Flow,
    options: FlowOptions,
    pairing: Pairing,
    leaves: Mapping[Node, Node],
) -> None:
    """The job's leaf carries what the flow says, and the edges on both sides of it carry nothing."""
    kind, details = options.type, options.details
    own = {feed.target: feed for feed in pairing.feeds}
    written = pairing.written()
    edges.add(((source, leaves[column]) for source, column in pairing.matched()), kind, flow, flow.origin)
    for target, sources, origin, _ in pairing.feeds:
        edges.add([(source, leaves[target]) for source in sources], kind, flow, origin)
        leaves[target].generated |= not sources
    for source, column in pairing.matched() if details else ():
        _keep_share(builder, flow, edges.get(source, leaves[column], kind), details)
    for target, sources, origin, said in pairing.feeds:
        for source in sources:
            _keep_share(builder, flow, edges.get(source, leaves[target], kind), overridden(details, said))
        if not sources:
            builder.generations.append(Generation(target, flow, origin, overridden(details, said)))
    onward = EdgeType.APPLICATION_DIRECT if kind in _APPLICATION_TYPES else EdgeType.DIRECT
    for column in written:
        leaf, feed = leaves[column], own.get(column)
        builder.pool_details(leaf, overridden(details, feed.details) if feed else details)
        edges.add([(leaf, column)], onward, flow, feed.origin if feed else flow.origin, may_repeat=True)
        if kind in DIRECT_TYPES:
            column.fed = True
            leaf.fed |= feed is None or bool(feed.sources)
    _add_filters(edges, flow, options, pairing, [leaves[column] for column in written], {})


def _join_inputs(
    builder: Builder, edges: EdgeSet, given: Sequence[InputFlow], leaves: Mapping[Node, Mapping[Node, Node]]
) -> None:
    flow_at = cache(Flow)
    for source, column, kind, details, origin, job, external, unchecked, _ in given:
        flow, target = flow_at(origin, job, external, unchecked), leaves[job].get(column) if job else column
        if target is None:  # The job has no room for leaves, which has been reported.
            continue
        if source is None:
            target.generated = True
            builder.generations.append(Generation(column, flow, origin, details))
        else:
            edge = Edge(source, target, kind, flow, origin, NO_DETAILS if job else details)
            edges.add_one(edge, may_repeat=True)
            target.fed |= kind in DIRECT_TYPES
        if job or source is None:
            builder.pool_details(target, details)
        if job:
            edges.add_one(Edge(target, column, EdgeType.DIRECT, flow, origin, NO_DETAILS), may_repeat=True)
            column.fed |= kind in DIRECT_TYPES
            if source:
                _keep_share(builder, flow, edges.get(source, target, kind), details)


def _keep_share(builder: Builder, flow: Flow, edge: Edge, details: Details) -> None:
    if details and flow.external == edge.external:
        builder.via_details[edge] = accumulated(builder.via_details.get(edge, NO_DETAILS), details)


def _add_filters(
    edges: EdgeSet, flow: Flow, options: FlowOptions, pairing: Pairing, targets: list[Node], details: Details
) -> None:
    kind = EdgeType.APPLICATION_FILTER if options.type in _APPLICATION_TYPES else EdgeType.FILTER
    for column, origin in pairing.filters:
        edges.add([(column, target) for target in targets], kind, flow, origin, details)


def _duplicate_edges(
    builder: Builder, edges: EdgeSet, likes: Iterable[tuple[Origin, Mapping[Node, Node]]]
) -> None:
    touching: dict[Node, list[Edge]] = {}
    total = 0

    def index(edge: Edge) -> None:
        nonlocal total
        total += 1
        for end in (edge.source, edge.target):
            touching.setdefault(end, []).append(edge)

    generations, generations_at = builder.generations, dict[Node, list[int]]()

    def index_generation(position: int) -> None:
        column, made_by, _, _ = generations[position]
        generations_at.setdefault(made_by.job or column, []).append(position)

    for edge in builder.edges:
        index(edge)
    for position in range(len(generations)):
        index_generation(position)
    for origin, duplicates in likes:
        flow = Flow(origin)
        taken = dict.fromkeys(edge for original in duplicates for edge in touching.get(original, ()))
        _check_total(total + len(taken), origin)
        for edge in taken:
            source, target = (duplicates.get(end, end) for end in (edge.source, edge.target))
            if source is not target or edge.source is edge.target:
                edges.add([(source, target)], edge.type, flow, origin, edge.details)
                index(Edge(source, target, edge.type, flow, origin, edge.details))
                share = builder.via_details.get(edges.get(edge.source, edge.target, edge.type), NO_DETAILS)
                _keep_share(builder, flow, edges.get(source, target, edge.type), share)
        for position in sorted(each for original in duplicates for each in generations_at.get(original, ())):
            column, made_by, _, said = generations[position]
            again = Flow(origin, made_by.job and duplicates[made_by.job])
            generations.append(Generation(duplicates.get(column, column), again, origin, said))
            index_generation(len(generations) - 1)
        for original, duplicate in duplicates.items():
            duplicate.fed |= original.fed
            duplicate.generated |= original.generated
            # Flows have put logic on generated columns and on the leaves of jobs since `like` ran.
            duplicate.details = overridden(original.details, duplicate.details)
            if duplicate in builder.own_details:
                builder.own_details[duplicate] = overridden(original.details, builder.own_details[duplicate])
