"""Where a project was in an earlier commit, for `--at` and for the base of a diff."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from posixpath import basename, join

from lineagec.diagnostics.wording import listing
from lineagec.errors import UsageError
from lineagec.project.discovery import is_source_name
from lineagec.project.git_tree import Repository, open_commit, work_tree_above
from lineagec.project.location import ProjectLocation
from lineagec.project.settings import SETTINGS_FILE
from lineagec.project.tree import SourceTree, TooLargeError


@contextmanager
def project_at(here: ProjectLocation, commit: str) -> Iterator[ProjectLocation]:
    """Open the project as the commit has it, in the folder that it had then."""
    with open_commit(Repository(here.root), commit) as tree:
        if _project_files(tree) or (moved := _earlier_folder(here, commit)) is None:
            yield _located(here, here.root, tree, commit)
            return
    top, folder = moved
    with open_commit(Repository(top), commit, folder) as tree:
        yield _located(here, top / folder, tree, commit)


@contextmanager
def location_at(here: ProjectLocation, ref: str | None) -> Iterator[ProjectLocation]:
    """Open the project as `--at` asks: in the commit that `ref` names, or else on disk."""
    if ref is None:
        yield here
        return
    with project_at(here, Repository(here.root).named_commit(ref)) as location:
        try:
            yield location
        except UsageError as error:
            raise UsageError(f"at `{ref}`, {error}") from error


def _located(here: ProjectLocation, root: Path, tree: SourceTree, commit: str) -> ProjectLocation:
    then = here._replace(root=root, tree=tree, has_settings=tree.exists(SETTINGS_FILE), commit=commit)
    if not (then.has_settings or here.has_settings):
        paths = list(filter(tree.exists, here.paths))
        return then._replace(paths=paths, named_files=here.named_files.intersection(paths))
    if then.has_settings and here.has_settings:
        return then._replace(named_files=frozenset())
    return then._replace(paths=("",), named_files=frozenset())


def _project_files(tree: SourceTree) -> list[str]:
    return [path for path in tree.files() if is_source_name(path) or basename(path) == SETTINGS_FILE]


def _earlier_folder(here: ProjectLocation, commit: str) -> tuple[Path, str] | None:
    """Return the top of the work tree, and the folder in it that has lost the most of this project's files.

    Git's own search for renames is of no use here, since it does not see a folder that is not yet added.
    """
    if (top := work_tree_above(Path(os.path.realpath(here.root)))) is None:
        return None
    own, votes = _project_files(here.tree), Counter[str]()
    with open_commit(Repository(top), commit) as whole:
        for gone in (path for path in _project_files(whole) if not os.path.lexists(top / path)):
            for path in (path for path in own if f"/{gone}".endswith(f"/{path}")):
                folder = gone.removesuffix(path).rstrip("/")
                votes[folder] += 2 if _is_unchanged(here.tree, path, whole, join(folder, path)) else 1
    best = [folder for folder, count in votes.items() if count == max(votes.values())]
    if len(best) > 1:
        raise UsageError(f"this project may have been in {listing(best, 'or')}; move one project at a time")
    return (top, best[0]) if best else None


def _is_unchanged(tree: SourceTree, path: str, earlier: SourceTree, earlier_path: str) -> bool:
    with suppress(UsageError, TooLargeError):
        return tree.read(path) == earlier.read(earlier_path)
    return False
