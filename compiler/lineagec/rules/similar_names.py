"""`similar-names`: siblings that Manta keeps apart, and people take for one."""

from collections.abc import Iterable, Iterator

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.lowering.error_recovery import ErrorRecovery
from lineagec.model.graph import Graph, Node


def check_similar_names(graph: Graph, recovery: ErrorRecovery, problems: Problems) -> None:
    pairs = list(_similar(resource.root for resource in graph.resources))
    for parent in graph.parents():
        # The leaves of a job echo the names of columns, which have had their own finding.
        if parent not in parent.resource.jobs:
            pairs += _similar(parent.children.values())
    # Nodes that share an origin were made by one `like` or `copy`, and may only echo their originals.
    declared = {(first.name, second.name) for first, second in pairs if first.origin != second.origin}
    for first, second in pairs:
        if first.origin != second.origin or (first.name, second.name) not in declared:
            difference = "outer spaces" if first.name.strip() == second.name.strip() else "case"
            message = f"`{first.path}` and `{second.path}` differ only in {difference}"
            hint = "to Manta they are two nodes"
            problems.clash(Code.SIMILAR_NAMES, first.origin, second.origin, message, hint=hint)


def _similar(siblings: Iterable[Node]) -> Iterator[tuple[Node, Node]]:
    first_of: dict[str, Node] = {}
    for node in siblings:
        first = first_of.setdefault(node.name.strip().casefold(), node)
        if first is not node and first.name != node.name:
            yield first, node
