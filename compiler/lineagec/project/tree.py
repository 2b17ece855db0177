"""Every file of a project is read through a SourceTree, so that it need not be on disk."""

import os
import stat
from functools import cached_property
from pathlib import Path
from typing import Protocol

from lineagec.errors import UsageError
from lineagec.model import limits
from lineagec.project.replacement import recover


class TooLargeError(Exception):
    """A file past the limit on size. It was not read."""


class SourceTree(Protocol):
    """Paths are relative to the project's root, with forward slashes."""

    def files(self, folder: str = "") -> list[str]:
        """Every file in and below the folder, hidden folders aside."""

    def linked_folders(self) -> list[str]:
        """The links to folders that `files` has met so far, and has not followed."""

    def exists(self, path: str) -> bool: ...

    def is_folder(self, path: str) -> bool: ...

    def real_path(self, path: str) -> str | None:
        """The path with its links followed. None if it leads outside the tree."""

    def widened(self, prefix: str) -> "SourceTree":
        """The tree further up in which this one's root is at `prefix`."""

    def read(self, path: str) -> bytes:
        """Raises TooLargeError, or UsageError if it cannot be read."""

    def shown_as(self, path: str) -> str:
        """What to call the file in a message."""


class DiskTree:
    def __init__(self, root: Path, named: frozenset[str] = frozenset()) -> None:
        self._root = root
        self._named = named
        """Files that the user named outright, which may be links to anywhere."""
        self._linked_folders: set[str] = set()

    def files(self, folder: str = "") -> list[str]:
        """What a killed command left half replaced is put back first, so that it is never read."""
        found: list[str] = []
        top = self._inside(folder)
        for directory, folders, names in os.walk(top, onerror=_refuse):
            if recover(Path(directory), folders):
                return self.files(folder)
            folders[:] = [name for name in folders if not name.startswith(".")]
            relative = Path(folder, Path(directory).relative_to(top))
            prefix = f"{relative.as_posix()}/" if relative.parts else ""
            found += [prefix + name for name in names]
            links = (name for name in folders if Path(directory, name).is_symlink())
            self._linked_folders.update(prefix + name for name in links)
        return found

    def linked_folders(self) -> list[str]:
        return sorted(filter(self.exists, self._linked_folders))

    def exists(self, path: str) -> bool:
        # Reading it will be refused alike whether it is there or not, so nothing is learnt about the machine.
        return self._leads_outside(path) or os.path.lexists(self._root / path)

    def is_folder(self, path: str) -> bool:
        return not self._leads_outside(path) and os.path.isdir(self._root / path)  # noqa: PTH112

    def real_path(self, path: str) -> str | None:
        if "\0" in path:
            return None
        return self._below_root(os.path.realpath(self._joined(path)))

    def _joined(self, path: str) -> str:
        """A project has thousands of files, and pathlib takes longer to name one than to read it."""
        return os.path.join(self._root, path)  # noqa: PTH118

    def _below_root(self, real: str) -> str | None:
        """`.git` counts as outside, since CI keeps its token there."""
        root, parts = self._real_root, _parts(real)
        below = parts[len(root) :]
        is_inside = parts[: len(root)] == root and ".git" not in map(str.lower, below)
        return "/".join(below) if is_inside else None

    @cached_property
    def _real_root(self) -> list[str]:
        return _parts(os.path.realpath(self._root))

    def widened(self, prefix: str) -> "DiskTree":
        return DiskTree(folder_above(self._root, prefix))

    def read(self, path: str) -> bytes:
        file = self._root / path if path in self._named else self._inside(path)
        try:
            status = file.stat()
            # Reading a pipe can wait for ever, so only one that the user named is read.
            if path not in self._named and stat.S_ISFIFO(status.st_mode):
                raise UsageError(f"cannot read {self.shown_as(path)}: it is a pipe")
            if status.st_size > limits.FILE_BYTES:
                raise TooLargeError
            return file.read_bytes()
        except OSError as error:
            raise UsageError(f"cannot read {self.shown_as(path)}: {error.strerror}") from error

    def shown_as(self, path: str) -> str:
        return os.path.relpath(self._joined(path)).replace(os.sep, "/")

    def _inside(self, path: str) -> Path:
        """CI builds strangers' pull requests, so no setting or link may lead out of the project."""
        try:
            # Unless it is strict, realpath gives up at a circle of links and leaves later ones unfollowed.
            real = None if "\0" in path else os.path.realpath(self._joined(path), strict=True)
            if real and self._below_root(real) is not None:
                return Path(real)
        except OSError as error:
            if not self._leads_outside(path):
                raise UsageError(f"cannot read {self.shown_as(path)}: {error.strerror}") from error
        raise UsageError(f"{self.shown_as(path)} leads outside the project, so it is not read")

    def _leads_outside(self, path: str) -> bool:
        return self.real_path(path) is None


def _parts(real: str) -> list[str]:
    return real.rstrip(os.sep).split(os.sep)  # noqa: PTH206


def folder_above(root: Path, prefix: str) -> Path:
    real = Path(os.path.realpath(root))
    return real.parents[prefix.count("/")] if prefix else real


def _refuse(error: OSError) -> None:
    raise UsageError(f"cannot read {error.filename}: {error.strerror}") from error
