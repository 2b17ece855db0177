"""The part of a diff that `--where` asks for: the changes at or upstream of the selected nodes."""

from lineagec.analysis.diff.rewording import UNREAD
from lineagec.model.graph import Edge, Graph, Node
from lineagec.queries.adjacency import DATA_TYPES, Adjacency
from lineagec.queries.compare import Changes, Comparison
from lineagec.queries.select import Selection
from lineagec.queries.walk import walk


class Scope:
    """A scope holds nodes and edges of both sides, so that removing an attribute hides no change."""

    def __init__(self, where: Selection, *graphs: Graph) -> None:
        self._where = where
        self.nodes: set[Node] = set()
        self._edges: set[Edge] = set()
        for graph in graphs:
            self._add(graph)

    def narrow(self, whole: Comparison) -> Comparison:
        nodes, edges, kept = whole
        holders = {holder for table in {node.table for node in self.nodes} for holder in table.ancestry()}
        # The attribute that selects a column may be stated above it, on a node that is not selected itself.
        holds = self._where.holds
        flipped = (old for old, new in kept.items() if old.leaf and holds(old) != holds(new))
        deciding = {holder for node in flipped for holder in node.ancestry()}
        return Comparison(
            Changes(
                [node for node in nodes.added if node in self.nodes or node in holders],
                [node for node in nodes.removed if node in self.nodes or node in holders],
                [
                    each
                    for each in nodes.changed
                    if each.before in self.nodes
                    or each.after in self.nodes
                    or each.before in deciding
                    or (each.after in holders and any(one.name == UNREAD for one in each.differences))
                ],
            ),
            Changes(
                [edge for edge in edges.added if edge in self._edges],
                [edge for edge in edges.removed if edge in self._edges],
                [each for each in edges.changed if each.before in self._edges or each.after in self._edges],
            ),
            kept,
        )

    def _add(self, graph: Graph) -> None:
        selected = set(filter(self._where.holds, graph.nodes()))
        self.nodes |= selected
        for hop in walk(self._where.columns(selected), Adjacency(graph.edges), upstream=True):
            self._edges.add(hop.edge)
            self.nodes.add(hop.edge.target)
            if hop.first:
                self.nodes.update(hop.node.walk())
        self._edges.update(
            edge
            for edge in graph.edges
            if edge.type not in DATA_TYPES and (edge.source in selected or edge.target in selected)
        )
