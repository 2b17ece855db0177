"""Everything that is known about a change, for the printers. Each part is worked out on first use."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from lineagec.analysis.diff.baseline import Baseline
from lineagec.analysis.diff.breaking import Break, find_breaks
from lineagec.analysis.diff.downstream import is_report
from lineagec.analysis.diff.renames import find_renames
from lineagec.analysis.diff.side import Citation, Side
from lineagec.backends.html.page import render_page
from lineagec.backends.html.payload import payload
from lineagec.backends.target import Build
from lineagec.model.graph import Node
from lineagec.queries.adjacency import DATA_TYPES
from lineagec.queries.compare import (
    Changed,
    Changes,
    Comparison,
    Difference,
    compare,
    compare_edges,
    node_differences,
    reassigned_logic,
)
from lineagec.queries.lookup import NodePaths


class Review:
    def __init__(self, baseline: Baseline, head: Build) -> None:
        self.baseline = baseline
        self.project = head.project
        self._head_build = head
        self.exact = compare(baseline.build.graph, head.graph)
        nodes, edges, kept = self.exact
        edges.changed.extend(reassigned_logic(baseline.build.graph, head.graph, kept))
        self.base = Side(baseline.build, head, nodes.removed, edges.removed, is_base=True)
        self.head = Side(head, baseline.build, nodes.added, edges.added, is_base=False)
        self.paths = NodePaths()

    @cached_property
    def breaks(self) -> Sequence[Break]:
        return find_breaks(self.exact, self.base.graph, self.head.graph)

    @cached_property
    def renames(self) -> Sequence[tuple[Node, Node]]:
        """A node that only went along with its parent is not listed."""
        renamed = self._renamed
        return [
            (old, new)
            for old, new in renamed.items()
            if old.name != new.name or (old.parent and renamed.get(old.parent)) is not new.parent
        ]

    @cached_property
    def beyond_renames(self) -> Comparison:
        """This is what still differs when each renamed node counts as the same node."""
        (nodes, edges, kept), renamed = self.exact, self._renamed
        if not renamed:
            return self.exact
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

    @cached_property
    def impact(self) -> Sequence[Node]:
        """The head's nodes that are downstream of a removal or a change, reports first."""
        nodes, edges, kept = self.exact
        cut = [edge.target for edge in edges.removed if edge.type in DATA_TYPES]
        cut += [reader for node in nodes.removed if node.leaf for reader in self.base.downstream.after(node)]
        altered = [each.after.target for each in edges.changed if each.after.type in DATA_TYPES]
        altered += [reader for each in nodes.changed for reader in self.head.downstream.after(each.after)]
        survivors = [kept[node] for node in self.base.downstream.walk(cut) if node in kept]
        reached = dict.fromkeys([*survivors, *self.head.downstream.walk(altered)])
        reports = set(filter(is_report, {node.table for node in reached}))
        return sorted(reached, key=lambda node: node.table not in reports) if reports else list(reached)

    def page(self) -> str:
        """Return the head's lineage page, with each addition, removal and change marked."""
        data = payload(self._head_build, since=(self.baseline.build, self.exact))
        if uncompared := self.baseline.uncompared:
            data["title"] = f"Not compared: {', '.join(uncompared)} · {data['title']}"
        return render_page(data)

    def cite(self, difference: Difference) -> Citation:
        return (self.base if difference.in_base else self.head).cite(difference.origin)

    @cached_property
    def _renamed(self) -> Mapping[Node, Node]:
        return find_renames(self.exact)
