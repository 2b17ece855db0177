"""Every finding of drift."""

from lineagec.analysis.drift.externals import Comparison
from lineagec.analysis.drift.pulls import pulled_files, tops_of
from lineagec.analysis.drift.stale_edges import check_stale_edges
from lineagec.diagnostics.findings import Finding, to_findings
from lineagec.diagnostics.problems import Problems
from lineagec.inputs.manta.repository import Repository
from lineagec.pipeline import Compilation


def find_drift(compilation: Compilation, export: Repository) -> list[Finding]:
    """They sit in the sources, where they are put right."""
    project, problems = compilation.project, Problems()
    pulled = pulled_files(project)
    tops = {top for selected in {each.pull.selected for each in pulled} for top in tops_of(export, selected)}
    comparison = Comparison(export, pulled, {node for top in tops for node in top.walk()}, problems)
    comparison.compare(compilation.graph)
    check_stale_edges(compilation.graph, export, comparison.counterparts, problems)
    return to_findings(problems, project.sources, project.settings.rules)
