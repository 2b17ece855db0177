"""All that the evidence says, before it is given a format."""

from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from lineagec.analysis.evidence.revision import Revision, revision_of
from lineagec.analysis.evidence.trail import Gap, Trail, Trails
from lineagec.analysis.select import find_node_or_ending
from lineagec.diagnostics.sources import FileLine
from lineagec.diagnostics.wording import listing
from lineagec.errors import UsageError
from lineagec.model.details import Field, attributes, field_values
from lineagec.model.graph import Node
from lineagec.pipeline import Compilation
from lineagec.policies.approvals import elements
from lineagec.project.load import Options, Project
from lineagec.queries.logic import with_logic_restored
from lineagec.queries.select import Selection, inherited


class State(StrEnum):
    CURRENT = "current"
    STALE = "stale"
    MISSING = "missing"


class Approval(NamedTuple):
    attribute: str
    state: State


class Element(NamedTuple):
    column: Node
    fingerprint: str
    description: str
    datatype: str
    attributes: Mapping[str, Sequence[str]]
    """Its own, and those that it inherits."""
    approvals: Sequence[Approval]
    """One for each attribute that an `approve` policy asks of it."""
    place: FileLine
    trail: Trail


class Evidence(NamedTuple):
    revision: Revision
    references: Sequence[str]
    where: Selection
    options: Options
    elements: Sequence[Element]
    unplaced_gaps: Sequence[Gap]
    trails: Trails


def gather(
    compilation: Compilation, references: Sequence[str], where: Selection, options: Options
) -> Evidence:
    """Take the columns at or under the references, or else all columns, that `where` selects."""
    graph, project = compilation.graph, compilation.project
    where.require_match(graph)
    starts = [find_node_or_ending(compilation, each) for each in references]
    nodes = dict.fromkeys(node for start in starts for node in start.walk()) if starts else graph.nodes()
    if not (columns := elements(nodes, where)):
        under = f" at or under {listing(references, 'or')}" if references else ""
        which = f" with {where}" if where.conditions else ""
        raise UsageError(f"there is no column{which}{under}, leaving aside the fields of jobs")
    revision = revision_of(project)
    trails = Trails(compilation, revision)
    policies = list(_approve_policies(project))

    def element(column: Node) -> Element:
        member = graph.owner(column).project
        names = [
            name
            for asker, selection, name in policies
            if (asker is project or asker.connection == member) and selection.holds(column)
        ]
        return Element(
            column,
            compilation.approvals.fingerprints.of(column),
            "; ".join(field_values(column.details, Field.DESCRIPTION)),
            "; ".join(field_values(column.details, Field.DATATYPE)),
            _all_attributes(column),
            [Approval(name, _state(compilation, column, name)) for name in dict.fromkeys(names)],
            trails.place(column.origin),
            trails.of(column),
        )

    found = list(map(element, columns))
    return Evidence(revision, references, where, options, found, trails.unplaced_gaps(), trails)


def _approve_policies(workspace: Project) -> Iterator[tuple[Project, Selection, str]]:
    for project in workspace.with_members():
        for policy in project.settings.section("policies").get("approve") or ():
            yield project, Selection.of(policy["where"]), policy["attribute"]


def _state(compilation: Compilation, column: Node, attribute: str) -> State:
    if compilation.approvals.is_approved(column, attribute):
        return State.CURRENT
    return State.STALE if inherited(column, attribute) else State.MISSING


def _all_attributes(column: Node) -> dict[str, Sequence[str]]:
    nearest = {
        name.casefold(): (name, values)
        for node in column.ancestry()
        for name, values in attributes(with_logic_restored(node.details)).items()
    }
    return dict(nearest[key] for key in sorted(nearest))
