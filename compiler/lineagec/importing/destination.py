"""Where an import goes: it is printed, compiled in memory, and only then written."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lineagec.backends.staging import staged
from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.findings import Finding, has_errors, to_findings
from lineagec.diagnostics.problems import Problems
from lineagec.errors import UsageError
from lineagec.importing.documents import documents_of
from lineagec.importing.folding import unrepresentable_loops
from lineagec.inputs.draft import Draft
from lineagec.pipeline import Compilation, compile_project
from lineagec.project.load import Options
from lineagec.project.location import ProjectLocation, find_project, relative_to
from lineagec.project.overlay import OverlayTree
from lineagec.syntax.document import aliases_in
from lineagec.syntax.printers import SYNTAXES

_APART = "imported"
"""Where files that are to go outside the project are put while they are compiled with it."""


class Sources(NamedTuple):
    texts: Mapping[str, str]
    """By file name."""
    compilation: Compilation
    """Of those texts, with the project if there is one."""
    left_out: Sequence[Finding] = ()
    """What the draft holds and no source can say."""


class Destination:
    def __init__(self, folder: Path, syntax: str, project: str | None = None) -> None:
        self.folder, self._syntax = folder, SYNTAXES[syntax]
        self._location = None if project is None else find_project([project])
        self._project: Compilation | None = None

    def new_draft(self) -> Draft:
        """It starts with the project's nodes, less any that an earlier import put in the folder."""
        if self._location is None:
            return Draft()
        self._project = compile_project(
            self._location, Options(output=relative_to(self._location.root, self.folder))
        )
        if has_errors(self._project.findings):
            raise UsageError(
                "the project has errors, so names cannot be resolved in it; see `lineagec check`"
            )
        return Draft(self._project.graph, self._project.project.templates)

    def sources(self, draft: Draft, header: str = "") -> Sources:
        """`header` starts each file."""
        documents = documents_of(draft, self._taken_aliases())
        texts = {
            name + self._syntax.suffix: header + self._syntax.print(each) for name, each in documents.items()
        }
        if not texts:
            raise UsageError("the input holds nothing to import")
        compilation = self._compile(texts)
        return Sources(texts, compilation, _left_out(draft, compilation))

    def write(self, sources: Sources, *, force: bool) -> list[Path]:
        paths = [self.folder / name for name in sources.texts]
        if not force and (taken := [path for path in paths if os.path.lexists(path)]):
            raise UsageError(f"{taken[0]} is there already, so nothing was written; --force overwrites it")
        with staged(self.folder) as stage:
            for name, text in sources.texts.items():
                (stage / name).write_bytes(text.encode())
        return paths

    def _taken_aliases(self) -> list[str]:
        documents = self._project.project.documents.values() if self._project else ()
        of_nodes = [
            name for each in documents for resource in each.resources for name in aliases_in(resource.nodes)
        ]
        return of_nodes + [name.text for each in documents for name, _ in each.aliases]

    def _compile(self, texts: Mapping[str, str]) -> Compilation:
        files = {name: text.encode() for name, text in texts.items()}
        if self._project is None:
            return compile_project(ProjectLocation(self.folder, OverlayTree(files), has_settings=False))
        # The project's own files are given by name, since its `sources` need not take in the new ones.
        project = self._project.project
        files = {f"{_APART}/{name}": data for name, data in files.items()}
        named = [*(file.path for file in project.documents), *files]
        location = ProjectLocation(
            project.location.root, OverlayTree(files, project.location.tree), False, named, frozenset(named)
        )
        return compile_project(location)


def _left_out(draft: Draft, compilation: Compilation) -> list[Finding]:
    paths, problems = {node.path for node in unrepresentable_loops(draft)}, Problems()
    for node in compilation.graph.nodes() if paths else ():
        if node.path in paths:
            message = f"the edge from `{node.path}` to itself is left out"
            hint = "a flow can join a column to itself, but not a whole table"
            problems.add(Code.DROPPED_DATA, node.origin, message, hint=hint, focus=node.name)
    return to_findings(problems, compilation.project.sources, {})
