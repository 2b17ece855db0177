"""The sentences that open and close a diff for people."""

from lineagec.analysis.diff.downstream import is_report
from lineagec.analysis.diff.phrases import Name, Phrase
from lineagec.analysis.diff.review import Review
from lineagec.diagnostics.wording import counted
from lineagec.model.graph import Node

_MOST_FAULTS = 3


def verdict(review: Review) -> Phrase:
    against = [" against ", Name(review.baseline.name)]
    partial = " (partial)" if review.baseline.faults else ""
    if review.exact.is_empty:
        return ["No lineage changes", *against, partial]
    breaking = counted(len(review.breaks), "breaking change") if review.breaks else "No breaking changes"
    reports = affected_reports(review)
    return [breaking, *against, f", {counted(len(reports), 'report')} downstream" if reports else "", partial]


def affected_reports(review: Review) -> list[Node]:
    return list(filter(is_report, dict.fromkeys(node.table for node in review.impact)))


def totals(review: Review) -> str:
    """`Nodes: 1 added, 2 renamed. Edges: 3 removed.`"""
    nodes, edges, _ = review.beyond_renames
    counts = {
        "Nodes": {**nodes._asdict(), "renamed": review.renames},
        "Edges": edges._asdict(),
    }
    return " ".join(
        f"{title}: {', '.join(f'{len(items):,} {kind}' for kind, items in lists.items() if items)}."
        for title, lists in counts.items()
        if any(lists.values())
    )


def notes(review: Review) -> list[Phrase]:
    faults = review.baseline.faults
    found: list[Phrase] = []
    if faults:
        found.append(["This diff is partial: what the base failed to compile shows as added, or not at all."])
        found += [["In the base: ", Name(fault)] for fault in faults[:_MOST_FAULTS]]
    if len(faults) > _MOST_FAULTS:
        found.append([f"The base has {counted(len(faults) - _MOST_FAULTS, 'more error')}."])
    if review.baseline.is_absent:
        found.append(["The base has no project here, so everything is new."])
    if review.exact.nodes.removed or review.exact.edges.removed:
        found.append(["Manta keeps removed nodes and edges, and old names, until its next major revision."])
    return found
