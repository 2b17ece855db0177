"""The steps of `drift`: compile, read the evidence, update if asked, and compare the two graphs."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from lineagec.analysis.drift.evidence import Evidence
from lineagec.analysis.drift.externals import ExternalsCheck
from lineagec.analysis.drift.lineage import LineageCheck
from lineagec.analysis.drift.pulled_edges import check_pulled_edges
from lineagec.analysis.drift.tables import check_tables
from lineagec.backends.ome_files import csv_edges
from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.findings import Finding, has_errors, to_findings
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.wording import counted
from lineagec.importing.manta.export import Export, read_export, row_findings
from lineagec.importing.manta.pulled_files import pulled_files
from lineagec.importing.manta.run import update_pulls
from lineagec.inputs.sink import Input
from lineagec.members import Members
from lineagec.model.graph import Edge, Graph, Node
from lineagec.pipeline import Compilation, compile_project
from lineagec.project.load import Options
from lineagec.project.location import find_project
from lineagec.queries.compare import compare_edges


class Drift(NamedTuple):
    findings: list[Finding]
    """The differences, each in the source where it is put right, or the errors that prevent comparing."""
    compared: bool
    updated: list[Path] | None
    """The files that were rewritten or removed. It is None if no update was tried."""
    summary: str = ""


def find_drift(export_path: Path, project_path: str, options: Options, *, updating: bool) -> Drift:
    compilation = compile_project(find_project([project_path]), options)
    export = read_export([export_path])
    errors = [each for each in row_findings(export.problems) if each.is_error]
    updated = update_pulls(compilation.project, export) if updating and not errors else None
    if updated:
        compilation = compile_project(find_project([project_path]), options)
    if errors := errors or compilation.errors:
        return Drift(errors, False, updated)
    project, graph, problems = compilation.project, compilation.graph, Problems()
    pulled = pulled_files(project)
    externals = ExternalsCheck(graph, export.graph, pulled, problems)
    externals.run()
    check_pulled_edges(graph, export.graph, pulled, externals.counterparts, problems)
    check_stale_edges(graph, export, externals.counterparts, problems)
    return Drift(_reported(problems, compilation), True, updated, export.summary)


def find_drift_from(input: Input, project_path: str, options: Options) -> Drift:
    """The findings include the reader's warnings, since what it could not read was not compared."""
    compilation = compile_project(find_project([project_path]), options)
    project, graph = compilation.project, compilation.graph
    if compilation.errors:
        return Drift(compilation.errors, False, None)
    evidence = Evidence(input, project, graph)
    if has_errors(findings := to_findings(evidence.problems, project.sources, {})):
        return Drift(findings, False, None)
    evidence.require_common_ground()
    missing = check_tables(graph, compilation.lowered.open_tables, evidence)
    LineageCheck(graph, evidence, missing).run()
    return Drift(_reported(evidence.problems, compilation), True, None)


def _reported(problems: Problems, compilation: Compilation) -> list[Finding]:
    """In a member of a workspace, only its own differences are reported."""
    own, _ = Members(compilation.project, compilation.lowered).findings(problems, also=())
    return own


def check_stale_edges(
    graph: Graph, export: Export, counterparts: Mapping[Node, Node], problems: Problems
) -> None:
    """Report one finding for each pair of tables, on the nearest declaration of ours.

    An export does not say who loaded an edge. It counts as ours if one end is, unless the other end is
    unknown here and the edge belongs to a resource that is not ours.
    """
    declared = {theirs: ours for ours, theirs in counterparts.items()}
    owners: dict[Node, Node] = {}
    for node in export.graph.walk():
        if node in declared:
            if not declared[node].external:
                owners[node] = declared[node]
        elif node.parent and node.parent in owners and node.resource is node.parent.resource:
            owners[node] = owners[node.parent]

    stated = csv_edges(graph)
    if stated is not graph.edges:  # OMD keeps application edges, and CSV makes them plain ones.
        stated = [*graph.edges, *stated]
    stale: dict[tuple[Node, Node | None, Node | None], list[Edge]] = {}
    for edge in compare_edges(stated, export.graph.edges, counterparts).added:
        source, target = edge.source, edge.target
        if owner := owners.get(target) or owners.get(source):
            resource = export.edge_resources.get((source, target, edge.type))
            both_known = all(end in declared or end in owners for end in (source, target))
            if both_known or resource is None or resource.root in owners:
                stale.setdefault((owner.table, source.parent, target.parent), []).append(edge)
    for (owner, *_), (first, *others) in stale.items():
        more = f" and {counted(len(others), 'other')} between their parents" if others else ""
        ends = f"from `{first.source.path}` to `{first.target.path}`"
        message = f"Manta holds the {first.type} edge {ends}{more}, which no flow states"
        hint = "a minor revision only adds; a major revision removes it"
        problems.add(Code.STALE_EDGE, owner.origin, message, hint=hint, focus=owner.name)
