"""A column's fingerprint: a digest of all the lineage upstream of it. docs/audits.md has the method.

Users store fingerprints, so whatever changes a digest here makes every approval lapse.
"""

import json
from functools import cache
from hashlib import sha256
from typing import NamedTuple, TypeAlias

from lineagec.model.graph import Edge, Node
from lineagec.model.paths import Substituted, without_variables
from lineagec.model.template import FILTER_TYPES
from lineagec.queries.gaps import Gaps
from lineagec.queries.ordering import cycles_needs_first
from lineagec.queries.walk import breadth_first, relatives
from lineagec.queries.wording import Wording

_DIGITS = 32


class _Inflow(NamedTuple):
    """What is said of this very node. A column's lineage is its own inflow and that of what holds it."""

    node: Node


_Vertex: TypeAlias = Node | _Inflow


class Fingerprints:
    """Each part of the graph is digested once, however many columns it is upstream of."""

    def __init__(self, wording: Wording, gaps: Gaps) -> None:
        self.wording, self.gaps = wording, gaps
        self._digests: dict[_Vertex, str] = {}
        self._identity = cache(self._path_as_written)

    def of(self, column: Node) -> str:
        needs: dict[_Vertex, list[_Vertex]] = {}
        starts: list[_Vertex] = [column]
        for vertex in breadth_first(starts, needs.__getitem__, lambda each: each not in self._digests):
            needs[vertex] = self._needs(vertex)
        # All in a cycle are upstream of each other, so they share one digest, whichever is asked for first.
        for cycle in cycles_needs_first(needs):
            before = {self._digests.get(need, "") for each in cycle for need in needs[each]} - {""}
            digest = _digest([sorted(_digest(self._facts(each)) for each in cycle), sorted(before)])
            self._digests.update(dict.fromkeys(cycle, digest))
        return _digest([self._identity(column), self._digests[column]])[:_DIGITS]

    def _needs(self, vertex: _Vertex) -> list[_Vertex]:
        if isinstance(vertex, _Inflow):
            return [edge.source for edge in self.gaps.edges.into(vertex.node)]
        return [_Inflow(node) for node in relatives(vertex) if self._has_inflow(node)]

    def _has_inflow(self, node: Node) -> bool:
        gaps, logic = self.gaps, self.wording.logic
        return bool(
            gaps.edges.into(node) or node.generated or logic.declared(node) or gaps.unread_about(node)
        )

    def _facts(self, vertex: _Vertex) -> object:
        if isinstance(vertex, Node):
            return ["node", self._identity(vertex), vertex.leaf, self.gaps.is_unfed(vertex)]
        node = vertex.node
        return [
            "inflow",
            self._identity(node),
            sorted(_digest(self._facts_of_edge(edge)) for edge in self.gaps.edges.into(node)),
            node.generated,
            self.wording.of(node),
            sorted({each.tokens for each in self.gaps.unread_about(node)}),
        ]

    def _facts_of_edge(self, edge: Edge) -> object:
        return [self._identity(edge.source), edge.type in FILTER_TYPES, self.wording.of(edge)]

    def _path_as_written(self, node: Node) -> str:
        """The name of a leaf that `via` makes depends on the job's other tables, so its column names it."""
        above, written_by = self._identity(node.parent) if node.parent else "", self.wording.written_by
        if (column := written_by.get(node)) and column not in written_by:
            return _digest([above, "writes", self._identity(column)])
        name = node.name.written if isinstance(node.name, Substituted) else without_variables(node.name)
        return _digest([above, name, node.type if node.namesakes else None])


def _digest(value: object) -> str:
    return sha256(json.dumps(value, separators=(",", ":")).encode()).hexdigest()
