"""Jobs that an input knows only by name, and the lineage of whole tables through them."""

from collections.abc import Mapping, Sequence

from lineagec.inputs.draft import Draft
from lineagec.model.details import NO_DETAILS, Details
from lineagec.model.graph import Node
from lineagec.model.template import EdgeType, Role

WholeEdges = Mapping[tuple[Node, Node, EdgeType], Details]


def named_job(draft: Draft, names: Sequence[str], details: Details = NO_DETAILS) -> Node:
    """`names` is the job's own, after its namespace if it has one."""
    levels = ["Namespace", "Job", "Field"][-len(names) - 1 :]
    root = draft.resource(
        "OpenLineage Jobs" if len(names) > 1 else "Mapping Jobs", levels=levels, holds=Role.JOB
    )
    return draft.node(draft.path(root, names[:-1]), names[-1], "Job", details=details)


def add_whole_edges(draft: Draft, job: Sequence[str], edges: WholeEdges) -> None:
    """All that enters a job reaches all that leaves it, so targets whose sources differ get a job each."""
    feeds: dict[Node, set[tuple[Node, EdgeType]]] = {}
    for source, target, kind in edges:
        feeds.setdefault(target, set()).add((source, kind))
    apart = len(set(map(frozenset, feeds.values()))) > 1
    for (source, target, kind), details in edges.items():
        names = [*job[:-1], f"{job[-1]} > {target.path[1:]}"] if job and apart else job
        draft.edge(source, target, kind, details, job=named_job(draft, names) if job else None)
