"""One flow to its Expansion."""

from collections.abc import Container, Sequence

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Note
from lineagec.diagnostics.wording import listing
from lineagec.lowering.builder import Builder
from lineagec.lowering.flows.column_names import (
    check_names_were_found,
    check_source_names,
    check_target_names,
)
from lineagec.lowering.flows.expansion import Expansion, OneEdge, Pairing, Pairs, columns_of
from lineagec.lowering.flows.map_columns import map_columns
from lineagec.lowering.flows.pair_tables import pair_tables
from lineagec.lowering.flows.scope import FlowScope
from lineagec.lowering.references import References
from lineagec.macroedges.matching import Strategy
from lineagec.model import limits
from lineagec.model.graph import Node
from lineagec.model.template import DIRECT_TYPES
from lineagec.model.tuples import maker_of
from lineagec.syntax.declarations import strategy_of
from lineagec.syntax.document import FlowDeclaration, FlowOptions, Text

_BY_NAME_ALONE = (FlowOptions(), FlowOptions(strategy=Strategy.NAME))
_expansion = maker_of(Expansion)


def expand_flow(
    builder: Builder, references: References, flow: FlowDeclaration, jobs: Container[Node]
) -> Expansion:
    _, sources, targets, options = flow
    if len(sources) == len(targets) == 1:
        source, target = references.resolve(sources[0]), references.resolve(targets[0])
        if source and target and (pairings := _plain_pairings(builder, source, target, options)):
            return _expansion((flow, pairings, None, ()))
        found = [source], [target]
    else:
        found = list(map(references.resolve, sources)), list(map(references.resolve, targets))
    return _expanded(FlowScope(builder, references, flow, jobs), flow, *found)


def _plain_pairings(
    builder: Builder, source: Node, target: Node, options: FlowOptions
) -> Sequence[Pairing] | None:
    """Most flows have nothing to choose and nothing to report. Return None for any other."""
    if source is target:
        return [Pairing.of_two(source, target)] if _allows_a_loop(options) else None
    if options not in _BY_NAME_ALONE:
        return None
    if source.leaf and target.leaf:
        return OneEdge(source, target)
    columns = list(target.children.values())
    if not 0 < len(columns) <= limits.EDGES_PER_TABLE_PAIR or builder.recovery.incomplete:
        return None
    # A namesake in the very same case wins over any rival.
    feeding = [
        namesake
        for column in columns
        if column.leaf
        and (namesake := source.children.get(column.name))
        and namesake.leaf
        and not namesake.namesakes
    ]
    return [Pairing([source], target, Pairs(feeding, columns))] if len(feeding) == len(columns) else None


def _allows_a_loop(options: FlowOptions) -> bool:
    names_more = options.via or options.columns or options.filters or options.excepted or options.damaged
    return options.unchecked and strategy_of(options) is Strategy.WHOLE and not names_more


def _expanded(
    scope: FlowScope,
    flow: FlowDeclaration,
    found_sources: list[Node | None],
    found_targets: list[Node | None],
) -> Expansion:
    options, references = flow.options, scope.references
    job = references.resolve(options.via) if options.via else None
    sources, targets = _distinct(found_sources), _distinct(found_targets)

    pairings: list[Pairing] = []
    scope.failed = options.damaged or not sources or None in found_sources
    if not scope.failed:
        pairings = [
            map_columns(scope, *pair) for target in targets for pair in pair_tables(scope, sources, target)
        ]
        if None in found_targets or not targets:
            scope.failed = True
            check_source_names(scope, sources)
        elif options.columns or options.excepted or options.excepted_tables:
            check_names_were_found(scope, pairings)
        pairings = _checked(scope, pairings, sources, targets)
    elif targets and None not in found_targets and not options.damaged:
        check_target_names(scope, targets)
    if None in found_targets:
        _excuse_intended_targets(scope, flow.targets)
    if options.via and job is None:
        scope.failed, pairings = True, []
    _record_failure(scope, sources, targets, job)
    return Expansion(flow, pairings, job, scope.left_over)


def _distinct(nodes: list[Node | None]) -> list[Node]:
    return [node for node in dict.fromkeys(nodes) if node is not None]


def _checked(
    scope: FlowScope, pairings: list[Pairing], sources: list[Node], targets: list[Node]
) -> list[Pairing]:
    counts = [pairing.edge_count() for pairing in pairings]
    if counts and (most := max(counts)) > limits.EDGES_PER_TABLE_PAIR:
        target, limit = pairings[counts.index(most)].target, limits.EDGES_PER_TABLE_PAIR
        message = f"this flow gives `{target.path}` {most:,} edges, and the limit is {limit:,}"
        scope.fail(Code.LIMIT_EXCEEDED, message)
        return []
    missed = [pairing.target for pairing in pairings if not pairing.pairs and not pairing.written()]
    if len(missed) == len(pairings):
        _report_empty(scope, sources, targets)
        return pairings
    if scope.left_over or len(sources) > 1:
        _report_left_over(scope, sources)
    if (missed or scope.starved) and not scope.failed:
        _report_missed(scope, [*missed, *scope.starved])
    return pairings


def _report_empty(scope: FlowScope, sources: list[Node], targets: list[Node]) -> None:
    ends = [*sources, *targets]
    if not scope.failed and not any(map(scope.builder.recovery.may_lack_children, ends)):
        sides = [listing([node.path for node in side], most=3) for side in (sources, targets)]
        scope.fail(
            Code.EMPTY_FLOW, f"this flow from {sides[0]} to {sides[1]} gives no edge", _why_empty(scope, ends)
        )
    scope.failed = True


def _why_empty(scope: FlowScope, ends: Sequence[Node]) -> str:
    if len(set(ends)) == 1:
        return "no strategy joins a node to itself"
    if scope.strategy is Strategy.NONE:
        return "with `map: none`, only `columns` feeds anything"
    if bare := [node for node in ends if not node.leaf and not node.children]:
        return (
            f"`{bare[0].path}` has no columns: declare them, make them with `map: copy`, or use `map: whole`"
        )
    if not columns_of(ends[-1:]):
        return "no tables pair by name; see `match_tables`, or name a table on both sides"
    return "no names match; `lineagec expand` lists both sides, and `match` or `columns` can pair them"


def _report_left_over(scope: FlowScope, sources: list[Node]) -> None:
    problems = scope.builder.problems
    for node in dict.fromkeys(scope.left_over):
        if any(each.leaf for each in node.walk()):
            hint = "list it in `except_tables`, or pair it with `match_tables`"
            note = Note(node.origin, "declared here")
            problems.add(
                Code.UNPAIRED_TABLE,
                scope.origin,
                f"`{node.path}` has no partner in the target",
                hint=hint,
                note=note,
            )
    _report_bare(scope, sources, "takes nothing from it")


def _report_missed(scope: FlowScope, targets: list[Node]) -> None:
    """The flow is not empty, so nothing else would tell that these got no edge."""
    _report_bare(scope, targets, "gives it nothing")
    if scope.options.type in DIRECT_TYPES and scope.strategy not in (Strategy.NONE, Strategy.WHOLE):
        scope.builder.missed_tables.update(target.table for target in targets)


def _report_bare(scope: FlowScope, ends: list[Node], result: str) -> None:
    for node in ends if scope.strategy is not Strategy.WHOLE else ():
        if not node.leaf and not node.children and not scope.builder.recovery.may_lack_children(node):
            message = f"`{node.path}` has no columns, so this flow {result}"
            scope.builder.problems.add(
                Code.UNPAIRED_TABLE, scope.origin, message, hint="declare them, or join it with `map: whole`"
            )


def _excuse_intended_targets(scope: FlowScope, targets: Sequence[Text]) -> None:
    """A misspelt target leaves the one that was meant unfed or, for a copy, empty."""
    recovery = scope.builder.recovery
    for node, rest in filter(None, map(scope.references.reach, targets)):
        attempt = (node, len(node.children), scope.strategy)
        if not rest or attempt in recovery.missed_children:
            continue
        recovery.missed_children.add(attempt)
        if node.is_table:
            recovery.failed_flow_targets.add(node)
        elif scope.strategy is Strategy.COPY:
            recovery.incomplete.update(child for child in node.children.values() if not child.children)


def _record_failure(scope: FlowScope, sources: list[Node], targets: list[Node], job: Node | None) -> None:
    recovery = scope.builder.recovery
    if scope.failed or (recovery.incomplete and any(map(recovery.is_incomplete, sources))):
        recovery.excused.add(scope.origin)
        recovery.failed_flow_targets.update(target.table for target in targets)
        # A damaged flow may have been meant as a copy.
        recovery.incomplete.update(
            target
            for target in targets
            if scope.strategy is Strategy.COPY
            or (scope.options.damaged and not target.children and not target.leaf)
        )
        if job:
            recovery.incomplete.add(job)
