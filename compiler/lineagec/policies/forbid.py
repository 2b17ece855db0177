"""The policy `forbid`: data from some nodes may not reach others."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import zip_longest

from lineagec.diagnostics.codes import Code
from lineagec.model.graph import Edge, Graph, Node
from lineagec.model.origin import Origin
from lineagec.model.template import DIRECT_TYPES
from lineagec.policies.policy import Policy, Routes
from lineagec.queries.adjacency import DATA_TYPES, Adjacency
from lineagec.queries.select import AttributeIndex, Condition, Selection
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

    def __init__(self, graph: Graph, index: AttributeIndex) -> None:
        self._index = index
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
        if adjacency := _edges_to_follow(forbidden, closed, self._adjacency(policy.is_on("filters"))):
            _report_entries(policy, forbidden, closed, adjacency)

    def _select(self, scope: tuple[Node, ...], conditions: tuple[Condition, ...]) -> _Area:
        where = Selection(conditions)
        return _Area(list(where.columns(self._index.selected(where, scope))))


def _edges_to_follow(start: _Area, end: _Area, adjacency: Adjacency) -> Adjacency | None:
    """Return edges that hold every route from the one area to the other, or None if there is no route.

    It walks from both sides in turn, so that a rule costs only the shorter of the two walks.
    """
    before_end: list[Edge] = []
    is_reached = False
    for down, up in zip_longest(walk(start.roots, adjacency), walk(end.roots, adjacency, upstream=True)):
        if up is None:
            return adjacency.narrowed_to(before_end) if is_reached else None
        if down is None:
            break
        before_end.append(up.edge)
        is_reached = is_reached or down.node in end.touching or up.node in start.touching
    return adjacency if is_reached else None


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
