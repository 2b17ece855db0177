"""Everything that is known about a change, for the printers. Each part is worked out on first use."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from lineagec.analysis.diff.base import Base
from lineagec.analysis.diff.breaking import Acceptance, Break, find_acceptances, find_breaks
from lineagec.analysis.diff.downstream import is_report
from lineagec.analysis.diff.guards import GuardChange, changed_approvals, changed_guards, guards_of
from lineagec.analysis.diff.renames import find_renames
from lineagec.analysis.diff.rewording import add_rewordings
from lineagec.analysis.diff.scope import Scope
from lineagec.analysis.diff.side import Citation, Side
from lineagec.diagnostics.findings import Finding
from lineagec.model.graph import Edge, Node
from lineagec.pipeline import Compilation
from lineagec.queries.adjacency import DATA_TYPES, Vertex
from lineagec.queries.compare import (
    Changed,
    Changes,
    Comparison,
    Difference,
    add_differences,
    compare,
    compare_edges,
    node_differences,
    reassigned_logic,
)
from lineagec.queries.lookup import NodePaths
from lineagec.queries.select import EVERYTHING, Selection, inherited


class Review:
    def __init__(self, earlier: Base, compilation: Compilation, where: Selection = EVERYTHING) -> None:
        """`compilation` is the head's."""
        head = compilation.build
        self.earlier, self.where, self.project = earlier, where, head.project
        self._compilation = compilation
        self.whole = compare(earlier.build.graph, head.graph)
        nodes, edges, kept = self.whole
        add_differences(edges, reassigned_logic(earlier.build.graph, head.graph, kept))
        if earlier.compilation:
            add_rewordings(self.whole, earlier.compilation, compilation)
        self._scope = Scope(where, earlier.build.graph, head.graph) if where.conditions else None
        self.exact = self._scope.narrow(self.whole) if self._scope else self.whole
        """The changes that `where` selects, with a renamed node as one removed and one added."""
        self.base = Side(earlier.build, head, nodes.removed, edges.removed, is_base=True)
        self.head = Side(head, earlier.build, nodes.added, edges.added, is_base=False)
        self.paths = NodePaths()

    @property
    def is_partial(self) -> bool:
        return bool(self.earlier.faults or self.earlier.uncompared or self.new_graph_errors)

    def fails(self, gate: str) -> bool:
        """`gate` is the value of `--fail-on`."""
        if self.new_graph_errors:
            return True
        return bool(self.breaks if gate == "breaking" else self.guard_changes or not self.exact.is_empty)

    def may_hit_unseen(self, gate: str) -> bool:
        """Return True if the change could fail the gate by way of lineage that did not compile."""
        return bool(self.whole.nodes.removed) if gate == "breaking" else not self.whole.is_empty

    @cached_property
    def breaks(self) -> Sequence[Break]:
        """Those that are accepted are left out."""
        excused = {each for acceptance in self.acceptances for each in acceptance.excused}
        asked = (each for each in self._every_break if not self._scope or each.column in self._scope.nodes)
        return [each for each in asked if each not in excused]

    @cached_property
    def acceptances(self) -> Sequence[Acceptance]:
        return find_acceptances(self._every_break, self.earlier, self.project)

    @cached_property
    def guard_changes(self) -> Sequence[GuardChange]:
        before, after = self.earlier.guards, guards_of(self._compilation)
        return [*changed_guards(before, after), *changed_approvals([*before, *after], self.whole)]

    @cached_property
    def new_errors(self) -> Sequence[Finding]:
        """These are what the change broke in a workspace's other members."""
        return self._not_in_base([*self._compilation.graph_errors, *self._compilation.elsewhere])

    @cached_property
    def new_graph_errors(self) -> Sequence[Finding]:
        """These new errors leave lineage out of the graph."""
        return self._not_in_base(self._compilation.workspace_errors)

    @cached_property
    def removed_reports(self) -> Sequence[Node]:
        """A report that was probably renamed is among them, since links to it break."""
        return [node for node in self.whole.nodes.removed if not node.leaf and is_report(node)]

    @cached_property
    def owners(self) -> Sequence[str]:
        """The owners of what is removed, changed or downstream. A change of owner hides neither of them."""
        nodes, _, kept = self.exact
        remaining = {*self.impact, *(each.after for each in nodes.changed)}
        hit = [*nodes.removed, *remaining, *(old for old, new in kept.items() if new in remaining)]
        names = {*self.earlier.build.project.owner_attributes(), *self.project.owner_attributes()}
        facts = (inherited(node, name) for name in names for node in hit)
        return sorted({owner for fact in facts if fact for owner in fact.values if owner.strip()})

    def feeds_old_node(self, edge: Edge) -> bool:
        """Return True if an added edge is a new source or filter of something that the base has."""
        return edge.type in DATA_TYPES and not self.head.is_own(edge.target)

    @cached_property
    def renames(self) -> Sequence[tuple[Node, Node]]:
        return _topmost(self._renamed)

    @cached_property
    def beyond_renames(self) -> Comparison:
        """This is what still differs when each renamed node counts as the same node."""
        return _beyond(self.exact, self._renamed)

    @property
    def whole_renames(self) -> Sequence[tuple[Node, Node]]:
        """Unlike `renames`, these take no account of `where`."""
        return _topmost(self._every_renamed)

    @cached_property
    def whole_beyond_renames(self) -> Comparison:
        return _beyond(self.whole, self._every_renamed) if self._scope else self.beyond_renames

    @cached_property
    def impact(self) -> Sequence[Node]:
        """The head's nodes that are downstream of a removal, a change or a new source, reports first."""
        nodes, edges, kept = self.exact
        cut: list[Vertex] = [edge.target for edge in edges.removed if edge.type in DATA_TYPES]
        cut += [reader for node in nodes.removed if node.leaf for reader in self.base.downstream.after(node)]
        altered: list[Vertex] = [each.after.target for each in edges.changed if each.after.type in DATA_TYPES]
        altered += [reader for each in nodes.changed for reader in self.head.downstream.after(each.after)]
        altered += [edge.target for edge in edges.added if self.feeds_old_node(edge)]
        survivors = [kept[node] for node in self.base.downstream.walk(cut) if node in kept]
        reached = dict.fromkeys([*survivors, *self.head.downstream.walk(altered)])
        reports = set(filter(is_report, {node.table for node in reached}))
        return sorted(reached, key=lambda node: node.table not in reports) if reports else list(reached)

    def cite(self, difference: Difference) -> Citation:
        return (self.base if difference.in_base else self.head).cite(difference.origin)

    def _not_in_base(self, errors: Iterable[Finding]) -> list[Finding]:
        base = self.earlier.compilation
        known = {(each.code, each.message) for each in base.every_error} if base else set()
        return [each for each in errors if (each.code, each.message) not in known]

    @cached_property
    def _every_renamed(self) -> Mapping[Node, Node]:
        return find_renames(self.whole)

    @cached_property
    def _renamed(self) -> Mapping[Node, Node]:
        renamed = self._every_renamed
        if not self._scope:
            return renamed
        asked = {*self.exact.nodes.removed, *self.exact.nodes.added}
        return {old: new for old, new in renamed.items() if old in asked or new in asked}

    @cached_property
    def _every_break(self) -> Sequence[Break]:
        return find_breaks(self.whole, self.base.graph, self.head.graph)


def _topmost(renamed: Mapping[Node, Node]) -> list[tuple[Node, Node]]:
    """A node that only went along with its parent is not listed."""
    return [
        (old, new)
        for old, new in renamed.items()
        if old.name != new.name or (old.parent and renamed.get(old.parent)) is not new.parent
    ]


def _beyond(comparison: Comparison, renamed: Mapping[Node, Node]) -> Comparison:
    if not renamed:
        return comparison
    nodes, edges, kept = comparison
    kept, arrived = {**kept, **renamed}, set(renamed.values())
    changed = [
        Changed(old, new, found) for old, new in renamed.items() if (found := node_differences(old, new))
    ]
    other_edges = compare_edges(edges.removed, edges.added, kept)
    return Comparison(
        Changes(
            [node for node in nodes.added if node not in arrived],
            [node for node in nodes.removed if node not in renamed],
            nodes.changed + changed,
        ),
        other_edges._replace(changed=edges.changed + other_edges.changed),
        kept,
    )
