"""The files that `--external` made: finding them, and pulling them again."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lineagec.diagnostics.sources import SourceFile
from lineagec.errors import UsageError
from lineagec.importing.destination import Destination, Sources
from lineagec.importing.manta.run import pull
from lineagec.inputs.manta.pulled import Pull, pull_of
from lineagec.inputs.manta.reading import Inputs
from lineagec.inputs.manta.repository import Repository
from lineagec.inputs.manta.selection import find_selected
from lineagec.model.graph import Node
from lineagec.project.load import Project
from lineagec.syntax.document import aliases_in


class PulledFile(NamedTuple):
    file: SourceFile
    pull: Pull


class _Rewrite(NamedTuple):
    destination: Destination
    sources: Sources
    replaced: set[Path]


def pulled_files(project: Project) -> list[PulledFile]:
    return [
        PulledFile(file, found) for file in project.documents if (found := pull_of(file.text, file.shown_as))
    ]


def tops_of(export: Repository, selected: Sequence[str]) -> list[Node]:
    """Those that the export still has."""
    tops = [] if selected else list(export.children(None))
    for path in selected:
        with suppress(UsageError):
            tops.append(find_selected(export, path, loosely=True))
    return tops


def update(project: Project, inputs: Inputs) -> list[Path]:
    """Returns the files that were rewritten or removed. A pull of which nothing is left is not touched."""
    pulls: dict[tuple[Path, str, tuple[str, ...]], set[Path]] = {}
    for file, (selected, _) in pulled_files(project):
        _refuse_if_added_to(project, file)
        path = Path(os.path.relpath(project.location.root / file.path))
        syntax = "grammar" if file.is_grammar else "yaml"
        pulls.setdefault((path.parent, syntax, selected), set()).add(path)

    rewrites = []
    for (folder, syntax, selected), paths in pulls.items():
        if tops := tops_of(inputs.repository, selected):
            destination = Destination(folder, syntax)
            sources = pull(inputs, tops, selected, destination)
            findings = [*inputs.findings(), *(sources.compilation.findings if sources else ())]
            if fault := next((each for each in findings if each.is_error), None):
                raise UsageError(f"the export cannot be pulled, so nothing was written: {fault.message}")
            assert sources is not None
            for path in sorted({folder / name for name in sources.texts} - paths):
                if os.path.lexists(path):
                    raise UsageError(
                        f"{path} is in the way, and this pull did not make it; nothing was written"
                    )
            rewrites.append(_Rewrite(destination, sources, paths))
    return [path for each in rewrites for path in _write(each)]


def _write(rewrite: _Rewrite) -> list[Path]:
    written = rewrite.destination.write(rewrite.sources, force=True)
    obsolete = sorted(rewrite.replaced.difference(written))
    for path in obsolete:
        path.unlink()
    return written + obsolete


def _refuse_if_added_to(project: Project, file: SourceFile) -> None:
    document = project.documents[file]
    aliased = any(any(aliases_in(resource.nodes)) for resource in document.resources)
    if aliased or document.aliases or document.flows or document.canvases:
        raise UsageError(
            f"{file.shown_as} has been given aliases, flows or canvases, which --update would lose; "
            "move them to another file"
        )
