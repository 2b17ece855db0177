"""What lies behind a column: the sources and the logic that a walk back through jobs comes to."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from functools import cached_property
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from lineagec.model.graph import Edge, Node
from lineagec.model.template import FILTER_TYPES
from lineagec.queries.adjacency import Adjacency
from lineagec.queries.logic import Logic
from lineagec.queries.ordering import needs_first
from lineagec.queries.walk import breadth_first

Step = tuple[Edge, bool]
"""An edge on the way back from a target, and whether it or an edge between the two is a filter."""

_MOST_CLUES = 100
"""A longer summary is not kept, since a chain that gains a source at each step would store them all anew."""


class Clue(NamedTuple):
    """What one step adds to the lineage of a column."""

    source: Node | None
    """None if the step starts at a node that is passed through."""
    filtering: bool
    logic: tuple[str, ...] = ()
    """Upstream first."""
    generating: tuple[str, ...] = ()
    """The part of the logic that computes the step's start from no column."""
    edge: Edge | None = None
    """The direct edge that leaves the source, if the Tracer keeps those."""


class Trace(NamedTuple):
    clues: Collection[Clue]
    """Nearest first."""
    logic_from: Callable[[Node], Set[str]]
    """Gives what the hops say on the direct routes from a source."""


class _Summary(NamedTuple):
    distances: Mapping[Clue, int]
    """Each clue once, nearest first."""
    logic_from: Mapping[Node, Set[str]]


class Tracer:
    """Where jobs feed jobs, many columns share the way back, so each node on it is summarised once."""

    def __init__(
        self, adjacency: Adjacency, logic: Logic, is_passed: Callable[[Node], bool], *, first_edges: bool
    ) -> None:
        self._adjacency, self._logic, self._is_passed = adjacency, logic, is_passed
        self._first_edges = first_edges

    def steps_into(self, node: Node, filtering: bool = False) -> list[Step]:
        return [(edge, filtering or edge.type in FILTER_TYPES) for edge in self._adjacency.into(node)]

    def walk_back(self, last_steps: list[Step], through: Callable[[Node], bool]) -> list[Step]:
        """Return these steps and the earlier ones, nearest first, going on only where `through` says."""
        if not (starts := _sources(last_steps, through)):
            return last_steps
        steps_into: dict[tuple[Node, bool], list[Step]] = {}
        for source in breadth_first(starts, lambda source: _sources(steps_into[source], through)):
            steps_into[source] = self.steps_into(*source)
        return list(chain(last_steps, *steps_into.values()))

    def trace(self, last_steps: list[Step], onward: Sequence[Step] = ()) -> Trace:
        """Trace these steps back to their sources. `onward` leads from them to the target."""
        is_deep = not onward and any(edge.source in self._fed_by_passed for edge, _ in last_steps)
        if is_deep and (summary := self._summarise(last_steps, self._summaries)):
            return Trace(summary.distances, summary.logic_from.__getitem__)
        steps = [*onward, *self.walk_back(last_steps, self._is_passed)]
        routes = Adjacency(edge for edge, filtering in steps if not filtering)

        def after(edge: Edge) -> Iterable[Edge]:
            return routes.out_of(edge.target) if self._is_passed(edge.target) else ()

        def logic_from(source: Node) -> set[str]:
            return {
                text
                for edge in breadth_first(routes.out_of(source), after)
                for text in self._logic.of_hop(edge)
            }

        return Trace([self._clue(*step) for step in steps], logic_from)

    def _clue(self, edge: Edge, filtering: bool) -> Clue:
        source, logic = edge.source, self._logic
        is_passed = self._is_passed(source)
        if filtering:
            return Clue(None if is_passed else source, filtering)
        if not is_passed:
            return Clue(source, filtering, logic.of_hop(edge), edge=edge if self._first_edges else None)
        generating = logic.generating(source)
        return Clue(None, filtering, (*generating, *logic.declared(source), *logic.of_hop(edge)), generating)

    @cached_property
    def _fed_by_passed(self) -> set[Node]:
        passed = self._is_passed
        return {edge.target for edge in self._adjacency.edges if passed(edge.source) and passed(edge.target)}

    @cached_property
    def _summaries(self) -> dict[Node, _Summary]:
        """A node in a circle has none, and nor has any node after one that has none."""
        nodes = dict.fromkeys(edge.source for edge in self._adjacency.edges if self._is_passed(edge.source))
        summaries: dict[Node, _Summary] = {}
        for node in needs_first(
            {node: (edge.source for edge in self._adjacency.into(node)) for node in nodes}
        ):
            summary = self._summarise(self.steps_into(node), summaries)
            if summary and len(summary.distances) <= _MOST_CLUES:
                summaries[node] = summary
        return summaries

    def _summarise(self, steps: Sequence[Step], earlier: Mapping[Node, _Summary]) -> _Summary | None:
        """Join the summaries behind these steps, in the order in which `walk_back` would meet their clues."""
        found = [(self._clue(*step), 0) for step in steps]
        logic_from: dict[Node, set[str]] = {}
        for edge, filtering in steps:
            if not self._is_passed(edge.source):
                behind = _Summary({}, {edge.source: set()})
            elif edge.source in earlier:
                behind = earlier[edge.source]
            else:
                return None
            for clue, distance in behind.distances.items():
                found.append((Clue(clue.source, filtering) if filtering else clue, distance + 1))
            if not filtering:
                said = self._logic.of_hop(edge)
                for source, texts in behind.logic_from.items():
                    logic_from.setdefault(source, set()).update(texts, said)
        distances: dict[Clue, int] = {}
        for clue, distance in sorted(found, key=itemgetter(1)):
            distances.setdefault(clue, distance)
        return _Summary(distances, logic_from)


def _sources(steps: list[Step], through: Callable[[Node], bool]) -> list[tuple[Node, bool]]:
    return [(edge.source, filtering) for edge, filtering in steps if through(edge.source)]
