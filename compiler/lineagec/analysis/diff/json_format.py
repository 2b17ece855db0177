"""A diff for programs. Nothing is folded, and a rename is in `removed` and `added` as well."""

from collections.abc import Callable
from typing import Any

from lineagec.analysis.diff.breaking import Break
from lineagec.analysis.diff.review import Review
from lineagec.analysis.diff.side import Citation, Side
from lineagec.diagnostics.wording import inert_json
from lineagec.model.graph import Edge, Node
from lineagec.queries.adjacency import DATA_TYPES
from lineagec.queries.compare import Changed, Changes, Item

Json = dict[str, Any]


def format_json(review: Review) -> str:
    paths, earlier = review.paths, review.earlier

    def node(item: Node) -> Json:
        return {"path": paths[item], "type": item.type}

    def edge(item: Edge) -> Json:
        return {"source": paths[item.source], "target": paths[item.target], "type": item.type}

    def broken(item: Break) -> Json:
        reason = "removed" if item.is_gone else "unfed"
        return {"path": paths[item.column], "reason": reason} | _place(review.base.cause(item.removed))

    return inert_json(
        {
            "base": {"name": earlier.name, "commit": earlier.commit, "errors": earlier.faults},
            "partial": review.is_partial,
            "uncompared": earlier.uncompared,
            "nodes": _lists(review, review.exact.nodes, node),
            "edges": _lists(review, review.exact.edges, edge),
            "renames": [{"from": paths[old], "to": paths[new]} for old, new in review.renames],
            "breaking": list(map(broken, review.breaks)),
            "accepted": [
                {"path": path, "reason": reason, "breaking": list(map(broken, excused))}
                for path, reason, excused in review.acceptances
            ],
            "where": list(map(str, review.where.conditions)),
            "removed_reports": [paths[each] for each in review.removed_reports],
            "owners": review.owners,
            "guards": [each._asdict() for each in review.guard_changes],
            "errors": [
                {
                    "code": each.code,
                    "message": each.message,
                    "file": each.location.file,
                    "line": each.location.line,
                }
                for each in review.new_errors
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
        "added": [
            identify(item)
            | _place(head.cause(item))
            | (downstream(item, head) if isinstance(item, Edge) and review.feeds_old_node(item) else {})
            for item in changes.added
        ],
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
