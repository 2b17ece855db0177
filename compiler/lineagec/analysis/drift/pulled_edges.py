"""Reports how the edges that `import manta --external --edges` pulled differ from the export's."""

from collections.abc import Mapping, Sequence

from lineagec.analysis.drift.externals import UPDATE_HINT
from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.wording import counted
from lineagec.formats.manta import manta_attributes
from lineagec.importing.manta.pull import still_selected
from lineagec.importing.manta.pulled_files import PulledFile
from lineagec.inputs.manta.selection import subtrees
from lineagec.model.graph import Edge, Graph, Node
from lineagec.model.origin import Origin, file_id
from lineagec.queries.compare import compare_edges


def check_pulled_edges(
    graph: Graph,
    export: Graph,
    pulled: Sequence[PulledFile],
    counterparts: Mapping[Node, Node],
    problems: Problems,
) -> None:
    """Report one finding for each flow or table and kind of change. A node's own change is reported apart."""
    files = {each.file.id for each in pulled if each.pull.edges}
    if not files:
        return
    scopes = [
        subtrees(still_selected(export, selected))
        for selected in {each.pull.selected for each in pulled if each.pull.edges}
    ]
    ours = {theirs: node for node, theirs in counterparts.items()}
    added, removed, changed = compare_edges(graph.edges, export.edges, counterparts, manta_attributes)
    found: dict[tuple[Origin, str], list[Edge]] = {}
    for edge in added:
        ends = {edge.source, edge.target}
        if ends <= ours.keys() and any(ends <= scope for scope in scopes):
            found.setdefault((ours[edge.target].table.origin, "has gained"), []).append(edge)
    for edge in removed:
        if edge.source in counterparts and edge.target in counterparts:
            for origin in [each for each in graph.places(edge) if file_id(each) in files][:1]:
                found.setdefault((origin, "has lost"), []).append(edge)
    for edge, _, differences in changed:
        is_pulled = edge.external and file_id(edge.origin) in files
        if is_pulled and any(each.is_attribute for each in differences):
            found.setdefault((edge.flow.origin, "has other attributes for"), []).append(edge)
    for (origin, change), (first, *others) in found.items():
        more = f", and {counted(len(others), 'other')}" if others else ""
        edge_name = f"the {first.type} edge from `{first.source.path}` to `{first.target.path}`"
        problems.add(Code.EXTERNAL_EDGES, origin, f"the export {change} {edge_name}{more}", hint=UPDATE_HINT)
