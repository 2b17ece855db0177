"""The language server's state: which projects are open, and what has been said about their files."""

import asyncio
import os
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path

from lineagec.diagnostics.findings import Finding, Location
from lineagec.diagnostics.sources import SourceFile
from lineagec.editing.index import Index
from lineagec.errors import UsageError
from lineagec.lsp.projects import OpenProject, projects_of
from lineagec.lsp.protocol import SOURCE, Positions, diagnostic
from lineagec.project.discovery import is_source_name
from lineagec.project.load import Options
from lineagec.project.settings import SETTINGS_FILE
from lineagec.version import VERSION

PAUSE_SECONDS = 0.01
"""Edits that queued up during one compilation are all read before the next."""


@dataclass(frozen=True)
class OpenSource:
    project: OpenProject
    index: Index
    file: SourceFile


class Server(LanguageServer):
    def __init__(self, options: Options) -> None:
        # pygls applies partial changes by `splitlines`, which breaks lines where editors do not.
        super().__init__("lineagec", VERSION, types.TextDocumentSyncKind.Full)
        self._options = options
        self._projects: dict[tuple[Path, bool], OpenProject] = {}
        self._project_of: dict[str, OpenProject] = {}
        self._uris: dict[Path, str] = {}
        """The URI of each open file, as the client spells it."""
        self._published: dict[str, list[types.Diagnostic]] = {}
        self._touched: set[str] = set()
        self._pending: asyncio.TimerHandle | None = None

    @property
    def positions(self) -> Positions:
        return Positions(self.workspace.position_codec)

    def changed(self, uri: str | None = None) -> None:
        """A buffer or the disk has changed. Findings follow after a pause."""
        self.reload()
        self._touched.update([uri] if uri else ())
        if self._pending:
            self._pending.cancel()
        self._pending = asyncio.get_running_loop().call_later(PAUSE_SECONDS, self._publish)

    def reload(self) -> None:
        workspace = self.workspace
        roots = [*(folder.uri for folder in workspace.folders.values()), workspace.root_uri]
        folders = [path for uri in roots if uri and (path := _path(uri))]
        self._uris = {
            path: each.uri for each in workspace.text_documents.values() if (path := _path(each.uri))
        }
        known, self._projects, self._project_of = self._projects, {}, {}
        buffers: dict[OpenProject, dict[Path, str]] = defaultdict(dict)
        shared: dict[Path, str] = {}  # Any project may have one of these as an input.
        for path, uri in self._uris.items():
            try:
                locations = projects_of(path, folders)
            except (OSError, UsageError):
                continue  # Its folder cannot be read, which must not silence the other files.
            text = workspace.get_text_document(uri).source
            if not is_source_name(path.name) and path.name != SETTINGS_FILE:
                shared[path] = text
            for location in locations:
                key = location.root, location.has_settings
                project = known.get(key) or OpenProject(location, self._options)
                self._project_of[uri] = project = self._projects.setdefault(key, project)
                buffers[project][path] = text
        for project, texts in buffers.items():
            project.update(shared | texts)

    def source(self, uri: str) -> OpenSource | None:
        """Return the open source with this URI, or None if it is none or its project cannot be read."""
        project, path = self._project_of.get(uri), _path(uri)
        if project is None or path is None:
            return None
        try:
            index = project.index()
        except UsageError:
            return None  # It is shown among the findings.
        relative = project.path_of(path)
        return next(
            (OpenSource(project, index, file) for file in index.documents if file.path == relative), None
        )

    def uri_of(self, project: OpenProject, file: SourceFile) -> str:
        path = Path(os.path.normpath(project.location.root / file.path))
        if "#" in path.name and path not in self._uris and not path.exists():  # An excerpt of dbt's manifest.
            path = path.with_name(path.name.partition("#")[0])
        return self._uris.get(path) or from_fs_path(str(path)) or path.as_uri()

    def diagnostics(
        self, project: OpenProject, findings: list[Finding]
    ) -> list[tuple[str, types.Diagnostic]]:
        files = {file.shown_as: file for file in project.index().compilation.project.sources.files}

        def uri_of(location: Location) -> str:
            return self.uri_of(project, files[location.file])

        return [(uri_of(each.location), diagnostic(each, self.positions, uri_of)) for each in findings]

    def _publish(self) -> None:
        found: dict[str, list[types.Diagnostic]] = defaultdict(list)
        for project in self._projects.values():
            for uri, each in self._findings(project):
                found[uri].append(each)
        # The edited file comes last, so a client that waits for its findings has the others' too.
        for uri in sorted(
            {*found, *self._published, *self._touched}, key=lambda uri: (uri in self._touched, uri)
        ):
            if uri in self._touched or found.get(uri) != self._published.get(uri):
                version = self.workspace.get_text_document(uri).version
                self.text_document_publish_diagnostics(
                    types.PublishDiagnosticsParams(uri, found.get(uri, []), version)
                )
        self._published, self._touched = dict(found), set()

    def _findings(self, project: OpenProject) -> list[tuple[str, types.Diagnostic]]:
        try:
            return self.diagnostics(project, project.index().compilation.findings)
        except UsageError as error:
            top = types.Range(types.Position(0, 0), types.Position(0, 0))
            refusal = types.Diagnostic(top, str(error), types.DiagnosticSeverity.Error, source=SOURCE)
            return [
                (uri, refusal)
                for uri, own in self._project_of.items()
                if own is project and is_source_name(uri)
            ]


def _path(uri: str) -> Path | None:
    try:
        path = to_fs_path(uri)
    except ValueError:
        return None
    return Path(path) if path else None
