"""A diff for programs. Nothing is folded, and a rename is in `removed` and `added` as well."""

from collections.abc import Callable
from typing import Any

from lineagec.analysis.diff.review import Review
from lineagec.analysis.diff.side import Citation, Side
from lineagec.diagnostics.wording import inert_json
from lineagec.model.graph import Edge, Node
from lineagec.queries.adjacency import DATA_TYPES
from lineagec.queries.compare import Changed, Changes, Item

Json = dict[str, Any]


def format_json(review: Review) -> str:
    paths, baseline = review.paths, review.baseline

    def node(item: Node) -> Json:
        return {"path": paths[item], "type": item.type}

    def edge(item: Edge) -> Json:
        return {"source": paths[item.source], "target": paths[item.target], "type": item.type}

    return inert_json(
        {
            "base": {"name": baseline.name, "commit": baseline.commit, "errors": baseline.faults},
            "partial": bool(baseline.faults or baseline.uncompared),
            "uncompared": baseline.uncompared,
            "nodes": _lists(review, review.exact.nodes, node),
            "edges": _lists(review, review.exact.edges, edge),
            "renames": [{"from": paths[old], "to": paths[new]} for old, new in review.renames],
            "breaking": [
                {"path": paths[each.column], "reason": "removed" if each.is_gone else "unfed"}
                | _place(review.base.cause(each.removed))
                for each in review.breaks
            ],
            "impact": [{"path": paths[each], "role": each.role} for each in review.impact],
        },
        indent=None,
    )


def _lists(review: Review, changes: Changes[Item], identify: Callable[[Item], Json]) -> Json:
    def downstream(item: Node | Edge, side: Side) -> Json:
        if isinstance(item, Node):
            starts = side.downstream.after(item)
        else:
            starts = [item.target] if item.type in DATA_TYPES else []
        return {"downstream": [review.paths[node] for node in side.downstream.reach(starts).nodes]}

    def differences(changed: Changed[Item]) -> Json:
        listed = [
            {
                "attribute" if each.is_attribute else "field": each.name,
                "before": each.before,
                "after": each.after,
            }
            | _place(review.cite(each))
            for each in changed.differences
        ]
        return _place(review.cite(changed.differences[0])) | {"differences": listed}

    base, head = review.base, review.head
    return {
        "added": [identify(item) | _place(head.cause(item)) for item in changes.added],
        "removed": [
            identify(item) | _place(base.cause(item)) | downstream(item, base) for item in changes.removed
        ],
        "changed": [
            identify(each.after) | differences(each) | downstream(each.after, head)
            for each in changes.changed
        ],
    }


def _place(citation: Citation) -> Json:
    (file, line), in_base = citation
    return {"file": file, "line": line, "side": "base" if in_base else "head"}
