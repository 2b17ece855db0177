"""Where values start. `evidence` and the page both ask here, so that they name the same sources."""

from functools import cache

from lineagec.model.graph import Node
from lineagec.model.template import DIRECT_TYPES, JOB_ROLES
from lineagec.queries.gaps import Gaps
from lineagec.queries.logic import Logic
from lineagec.queries.walk import breadth_first


class OriginalSources:
    """The nodes that get no value from another. A column that is only updated from itself is one of them."""

    def __init__(self, gaps: Gaps, logic: Logic) -> None:
        self._gaps, self._edges, self._logic = gaps, gaps.edges, logic
        self._feeders = cache(self._find_feeders)
        self._has_feed = cache(self._find_has_feed)
        self._holder_has_feed = cache(self._has_feed_at_or_above)

    def __contains__(self, node: Node) -> bool:
        if self._has_feed(node) or self.is_job_leaf(node):
            return False
        return not self._is_fed(node) or self._is_computed(node)

    def remark_on(self, source: Node) -> str:
        """Return what a reader should know of an original source, if it is no plain column."""
        if self._gaps.is_unfed(source):
            return "a gap: nothing feeds it"
        if self._is_computed(source):
            return "computed from no column"
        return "" if source.leaf else "as a whole"

    def is_job_leaf(self, node: Node) -> bool:
        """Return True for a leaf that only stands between its sources and the one column that it writes."""
        leaving = self._edges.out_of(node)
        if len(leaving) != 1 or not node.parent or leaving[0].flow.job is not node.parent:
            return False
        return node.generated or bool(self._edges.into(node))

    def is_made_from_no_column(self, node: Node) -> bool:
        """Return True if the node itself is generated, or declares logic and gets no value."""
        return node.generated or (bool(self._logic.declared(node)) and not self._gaps.is_fed(node))

    def _is_computed(self, node: Node) -> bool:
        return any(map(self.is_made_from_no_column, (node, *filter(self.is_job_leaf, self._feeders(node)))))

    def _is_fed(self, node: Node) -> bool:
        """A whole table stays a source as long as any of its columns is one."""
        if self._has_feed(node) or (node.parent and self._holder_has_feed(node.parent)):
            return True
        return bool(node.children) and all(map(self._is_fed, node.children.values()))

    def _has_feed_at_or_above(self, holder: Node) -> bool:
        return any(map(self._has_feed, holder.ancestry()))

    def _find_has_feed(self, node: Node) -> bool:
        """A job brings nothing new if it only deletes rows, writes a constant or reads the node itself."""

        def is_passed(each: Node) -> bool:
            if self.is_job_leaf(each):
                return True
            return bool(self._feeders(each)) and each.role in JOB_ROLES and node.role not in JOB_ROLES

        behind = breadth_first(self._feeders(node), self._feeders)
        return any(each is not node and not is_passed(each) for each in behind)

    def _find_feeders(self, node: Node) -> list[Node]:
        return [edge.source for edge in self._edges.into(node) if edge.type in DIRECT_TYPES]
