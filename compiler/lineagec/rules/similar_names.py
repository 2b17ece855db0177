"""`similar-names`: siblings that Manta keeps apart, and people take for one."""

from collections.abc import Collection

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.lowering.doubts import Doubts
from lineagec.model.graph import Graph, Node


def check_similar_names(graph: Graph, doubts: Doubts, problems: Problems) -> None:
    _check_siblings([resource.root for resource in graph.resources], problems)
    for parent in graph.parents():
        # The leaves of a job echo the names of columns, which have had their own finding.
        if parent not in parent.resource.jobs:
            _check_siblings(parent.children.values(), problems)


def _check_siblings(siblings: Collection[Node], problems: Problems) -> None:
    first_of: dict[str, Node] = {}
    for node in siblings:
        first = first_of.setdefault(node.name.strip().casefold(), node)
        if first is not node and first.name != node.name:
            difference = "outer spaces" if first.name.strip() == node.name.strip() else "case"
            message = f"`{first.path}` and `{node.path}` differ only in {difference}"
            problems.clash(
                Code.SIMILAR_NAMES, first.span, node.span, message, hint="to Manta they are two nodes"
            )
