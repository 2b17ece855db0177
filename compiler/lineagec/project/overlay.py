"""A SourceTree of files in memory, alone or laid over another tree."""

from collections.abc import Mapping
from posixpath import join, normpath

from lineagec.errors import UsageError
from lineagec.project.location import is_within
from lineagec.project.tree import SourceTree


class OverlayTree:
    """For sources that are not saved: an editor's buffers, or what a command is about to write.

    A file outside the root is listed only by a widened tree.
    """

    def __init__(self, files: Mapping[str, bytes], base: SourceTree | None = None) -> None:
        self._files = files
        self._base = base

    def files(self, folder: str = "") -> list[str]:
        below = self._base.files(folder) if self._base and self._base.exists(folder) else []
        own = (path for path in self._files if is_within(path, folder) and not path.startswith("../"))
        return list(dict.fromkeys([*below, *own]))

    def linked_folders(self) -> list[str]:
        return self._base.linked_folders() if self._base else []

    def exists(self, path: str) -> bool:
        return any(is_within(own, path) for own in self._files) or bool(
            self._base and self._base.exists(path)
        )

    def is_folder(self, path: str) -> bool:
        in_memory = any(own != path and is_within(own, path) for own in self._files)
        return in_memory or bool(self._base and self._base.is_folder(path))

    def real_path(self, path: str) -> str | None:
        return self._base.real_path(path) if self._base else path

    def widened(self, prefix: str) -> "OverlayTree":
        files = {normpath(join(prefix, path)): data for path, data in self._files.items()}
        return OverlayTree(files, self._base and self._base.widened(prefix))

    def read(self, path: str) -> bytes:
        if path in self._files:
            return self._files[path]
        if self._base is None:
            raise UsageError(f"there is no file {path}")
        return self._base.read(path)

    def shown_as(self, path: str) -> str:
        return self._base.shown_as(path) if self._base else path
