"""`guessed-type`: an inferred type that has to agree with what a scanner chose."""

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Note, Problems
from lineagec.formats.manta import is_link
from lineagec.lowering.error_recovery import ErrorRecovery
from lineagec.model.graph import Edge, Graph, Node
from lineagec.model.template import UNTYPED


def check_guessed_types(graph: Graph, recovery: ErrorRecovery, problems: Problems) -> None:
    first_edges: dict[Node, Edge] = {}
    # The leaves that `via` makes are ours, even under a scanner's job.
    jobs = {job for resource in graph.resources for job in resource.jobs if job.external}
    for edge in graph.edges:
        touches_external = edge.source.external or edge.target.external
        if (touches_external or (jobs and edge.source.parent in jobs)) and not is_link(edge):
            for end in (edge.source, edge.target):
                first_edges.setdefault(end.table, edge)
    for table, edge in first_edges.items():
        guessed = table.external and not table.type_written and table.kind is not UNTYPED
        if guessed and table not in recovery.untyped and table.resource.template.can_hold_leaves(table.kind):
            message = f"the type of `{table.path}` is a guess, and a wrong one makes a second node in Manta"
            note = Note(edge.origin, "links.csv cannot carry this edge")
            hint = f"write the type that Manta shows, such as `{table.name}[{table.type}]`"
            problems.add(Code.GUESSED_TYPE, table.origin, message, hint=hint, note=note, focus=table.name)
