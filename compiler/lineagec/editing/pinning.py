"""What flows must now say outright, because names that matched no longer do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lineagec.editing.relocation import Relocation, path_text
from lineagec.editing.repath import shared_exceptions
from lineagec.editing.slots import Part
from lineagec.lowering.expansion import Expansion, Pairing, columns_of
from lineagec.macroedges.by_name import match_by_name
from lineagec.macroedges.copy import copied_names
from lineagec.macroedges.matching import DEFAULT_MATCH, MatchOptions, Strategy
from lineagec.model.details import Field
from lineagec.model.graph import Node
from lineagec.syntax.document import ColumnEntry, Flow, Text
from lineagec.syntax.flows import strategy_of


@dataclass
class Additions:
    """To one flow."""

    columns: dict[str, str] = field(default_factory=dict)
    """From a target column to its source."""
    lists: dict[str, list[str]] = field(default_factory=dict)
    """Names for `except` and `except_tables`."""

    def leave_out(self, key: str, name: str) -> None:
        if name not in self.lists.setdefault(key, []):
            self.lists[key].append(name)


@dataclass
class Offshoot:
    """A pair of nodes that gets a flow of its own, with the options of the flow that paired them."""

    source: str
    target: str
    names: set[str] = field(default_factory=set)
    """Those in `except` that apply to this pair."""
    fed: set[str] = field(default_factory=set)
    """Those in `columns` that do."""
    additions: Additions = field(default_factory=Additions)

    def flow(self, parent: Flow) -> Flow:
        options, added = parent.options, self.additions
        entries = [ColumnEntry(Text(name), [Text(source)]) for name, source in added.columns.items()]
        excepted = [name for name in options.excepted if name.text in self.names]
        options = options._replace(
            strategy=options.strategy or (Strategy.NAME if entries else None),
            match_tables=DEFAULT_MATCH,
            excepted_tables=(),
            excepted=[*excepted, *map(Text, added.lists.get("except", ()))],
            columns=[*(entry for entry in options.columns if entry.target.text in self.fed), *entries],
        )
        return Flow(0, [Text(self.source)], [Text(self.target)], options)


@dataclass
class Repair:
    flow: Flow
    additions: Additions = field(default_factory=Additions)
    offshoots: list[Offshoot] = field(default_factory=list)
    undeclared: list[Node] = field(default_factory=list)
    """What a copy made, and will no longer make as it was."""


def repairs(relocation: Relocation) -> Iterator[Repair]:
    shared = shared_exceptions(relocation) if relocation.name != relocation.node.name else []
    for expansion in relocation.index.compilation.lowered.expansions:
        repair = Repair(expansion.flow)
        for slot in (each.slot for each in shared if each.slot.flow is expansion.flow):
            key = "except" if slot.part is Part.EXCEPTED_COLUMN else "except_tables"
            repair.additions.leave_out(key, relocation.name)
        _Pinner(relocation, expansion, repair).pin()
        if repair != Repair(expansion.flow):
            yield repair


class _Pinner:
    def __init__(self, relocation: Relocation, expansion: Expansion, repair: Repair) -> None:
        self._relocation = relocation
        self._node = relocation.node
        self._flow = expansion.flow
        self._pairings = expansion.pairings
        self._strategy = strategy_of(expansion.flow.options)
        self._repair = repair

    def pin(self) -> None:
        named = set(self._relocation.index.resolved([*self._flow.sources, *self._flow.targets]))
        for pairing in self._pairings:
            lost = [pair for pair in pairing.pairs if self._node in pair and self._is_lost(pairing, *pair)]
            if pairing.target in named:
                self._add_entries(self._repair.additions, pairing, lost)
            elif (parted := self._parted(pairing, named)) or lost:
                self._split_off(pairing, lost, parted or pairing.sources[0])

    def _is_lost(self, pairing: Pairing, source: Node, target: Node) -> bool:
        both_named = source in pairing.sources and target is pairing.target  # Their names play no part.
        if both_named or self._strategy not in (Strategy.NAME, Strategy.WISE, Strategy.COPY):
            return False
        leaves_table = self._relocation.moves and self._node not in (*pairing.sources, pairing.target)
        return leaves_table or not self._still_match(source, target, self._flow.options.match)

    def _still_match(self, source: Node, target: Node, options: MatchOptions) -> bool:
        names = [self._relocation.name_of(source)], [self._relocation.name_of(target)]
        if self._strategy is Strategy.COPY:
            return list(copied_names(names[0], options)) == names[1]
        return bool(match_by_name(*names, options).pairs)

    def _parted(self, pairing: Pairing, named: set[Node]) -> Node | None:
        """The source's side of a pair of tables or schemas that the flow would no longer make."""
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
            if target is self._node and self._relocation.moves and target is not pairing.target:
                ends = (self._relocation.reference_to(each, self._flow.span) for each in (source, target))
                self._repair.offshoots.append(Offshoot(next(ends), next(ends)))
            else:
                additions.columns[name_of(target)] = self._spelled(pairing, source)
            if self._strategy is Strategy.COPY:
                if source is not self._node or not self._relocation.moves:
                    additions.leave_out("except", name_of(source))
                if Field.DATATYPE in target.details:  # An entry takes no data type from its source.
                    self._declare(target)

    def _split_off(self, pairing: Pairing, lost: Sequence[tuple[Node, Node]], left_out: Node) -> None:
        relocation, source, target = self._relocation, pairing.sources[0], pairing.target
        if left_out is not self._node or not relocation.moves:
            self._repair.additions.leave_out("except_tables", relocation.name_of(left_out))
        offshoot = Offshoot(
            self._reference(source, self._flow.sources),
            self._reference(target, self._flow.targets),
            {relocation.name_of(column) for column in columns_of([source, target])},
            {relocation.name_of(feed.target) for feed in pairing.feeds},
        )
        self._repair.offshoots.append(offshoot)
        declared = len(self._repair.undeclared)
        self._add_entries(offshoot.additions, pairing, lost)
        if len(self._repair.undeclared) == declared:
            self._declare(target)

    def _declare(self, node: Node) -> None:
        if not self._relocation.index.declarations_of(node):
            self._repair.undeclared.append(node)

    def _reference(self, node: Node, ends: Sequence[Text]) -> str:
        """By way of the flow's own end, if that still leads there."""
        chain = self._relocation.ancestry_of(node)
        for text, end in zip(ends, self._relocation.index.resolved(ends), strict=True):
            if end in chain and self._node not in end.ancestry():
                return f"{text.text}/{path_text(self._relocation.segments(chain[chain.index(end) + 1 :]))}"
        return self._relocation.reference_to(node, self._flow.span)

    def _spelled(self, pairing: Pairing, column: Node) -> str:
        """As short as tells it from the other columns of the sources."""
        relocation = self._relocation
        name = relocation.name_of(column)
        rivals = [each for each in columns_of(pairing.sources) if relocation.name_of(each) == name]
        if column is self._node and relocation.moves:
            return relocation.reference_to(column, self._flow.span)
        if len(rivals) == 1:
            return path_text([name])
        if sum(each.table.name == column.table.name for each in rivals) == 1:
            return path_text(relocation.segments([column.table, column]))
        return relocation.reference_to(column, self._flow.span)
