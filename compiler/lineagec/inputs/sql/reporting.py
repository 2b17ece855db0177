"""The places in one piece of SQL, and the warnings about it."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from sqlglot import exp

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Faults, Nearest, Problems
from lineagec.inputs.sql.trees import first_offset, nodes_in, offsets_of
from lineagec.model.graph import Node
from lineagec.model.origin import Origin


class UnreadableError(Exception):
    """A statement that must be left out. The message is a clause that says why."""

    def __init__(self, reason: str, offset: int | None = None) -> None:
        super().__init__(reason)
        self.offset = offset
        """In the file, if a place is known."""

    @staticmethod
    def of(error: "UnreadableError | RecursionError") -> "UnreadableError":
        return error if isinstance(error, UnreadableError) else UnreadableError("it is nested too deeply")


class Reporter(NamedTuple):
    problems: Problems
    start: Origin
    """Of the text that sqlglot parsed, from which its positions count."""
    conditions: dict[Node, Origin]
    """Where a condition of the statement first reads each column."""
    has_positions: bool = True
    recorder: Callable[..., None] | None = None
    """It takes what the statement writes, if that has to wait for the calls of a routine."""
    foreign_functions: Collection[str] = ()
    """See `Sink`."""

    def origin(self, at: exp.Expr | None) -> Origin:
        """Return the place of the first name or literal in the expression, or else that of the statement."""
        return self.start + (first_offset(at) if at and self.has_positions else 0)

    def ends(self, nodes: Sequence[exp.Expr]) -> list[Origin]:
        """Given an expression's nodes, return the places of its first and last name or literal.

        If it has none, they are those of its alias.
        """
        offsets, parent = offsets_of(nodes), nodes[0].parent
        if not offsets and isinstance(parent, exp.Alias):
            offsets = offsets_of(nodes_in(parent))
        return (
            [self.start + min(offsets), self.start + max(offsets)] if offsets and self.has_positions else []
        )

    def unresolved(
        self,
        message: str,
        at: exp.Expr | None = None,
        hint: str | Nearest | None = None,
        faults: Faults | None = None,
    ) -> None:
        offsets = offsets_of(nodes_in(at) if at and self.has_positions else ())
        self.problems.add(
            Code.UNRESOLVED_LINEAGE, self.start + min(offsets, default=0), message, hint=hint, faults=faults
        )
