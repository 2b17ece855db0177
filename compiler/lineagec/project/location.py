"""From the PATHs of a command to the project that they mean."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lineagec.errors import UsageError
from lineagec.project.replacement import recover
from lineagec.project.settings import SETTINGS_FILE
from lineagec.project.tree import DiskTree, SourceTree


class ProjectLocation(NamedTuple):
    root: Path
    tree: SourceTree
    has_settings: bool
    """Then the whole root is the project, and `paths` only narrows what is reported."""
    paths: Sequence[str] = ("",)
    """The PATHs, relative to the root, which is itself the empty path."""
    named_files: frozenset[str] = frozenset()
    """Those of `paths` that are files."""
    in_workspace: bool = False
    folder: str = ""
    """In a workspace, the member's folder from the workspace's root. The paths of its files start with it."""
    commit: str | None = None
    """The commit that `tree` reads, if it does not read the disk."""


def find_project(paths: Sequence[str | os.PathLike[str]] = ()) -> ProjectLocation:
    absolute = [Path(os.path.normpath(Path(path).absolute())) for path in paths or ["."]]
    for given, path in zip(paths, absolute, strict=False):
        if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
            raise UsageError(f"there is no file or folder {given}")
    folders = [path if path.is_dir() else path.parent for path in absolute]
    roots = {_root_above(folder) for folder in folders}
    if len(roots) > 1:
        from lineagec.project.load import workspace_of  # It reads settings, so it is built on this module.

        roots = {root and workspace_of(ProjectLocation(root, DiskTree(root), True)).root for root in roots}
    if len(roots) > 1:
        raise UsageError(f"these paths are not in one project: each folder with a {SETTINGS_FILE} is its own")
    settings_root = roots.pop()
    root = settings_root or Path(os.path.commonpath(folders))
    recover(root)
    relative = {relative_to(root, path): path for path in absolute}
    named = frozenset(name for name, path in relative.items() if not path.is_dir())
    tree = DiskTree(root, frozenset() if settings_root else named)
    return ProjectLocation(root, tree, settings_root is not None, list(relative), named)


def relative_to(root: Path, path: Path) -> str:
    return "/".join(Path(os.path.relpath(path, root)).parts)


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


def _root_above(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / SETTINGS_FILE).is_file()), None)
