"""Column edges back to the macroedges that expand to exactly them."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from lineagec.importing.imported import Imported
from lineagec.importing.naming import ColumnNamer, Namer, representable
from lineagec.lowering.flows.tables import WideTables
from lineagec.macroedges.matching import DEFAULT_MATCH, Strategy
from lineagec.macroedges.strategies import match_by_name
from lineagec.model.details import NO_DETAILS, Details, Field
from lineagec.model.graph import Node
from lineagec.model.paths import format_segment
from lineagec.model.template import EdgeType
from lineagec.rules.edges import edges_against_the_rules
from lineagec.syntax.document import ColumnEntry, FlowDeclaration, FlowOptions, Text

_FLOW_FIELDS = (Field.DESCRIPTION, Field.LOGIC)
_BY_NAME_UNLESS_SAID = (EdgeType.DIRECT, EdgeType.FILTER, EdgeType.MAPS_TO)


class _Feed(NamedTuple):
    sources: list[Node]
    details: Details


class _Group(NamedTuple):
    """What the edges of one flow must have in common."""

    job: Node | None
    external: bool = False
    unchecked: bool = False


_Incoming = dict[Node, dict[Hashable, _Feed]]
"""For each target, its sources, grouped by what their edges say."""


def fold(imported: Imported, namer: Namer) -> Iterator[tuple[Node, FlowDeclaration]]:
    """Yield each flow, with the job that it runs through or else the table that it writes."""
    graph, leaves = imported.graph, imported.job_leaves
    against_the_rules = edges_against_the_rules(edge for edge in imported.edges if edge.flow.unchecked)
    groups: dict[_Group, dict[Node, dict[EdgeType, _Incoming]]] = {_Group(job): {} for job in imported.jobs}

    def feeds_of(group: _Group, column: Node, kind: EdgeType) -> dict[Hashable, _Feed]:
        return (
            groups.setdefault(group, {})
            .setdefault(column.table, {})
            .setdefault(kind, {})
            .setdefault(column, {})
        )

    keys: dict[int, Hashable] = {}  # All the edges into a leaf of a job may share one long list of logic.
    for edge in imported.edges:
        job = edge.flow.job
        if not job or edge.target in leaves:
            details = graph.via_details.get(edge, NO_DETAILS) if job else edge.details
            group = _Group(job, edge.external, edge in against_the_rules)
            feeds = feeds_of(group, leaves[edge.target] if job else edge.target, edge.type)
            if id(details) not in keys:
                keys[id(details)] = _sameness(details)
            if (key := keys[id(details)]) not in feeds:
                feeds[key] = _Feed([], details)
            feeds[key].sources.append(edge.source)
    for column, flow, origin, details in graph.generations:
        if imported.is_in_input(origin):
            feeds_of(_Group(flow.job), column, EdgeType.DIRECT)["generated"] = _Feed([], details)
    wide_tables = WideTables()
    for group, tables in groups.items():
        for table, by_type in tables.items():
            flows = _TableFolder(table, by_type, group, namer, wide_tables).flows()
            yield from ((group.job or table, flow) for flow in flows)


def _sameness(details: Details) -> Hashable:
    """Return a key that is equal for details which say the same, wherever they were found."""
    return frozenset((key, fact.values) for key, fact in details.items()) if details else None


class _TableFolder:
    def __init__(
        self,
        table: Node,
        by_type: dict[EdgeType, _Incoming],
        group: _Group,
        namer: Namer,
        wide_tables: WideTables,
    ) -> None:
        self._table, self._by_type, self._namer = table, by_type, namer
        self._group, self._wide_tables = group, wide_tables
        self._via = Text(namer.reference(group.job)) if group.job else None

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
            options._replace(
                via=self._via,
                external=self._group.external,
                unchecked=options.unchecked or self._group.unchecked,
                details=representable(options.details, _FLOW_FIELDS),
            ),
        )

    def _whole(self, kind: EdgeType, incoming: _Incoming) -> Iterator[FlowDeclaration]:
        """Take out the edges that have an end which is not a column, and yield their flows."""
        for target, feeds in incoming.items():
            for key, (sources, details) in list(feeds.items()):
                if whole := [source for source in sources if not source.leaf or not target.leaf]:
                    options = FlowOptions(kind, Strategy.WHOLE, details=details)
                    if others := [source for source in whole if source is not target]:
                        yield self._flow(others, [target], options)
                    if len(others) < len(whole):
                        yield self._flow([target], [target], options._replace(unchecked=True))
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
            f.sources and _sameness(f.details) == _sameness(first) for f in feeds.values()
        )
        common = first if alike and not filters else NO_DETAILS
        plain = {
            column: feed.sources[0]
            for column, feed in feeds.items()
            if len(feed.sources) == 1 and (common or not feed.details)
        }
        strategy, implied, excepted = self._best_strategy(tables, plain, feeds)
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

    def _best_strategy(
        self, tables: Sequence[Node], plain: Mapping[Node, Node], feeds: Mapping[Node, _Feed]
    ) -> tuple[Strategy, set[Node], list[str]]:
        """Return the strategy, the targets that it feeds rightly, and the names that it must be kept from."""
        if self._table in tables:
            return Strategy.NONE, set(), []
        sources = self._wide_tables.columns_like(tables, [self._table])
        targets = self._wide_tables.columns_like([self._table], tables)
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
        if len(implied) < len(plain) and _are_in_order(tables, self._table, plain):
            return Strategy.ORDER, set(plain), []
        if len(implied) > len(excepted):
            return Strategy.NAME, implied, list(excepted)
        return Strategy.NONE, set(), []

    def _take_filters(self, written: Sequence[Node]) -> list[Node]:
        """Take out and return the columns that have a plain FILTER edge to every one of these."""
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


def _are_in_order(tables: Sequence[Node], target: Node, plain: Mapping[Node, Node]) -> bool:
    """Return True if the first column feeds the first, and so on, with none left over on either side."""
    sources, targets = (
        (child for table in side for child in table.children.values() if child.leaf)
        for side in (tables, [target])
    )
    pairs = zip_longest(sources, targets)
    return len(plain) > 1 and all(
        column and source and plain.get(column) is source for source, column in pairs
    )


def _take_one_feed_each(incoming: _Incoming) -> dict[Node, _Feed]:
    """A key of `columns` is a name alone, so a column that has a namesake is left for a flow of its own."""
    return {
        column: feeds.pop(next(iter(feeds)))
        for column, feeds in incoming.items()
        if feeds and not column.namesakes
    }
