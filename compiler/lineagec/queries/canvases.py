"""What each canvas shows: a card for each placed node, and the edges that have both ends on it."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from itertools import chain, groupby
from operator import attrgetter
from typing import NamedTuple

from lineagec.model.graph import Canvas, Edge, Graph, Node
from lineagec.model.origin import FileId, file_id
from lineagec.model.template import CanvasRule
from lineagec.project.templates import role_canvas_rule

_flow = attrgetter("flow")


class CanvasView(NamedTuple):
    canvas: Canvas
    placed: list[Node]
    card_of: dict[Node, Node]
    """For each node on the canvas, the placed node that it is, or is under."""
    edges: list[Edge]
    positions: list[int]
    """Where each of its edges stands among the graph's."""

    def joined_nodes(self) -> set[Node]:
        """Return the ends of its edges, and what lies between them and their cards."""
        joined: set[Node] = set()
        cards = set(self.placed)
        for edge in self.edges:
            for node in (edge.source, edge.target):
                while node.parent and node not in joined and node not in cards:
                    joined.add(node)
                    node = node.parent
        return joined


def canvas_rule(node: Node) -> CanvasRule:
    if node.parent is None:
        return CanvasRule(placeable=False, visible_children=0)
    return node.kind.canvas or role_canvas_rule(node.role)


def canvas_views(graph: Graph) -> list[CanvasView]:
    edges = graph.edges
    leaving: dict[Node, list[int]] = defaultdict(list)
    for position, edge in enumerate(edges):
        leaving[edge.source].append(position)
    by_file: dict[FileId, list[Edge]] = defaultdict(list)
    for flow, stated in groupby(edges, _flow):
        by_file[file_id(flow.origin)] += stated
    views = []
    for canvas in graph.canvases:
        own_edges = chain.from_iterable(by_file[file] for file in canvas.files)
        placed = list(dict.fromkeys([*(node for node, _ in canvas.placed), *_cards_for(own_edges)]))
        # Deeper cards come later, and so take their nodes from a card that is placed above them.
        by_depth = sorted(placed, key=lambda card: len(card.ancestry()))
        card_of = {node: card for card in by_depth for node in card.walk()}
        outgoing = chain.from_iterable(filter(None, map(leaving.get, card_of)))
        positions = [position for position in outgoing if edges[position].target in card_of]
        views.append(CanvasView(canvas, placed, card_of, [edges[each] for each in positions], positions))
    return views


def owning_canvases(graph: Graph, views: Iterable[CanvasView]) -> Sequence[str | None]:
    """Name the canvas of each edge: that of the file that states it, or else the first that shows it."""
    owners: list[str | None] = [None] * len(graph.edges)
    for canvas, _, _, edges, positions in views:
        for edge, position in zip(edges, positions, strict=True):
            if owners[position] is None or file_id(edge.flow.origin) in canvas.files:
                owners[position] = canvas.name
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
    for table in dict.fromkeys([end.table for edge in edges for end in (edge.source, edge.target)]):
        yield from [node for node in table.ancestry() if canvas_rule(node).placeable][-1:]
