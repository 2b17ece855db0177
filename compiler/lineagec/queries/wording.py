"""The logic of each hop in its author's own tokens, which no new version of a parser changes."""

import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import Protocol, TypeAlias

from lineagec.diagnostics.sources import Passage, SourceFile, SourceMap, Surrounding, Tie
from lineagec.model.details import Details, Rendered
from lineagec.model.graph import Edge, Graph, Node
from lineagec.model.origin import Origin
from lineagec.model.template import FILTER_TYPES, EdgeType
from lineagec.queries.logic import Logic, logic_in
from lineagec.queries.walk import breadth_first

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
        self._files_at = cache(self._find_files)
        self._code_behind = cache(self._find_code_behind)
        self._conditions_at = cache(self._find_conditions)

    def conditions(self, edge: Edge) -> list[Passage]:
        """Return the conditions in SQL by which a filter edge chooses rows."""
        flows = self._stating(edge.source, edge.target, is_filter=True) if edge.type in FILTER_TYPES else ()
        found = (self._conditions_at(edge.source.name, place) for place in _places(flows))
        return list(dict.fromkeys(passage for passages in found for passage in passages))

    def of(self, item: Edge | Node) -> list[tuple[Tokens, ...]]:
        """Return an edge's wording, or a node's: what it declares, and what computes it from no column."""
        conditions = self.conditions(item) if isinstance(item, Edge) else ()
        return sorted(self._tokens(item) | {(passage.tokens,) for passage in conditions})

    def files(self, item: Edge | Node) -> set[SourceFile]:
        """Return the files of SQL that its wording is taken from. This is far cheaper than the wording."""
        return set().union(*map(self._files_at, _places_of(*self._texts_and_flows(item))))

    def passages(self, item: Edge | Node) -> list[Passage]:
        """Return the expressions and the surrounding code that its wording covers."""
        texts, flows = self._texts_and_flows(item)
        expressions = filter(None, map(self._expression_at, _places_of(texts, ())))
        around = (each for place in _places_of(texts, flows) for each in self._surroundings_at(place))
        code = (
            passage for each in {each.digest: each for each in around}.values() for passage in each.passages
        )
        return [*expressions, *code]

    def _texts_and_flows(self, item: Edge | Node) -> tuple[list[str], Sequence[StatedFlow]]:
        """The graph keeps one of several texts that read alike, though each may stand for other SQL."""
        if isinstance(item, Edge):
            texts = self.logic.of_hop(item)
            flows = self._stating(item.source, item.target, is_filter=item.type in FILTER_TYPES)
        else:
            texts = self.logic.of_node(item)
            flows = self._stating(None, item, is_filter=False)
        return [*texts, *(text for flow in flows for text in logic_in(flow.details))], flows

    def _stating(self, source: Node | None, target: Node, *, is_filter: bool) -> Sequence[StatedFlow]:
        column = self.written_by.get(target)
        return self._flows.get((source, column or target, column and target.parent, is_filter), ())

    def _tokens(self, item: Edge | Node) -> set[tuple[Tokens, ...]]:
        texts, flows = self._texts_and_flows(item)
        places = _places_of(texts, flows)
        around = {((each.digest,),) for place in places for each in self._surroundings_at(place)}
        return ({tuple(dict.fromkeys(self._expressions(text))) for text in texts} | around) - {((),)}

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

    def _find_surroundings(self, origin: Origin) -> Sequence[Surrounding]:
        sql = self._sources.file_of(origin).sql
        return [*sql.surroundings_at(origin), *self._code_behind(sql.ties_at(origin))] if sql else ()

    def _find_files(self, origin: Origin) -> set[SourceFile]:
        if not (file := self._sources.file_of(origin)).sql:
            return set()
        tied = self._code_behind(file.sql.ties_at(origin))
        return {file, *(self._sources.file_of(each.passages[0].start) for each in tied)}

    def _find_code_behind(self, ties: frozenset[Tie]) -> list[Surrounding]:
        """Return the calls and packages. A call that passes variables brings its own surroundings along."""
        found: list[Surrounding] = []

        def follow(tie: Tie) -> Iterator[Tie]:
            for code, place in self._tied_code.get(tie, ()):
                found.append(code)
                if place is not None and (sql := self._sources.file_of(place).sql):
                    found.extend(sql.surroundings_at(place))
                    yield from sorted(sql.ties_at(place))

        deque(breadth_first(sorted(ties), follow), maxlen=0)
        return found

    @cached_property
    def _tied_code(self) -> dict[Tie, list[tuple[Surrounding, Origin | None]]]:
        found: dict[Tie, list[tuple[Surrounding, Origin | None]]] = {}
        for sql in filter(None, (file.sql for file in self._sources.files)):
            for tie, code in sql.tied_code().items():
                found.setdefault(tie, []).extend(code)
        return found


def _places_of(texts: Iterable[str], flows: Iterable[StatedFlow]) -> Collection[Origin]:
    parts = (part for text in texts if isinstance(text, Rendered) for part in text.parts)
    return dict.fromkeys([*_places(flows), *(part for part in parts if not isinstance(part, str))])


def _places(flows: Iterable[StatedFlow]) -> Iterator[Origin]:
    return (place for flow in flows for place in (flow.origin, *flow.earlier))
