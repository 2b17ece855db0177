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
from lineagec.importing.naming import Numbering
from lineagec.importing.self_check import check_nothing_lost
from lineagec.inputs.sink import Input
from lineagec.lowering.variables import variables_in
from lineagec.model.paths import Substituted
from lineagec.pipeline import Compilation, compile_project
from lineagec.project.load import Options, workspace_of
from lineagec.project.location import ProjectLocation, find_project, relative_to
from lineagec.project.overlay import OverlayTree
from lineagec.project.replacement import recover
from lineagec.syntax.document import alias_names
from lineagec.syntax.printers import SYNTAXES

_APART = "imported"
"""Where the new files are put while they are compiled with the project."""


class Sources(NamedTuple):
    texts: Mapping[str, str]
    """By file name."""
    compilation: Compilation
    """Of those texts, with the project if there is one."""


class Destination:
    def __init__(self, folder: Path, syntax: str, project: str | None = None) -> None:
        self.folder, self._syntax = folder, SYNTAXES[syntax]
        self._location = None if project is None else _receiver(find_project([project]), folder)
        self._project: Compilation | None = None

    def read(self, input: Input) -> Imported:
        """The reader sees the project's nodes, less any that an earlier import put in the folder."""
        if self._location is None:
            return Imported(input)
        self._project = compile_project(self._location, Options(output=self._folder_in(self._location)))
        if has_errors(_without_skipped(self._project).findings) or self._project.lacks_others:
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
        return [name for each in documents for name in alias_names(each)]

    def _compile(self, texts: Mapping[str, str], options: Options) -> Compilation:
        files = {name: text.encode() for name, text in texts.items()}
        if self._location is None or self._project is None:
            return compile_project(
                ProjectLocation(self.folder, OverlayTree(files), has_settings=False), options
            )
        project = self._project.project
        apart, names = _APART, Numbering("-", [_APART])
        while self._location.tree.exists(apart):  # The new files would hide their namesakes there.
            apart = names.unused(_APART)
        files = {f"{apart}/{name}": data for name, data in files.items()}
        if project.members:
            member = self._location._replace(tree=OverlayTree(files, self._location.tree))
            options = options._replace(output=self._folder_in(member), added=list(files))
            return _without_skipped(compile_project(member, options))
        # The project's own files are given by name, since its `sources` need not take in the new ones.
        named = [*(file.path for file in project.documents), *files]
        location = ProjectLocation(
            project.location.root, OverlayTree(files, project.location.tree), False, named, frozenset(named)
        )
        return compile_project(location, options)

    def _folder_in(self, project: ProjectLocation) -> str:
        return relative_to(project.root, self.folder)


def _receiver(project: ProjectLocation, folder: Path) -> ProjectLocation:
    """In a workspace, an import belongs to the member that holds its folder."""
    holder = find_project([next(each for each in (folder, *folder.absolute().parents) if each.is_dir())])
    is_other_member = holder.root != project.root and workspace_of(holder).root == workspace_of(project).root
    return holder._replace(paths=("",)) if holder.has_settings and is_other_member else project


def _without_skipped(compilation: Compilation) -> Compilation:
    """The import's folder is left out on purpose, so that is no error whatever `rules` says."""
    return compilation._replace(
        findings=[each for each in compilation.findings if each.code != Code.SKIPPED_FILE]
    )


def _unset_variables(imported: Imported) -> dict[str, str]:
    """A variable of `--into` that no project sets stands for itself while the sources are checked."""
    names = (node.name for node in imported.graph.parents() if isinstance(node.name, Substituted))
    return {
        each: f"${{{each}}}"
        for name in names
        for each in variables_in(name)
        if f"${{{each}}}" in name.written
    }
