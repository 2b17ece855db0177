"""A diff for people: lines grouped by table, with renames, new tables and filters folded."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from lineagec.analysis.diff.downstream import Shortlist
from lineagec.analysis.diff.phrases import Phrase, Value, joined
from lineagec.analysis.diff.review import Review
from lineagec.analysis.diff.rewording import SQL
from lineagec.analysis.diff.side import Citation, Side
from lineagec.analysis.short_names import Name, ShortNames
from lineagec.diagnostics.wording import counted
from lineagec.model.details import Details, Field
from lineagec.model.graph import Edge, Node
from lineagec.model.template import FILTER_TYPES, EdgeType
from lineagec.queries.adjacency import DATA_TYPES
from lineagec.queries.compare import Changed, Difference


class Kind(StrEnum):
    RENAMED = "renamed"
    REMOVED = "removed"
    CHANGED = "changed"
    ADDED = "added"


class Entry(NamedTuple):
    kind: Kind
    subject: Node
    """The node that changed, or the one that the changed edges end in."""
    phrase: Phrase
    citation: Citation
    downstream: Phrase = ()


class Group:
    """The changes to one table, or to the edges that end in it. They are worded only if they are shown."""

    def __init__(self, table: Node) -> None:
        self.table = table
        self.renames: list[tuple[Node, Node]] = []
        self.nodes: dict[Kind, list[Node]] = {Kind.REMOVED: [], Kind.ADDED: []}
        self.edges: dict[Kind, list[Edge]] = {Kind.REMOVED: [], Kind.ADDED: []}
        self.changed_nodes: list[Changed[Node]] = []
        self.changed_edges: list[Changed[Edge]] = []


class Entries:
    def __init__(self, review: Review) -> None:
        self._review = review
        self._groups: dict[Node, Group] = {}
        nodes, edges, _ = review.beyond_renames
        for old, new in review.renames:
            self._group(new).renames.append((old, new))
        for kind, some_nodes, some_edges in (
            (Kind.REMOVED, nodes.removed, edges.removed),
            (Kind.ADDED, nodes.added, edges.added),
        ):
            for node in some_nodes:
                self._group(node).nodes[kind].append(node)
            for edge in some_edges:
                self._group(edge.target).edges[kind].append(edge)
        for changed_node in nodes.changed:
            self._group(changed_node.after).changed_nodes.append(changed_node)
        for changed_edge in edges.changed:
            self._group(changed_edge.after.target).changed_edges.append(changed_edge)
        self.groups = sorted(self._groups.values(), key=lambda group: review.paths[group.table])

    @cached_property
    def names(self) -> ShortNames:
        return ShortNames(chain(self._review.base.graph.parents(), self._review.head.graph.parents()))

    def table_of(self, node: Node) -> Node:
        """Return the node's table, as the head has it if it is still there under any name."""
        return self._review.beyond_renames.kept.get(node.table, node.table)

    def breaking(self) -> Iterator[Entry]:
        base = self._review.base
        for each in self._review.breaks:
            phrase = [self.names[each.column], " ", each.reason]
            if each.is_gone and (new := self._review.beyond_renames.kept.get(each.column)):
                phrase += [" (probably now ", self.names[new], ")"]
            yield Entry(
                Kind.REMOVED, each.column, phrase, base.cause(each.removed), self._after(each.column, base)
            )

    def of(self, group: Group) -> Iterator[Entry]:
        base, head = self._review.base, self._review.head
        for old, new in group.renames:
            moved = old.name == new.name or (old.parent and self.table_of(old.parent)) is not new.parent
            before, after = (Name(each.path if moved else each.segment) for each in (old, new))
            phrase = [before, f" probably {'moved' if moved else 'renamed'} to ", after]
            yield Entry(Kind.RENAMED, new, phrase, head.cause(new), self._after(old, base))
        for kind, side in ((Kind.REMOVED, base), (Kind.ADDED, head)):
            yield from self._nodes(kind, group.nodes[kind], side)
            yield from self._edges(kind, group.edges[kind], side)
        for _, node, differences in group.changed_nodes:
            yield from self._differences(node, [Name(node.segment)], differences, self._after(node, head))
        for edges, differences in _fold_changed(group.changed_edges):
            downstream = self._from_targets(edges, head)
            yield from self._differences(_end(edges), self._arrow(edges), differences, downstream)

    def _group(self, node: Node) -> Group:
        table = self.table_of(node)
        return self._groups.get(table) or self._groups.setdefault(table, Group(table))

    def _nodes(self, kind: Kind, nodes: Sequence[Node], side: Side) -> Iterator[Entry]:
        """A table that comes or goes takes its columns along, but what they say is shown when it is new."""
        whole = bool(nodes) and not nodes[0].leaf
        for node in nodes:
            says = _facts(node.details) if kind is Kind.ADDED else []
            if whole and node.leaf and not says:
                continue
            phrase = (
                [Name(node.segment), " [", Name(node.type), "]"] if not node.leaf else [Name(node.segment)]
            )
            if columns := node.leaves():
                phrase += [f" with {counted(len(columns), 'column')}: "]
                phrase += joined(Name(column.segment) for column in columns)
            downstream = self._after(node, side) if kind is Kind.REMOVED else ()
            yield Entry(kind, node, phrase + says, side.cause(node), downstream)

    def _edges(self, kind: Kind, edges: Sequence[Edge], side: Side) -> Iterator[Entry]:
        for folded in _fold(edges):
            phrase = [*self._arrow(folded), *_facts(folded[0].details)]
            felt = folded if kind is Kind.REMOVED else filter(self._review.feeds_old_node, folded)
            yield Entry(kind, _end(folded), phrase, side.cause(folded[0]), self._from_targets(felt, side))

    def _arrow(self, edges: Sequence[Edge]) -> list[str]:
        kind = edges[0].type
        arrow = " -> " if kind is EdgeType.DIRECT else f" -{kind.lower()}-> "
        if len(edges) == 1:  # Nearly every line of a large diff.
            return [self.names[edges[0].source], arrow, Name(edges[0].target.segment)]
        sources = dict.fromkeys(edge.source for edge in edges)
        targets = {edge.target for edge in edges}
        end = Name(edges[0].target.segment) if len(targets) == 1 else counted(len(targets), "column")
        return [*joined(self.names[source] for source in sources), arrow, end]

    def _differences(
        self, subject: Node, opening: Phrase, differences: Sequence[Difference], downstream: Phrase
    ) -> Iterator[Entry]:
        for each in differences:
            before, after = (joined(map(Value, values)) or ["none"] for values in (each.before, each.after))
            name = ["attribute ", Name(each.name)] if each.is_attribute else [each.name]
            phrase = [*opening, ": ", *name, " was ", *before, ", now ", *after]
            is_last = each is differences[-1]
            yield Entry(Kind.CHANGED, subject, phrase, self._review.cite(each), downstream if is_last else ())

    def _after(self, node: Node, side: Side) -> Phrase:
        return self._worded(side.downstream.reach(side.downstream.after(node)))

    def _from_targets(self, edges: Iterable[Edge], side: Side) -> Phrase:
        return self._worded(side.downstream.reach([edge.target for edge in edges if edge.type in DATA_TYPES]))

    def _worded(self, reach: Shortlist) -> Phrase:
        names = joined(self.names[node] for node in reach.nodes)
        return [*names, " and more" if names else "nodes too far away to list"] if reach.has_more else names


def _end(edges: Sequence[Edge]) -> Node:
    """Return the one node that folded edges end in, or else the table of their several columns."""
    first = edges[0].target
    return first if all(edge.target is first for edge in edges) else first.table


def _fold(edges: Iterable[Edge]) -> Iterator[list[Edge]]:
    """Yield each edge alone, except that the filters of one flow that reach the same columns go together."""
    fans: dict[object, list[Edge]] = {}
    for edge in edges:
        if edge.type in FILTER_TYPES:
            fans.setdefault((edge.flow, edge.type, edge.source), []).append(edge)
        else:
            yield [edge]
    merged: dict[object, list[Edge]] = {}
    for fan in fans.values():
        targets = frozenset(edge.target for edge in fan)
        merged.setdefault((fan[0].flow, fan[0].type, targets), []).extend(fan)
    yield from merged.values()


def _fold_changed(changes: Iterable[Changed[Edge]]) -> Iterator[tuple[list[Edge], Sequence[Difference]]]:
    alike: dict[tuple[Difference, ...], list[Edge]] = {}
    for _, edge, differences in changes:
        alike.setdefault(tuple(differences), []).append(edge)
    for differences, edges in alike.items():
        # One edit to a routine's code may bear on every edge through it.
        is_of_code = differences[0].name == SQL and len({edge.type for edge in edges}) == 1
        yield from ((folded, differences) for folded in ([edges] if is_of_code else _fold(edges)))


def _facts(details: Details) -> list[str]:
    parts: list[str] = []
    for key, fact in details.items():
        parts += [
            ", ",
            key.value if isinstance(key, Field) else Name(key),
            " ",
            *joined(map(Value, fact.values)),
        ]
    return [" (", *parts[1:], ")"] if parts else []
