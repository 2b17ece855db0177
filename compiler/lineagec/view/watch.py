"""The page of a project whose files are being edited."""

import gc
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from posixpath import join, normpath
from uuid import uuid4

import click

from lineagec.backends.html.page import render_page
from lineagec.backends.html.payload import Payload
from lineagec.backends.target import Build
from lineagec.diagnostics.findings import Finding, has_errors
from lineagec.diagnostics.sources import SourceMap
from lineagec.diagnostics.text import format_text
from lineagec.diagnostics.wording import printable
from lineagec.errors import UsageError
from lineagec.model.graph import Graph
from lineagec.pipeline import compile_project
from lineagec.project.discovery import SUFFIXES
from lineagec.project.input_files import candidate_files
from lineagec.project.load import Options, Project, workspace_of
from lineagec.project.location import find_project
from lineagec.view.server import Page, PageServer

_MOST_FINDINGS_SHOWN = 50
_SECONDS_BETWEEN_LOOKS = 0.3
_WATCHED_SUFFIXES = (*SUFFIXES, ".yaml", ".yml")


class ProjectView:
    """A view keeps the last lineage that had no errors, so that a broken save leaves it on the screen."""

    def __init__(self, paths: Sequence[str], options: Options, *, watch: bool) -> None:
        self._paths, self._options, self._watch = paths, options, watch
        self._location = workspace_of(find_project(paths))
        self._stamps: dict[str, tuple[int, int]] = {}
        self._files_read = set(self._location.named_files)
        self._projects: Sequence[Project] = ()
        self._last_good = Payload(Build(Graph(), Project(self._location, SourceMap()))).data()
        self._last_good["title"] = self._location.root.name
        self._errors = ""

    def rebuild(self) -> list[Finding]:
        """Compile the project. This raises UsageError if it cannot be read."""
        self._stamps = self._current_stamps()  # They are taken first, to notice a save during the build.
        location = find_project(self._paths)
        self._location = workspace_of(location)
        compilation = compile_project(location, self._options)
        self._files_read.update(file.path for file in compilation.project.sources.files)
        self._projects = compilation.project.with_members()
        self._stamps = self._current_stamps() | self._stamps  # The build may have found more to watch.
        # The page shows a whole workspace, so another member's error would leave a hole in it.
        findings = [*compilation.findings, *(compilation.elsewhere if compilation.lacks_others else ())]
        self._errors = _errors_as_text(findings)
        if not has_errors(findings):
            self._last_good = Payload(compilation.build).data()
        return findings

    def page(self) -> Page:
        """A watched project's page shows the errors, and reloads itself when the server has another."""
        version = uuid4().hex
        live = {"live": {"version": version, "errors": self._errors}} if self._watch else {}
        return Page(render_page(self._last_good | live).encode(), version)

    def keep_current(self, server: PageServer) -> Iterator[list[Finding] | str]:
        """Run forever. After each save, yield the findings, or why the project cannot be read."""
        while True:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            if self._watch and self.is_stale():
                try:
                    outcome: list[Finding] | str = self.rebuild()
                except UsageError as error:
                    outcome = self._errors = f"Error: {printable(str(error))}"
                server.page = self.page()
                yield outcome
                gc.collect()  # The collector is off, and a graph is full of cycles.

    def is_stale(self) -> bool:
        return self._current_stamps() != self._stamps

    def _current_stamps(self) -> dict[str, tuple[int, int]]:
        location, watched, stamps = self._location, set(self._files_read), {}
        # An editor may remove a file or a folder at any moment; its absence is a change like any other.
        for folder in [""] if location.has_settings else set(location.paths) - location.named_files:
            with suppress(UsageError):
                watched.update(
                    path for path in location.tree.files(folder) if path.endswith(_WATCHED_SUFFIXES)
                )
        for project in self._projects:
            with suppress(UsageError):
                found = candidate_files(project.settings.written.get("inputs") or (), project.location)
                watched.update(normpath(join(project.location.folder, path)) for path in found)
        for path in watched:
            with suppress(OSError):
                status = (location.root / path).stat()
                stamps[path] = (status.st_mtime_ns, status.st_size)
        return stamps


def _errors_as_text(findings: Sequence[Finding]) -> str:
    errors = [finding for finding in findings if finding.is_error]
    text = click.unstyle(format_text(errors[:_MOST_FINDINGS_SHOWN]))
    left_out = len(errors) - _MOST_FINDINGS_SHOWN
    return f"{text}\nThe terminal has {left_out:,} more." if left_out > 0 else text
