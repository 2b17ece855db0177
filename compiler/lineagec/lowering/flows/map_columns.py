"""Applying a flow's strategy, `columns` and `filter` to one target."""

from collections.abc import Sequence

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.wording import counted, listing
from lineagec.lowering.flows.column_names import resolve_feeds, resolve_filters
from lineagec.lowering.flows.expansion import Feed, Pairing, Pairs, columns_of
from lineagec.lowering.flows.pair_tables import same_nodes
from lineagec.lowering.flows.scope import FlowScope
from lineagec.macroedges.matching import DEFAULT_MATCH, Matching, Strategy
from lineagec.macroedges.strategies import (
    copied_names,
    match_by_name,
    match_by_order,
    match_copies,
    match_wisely,
)
from lineagec.model.details import Field, only
from lineagec.model.graph import Node


def map_columns(scope: FlowScope, sources: Sequence[Node], target: Node) -> Pairing:
    options = scope.options
    if scope.strategy is Strategy.COPY and not target.leaf:
        _make_missing(scope, _left_to_strategy(scope, columns_of(sources)), target)
    feeds = resolve_feeds(scope, sources, target) if options.columns else ()
    filters = resolve_filters(scope, sources) if options.filters else ()
    pairing = Pairing(sources, target, feeds=feeds, filters=filters)
    if scope.strategy is Strategy.NONE:
        return pairing
    if scope.strategy is Strategy.WHOLE:
        others = [source for source in sources if source is not target]
        return pairing._replace(pairs=Pairs(others, [target] * len(others)))

    mapped = _apply_strategy(scope, pairing)
    if _lacks_map(scope) and mapped.pairs:
        names = [column.name for _, column in mapped.pairs]
        message = (
            f"this flow has `columns` and no `map`, and matching by name would also feed {listing(names)}"
        )
        scope.fail(Code.MISSING_MAP, message, "write `map: name` to have those edges, or `map: none` not to")
        return pairing
    return mapped


def _lacks_map(scope: FlowScope) -> bool:
    return bool(scope.options.columns) and scope.options.strategy is None


def _left_to_strategy(scope: FlowScope, columns: list[Node], *, of_target: bool = False) -> list[Node]:
    options = scope.options
    if not options.excepted and not options.columns:
        return columns
    alone = {name.text for name in options.excepted}
    if of_target:
        alone.update(entry.target.text for entry in options.columns)
    return [column for column in columns if column.name not in alone]


def _candidates(scope: FlowScope, tables: Sequence[Node], others: Sequence[Node]) -> list[Node]:
    """Return the columns of one side that the strategy may join to the other."""
    if scope.strategy is Strategy.NAME and scope.options.match == DEFAULT_MATCH:
        return scope.builder.wide_tables.columns_like(tables, others)
    return columns_of(tables)


def _apply_strategy(scope: FlowScope, pairing: Pairing) -> Pairing:
    named, target = pairing.sources, pairing.target
    targets = _left_to_strategy(scope, _candidates(scope, [target], named), of_target=True)
    leaves: list[Node] = []
    if target.leaf:  # Leaves on both sides are joined whatever their names.
        if targets:
            leaves = _left_to_strategy(scope, [each for each in named if each.leaf and each is not target])
        named = [source for source in named if not source.leaf]
        if not named:
            return pairing._replace(pairs=Pairs(leaves, targets * len(leaves)))

    columns = _candidates(scope, named, [target])
    sources = _left_to_strategy(scope, list(dict.fromkeys(columns)) if len(named) > 1 else columns)
    if scope.strategy is Strategy.ORDER:
        sources = [source for source in sources if source is not target and source.parent is not target]
    matching = _match(scope, sources, targets, pairing)
    # Where `map` is missing, that is the mistake: with `map: none` nothing would be ambiguous.
    if matching.ambiguous and not (_lacks_map(scope) and (leaves or matching.pairs)):
        hint = "for a join, say which in `columns`; a union is two flows"
        scope.fail_ambiguous(matching.ambiguous, sources, targets, hint)
    pairs = Pairs(
        leaves + [sources[source] for source, _ in matching.pairs],
        targets * len(leaves) + [targets[column] for _, column in matching.pairs],
    )
    crossed = pairing.crossed
    if matching.crossed[0]:
        crossed = [sources[i] for i in matching.crossed[0]], [targets[i] for i in matching.crossed[1]]
    return Pairing(pairing.sources, target, pairs, crossed, pairing.feeds, pairing.filters)


def _match(scope: FlowScope, sources: list[Node], targets: list[Node], pairing: Pairing) -> Matching:
    source_names, target_names = [node.name for node in sources], [node.name for node in targets]
    match = scope.options.match
    if scope.strategy is Strategy.ORDER:
        _report_unequal_counts(scope, sources, targets, pairing.target)
        return match_by_order(source_names, target_names)
    barred = same_nodes(sources, targets)
    if scope.strategy is Strategy.COPY:
        return match_copies(source_names, target_names, match, barred)
    if scope.strategy is Strategy.WISE:
        return match_wisely(source_names, target_names, match, barred, _used(sources, pairing.feeds))
    return match_by_name(source_names, target_names, match, barred)


def _used(sources: Sequence[Node], feeds: Sequence[Feed]) -> set[int]:
    used = {source for feed in feeds for source in feed.sources}
    return {position for position, source in enumerate(sources) if source in used}


def _report_unequal_counts(scope: FlowScope, sources: list[Node], targets: list[Node], target: Node) -> None:
    if sources and targets and len(sources) != len(targets):
        left = listing([node.name for node in sources[len(targets) :] + targets[len(sources) :]])
        message = f"{counted(len(sources), 'source column')} against {len(targets):,} of `{target.path}`"
        hint = f"this leaves out {left}; list in `except` what has no partner"
        scope.builder.problems.add(
            Code.ORDER_MISMATCH, scope.origin, f"`map: order` sets {message}", hint=hint
        )


def _make_missing(scope: FlowScope, sources: list[Node], target: Node) -> None:
    builder, options = scope.builder, scope.options
    if not builder.has_room_below(len(target.ancestry()), scope.origin):
        return
    entries = {entry.target.text: entry.target.origin for entry in options.columns}
    excepted = {name.text for name in options.excepted} - entries.keys()
    copies = dict(zip(copied_names([source.name for source in sources], options.match), sources, strict=True))
    scope.withheld.update(excepted.intersection(copies))
    names = [name for name in {**copies, **entries} if name not in target.children and name not in excepted]
    builder.count_nodes(len(names), scope.origin)
    target.add_leaves(names, [entries.get(name, scope.origin) for name in names])
    for name in names:
        # A column that `columns` computes need not have the data type of the source that shares its name.
        if name not in entries:
            target.children[name].details = only(copies[name].details, Field.DATATYPE)
