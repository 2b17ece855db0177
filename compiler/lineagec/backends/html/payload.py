"""A snapshot as the JSON that templates/viewer/graph.js reads.

Nodes and edges are numbered, and each of their properties is one array, which a browser parses far faster
than a record for each.
"""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, TypeVar

from lineagec.backends.html.comparison import Mark, Marks
from lineagec.backends.html.snapshot import Snapshot

T = TypeVar("T", bound=Hashable)


def payload(snapshot: Snapshot, marks: Marks | None = None) -> dict[str, Any]:
    number = {path: index for index, path in enumerate(snapshot.nodes)}
    nodes, edges = snapshot.nodes.values(), snapshot.edges.values()
    return {
        "title": snapshot.title,
        "description": snapshot.description,
        "nodes": {
            "name": [node.name for node in nodes],
            "parent": [number.get(node.parent, -1) for node in nodes],
            "segment": {
                number[path]: segment
                for path, node in snapshot.nodes.items()
                if (segment := path[len(node.parent) + 1 :]) != node.name
            },
            "kind": _pooled(node.kind for node in nodes),
            "facts": _pooled(node.facts for node in nodes),
            "places": _pooled(node.places for node in nodes),
        },
        "edges": {
            "source": [number[source] for source, _, _ in snapshot.edges],
            "target": [number[target] for _, target, _ in snapshot.edges],
            "type": _pooled(edge_type for _, _, edge_type in snapshot.edges),
            "facts": _pooled(edge.facts for edge in edges),
            "places": _pooled(edge.places for edge in edges),
        },
        "canvases": [
            {"name": name, "placed": [number[p] for p in placed], "hidden": [number[p] for p in hidden]}
            for name, placed, hidden in snapshot.canvases
        ],
        "marks": marks
        and {
            "nodes": _numbered(snapshot.nodes, marks.nodes),
            "edges": _numbered(snapshot.edges, marks.edges),
        },
    }


def _pooled(values: Iterable[Hashable]) -> dict[str, Any]:
    """Each distinct value once, and for each item the position of its own."""
    pool: dict[Hashable, int] = {}
    positions = [pool.setdefault(value, len(pool)) for value in values]
    return {"pool": [_as_object(value) for value in pool], "positions": positions}


def _as_object(value: Any) -> Any:
    return value._asdict() if hasattr(value, "_asdict") else value


def _numbered(keys: Iterable[T], marks: Mapping[T, Mark]) -> list[tuple[int, Any]]:
    return [(index, _as_object(marks[key])) for index, key in enumerate(keys) if key in marks]
