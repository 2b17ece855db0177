"""Where an import goes: it is printed, compiled in memory, and only then written."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from lineagec.backends.staging import staged
from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.findings import has_errors
from lineagec.errors import UsageError
from lineagec.importing.documents import documents_of
from lineagec.importing.imported import Imported
from lineagec.importing.self_check import check_nothing_lost
from lineagec.inputs.sink import Input
from lineagec.lowering.variables import variables_in
from lineagec.model.paths import Substituted
from lineagec.pipeline import Compilation, compile_project
from lineagec.project.load import Options
from lineagec.project.location import ProjectLocation, find_project, relative_to
from lineagec.project.overlay import OverlayTree
from lineagec.project.replacement import recover
from lineagec.syntax.document import aliases_in
from lineagec.syntax.printers import SYNTAXES

_APART = "imported"
"""Where files that are to go outside the project are put while they are compiled with it."""


class Sources(NamedTuple):
    texts: Mapping[str, str]
    """By file name."""
    compilation: Compilation
    """Of those texts, with the project if there is one."""


class Destination:
    def __init__(self, folder: Path, syntax: str, project: str | None = None) -> None:
        self.folder, self._syntax = folder, SYNTAXES[syntax]
        self._location = None if project is None else find_project([project])
        self._project: Compilation | None = None

    def read(self, input: Input) -> Imported:
        """The reader sees the project's nodes, less any that an earlier import put in the folder."""
        if self._location is None:
            return Imported(input)
        self._project = compile_project(
            self._location, Options(output=relative_to(self._location.root, self.folder))
        )
        # The folder is left out on purpose here, so that is no error whatever `rules` says.
        if has_errors(each for each in self._project.findings if each.code != Code.SKIPPED_FILE):
            raise UsageError(
                "the project has errors, so names cannot be resolved in it; see `lineagec check`"
            )
        return Imported(input, self._project.project)

    def sources(self, imported: Imported, header: str = "") -> Sources:
        """`header` starts each file. Whatever the sources would lose is added to the input's problems."""
        documents = documents_of(imported, self._taken_aliases())
        texts = {
            name + self._syntax.suffix: header + self._syntax.print(each) for name, each in documents.items()
        }
        if not texts:
            raise UsageError("the input holds nothing to import")
        compilation = self._compile(texts, Options(variables=_unset_variables(imported)))
        if not has_errors(compilation.findings):
            check_nothing_lost(imported, compilation.graph)
        return Sources(texts, compilation)

    def write(self, sources: Sources, *, force: bool) -> list[Path]:
        recover(self.folder)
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

    def _compile(self, texts: Mapping[str, str], options: Options) -> Compilation:
        files = {name: text.encode() for name, text in texts.items()}
        if self._project is None:
            return compile_project(
                ProjectLocation(self.folder, OverlayTree(files), has_settings=False), options
            )
        # The project's own files are given by name, since its `sources` need not take in the new ones.
        project = self._project.project
        files = {f"{_APART}/{name}": data for name, data in files.items()}
        named = [*(file.path for file in project.documents), *files]
        location = ProjectLocation(
            project.location.root, OverlayTree(files, project.location.tree), False, named, frozenset(named)
        )
        return compile_project(location, options)


def _unset_variables(imported: Imported) -> dict[str, str]:
    """A variable of `--into` that no project sets stands for itself while the sources are checked."""
    names = (node.name for node in imported.graph.parents() if isinstance(node.name, Substituted))
    return {
        each: f"${{{each}}}"
        for name in names
        for each in variables_in(name)
        if f"${{{each}}}" in name.written
    }
