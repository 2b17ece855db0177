"""Column edges back to the macroedges that expand to exactly them."""

from collections.abc import Container, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from lineagec.importing.facts import representable, sameness
from lineagec.importing.naming import ColumnNamer, Namer
from lineagec.inputs.draft import Draft, Lineage
from lineagec.lowering.flows.expansion import columns_of
from lineagec.macroedges.matching import DEFAULT_MATCH, Strategy
from lineagec.macroedges.strategies import match_by_name
from lineagec.model.details import NO_DETAILS, Details, Field, accumulated
from lineagec.model.graph import Node
from lineagec.model.paths import format_segment
from lineagec.model.template import EdgeType
from lineagec.syntax.document import ColumnEntry, FlowDeclaration, FlowOptions, Text

_FLOW_FIELDS = (Field.DESCRIPTION, Field.LOGIC)
_BY_NAME_UNLESS_SAID = (EdgeType.DIRECT, EdgeType.FILTER, EdgeType.MAPS_TO)


class _Feed(NamedTuple):
    sources: list[Node]
    details: Details


_Incoming = dict[Node, dict[Hashable, _Feed]]
"""For each target, its sources, grouped by what their edges say."""


def fold(lineage: Lineage, job: Node | None, namer: Namer) -> Iterator[tuple[Node, FlowDeclaration]]:
    """Each flow, with the table that it writes. Only `unrepresentable_loops` are left out."""
    if job and (looped := _looped(lineage)):
        lineage, halves = _split_at_job(lineage, job, looped)
        yield from fold(halves, None, namer)
    tables: dict[Node, dict[EdgeType, _Incoming]] = {}
    for (source, target, kind), details in lineage.edges.items():
        if source is target and not target.leaf:
            continue
        feeds = tables.setdefault(target.table, {}).setdefault(kind, {}).setdefault(target, {})
        if (key := sameness(details)) not in feeds:
            feeds[key] = _Feed([], details)
        feeds[key].sources.append(source)
    for column, details in lineage.generated.items():
        direct = tables.setdefault(column.table, {}).setdefault(EdgeType.DIRECT, {})
        direct.setdefault(column, {})["generated"] = _Feed([], details)
    for table, by_type in tables.items():
        yield from ((table, flow) for flow in _TableFolder(table, by_type, job, namer).flows())


def unrepresentable_loops(draft: Draft) -> list[Node]:
    """The nodes, other than columns, that feed themselves with no job between."""
    return list(_looped(draft.lineage.get(None, Lineage())))


def _looped(lineage: Lineage) -> dict[Node, None]:
    return {target: None for source, target, _ in lineage.edges if source is target and not target.leaf}


def _split_at_job(lineage: Lineage, job: Node, looped: Container[Node]) -> tuple[Lineage, Lineage]:
    """No flow joins a table to itself, even through a job, so each half of the way to it is a flow."""
    rest, halves = Lineage(generated=lineage.generated), Lineage()
    for (source, target, kind), details in lineage.edges.items():
        if target in looped:
            inward = source, job, kind
            halves.edges[inward] = accumulated(halves.edges.get(inward, NO_DETAILS), details)
            halves.edges[job, target, EdgeType.DIRECT] = NO_DETAILS
        else:
            rest.edges[source, target, kind] = details
    return rest, halves


class _TableFolder:
    def __init__(
        self, table: Node, by_type: dict[EdgeType, _Incoming], job: Node | None, namer: Namer
    ) -> None:
        self._table, self._by_type, self._namer = table, by_type, namer
        self._via = Text(namer.reference(job)) if job else None

    def flows(self) -> Iterator[FlowDeclaration]:
        for kind in EdgeType:  # DIRECT is first, and takes the FILTER edges that `filter` can say.
            incoming = self._by_type.get(kind, {})
            yield from self._whole(kind, incoming)
            if kind is not EdgeType.FILTER and not self._table.leaf:
                while feeds := _take_one_feed_each(incoming):
                    yield self._table_flow(kind, feeds)
            yield from self._leaf_to_leaf(kind, incoming)

    def _flow(
        self, sources: Sequence[Node], targets: Sequence[Node], options: FlowOptions
    ) -> FlowDeclaration:
        ends = [[Text(self._namer.reference(node)) for node in side] for side in (sources, targets)]
        return FlowDeclaration(
            0,
            ends[0],
            ends[1],
            options._replace(via=self._via, details=representable(options.details, _FLOW_FIELDS)),
        )

    def _whole(self, kind: EdgeType, incoming: _Incoming) -> Iterator[FlowDeclaration]:
        """Takes the edges that have an end which is not a column."""
        for target, feeds in incoming.items():
            for key, (sources, details) in list(feeds.items()):
                if whole := [source for source in sources if not source.leaf or not target.leaf]:
                    yield self._flow(whole, [target], FlowOptions(kind, Strategy.WHOLE, details=details))
                    sources[:] = [source for source in sources if source.leaf and target.leaf]
                    if not sources:
                        del feeds[key]

    def _leaf_to_leaf(self, kind: EdgeType, incoming: _Incoming) -> Iterator[FlowDeclaration]:
        """Leaves on both sides are joined each to each, so targets with the same sources share a flow."""
        shared: dict[Hashable, tuple[list[Node], list[Node], Details]] = {}
        for target, feeds in incoming.items():
            for key, (sources, details) in feeds.items():
                if others := [source for source in sources if source is not target]:
                    shared.setdefault((key, frozenset(others)), (others, [], details))[1].append(target)
                if len(others) < len(sources) or not sources:  # Only `columns` can say these two.
                    itself = [Text(format_segment(target.name))] if sources else []
                    entry = ColumnEntry(Text(target.name), itself, representable(details, [Field.LOGIC]))
                    yield self._flow([target], [target], FlowOptions(kind, Strategy.NONE, columns=[entry]))
        for sources, targets, details in shared.values():
            strategy = None if kind in _BY_NAME_UNLESS_SAID else Strategy.NAME
            yield self._flow(sources, targets, FlowOptions(kind, strategy, details=details))

    def _table_flow(self, kind: EdgeType, feeds: Mapping[Node, _Feed]) -> FlowDeclaration:
        filters = self._take_filters(list(feeds)) if kind is EdgeType.DIRECT else []
        read = [source for feed in feeds.values() for source in feed.sources] or filters or list(feeds)
        # In `from`, a table that is itself a column would stand for that column.
        tables = [table for table in dict.fromkeys(each.table for each in read) if not table.leaf]
        tables = tables or [self._table]
        first = next(iter(feeds.values())).details
        alike = len(feeds) > 1 and all(
            f.sources and sameness(f.details) == sameness(first) for f in feeds.values()
        )
        common = first if alike and not filters else NO_DETAILS
        plain = {
            column: feed.sources[0]
            for column, feed in feeds.items()
            if len(feed.sources) == 1 and (common or not feed.details)
        }
        strategy, implied, excepted = _best_strategy(columns_of(tables), self._table.leaves(), plain, feeds)
        name = ColumnNamer(self._namer, tables)
        entries = [
            ColumnEntry(
                Text(column.name),
                [Text(name(each)) for each in sources],
                representable({} if common else details, [Field.LOGIC]),
            )
            for column, (sources, details) in feeds.items()
            if column not in implied
        ]
        is_default = strategy is Strategy.NAME and not entries and kind in _BY_NAME_UNLESS_SAID
        options = FlowOptions(
            kind,
            None if is_default else strategy,
            excepted=[Text(each) for each in excepted],
            columns=entries,
            filters=[Text(name(column)) for column in filters],
            details=common,
        )
        return self._flow(tables, [self._table], options)

    def _take_filters(self, written: Sequence[Node]) -> list[Node]:
        """The columns that have a plain FILTER edge to every one of these."""
        incoming = self._by_type.get(EdgeType.FILTER, {})
        feeds = [feed for column in written if (feed := incoming.get(column, {}).get(None))]
        if len(feeds) < len(written):
            return []
        common = set(feeds[0].sources).intersection(*(feed.sources for feed in feeds))
        filters = [source for source in feeds[0].sources if source in common and source.leaf]
        for column, feed in zip(written, feeds, strict=True):
            feed.sources[:] = [source for source in feed.sources if source not in common or not source.leaf]
            if not feed.sources:
                del incoming[column][None]
        return filters


def _take_one_feed_each(incoming: _Incoming) -> dict[Node, _Feed]:
    """A key of `columns` is a name alone, so a column that has a namesake is left for a flow of its own."""
    return {
        column: feeds.pop(next(iter(feeds)))
        for column, feeds in incoming.items()
        if feeds and not column.namesakes
    }


def _best_strategy(
    sources: Sequence[Node], targets: Sequence[Node], plain: Mapping[Node, Node], feeds: Mapping[Node, _Feed]
) -> tuple[Strategy, set[Node], list[str]]:
    """The strategy, the targets that it feeds rightly, and the names that it must be kept from."""
    if set(sources).isdisjoint(targets):
        matching = match_by_name(
            [node.name for node in sources], [node.name for node in targets], DEFAULT_MATCH
        )
        matched = {targets[target]: sources[source] for source, target in matching.pairs}
        excepted = dict.fromkeys(
            column.name
            for column in [*matched, *(targets[i] for i in matching.ambiguous)]
            if column not in feeds
        )
        implied = {
            column
            for column, source in plain.items()
            if matched.get(column) is source and source.name not in excepted
        }
        in_order = len(sources) == len(targets) > 1 and all(
            plain.get(t) is s for s, t in zip(sources, targets, strict=True)
        )
        if in_order and len(implied) < len(targets):
            return Strategy.ORDER, set(targets), []
        if len(implied) > len(excepted):
            return Strategy.NAME, implied, list(excepted)
    return Strategy.NONE, set(), []
