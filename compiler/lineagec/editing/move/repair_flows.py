"""Repairing the flows that matched by the old name: they must now say outright what they matched."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lineagec.editing.move.references import shared_exceptions
from lineagec.editing.move.relocation import Relocation
from lineagec.editing.slots import Part, Slot
from lineagec.lowering.flows.expansion import Expansion, Pairing, columns_of
from lineagec.macroedges.matching import DEFAULT_MATCH, MatchOptions, Strategy
from lineagec.macroedges.strategies import copied_names, match_by_name
from lineagec.model.details import Field
from lineagec.model.graph import Node
from lineagec.model.paths import join_path
from lineagec.syntax.declarations import strategy_of
from lineagec.syntax.document import ColumnEntry, FlowDeclaration, FlowOptions, Text


@dataclass
class Additions:
    """What one flow gains."""

    columns: dict[str, str] = field(default_factory=dict)
    """The source of each target column."""
    lists: dict[str, list[str]] = field(default_factory=dict)
    """Names for `except` and `except_tables`."""

    def exclude(self, key: str, name: str) -> None:
        if name not in self.lists.setdefault(key, []):
            self.lists[key].append(name)

    def added_to(self, options: FlowOptions) -> FlowOptions:
        entries = [ColumnEntry(Text(name), [Text(source)]) for name, source in self.columns.items()]
        return options._replace(
            strategy=options.strategy or (Strategy.NAME if entries else None),
            excepted=[*options.excepted, *map(Text, self.lists.get("except", ()))],
            excepted_tables=[*options.excepted_tables, *map(Text, self.lists.get("except_tables", ()))],
            columns=[*options.columns, *entries],
        )


@dataclass
class SplitFlow:
    """A pair of nodes that gets a flow of its own, with the options of the flow that paired them."""

    sources: list[str]
    target: str
    names: set[str] = field(default_factory=set)
    """The names in `except` that apply to this pair."""
    fed: set[str] = field(default_factory=set)
    """The names in `columns` that apply to this pair."""
    strategy: Strategy | None = None
    additions: Additions = field(default_factory=Additions)

    def flow(self, parent: FlowDeclaration) -> FlowDeclaration:
        options = parent.options._replace(
            strategy=self.strategy or parent.options.strategy,
            match_tables=DEFAULT_MATCH,
            excepted_tables=(),
            excepted=[name for name in parent.options.excepted if name.text in self.names],
            columns=[entry for entry in parent.options.columns if entry.target.text in self.fed],
        )
        return FlowDeclaration(
            0, list(map(Text, self.sources)), [Text(self.target)], self.additions.added_to(options)
        )


@dataclass
class Repair:
    """The changes that one flow needs after a move."""

    flow: FlowDeclaration
    additions: Additions = field(default_factory=Additions)
    split_flows: list[SplitFlow] = field(default_factory=list)
    undeclared: list[Node] = field(default_factory=list)
    """A copy made these nodes, and will no longer make them as they were."""
    replaced: bool = False
    """The split flows say all that the flow said, and take its place."""
    stale_names: set[str] = field(default_factory=set)
    """Names in `columns` and `except` that the flow will no longer find."""

    def pruned(self, flow: FlowDeclaration) -> FlowDeclaration:
        options = flow.options._replace(
            excepted=[name for name in flow.options.excepted if name.text not in self.stale_names],
            columns=[entry for entry in flow.options.columns if entry.target.text not in self.stale_names],
        )
        return flow._replace(options=self.additions.added_to(options))


def plan_repairs(relocation: Relocation) -> Iterator[Repair]:
    shared: dict[int, list[Slot]] = {}
    for slot in shared_exceptions(relocation) if relocation.name != relocation.node.name else ():
        shared.setdefault(id(slot.flow), []).append(slot)
    for expansion in relocation.index.compilation.lowered.expansions:
        repair = Repair(expansion.flow)
        for slot in shared.get(id(expansion.flow), ()):
            key = "except" if slot.part is Part.EXCEPTED_COLUMN else "except_tables"
            repair.additions.exclude(key, relocation.name)
        _RepairPlanner(relocation, expansion, repair).plan()
        if repair != Repair(expansion.flow):
            yield repair


class _RepairPlanner:
    def __init__(self, relocation: Relocation, expansion: Expansion, repair: Repair) -> None:
        self._relocation = relocation
        self._node = relocation.node
        self._flow = expansion.flow
        self._pairings = expansion.pairings
        self._strategy = strategy_of(expansion.flow.options)
        self._repair = repair

    def plan(self) -> None:
        named = set(self._relocation.index.resolved([*self._flow.sources, *self._flow.targets]))
        kept = []
        for pairing in self._pairings:
            lost = [pair for pair in pairing.pairs if self._node in pair and self._is_lost(pairing, *pair)]
            if pairing.target in named:
                self._add_entries(self._repair.additions, pairing, lost)
                self._follow_entry(pairing)
                kept.append(pairing)
            elif (unpaired := self._unpaired_source(pairing, named)) or lost:
                self._split_off(pairing, lost, unpaired or pairing.sources[0])
            else:
                kept.append(pairing)
        self._note_what_is_left(kept)

    def _moves_out(self, pairing: Pairing, column: Node) -> bool:
        """Return True if the column is moved out of a table of this pairing."""
        return (
            column is self._node
            and self._relocation.moves
            and column not in (*pairing.sources, pairing.target)
        )

    def _follow_entry(self, pairing: Pairing) -> None:
        """An entry of `columns` goes with its column, in a flow to the new table."""
        if any(self._moves_out(pairing, feed.target) for feed in pairing.feeds):
            self._flow_to_new_table(pairing).fed.add(self._relocation.name)

    def _flow_to_new_table(self, pairing: Pairing) -> SplitFlow:
        relocation = self._relocation
        ends = [*pairing.sources, relocation.ancestry_of(self._node)[-2]]
        *sources, target = (relocation.reference_to(each, self._flow.origin) for each in ends)
        self._repair.split_flows.append(split_flow := SplitFlow(sources, target, strategy=Strategy.NONE))
        return split_flow

    def _note_what_is_left(self, kept: Sequence[Pairing]) -> None:
        repair, name_of, options = self._repair, self._relocation.name_of, self._flow.options
        if repair.split_flows:
            repair.replaced = all(self._moves_out(each, column) for each in kept for column in each.written())
        if options.columns or options.excepted:
            ends = [
                (each, column)
                for each in self._pairings
                for column in columns_of([*each.sources, each.target])
            ]
            staying = {each.target for each in kept}
            found = [c for each, c in ends if each.target in staying and not self._moves_out(each, c)]
            lost = {name_of(column) for _, column in ends} - set(map(name_of, found))
            written = {text.text for text in (*options.excepted, *(each.target for each in options.columns))}
            if self._node.name in written:
                written.add(self._relocation.name)
            repair.stale_names = lost & written
            if any(self._moves_out(each, feed.target) for each in kept for feed in each.feeds):
                repair.stale_names.add(self._relocation.name)

    def _is_lost(self, pairing: Pairing, source: Node, target: Node) -> bool:
        both_named = source in pairing.sources and target is pairing.target  # Their names play no part.
        if both_named or self._strategy not in (Strategy.NAME, Strategy.WISE, Strategy.COPY):
            return False
        return self._moves_out(pairing, self._node) or not self._still_match(
            source, target, self._flow.options.match
        )

    def _still_match(self, source: Node, target: Node, options: MatchOptions) -> bool:
        names = [self._relocation.name_of(source)], [self._relocation.name_of(target)]
        if self._strategy is Strategy.COPY:
            return list(copied_names(names[0], options)) == names[1]
        return bool(match_by_name(*names, options).pairs)

    def _unpaired_source(self, pairing: Pairing, named: set[Node]) -> Node | None:
        """Return the source of a pair of tables or schemas that the flow would no longer make."""
        sides = zip(pairing.sources[0].ancestry()[::-1], pairing.target.ancestry()[::-1], strict=False)
        for source, target in sides:
            if target in named:
                break
            if self._node in (source, target):
                kept = self._still_match(source, target, self._flow.options.match_tables)
                return None if kept and not self._relocation.moves else source
        return None

    def _add_entries(self, additions: Additions, pairing: Pairing, lost: Sequence[tuple[Node, Node]]) -> None:
        name_of = self._relocation.name_of
        for source, target in lost:
            if self._moves_out(pairing, target) and pairing.filters:
                # Filters are looked up in the source tables, so the new flow must start at those.
                entries = self._flow_to_new_table(pairing).additions.columns
                entries[name_of(target)] = self._source_reference(pairing, source)
            elif self._moves_out(pairing, target):
                ends = (self._relocation.reference_to(each, self._flow.origin) for each in (source, target))
                self._repair.split_flows.append(SplitFlow([next(ends)], next(ends)))
            else:
                additions.columns[name_of(target)] = self._source_reference(pairing, source)
            if self._strategy is Strategy.COPY:
                if source is not self._node or not self._relocation.moves:
                    additions.exclude("except", name_of(source))
                if Field.DATATYPE in target.details:  # An entry takes no data type from its source.
                    self._declare(target)

    def _split_off(self, pairing: Pairing, lost: Sequence[tuple[Node, Node]], left_out: Node) -> None:
        relocation, source, target = self._relocation, pairing.sources[0], pairing.target
        if left_out is not self._node or not relocation.moves:
            self._repair.additions.exclude("except_tables", relocation.name_of(left_out))
        split_flow = SplitFlow(
            [self._reference(source, self._flow.sources)],
            self._reference(target, self._flow.targets),
            {relocation.name_of(column) for column in columns_of([source, target])},
            {relocation.name_of(feed.target) for feed in pairing.feeds},
        )
        self._repair.split_flows.append(split_flow)
        declared = len(self._repair.undeclared)
        self._add_entries(split_flow.additions, pairing, lost)
        if len(self._repair.undeclared) == declared:
            self._declare(target)

    def _declare(self, node: Node) -> None:
        if not self._relocation.index.declarations_of(node):
            self._repair.undeclared.append(node)

    def _reference(self, node: Node, ends: Sequence[Text]) -> str:
        """Return a reference to the node, by way of the flow's own end if that still leads there."""
        chain = self._relocation.ancestry_of(node)
        for text, end in zip(ends, self._relocation.index.resolved(ends), strict=True):
            if end in chain and self._node not in end.ancestry():
                return f"{text.text}/{join_path(self._relocation.segments(chain[chain.index(end) + 1 :]))}"
        return self._relocation.reference_to(node, self._flow.origin)

    def _source_reference(self, pairing: Pairing, column: Node) -> str:
        """Return the shortest reference that tells the column from the other columns of the sources."""
        relocation = self._relocation
        name = relocation.name_of(column)
        rivals = [each for each in columns_of(pairing.sources) if relocation.name_of(each) == name]
        if column is self._node and relocation.moves:
            return relocation.reference_to(column, self._flow.origin)
        if len(rivals) == 1:
            return join_path([name])
        if sum(each.table.name == column.table.name for each in rivals) == 1:
            return join_path(relocation.segments([column.table, column]))
        return relocation.reference_to(column, self._flow.origin)
