"""`import manta`, with and without `--external`, and `drift --update`, which pulls again."""

import os
from collections.abc import Sequence
from pathlib import Path

from lineagec.diagnostics.findings import has_errors
from lineagec.diagnostics.sources import SourceFile
from lineagec.errors import UsageError
from lineagec.importing.destination import Destination
from lineagec.importing.manta.export import Export, read_export, read_lineage, row_findings, to_sources
from lineagec.importing.manta.pull import find_selected, pull, still_selected
from lineagec.importing.manta.pulled_files import Pull, pulled_files
from lineagec.importing.run import Outcome, write_sources
from lineagec.project.load import Project
from lineagec.project.replacement import replace_files
from lineagec.syntax.document import alias_names


def import_lineage(paths: Sequence[Path], destination: Destination, *, force: bool) -> Outcome:
    imported = read_lineage(paths)
    sources = to_sources(imported, destination)
    return write_sources(sources, row_findings(imported.problems), imported.summary, destination, force=force)


def import_externals(
    paths: Sequence[Path], request: Pull, destination: Destination, *, force: bool
) -> Outcome:
    export = read_export(paths, edges=request.edges)
    if has_errors(findings := row_findings(export.problems)):
        return Outcome(findings)
    tops = [find_selected(export.graph, path) for path in request.selected] or export.graph.roots
    sources, findings = pull(export, tops, request, destination)
    return write_sources(sources, findings, export.summary, destination, force=force)


def update_pulls(project: Project, export: Export) -> list[Path]:
    """Return the files that were rewritten or removed. A pull of which nothing is left is not touched."""
    pulls: dict[tuple[Path, str, Pull], set[Path]] = {}
    for file, request, _ in (each for member in project.focus or [project] for each in pulled_files(member)):
        _refuse_if_added_to(project, file, request)
        path = Path(os.path.relpath(project.location.root / file.path))
        syntax = "grammar" if file.is_grammar else "yaml"
        pulls.setdefault((path.parent, syntax, request), set()).add(path)

    contents: dict[Path, bytes | None] = {}
    for (folder, syntax, request), paths in pulls.items():
        if tops := still_selected(export.graph, request.selected):
            destination = Destination(folder, syntax)
            sources, findings = pull(export, tops, request, destination)
            findings = [*findings, *(sources.compilation.findings if sources else ())]
            if fault := next((each for each in findings if each.is_error), None):
                raise UsageError(f"the export cannot be pulled, so nothing was written: {fault.message}")
            assert sources is not None
            for path in sorted({folder / name for name in sources.texts} - paths):
                if os.path.lexists(path):
                    raise UsageError(
                        f"{path} is in the way, and this pull did not make it; nothing was written"
                    )
                if path in contents:
                    raise UsageError(
                        f"two pulls would write {path}, so nothing was written; give each a folder of its own"
                    )
            contents |= {folder / name: text.encode() for name, text in sources.texts.items()}
            contents |= dict.fromkeys(sorted(paths - contents.keys()))

    replace_files(contents)
    return list(contents)


def _refuse_if_added_to(project: Project, file: SourceFile, request: Pull) -> None:
    document = project.documents[file]
    flows = [flow for flow in document.flows if not (request.edges and flow.options.external)]
    if alias_names(document) or flows or document.canvases or document.annotations:
        raise UsageError(
            f"{file.shown_as} has been given annotations, aliases, flows or canvases, "
            "which --update would lose; move them to another file"
        )
