"""The changes that one flow needs after a move."""

from dataclasses import dataclass, field

from lineagec.macroedges.matching import DEFAULT_MATCH, Strategy
from lineagec.model.graph import Node
from lineagec.syntax.document import ColumnEntry, FlowDeclaration, FlowOptions, Text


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
    """Those in `except` that apply to this pair."""
    fed: set[str] = field(default_factory=set)
    """Those in `columns` that do."""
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
    flow: FlowDeclaration
    additions: Additions = field(default_factory=Additions)
    split_flows: list[SplitFlow] = field(default_factory=list)
    undeclared: list[Node] = field(default_factory=list)
    """What a copy made, and will no longer make as it was."""
    spent: bool = False
    """The split_flows say all that the flow said."""
    stale: set[str] = field(default_factory=set)
    """Names in `columns` and `except` that the flow will no longer find."""

    def pruned(self, flow: FlowDeclaration) -> FlowDeclaration:
        options = flow.options._replace(
            excepted=[name for name in flow.options.excepted if name.text not in self.stale],
            columns=[entry for entry in flow.options.columns if entry.target.text not in self.stale],
        )
        return flow._replace(options=self.additions.added_to(options))
