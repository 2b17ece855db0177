"""The route by which a walk came to a node, in words."""

from lineagec.model.graph import Node
from lineagec.model.template import FILTER_TYPES
from lineagec.queries.walk import Hop

_MOST_HOPS = 10
"""A longer route is shown as its start and this many of its last hops."""


class Routes:
    def __init__(self) -> None:
        self._arrivals: dict[Node, Hop] = {}
        self._starts: dict[Node, Node] = {}

    def record(self, hop: Hop) -> None:
        if hop.first:
            self._arrivals[hop.node] = hop
            self._starts[hop.node] = self.start(hop)

    def start(self, hop: Hop) -> Node:
        return self._starts.get(hop.start, hop.start)

    def ending_in(self, last: Hop) -> str:
        hops = [last]
        while len(hops) < _MOST_HOPS and hops[-1].start in self._arrivals:
            hops.append(self._arrivals[hops[-1].start])
        words = [self.start(last).path]
        if hops[-1].start in self._arrivals:
            words.append("-> ...")
        for hop in reversed(hops):
            words += ["-filter->" if hop.edge.type in FILTER_TYPES else "->", hop.node.path]
        return " ".join(words)
