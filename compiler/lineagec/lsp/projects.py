"""The projects that open files belong to, compiled with the editor's buffers laid over the disk."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile
from lineagec.editing.index import Index
from lineagec.pipeline import compile_project, without_garbage_collection
from lineagec.project.discovery import is_source_name
from lineagec.project.load import Options, workspace_of
from lineagec.project.location import ProjectLocation, find_project, relative_to
from lineagec.project.overlay import OverlayTree
from lineagec.project.settings import SETTINGS_FILE
from lineagec.syntax.document import Document
from lineagec.syntax.parse import parse_source


class ParseCache:
    """A file is parsed again only if its text has changed, or its id, which every origin holds."""

    def __init__(self) -> None:
        self._parsed: dict[str, tuple[SourceFile, Document, Problems]] = {}

    def __call__(self, file: SourceFile, problems: Problems) -> Document:
        known = self._parsed.get(file.path)
        if known is None or (known[0].start, known[0].text) != (file.start, file.text):
            own = Problems()
            known = self._parsed[file.path] = file, parse_source(file, own), own
        problems.extend(known[2])
        return known[1]


class OpenProject:
    def __init__(self, location: ProjectLocation, options: Options) -> None:
        self.location = location
        self.options = options
        self._buffers: dict[str, bytes] = {}
        self._parse = ParseCache()
        self._index: Index | None = None

    def path_of(self, file: Path) -> str:
        return relative_to(self.location.root, file)

    def update(self, buffers: Mapping[Path, str]) -> None:
        """The disk is read anew as well."""
        self._buffers = {self.path_of(file): _encoded(text) for file, text in buffers.items()}
        self._index = None

    def index(self) -> Index:
        """Raises UsageError if the project cannot be read."""
        self._index = self._index or self.index_with({})
        return self._index

    def index_with(self, texts: Mapping[str, str]) -> Index:
        """Compile the project as if these files had other text."""
        files = self._buffers | {path: _encoded(text) for path, text in texts.items()}
        location = self.location._replace(tree=OverlayTree(files, self.location.tree))
        with without_garbage_collection():
            return Index(compile_project(location, self.options, parse=self._parse))


def project_around(file: Path, workspace_folders: Iterable[Path]) -> ProjectLocation:
    """Return the project of the nearest lineagec.yaml, or else the editor's folder, or else the file's."""
    location = find_project([next(folder for folder in file.parents if folder.is_dir())])
    if location.has_settings:
        return _whole(location)
    around = [folder for folder in workspace_folders if folder in file.parents and folder.is_dir()]
    return find_project([max(around)]) if around else location


def projects_of(file: Path, workspace_folders: Sequence[Path]) -> list[ProjectLocation]:
    """An input may lie outside its project, which is then looked for near the top of the editor's folders."""
    location = project_around(file, workspace_folders)
    if location.has_settings or is_source_name(file.name):
        return [location]
    return [
        _whole(find_project([settings.parent]))
        for folder in workspace_folders
        for depth in ("", "[!.]*/", "[!.]*/[!.]*/")
        for settings in sorted(folder.glob(depth + SETTINGS_FILE))
    ]


def _whole(location: ProjectLocation) -> ProjectLocation:
    """An editor shows the findings of every member of a workspace, since an edit may break any of them."""
    return workspace_of(location)._replace(paths=("",))


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")  # An editor can hold half of a surrogate pair.
