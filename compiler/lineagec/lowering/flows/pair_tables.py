"""Above tables, a flow pairs children by name, and `copy` makes the missing ones."""

from collections.abc import Iterator, Sequence

from lineagec.diagnostics.codes import Code
from lineagec.lowering.flows.scope import FlowScope
from lineagec.macroedges.matching import Strategy
from lineagec.macroedges.strategies import copied_names, match_by_name, match_copies
from lineagec.model.graph import Node
from lineagec.model.template import Role


def pair_tables(
    scope: FlowScope, sources: Sequence[Node], target: Node
) -> Iterator[tuple[Sequence[Node], Node]]:
    """The sources and target of each mapping of columns that the flow stands for."""
    above = [source for source in sources if source.children and not source.leaf and not source.is_table]
    if not above or scope.strategy is Strategy.WHOLE:
        yield sources, target
    elif len(above) < len(sources) or target.leaf or target.is_table:
        other = next((source for source in sources if source not in above), target)
        hint = "name a table on both sides, or join the two nodes themselves with `map: whole`"
        if not any(map(scope.builder.recovery.may_lack_children, above)):
            message = f"`{above[0].path}` holds tables, so it cannot be paired like `{other.path}`"
            scope.fail(Code.EMPTY_FLOW, message, hint)
        scope.failed = True
    else:
        for source_child, target_child in _pair_children(scope, sources, target):
            yield from _descend(scope, source_child, target_child)


def _descend(scope: FlowScope, source: Node, target: Node) -> Iterator[tuple[Sequence[Node], Node]]:
    copying = scope.strategy is Strategy.COPY
    if not source.children:
        if target.is_table:
            scope.starved.append(target)
    elif source.is_table == target.is_table or (copying and not target.children):
        yield from pair_tables(scope, [source], target)
    else:
        scope.left_over.append(source)


def _pair_children(scope: FlowScope, parents: Sequence[Node], target: Node) -> list[tuple[Node, Node]]:
    options = scope.options.match_tables
    sources = _candidates(scope, parents)
    names = [source.name for source in sources]
    if scope.strategy is Strategy.COPY:
        _make_missing(scope, sources, target)
        targets = _candidates(scope, [target])
        matching = match_copies(names, [child.name for child in targets], options)
    else:
        targets = _candidates(scope, [target])
        matching = match_by_name(
            names, [child.name for child in targets], options, same_nodes(sources, targets)
        )
    if matching.ambiguous:
        hint = "a union is two flows; `except_tables` leaves a table out"
        scope.fail_ambiguous(matching.ambiguous, sources, targets, hint)
    _refuse_namesake_partners(scope, matching.pairs, sources, targets)
    paired = {source for source, _ in matching.pairs}.union(*matching.ambiguous.values())
    scope.left_over += [
        node for i, node in enumerate(sources) if i not in paired and node.parent is not target
    ]
    return [(sources[source], targets[child]) for source, child in matching.pairs]


def _refuse_namesake_partners(
    scope: FlowScope, pairs: Sequence[tuple[int, int]], sources: Sequence[Node], targets: Sequence[Node]
) -> None:
    """A table and a view of one name fit a source equally well, and feeding both would be a guess."""
    partners: dict[int, list[int]] = {}
    for source, target in pairs:
        if targets[target].namesakes and (targets[target].children or scope.strategy is Strategy.COPY):
            partners.setdefault(source, []).append(target)
    if ambiguous := {source: rivals for source, rivals in partners.items() if len(rivals) > 1}:
        hint = "list it in `except_tables`, and give it a flow of its own"
        scope.fail_ambiguous(ambiguous, targets, sources, hint)


def same_nodes(sources: Sequence[Node], targets: Sequence[Node]) -> set[tuple[int, int]]:
    """The pairs of positions that hold one node, which no strategy joins to itself."""
    if set(sources).isdisjoint(targets):
        return set()
    positions = {target: position for position, target in enumerate(targets)}
    return {(i, positions[source]) for i, source in enumerate(sources) if source in positions}


def _candidates(scope: FlowScope, parents: Sequence[Node]) -> list[Node]:
    """A job that lives among the tables, as a procedure does in a schema, is not one of them."""
    children = [child for parent in parents for child in parent.children.values() if child not in scope.jobs]
    if not scope.options.excepted_tables:
        return children
    scope.tables_seen += children
    excepted = {name.text for name in scope.options.excepted_tables}
    return [child for child in children if child.name not in excepted]


def _make_missing(scope: FlowScope, sources: Sequence[Node], target: Node) -> None:
    if not scope.builder.has_room_below(len(target.ancestry()), scope.origin):
        return
    names = copied_names([source.name for source in sources], scope.options.match_tables)
    excepted = {name.text for name in scope.options.excepted_tables}
    scope.withheld.update(excepted.intersection(names))
    for source, name in zip(sources, names, strict=True):
        # A copy takes no node type, so it would turn a routine or a sequence into a table.
        is_no_data = not source.children and source.type_written and not _may_hold_data(source)
        if name not in target.children and name not in excepted and not is_no_data:
            scope.builder.count_nodes(1, scope.origin)
            target.add_child(name, scope.origin)


def _may_hold_data(node: Node) -> bool:
    return bool(node.kind.children) and node.role not in (Role.JOB, Role.STEP)
