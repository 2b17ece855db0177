"""`invalid-canvas`: a node that cannot be placed, is placed twice, or cannot be hidden."""

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.lowering.error_recovery import ErrorRecovery
from lineagec.model.graph import Canvas, Graph, Node
from lineagec.model.origin import Origin
from lineagec.queries.canvases import CanvasView, canvas_rule, canvas_views


def check_canvases(graph: Graph, recovery: ErrorRecovery, problems: Problems) -> None:
    for canvas in graph.canvases:
        _check_placed(canvas, problems)
    if any(canvas.hidden for canvas in graph.canvases):
        for view in canvas_views(graph):
            _check_hidden(view, problems)


def _check_placed(canvas: Canvas, problems: Problems) -> None:
    first_origins: dict[Node, Origin] = {}
    for node, origin in canvas.placed:
        if not canvas_rule(node).placeable:
            hint = "place its table, and it shows as a row" if node.leaf else "place the nodes in it"
            problems.add(
                Code.INVALID_CANVAS, origin, f"`{node.path}` cannot be placed on a canvas", hint=hint
            )
        elif node in first_origins:
            message = f"`{node.path}` is placed twice on the canvas `{canvas.name}`"
            problems.clash(Code.INVALID_CANVAS, first_origins[node], origin, message)
        first_origins.setdefault(node, origin)


def _check_hidden(view: CanvasView, problems: Problems) -> None:
    joined = view.joined_nodes()
    for node, origin in view.canvas.hidden:
        if node not in view.card_of:
            reason = "it is not under a node that is placed there"
        elif view.card_of[node] is node:
            reason = "it is placed there"
        elif node in joined:
            reason = "it has an edge there"
        else:
            continue
        message = f"`{node.path}` cannot be hidden on the canvas `{view.canvas.name}`: {reason}"
        problems.add(Code.INVALID_CANVAS, origin, message)
