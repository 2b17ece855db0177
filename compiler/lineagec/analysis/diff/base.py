"""The version to compare with: a folder, or a merge base in git."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from lineagec.analysis.diff.guards import Guards, guards_of
from lineagec.backends.target import Build
from lineagec.diagnostics.findings import with_place
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceMap
from lineagec.errors import UsageError
from lineagec.model.graph import Graph
from lineagec.pipeline import Compilation, compile_project
from lineagec.project.discovery import discover
from lineagec.project.git_tree import GitTree, Repository
from lineagec.project.history import project_at
from lineagec.project.load import Options, Project, load_project
from lineagec.project.location import ProjectLocation, find_project, is_within
from lineagec.project.settings import Settings


class Base(NamedTuple):
    name: str
    build: Build
    faults: Sequence[str] = ()
    """These say why its graph may not be whole. With any, the diff is partial."""
    is_absent: bool = False
    """The project is new."""
    commit: str | None = None
    guards: Sequence[Guards] = ()
    """They are read while the commit is still open, since one of them is the content of a file."""
    compilation: Compilation | None = None
    """None if the base is absent or could not be read."""

    @property
    def uncompared(self) -> list[str]:
        """The inputs whose files no commit holds, and whose earlier version no `base` gives."""
        return [each.name for each in self.build.project.inputs if each.unversioned and not each.from_base]


def load_base(against: str, head: Project, options: Options) -> Base:
    repository = Repository(head.location.root)
    if not os.path.exists(against):  # noqa: PTH110 - Path.exists raises on a name that is too long
        return _from_git(against, repository, head, options)
    if _is_ref(against, repository):
        raise UsageError(
            f"`{against}` is both a path and a git ref: write `./{against}` for the path, "
            f"or `{against}~0` for the ref"
        )
    location = find_project([against])
    if location.has_settings and location.root == head.location.root and "" not in location.paths:
        raise UsageError(f"{against} is a part of the project itself, not another version of it")
    return _compile(against, location, options)


def _is_ref(name: str, repository: Repository) -> bool:
    with suppress(UsageError):  # Folders can be compared where there is no git.
        return repository.commit(name) is not None
    return False


def _from_git(ref: str, repository: Repository, head: Project, options: Options) -> Base:
    commit = repository.merge_base(ref, head.location.commit or "HEAD")
    with project_at(head.location, commit) as location:
        earlier = _compile(ref, location, options)
    if len(head.focus) == 1 and head.focus[0].location.folder and not location.has_settings:
        # The change makes the workspace, so the member was a project of its own.
        with project_at(find_project([head.focus[0].location.root]), commit) as location:
            earlier = _compile(ref, location, options)
    tree = location.tree
    assert isinstance(tree, GitTree)
    unread = [
        f"{tree.shown_as(folder)} is a submodule, whose earlier sources are not read"
        for folder in tree.submodules
        if any(is_within(file.path, folder) for file in head.sources.files)
    ]
    return earlier._replace(commit=commit, faults=[*earlier.faults, *unread])


def _compile(name: str, location: ProjectLocation, options: Options) -> Base:
    nothing = Build(Graph(), Project(location, SourceMap()))
    try:
        if not location.has_settings and not discover(location, Settings(), Problems()).sources:
            return Base(name, nothing, is_absent=True)
        compilation, faults = _compile_with_known_options(location, options)
    except UsageError as error:
        return Base(name, nothing, [str(error)])
    faults += map(with_place, compilation.workspace_errors)
    build = Build(compilation.graph, compilation.project)
    return Base(name, build, faults, guards=guards_of(compilation), compilation=compilation)


def _compile_with_known_options(location: ProjectLocation, options: Options) -> tuple[Compilation, list[str]]:
    """The branch may be what brings in the environment or the variable that the command line names."""
    with suppress(UsageError):
        return compile_project(location, options), []
    project = load_project(location, Options(), Problems())
    variables = {
        name: value
        for name, value in options.variables.items()
        if name in project.variables or any(f"${{{name}}}" in file.text for file in project.documents)
    }
    if options.environment is None or options.environment in project.settings.environments:
        return compile_project(location, Options(options.environment, variables)), []
    fault = f"it has no environment `{options.environment}`, so its default variables are used"
    return compile_project(location, Options(None, variables)), [fault]
