"""The node that a reference on the command line means."""

from lineagec.diagnostics.findings import hint_text
from lineagec.diagnostics.problems import Problems
from lineagec.errors import UsageError
from lineagec.model.graph import Node
from lineagec.model.origin import NOWHERE
from lineagec.pipeline import Compilation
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
