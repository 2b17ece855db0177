"""What the checks of policies share: the policy itself, and routes in words."""

from collections.abc import Iterable
from typing import NamedTuple

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Note, Problems
from lineagec.lowering.lower import Lowered
from lineagec.model.graph import Node
from lineagec.model.template import FILTER_TYPES
from lineagec.queries.select import AttributeIndex, Selection
from lineagec.queries.walk import Hop
from lineagec.syntax.fields import texts_at
from lineagec.syntax.values import Map, truth

_MOST_HOPS = 10
"""A longer route is shown as its start and this many of its last hops."""


class Policy(NamedTuple):
    """One entry under `policies`, with what its check needs."""

    written: Map
    lowered: Lowered
    problems: Problems
    attributes: AttributeIndex
    member: str | None = None
    """The connection of the workspace's member whose policy this is. The root's policies have none."""

    def nodes(self, key: str) -> list[Node]:
        """A reference that leads nowhere is an error, lest a renamed table switch its policy off."""
        references = self.lowered.references.reporting_to(self.problems)
        return [node for each in texts_at(self.written, key) if (node := references.resolve(each))]

    @property
    def where(self) -> Selection:
        return Selection.of(self.written.get("where") or {})

    def scope(self, key: str) -> list[Node]:
        """Return what `key` refers to. With `where` it may be left out, and the scope is then everything."""
        if key not in self.written and not self.where.conditions:
            self.problems.add(Code.INVALID_VALUE, self.written.start, f"this policy needs `{key}` or `where`")
            return []
        return self.nodes(key) if key in self.written else list(self.lowered.graph.roots)

    def selected(self, roots: Iterable[Node]) -> list[Node]:
        """Return the nodes at or below the roots that `where` selects."""
        return self.attributes.selected(self.where, roots)

    def own(self, nodes: list[Node]) -> list[Node]:
        """Leave out other members' nodes. It is an error if none remain, lest the policy pass unseen."""
        own = [node for node in nodes if self.member in (None, self.lowered.graph.owner(node).project)]
        if nodes and not own:
            message = f"this policy finds only nodes of other members, such as `{nodes[0].path}`"
            hint = "a member's policy is about its own nodes; move it to the root of the workspace"
            self.problems.add(Code.INVALID_VALUE, self.written.start, message, hint=hint)
        return own

    def report_empty_selection(self, noun: str = "node") -> None:
        """A `where` that selects nothing is an error, lest a typo switch its policy off."""
        where, recovery = self.where, self.lowered.recovery
        if not any(recovery.may_be_declared(condition.name) for condition in where.conditions):
            message = f"{where} selects no {noun} here, so this policy checks nothing"
            hint = where.attributes_in_use(self.lowered.graph)
            self.problems.add(Code.INVALID_VALUE, self.written.value_origin("where"), message, hint=hint)

    def is_on(self, key: str) -> bool:
        """Every switch is on by default."""
        return truth(self.written.get(key) or "true")

    @property
    def note(self) -> Note:
        return Note(self.written.start, "the policy is here")

    def with_reason(self, message: str) -> str:
        reason = self.written.get("reason")
        return f"{message} ({reason.strip()})" if reason else message


class Routes:
    """A record of how a walk came to each node, which can say the route in words."""

    def __init__(self) -> None:
        self._arrivals: dict[Node, Hop] = {}
        self._starts: dict[Node, Node] = {}

    def record(self, hop: Hop) -> None:
        if hop.first:
            self._arrivals[hop.node] = hop
            self._starts[hop.node] = self.start(hop)

    def start(self, hop: Hop) -> Node:
        return self._starts.get(hop.start, hop.start)

    def ending_in(self, last: Hop) -> str:
        hops = [last]
        while len(hops) < _MOST_HOPS and hops[-1].start in self._arrivals:
            hops.append(self._arrivals[hops[-1].start])
        words = [self.start(last).path]
        if hops[-1].start in self._arrivals:
            words.append("-> ...")
        for hop in reversed(hops):
            words += ["-filter->" if hop.edge.type in FILTER_TYPES else "->", hop.node.path]
        return " ".join(words)
