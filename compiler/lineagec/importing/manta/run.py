"""`import manta`, with and without `--external`."""

from collections.abc import Sequence
from pathlib import Path

from lineagec.diagnostics.findings import has_errors
from lineagec.importing.destination import Destination
from lineagec.importing.manta.export import read_export, read_lineage, row_findings, to_sources
from lineagec.importing.manta.pull import find_selected, pull
from lineagec.importing.run import Outcome, write_sources


def import_lineage(paths: Sequence[Path], destination: Destination, *, force: bool) -> Outcome:
    imported = read_lineage(paths)
    sources = to_sources(imported, destination)
    findings = row_findings(imported.problems)
    return write_sources(sources, findings, destination, force=force) if sources else Outcome(findings)


def import_externals(
    paths: Sequence[Path], selected: Sequence[str], destination: Destination, *, force: bool
) -> Outcome:
    export = read_export(paths, edges=False)
    if has_errors(findings := row_findings(export.problems)):
        return Outcome(findings)
    tops = [find_selected(export.graph, path) for path in selected] or export.graph.roots
    sources, findings = pull(export, tops, selected, destination)
    return write_sources(sources, findings, destination, force=force) if sources else Outcome(findings)
