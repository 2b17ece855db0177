"""One flow while it is being expanded: its options, and the names that it must have found by the end."""

from collections.abc import Container, Mapping, Sequence

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Nearest, Note
from lineagec.diagnostics.wording import listing
from lineagec.lowering.builder import Builder
from lineagec.lowering.references import References
from lineagec.model.graph import Node
from lineagec.syntax.declarations import strategy_of
from lineagec.syntax.document import FlowDeclaration, Text


class FlowScope:
    def __init__(
        self, builder: Builder, references: References, flow: FlowDeclaration, jobs: Container[Node]
    ) -> None:
        self.builder = builder
        self.references = references
        self.origin = flow.origin
        self.options = flow.options
        self.strategy = strategy_of(flow.options)
        self.jobs = jobs
        """The nodes that any `via` names."""
        self.failed = False
        """Part of the flow could not be expanded, so that it is empty would be no news."""
        self.tables_seen: list[Node] = []
        """Of both sides, above columns. Kept only if `except_tables` is to be checked."""
        self.left_over: list[Node] = []
        self.starved: list[Node] = []
        """Target tables whose partner has no columns."""
        self.withheld: set[str] = set()
        """Names that a copy would have made, but for `except` or `except_tables`."""

    def fail(
        self, code: Code, message: str, hint: str | Nearest | None = None, *, at: Text | None = None
    ) -> None:
        """Report an error on the flow, or on one name in it."""
        self.failed = True
        origin, focus = (at.origin, at.text) if at else (self.origin, None)
        self.builder.problems.add(code, origin, message, hint=hint, focus=focus, once=True)

    def fail_ambiguous(
        self,
        ambiguous: Mapping[int, Sequence[int]],
        nodes: Sequence[Node],
        matched: Sequence[Node],
        hint: str,
    ) -> None:
        """For each position in `matched`, those of the several `nodes` that fit. One finding names all."""
        self.failed = True
        first, *others = ambiguous
        rivals = [nodes[position] for position in ambiguous[first]]
        message = f"`{matched[first].path}` matches {listing([rival.path for rival in rivals])}"
        if others:
            message += f"; the same goes for {listing([matched[other].name for other in others], most=20)}"
        note = Note(rivals[-1].origin, "one of them is declared here")
        self.builder.problems.add(Code.AMBIGUOUS_MATCH, self.origin, message, hint=hint, note=note, once=True)

    def fail_unknown(self, name: Text, what: str, places: Sequence[Node], known: Sequence[Node]) -> None:
        """`name` is not among `known`, the children of `places`."""
        recovery = self.builder.recovery
        if recovery.may_be_declared(name.text) or any(map(recovery.is_incomplete, places)):
            self.failed = True
            return
        message = f"there is no {what} `{name.text}` in {listing(_paths(places), 'or', most=3)}"
        self.fail(
            Code.UNKNOWN_NODE, message, Nearest(name.text, lambda: [node.name for node in known]), at=name
        )


def _paths(nodes: Sequence[Node]) -> list[str]:
    return [node.path for node in dict.fromkeys(nodes)]
