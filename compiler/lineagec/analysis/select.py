"""The node that a reference on the command line means."""

from collections.abc import Sequence

from lineagec.diagnostics.findings import hint_text
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.wording import listing
from lineagec.errors import UsageError
from lineagec.model.graph import Node
from lineagec.model.origin import NOWHERE
from lineagec.model.paths import PathError, split_path
from lineagec.pipeline import Compilation
from lineagec.queries.lookup import look_up
from lineagec.syntax.document import Text


def find_node(compilation: Compilation, reference: str) -> Node:
    """Aliases work as they would in a file that declares none of its own."""
    problems = Problems()
    if node := compilation.lowered.references.reporting_to(problems).resolve(Text(reference, NOWHERE)):
        return node
    for problem in problems:
        hint = hint_text(problem.hint)
        raise UsageError(f"{problem.message}; {hint}" if hint else problem.message)
    raise UsageError(f"`{reference}` cannot be resolved while the sources have errors")


def find_node_or_ending(compilation: Compilation, reference: str) -> Node:
    """Also take the end of a path, as reports print it. The tables of an input have no aliases."""
    match _nodes_ending_in(compilation, reference):
        case []:
            return find_node(compilation, reference)
        case [node]:
            return node
        case nodes:
            raise UsageError(f"`{reference}` could be {listing([node.path for node in nodes], 'or')}")


def _nodes_ending_in(compilation: Compilation, reference: str) -> Sequence[Node]:
    if reference.startswith("/") or compilation.lowered.references.can_start(Text(reference, NOWHERE)):
        return ()
    try:
        found = look_up(compilation.graph.nodes(), split_path(reference))
    except PathError:
        return ()
    return () if found.rest else found.nodes
