"""The policy `forbid`: data from some nodes may not reach others."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from lineagec.diagnostics.codes import Code
from lineagec.model.graph import Graph, Node
from lineagec.model.origin import Origin
from lineagec.model.template import DIRECT_TYPES
from lineagec.policies.policy import Policy, Routes
from lineagec.queries.adjacency import DATA_TYPES, Adjacency
from lineagec.queries.select import Condition, Selection
from lineagec.queries.walk import Hop, walk


class _Area:
    """This is what one side of a rule stands for: some nodes, and all that is below them."""

    def __init__(self, roots: Sequence[Node]) -> None:
        self.roots = roots
        self.inside = {node: root for root in roots for node in root.walk()}
        self.touching = {holder: root for root in roots for holder in root.ancestry()} | self.inside
        """An edge of a whole table may carry any column of it, so the nodes above count too."""


class ForbiddenFlows:
    """The rules of a project share the index of its edges, and each area that several of them name."""

    def __init__(self, graph: Graph) -> None:
        self._adjacency = cache(
            lambda filters: Adjacency(graph.edges, DATA_TYPES if filters else DIRECT_TYPES)
        )
        self._area = cache(_Area)
        self._selected = cache(self._select)

    def check(self, policy: Policy) -> None:
        scope, conditions = tuple(policy.scope("from")), tuple(policy.where.conditions)
        closed = self._area(tuple(policy.nodes("to")))
        forbidden = self._selected(scope, conditions) if conditions else self._area(scope)
        if scope and not forbidden.roots:
            policy.report_empty_selection()
        adjacency = self._adjacency(policy.is_on("filters"))
        if _may_lead_to(forbidden, closed, adjacency):
            _report_entries(policy, forbidden, closed, adjacency)

    def _select(self, scope: tuple[Node, ...], conditions: tuple[Condition, ...]) -> _Area:
        return _Area(list(Selection(conditions).columns(self._area(scope).inside)))


def _may_lead_to(start: _Area, end: _Area, adjacency: Adjacency) -> bool:
    """Walk from both sides in turn. A rule that is kept then costs only the shorter of the two walks."""
    hops = zip(walk(start.roots, adjacency), walk(end.roots, adjacency, upstream=True), strict=False)
    return any(down.node in end.touching or up.node in start.touching for down, up in hops)


def _report_entries(policy: Policy, forbidden: _Area, closed: _Area, adjacency: Adjacency) -> None:
    """Report each line that lets forbidden data in. Where it goes from there is the same mistake."""
    starts = forbidden.inside
    if "from" not in policy.written:  # What is there already does not reach it.
        starts = {node: root for node, root in starts.items() if node not in closed.inside}
    walk_outside = partial(
        walk,
        adjacency=adjacency,
        follows=lambda edge: edge.source in starts or edge.source not in closed.inside,
    )
    routes = Routes()
    entering: dict[Origin, list[Hop]] = {}
    for hop in walk_outside(starts):
        routes.record(hop)
        if hop.node in closed.touching:
            entering.setdefault(hop.edge.origin, []).append(hop)

    @cache
    def starts_behind(node: Node) -> set[Node]:
        ends = {node, *(hop.node for hop in walk_outside([node], upstream=True))}
        return {each for end in ends for each in end.walk() if each in starts}

    def leaks(hops: list[Hop]) -> Iterator[str]:
        """Name every start that gets in by these hops, though a message names only the nearest."""
        for hop in hops:
            for start in starts_behind(hop.edge.source):
                yield f"`{start.path}` may not reach `{hop.node.path}`"

    for origin, hops in entering.items():
        message = f"`{routes.start(hops[0]).path}` may not reach `{closed.touching[hops[0].node].path}`"
        policy.problems.add(
            Code.FORBIDDEN_FLOW,
            origin,
            policy.with_reason(message),
            hint=f"the route is {routes.ending_in(hops[0])}",
            note=policy.note,
            faults=partial(leaks, hops),
        )
