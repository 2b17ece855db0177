"""`drift --update`: pulls the files that `--external` made again, from a later export."""

import os
from pathlib import Path

from lineagec.diagnostics.sources import SourceFile
from lineagec.errors import UsageError
from lineagec.importing.destination import Destination
from lineagec.importing.manta.export import Export
from lineagec.importing.manta.pull import pull, still_selected
from lineagec.importing.manta.pulled_files import pulled_files
from lineagec.project.load import Project
from lineagec.syntax.document import aliases_in


def update_pulls(project: Project, export: Export) -> list[Path]:
    """Return the files that were rewritten or removed. A pull of which nothing is left is not touched."""
    pulls: dict[tuple[Path, str, tuple[str, ...]], set[Path]] = {}
    for file, selected, _ in pulled_files(project):
        _refuse_if_added_to(project, file)
        path = Path(os.path.relpath(project.location.root / file.path))
        syntax = "grammar" if file.is_grammar else "yaml"
        pulls.setdefault((path.parent, syntax, selected), set()).add(path)

    rewrites = []
    for (folder, syntax, selected), paths in pulls.items():
        if tops := still_selected(export.graph, selected):
            destination = Destination(folder, syntax)
            sources, findings = pull(export, tops, selected, destination)
            findings = [*findings, *(sources.compilation.findings if sources else ())]
            if fault := next((each for each in findings if each.is_error), None):
                raise UsageError(f"the export cannot be pulled, so nothing was written: {fault.message}")
            assert sources is not None
            for path in sorted({folder / name for name in sources.texts} - paths):
                if os.path.lexists(path):
                    raise UsageError(
                        f"{path} is in the way, and this pull did not make it; nothing was written"
                    )
            rewrites.append((destination, sources, paths))

    changed = []
    for destination, sources, paths in rewrites:
        written = destination.write(sources, force=True)
        obsolete = sorted(paths.difference(written))
        for path in obsolete:
            path.unlink()
        changed += written + obsolete
    return changed


def _refuse_if_added_to(project: Project, file: SourceFile) -> None:
    document = project.documents[file]
    aliased = any(any(aliases_in(resource.nodes)) for resource in document.resources)
    if aliased or document.aliases or document.flows or document.canvases:
        raise UsageError(
            f"{file.shown_as} has been given aliases, flows or canvases, which --update would lose; "
            "move them to another file"
        )
