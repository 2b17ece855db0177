"""The logic of each hop in its author's own tokens, which no new version of a parser changes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Protocol, TypeAlias

from lineagec.diagnostics.sources import Passage, SourceMap
from lineagec.model.details import Details, Rendered
from lineagec.model.graph import Edge, Graph, Node
from lineagec.model.origin import Origin
from lineagec.model.template import FILTER_TYPES, EdgeType
from lineagec.queries.logic import Logic, logic_in

_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|\w+|\S""")

Tokens: TypeAlias = tuple[str, ...]


class StatedFlow(Protocol):
    """One place where an input says that a column feeds or filters another. An edge merges them all."""

    @property
    def source(self) -> Node | None: ...
    @property
    def target(self) -> Node: ...
    @property
    def type(self) -> EdgeType: ...
    @property
    def details(self) -> Details: ...
    @property
    def origin(self) -> Origin: ...
    @property
    def job(self) -> Node | None: ...
    @property
    def earlier(self) -> Sequence[Origin]: ...


class Wording:
    def __init__(self, graph: Graph, sources: SourceMap, flows: Iterable[StatedFlow]) -> None:
        self.logic, self._sources = Logic(graph), sources
        self.written_by = {
            edge.source: edge.target
            for edge in graph.edges
            if edge.flow.job and edge.flow.job is edge.source.parent
        }
        """The column that each leaf of a job writes, if `via` made the leaf."""
        self._flows: dict[tuple[Node | None, Node, Node | None, bool], list[StatedFlow]] = {}
        for flow in flows:
            key = flow.source, flow.target, flow.job, flow.type in FILTER_TYPES
            self._flows.setdefault(key, []).append(flow)
        self._expression_at = cache(self._find_expression)
        self._surroundings_at = cache(self._find_surroundings)
        self._conditions_at = cache(self._find_conditions)

    def conditions(self, edge: Edge) -> list[Passage]:
        """Return the conditions in SQL by which a filter edge chooses rows."""
        flows = self._stating(edge.source, edge.target, is_filter=True) if edge.type in FILTER_TYPES else ()
        found = (self._conditions_at(edge.source.name, place) for place in _places(flows))
        return list(dict.fromkeys(passage for passages in found for passage in passages))

    def of_edge(self, edge: Edge) -> list[tuple[Tokens, ...]]:
        flows = self._stating(edge.source, edge.target, is_filter=edge.type in FILTER_TYPES)
        conditions = {(passage.tokens,) for passage in self.conditions(edge)}
        return sorted(self._tokens(self.logic.of_hop(edge), flows) | conditions)

    def of_node(self, node: Node) -> list[tuple[Tokens, ...]]:
        """Return what the node declares, and what computes it from no column."""
        texts = [*self.logic.generating(node), *self.logic.declared(node)]
        return sorted(self._tokens(texts, self._stating(None, node, is_filter=False)))

    def _stating(self, source: Node | None, target: Node, *, is_filter: bool) -> Sequence[StatedFlow]:
        column = self.written_by.get(target)
        return self._flows.get((source, column or target, column and target.parent, is_filter), ())

    def _tokens(self, texts: Iterable[str], flows: Sequence[StatedFlow]) -> set[tuple[Tokens, ...]]:
        """The graph keeps one of several texts that read alike, though each may stand for other SQL."""
        every = [*texts, *(text for flow in flows for text in logic_in(flow.details))]
        parts = (part for text in every if isinstance(text, Rendered) for part in text.parts)
        places = {*_places(flows), *(part for part in parts if not isinstance(part, str))}
        around = {((digest,),) for place in places for digest in self._surroundings_at(place)}
        return ({tuple(dict.fromkeys(self._expressions(text))) for text in every} | around) - {((),)}

    def _expressions(self, logic: str) -> Iterator[Tokens]:
        """Yield the tokens of the logic or, if a reader wrote it, of each expression that it stands for."""
        for part in logic.parts if isinstance(logic, Rendered) else [logic]:
            found = part if isinstance(part, str) else self._expression_at(part) or logic
            yield tuple(_TOKEN.findall(found)) if isinstance(found, str) else found.tokens

    def _find_expression(self, origin: Origin) -> Passage | None:
        sql = self._sources.file_of(origin).sql
        return sql.expression_at(origin) if sql else None

    def _find_conditions(self, name: str, origin: Origin) -> Sequence[Passage]:
        sql = self._sources.file_of(origin).sql
        return sql.conditions_on(name, origin) if sql else ()

    def _find_surroundings(self, origin: Origin) -> Sequence[str]:
        sql = self._sources.file_of(origin).sql
        return sql.surroundings_at(origin) if sql else ()


def _places(flows: Iterable[StatedFlow]) -> Iterator[Origin]:
    return (place for flow in flows for place in (flow.origin, *flow.earlier))
