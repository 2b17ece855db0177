"""The project's edges while they are made. An edge is (source, target, type), and is kept once."""

from collections.abc import Iterable, Iterator

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Note
from lineagec.lowering.builder import Builder
from lineagec.model.details import NO_DETAILS, Details, describe_key, disagreements, overridden
from lineagec.model.graph import Edge, Node
from lineagec.model.span import Span
from lineagec.model.template import EdgeType


class EdgeSet:
    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._edges: list[Edge] = []
        # Most columns have one source, so a key of all three parts would mostly be memory wasted.
        self._first_into: dict[EdgeType, dict[Node, Edge]] = {kind: {} for kind in EdgeType}
        self._others: dict[tuple[Node, Node, EdgeType], Edge] = {}

    def add(
        self,
        pairs: Iterable[tuple[Node, Node]],
        kind: EdgeType,
        flow: Span,
        span: Span,
        details: Details = NO_DETAILS,
        *,
        may_repeat: bool = False,
    ) -> None:
        first_into, keep = self._first_into[kind], self._edges.append
        for source, target in pairs:
            edge = Edge(source, target, kind, flow, span, details)
            first = first_into.setdefault(target, edge)
            if first.source is not source:
                first = self._others.setdefault((source, target, kind), edge)
            if first is edge:
                keep(edge)
            else:
                self._merge(first, edge, may_repeat)

    def __iter__(self) -> Iterator[Edge]:
        return iter(self._edges)

    def _merge(self, first: Edge, again: Edge, may_repeat: bool) -> None:
        problems = self._builder.problems
        self._builder.graph.restated.setdefault(first, []).append(again.span)
        conflicts = disagreements(first.details, again.details)
        if conflicts:
            code, fault = (
                Code.CONFLICTING_DECLARATION,
                f"has different values for {describe_key(conflicts[0])}",
            )
        else:
            code, fault = Code.DUPLICATE_EDGE, "is stated twice"
        earlier, later = sorted((first, again), key=lambda edge: edge.span)
        if (conflicts or not may_repeat) and not problems.has(code, later.flow):
            message = f"the {first.type} edge from `{first.source.path}` to `{first.target.path}` {fault}"
            note = Note(earlier.span, "first stated here") if earlier.span != later.span else None
            problems.add(code, later.flow, message, note=note, once=True)
        first.details = overridden(again.details, first.details)
