"""The policy `approve`: a sign-off holds only for the lineage that was signed."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Note
from lineagec.diagnostics.sources import SourceMap
from lineagec.lowering.lower import Lowered
from lineagec.model.graph import Node
from lineagec.model.template import JOB_ROLES
from lineagec.queries.select import Selection, inherited

if TYPE_CHECKING:
    from lineagec.policies.policy import Policy
    from lineagec.queries.fingerprint import Fingerprints


def elements(nodes: Iterable[Node], where: Selection) -> list[Node]:
    """Return the selected columns. The fields of a job hold no data, and are left out."""
    return [node for node in where.columns(nodes) if node.role not in JOB_ROLES]


class Approvals:
    """The policies of all the members of a workspace share one of these, and so its digests."""

    def __init__(self, lowered: Lowered, sources: SourceMap, *, whole: bool) -> None:
        self._lowered, self._sources, self._whole = lowered, sources, whole

    @cached_property
    def fingerprints(self) -> "Fingerprints":
        # Most compilations need no fingerprint, and do not pay for loading these.
        from lineagec.queries.fingerprint import Fingerprints
        from lineagec.queries.gaps import Gaps
        from lineagec.queries.wording import Wording

        lowered, sources = self._lowered, self._sources
        flows = (flow for flows in lowered.unmerged_flows for flow in flows)
        wording = Wording(lowered.graph, sources, flows)
        return Fingerprints(wording, Gaps(lowered.graph, sources, lowered.unread))

    def is_approved(self, column: Node, attribute: str) -> bool:
        fact, fingerprint = inherited(column, attribute), self.fingerprints.of(column)
        return fact is not None and any(fingerprint in value.lower() for value in fact.values)

    def check(self, policy: "Policy") -> None:
        if not self._whole:  # The check fails anyway, and lineage that an error lost would look changed.
            return
        name = policy.written["attribute"]
        selected = (node for node in policy.selected(self._lowered.graph.roots) if node.parent)
        if not (columns := elements(selected, policy.where)):
            policy.report_empty_selection("column")
        for column in (each for each in policy.own(columns) if not self.is_approved(each, name)):
            fact = inherited(column, name)
            fault = f"its `{name}` does not contain that" if fact else f"it has no `{name}`"
            message = f"`{column.path}` has the fingerprint {self.fingerprints.of(column)}, and {fault}"
            policy.problems.add(
                Code.STALE_APPROVAL,
                column.origin,
                policy.with_reason(message),
                hint=f"review it with `lineagec evidence`, then put the fingerprint in its `{name}`",
                note=Note(fact.origin, "the approval is here") if fact else policy.note,
                focus=column.name,
            )
