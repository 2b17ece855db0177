"""What each canvas shows: a card for each placed node, and the edges that have both ends on it."""

from collections.abc import Container, Iterable
from typing import NamedTuple

from lineagec.model.graph import Canvas, Edge, Graph, Node
from lineagec.model.origin import file_id
from lineagec.model.template import ALL_EDGE_TYPES, CanvasRule
from lineagec.project.templates import role_canvas_rule
from lineagec.queries.adjacency import Adjacency


class CanvasView(NamedTuple):
    canvas: Canvas
    placed: list[Node]
    card_of: dict[Node, Node]
    """For each node on the canvas, the placed node that it is, or is under."""
    edges: list[Edge]

    def joined_nodes(self) -> set[Node]:
        """Return the ends of its edges, and what lies between them and their cards."""
        joined: set[Node] = set()
        node: Node | None
        for node in {end for edge in self.edges for end in (edge.source, edge.target)}:
            while node is not None and node not in joined and self.card_of[node] is not node:
                joined.add(node)
                node = node.parent
        return joined


def canvas_rule(node: Node) -> CanvasRule:
    if node.parent is None:
        return CanvasRule(placeable=False, visible_children=0)
    return node.kind.canvas or role_canvas_rule(node.role)


def canvas_views(graph: Graph) -> list[CanvasView]:
    leaving = Adjacency(graph.edges, ALL_EDGE_TYPES).out_of
    by_file: dict[int, list[Edge]] = {}
    for edge in graph.edges:
        by_file.setdefault(file_id(edge.flow.origin), []).append(edge)
    views = []
    for canvas in graph.canvases:
        own_edges = (edge for file in canvas.files for edge in by_file.get(file, ()))
        placed = list(dict.fromkeys([*(node for node, _ in canvas.placed), *_cards_for(own_edges)]))
        # Deeper cards come later, and so take their nodes from a card that is placed above them.
        by_depth = sorted(placed, key=lambda card: len(card.ancestry()))
        card_of = {node: card for card in by_depth for node in card.walk()}
        edges = [edge for node in card_of for edge in leaving(node) if edge.target in card_of]
        views.append(CanvasView(canvas, placed, card_of, edges))
    return views


def owning_canvases(views: Iterable[CanvasView]) -> dict[Edge, str]:
    """An edge belongs to the canvas of the file that states it, or else to the first that shows it."""
    owners: dict[Edge, str] = {}
    for canvas, _, _, edges in views:
        for edge in edges:
            if edge not in owners or file_id(edge.flow.origin) in canvas.files:
                owners[edge] = canvas.name
    return owners


def visible_rows(
    view: CanvasView, card: Node, joined: Container[Node], hidden: Container[Node]
) -> list[Node]:
    """Return the nodes under a card that show, from the top down."""
    all_show = len(card.children) <= canvas_rule(card).visible_children
    rows = []
    for child in card.children.values():
        if view.card_of[child] is not child and child not in hidden and (all_show or child in joined):
            rows.append(child)
            if child.children:
                rows += visible_rows(view, child, joined, hidden)
    return rows


def _cards_for(edges: Iterable[Edge]) -> Iterable[Node]:
    for table in dict.fromkeys(end.table for edge in edges for end in (edge.source, edge.target)):
        yield from [node for node in table.ancestry() if canvas_rule(node).placeable][-1:]
