"""The steps of `drift`: compile, read the export, update if asked, and compare the two graphs."""

from pathlib import Path
from typing import NamedTuple

from lineagec.analysis.drift.externals import ExternalsCheck
from lineagec.analysis.drift.stale_edges import check_stale_edges
from lineagec.diagnostics.findings import Finding, to_findings
from lineagec.diagnostics.problems import Problems
from lineagec.importing.manta.export import read_export, row_findings
from lineagec.importing.manta.pulled_files import pulled_files
from lineagec.importing.manta.update import update_pulls
from lineagec.pipeline import compile_project
from lineagec.project.load import Options
from lineagec.project.location import find_project


class Drift(NamedTuple):
    findings: list[Finding]
    """The differences, each in the source where it is put right, or the errors that prevent comparing."""
    compared: bool
    updated: list[Path] | None
    """The files that were rewritten or removed. It is None if no update was tried."""


def find_drift(export_path: Path, project_path: str, options: Options, *, updating: bool) -> Drift:
    compilation = compile_project(find_project([project_path]), options)
    export = read_export([export_path])
    errors = [each for each in row_findings(export.problems) if each.is_error]
    updated = update_pulls(compilation.project, export) if updating and not errors else None
    if updated:
        compilation = compile_project(find_project([project_path]), options)
    if errors := errors or [each for each in compilation.findings if each.is_error]:
        return Drift(errors, False, updated)
    project, graph, problems = compilation.project, compilation.graph, Problems()
    externals = ExternalsCheck(graph, export.graph, pulled_files(project), problems)
    externals.run()
    check_stale_edges(graph, export, externals.counterparts, problems)
    return Drift(to_findings(problems, project.sources, project.settings.rules), True, updated)
