"""`stale-edge`: an edge of ours that Manta still holds, since a minor revision only adds."""

from collections.abc import Mapping

from lineagec.backends.ome_files import csv_edges
from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.wording import counted
from lineagec.inputs.manta.repository import EdgeKey, Repository
from lineagec.model.graph import Graph, Node


def check_stale_edges(
    graph: Graph, export: Repository, counterparts: Mapping[Node, Node], problems: Problems
) -> None:
    """One finding for each pair of tables, on the nearest declaration of ours.

    An export does not say who loaded an edge. It counts as ours if one end is, unless the other end is
    unknown here and the edge belongs to a resource that is not ours.
    """
    declared = {theirs: ours for ours, theirs in counterparts.items()}
    owners: dict[Node, Node] = {}
    for resource in export.graph.resources:
        for node in resource.root.walk():
            if node in declared:
                if not declared[node].external:
                    owners[node] = declared[node]
            elif node.parent in owners and node.parent and node.resource is node.parent.resource:
                owners[node] = owners[node.parent]

    stated = {
        (counterparts.get(edge.source), counterparts.get(edge.target), edge.type)
        for edge in (*graph.edges, *csv_edges(graph))
    }
    stale: dict[tuple[Node, Node | None, Node | None], list[EdgeKey]] = {}
    for edge in export.edges:
        source, target, _ = edge
        if edge in stated or (owner := owners.get(target) or owners.get(source)) is None:
            continue
        resource_of_edge = export.edge_resources.get(edge)
        both_known = all(end in declared or end in owners for end in (source, target))
        if both_known or resource_of_edge is None or resource_of_edge.root in owners:
            stale.setdefault((owner.table, source.parent, target.parent), []).append(edge)
    for (owner, *_), ((source, target, kind), *others) in stale.items():
        more = f" and {counted(len(others), 'other')} between their parents" if others else ""
        message = (
            f"Manta holds the {kind} edge from `{source.path}` to `{target.path}`{more}, which no flow states"
        )
        hint = "a minor revision only adds; a major revision removes it"
        problems.add(Code.STALE_EDGE, owner.origin, message, hint=hint, focus=owner.name)
