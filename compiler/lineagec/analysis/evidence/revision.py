"""Which commit the evidence is of, and which of the files that were read differ from it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from posixpath import basename, join, normpath
from typing import NamedTuple

from lineagec.errors import UsageError
from lineagec.project.discovery import is_source_name
from lineagec.project.git_tree import Repository, open_commit, work_tree_above
from lineagec.project.input_files import ENDINGS
from lineagec.project.load import Project
from lineagec.project.location import is_within, relative_to
from lineagec.project.settings import SETTINGS_FILE
from lineagec.project.tree import DiskTree, SourceTree, TooLargeError


class Difference(NamedTuple):
    file: str
    state: str
    """`changed`, `deleted` or `not in the commit`."""


class Revision(NamedTuple):
    root: Path
    """Of the project or workspace. Files are named from here, so the working folder plays no part."""
    folder: str = ""
    """The root, from the top of the work tree."""
    commit: str | None = None
    date: str | None = None
    differences: Sequence[Difference] = ()

    def name_of(self, shown_as: str) -> str:
        return relative_to(self.root, Path(shown_as))


def revision_of(project: Project) -> Revision:
    root = Path(os.path.realpath(project.location.root))
    if (top := work_tree_above(root)) is None:
        return Revision(project.location.root)
    repository, revision = Repository(top), Revision(project.location.root, relative_to(top, root))
    if (commit := project.location.commit or repository.commit("HEAD")) is None:
        return revision
    date = repository.output("log", "-1", "--no-show-signature", "--format=%cI", commit, "--")
    revision = revision._replace(commit=commit, date=date.decode().strip())
    if project.location.commit:
        return revision
    with open_commit(repository, commit) as committed:
        found = sorted(_differences(project, revision, top, committed))
    return revision._replace(
        differences=[Difference(relative_to(root, top / path), state) for path, state in found]
    )


def _differences(
    project: Project, revision: Revision, top: Path, committed: SourceTree
) -> Iterator[tuple[str, str]]:
    """Contents are compared, since `git status` is silent on files that it ignores or is told to skip."""
    shown = [file.shown_as for file in project.sources.files]
    shown += [file.shown_as for entry in project.inputs for file in entry.found.files]
    read = frozenset(normpath(join(revision.folder, revision.name_of(each))) for each in shown)
    disk = DiskTree(top, named=read)
    for path in (path for path in read if os.path.isfile(top / path)):  # noqa: PTH113
        if not committed.exists(path):
            yield path, "not in the commit"
        elif not _are_alike(path, disk, committed):
            yield path, "changed"
    endings = tuple(ending for entry in project.inputs for ending in ENDINGS[entry.format])
    for path in committed.files():
        is_own = is_within(path, revision.folder) and (
            is_source_name(path) or basename(path) == SETTINGS_FILE
        )
        if (is_own or path.lower().endswith(endings)) and not os.path.lexists(top / path):
            yield path, "deleted"


def _are_alike(path: str, disk: SourceTree, committed: SourceTree) -> bool:
    """A checkout on Windows has other line ends."""
    with suppress(UsageError, TooLargeError):
        return disk.read(path).splitlines() == committed.read(path).splitlines()
    return False
