"""The page of a project whose files are being edited."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from uuid import uuid4

import click

from lineagec.backends.html.page import render_page
from lineagec.backends.html.payload import payload
from lineagec.backends.html.snapshot import Snapshot, take_snapshot
from lineagec.backends.target import Build
from lineagec.cli.view_server import Page
from lineagec.diagnostics.findings import Finding, has_errors
from lineagec.diagnostics.text import format_text
from lineagec.errors import UsageError
from lineagec.pipeline import compile_project
from lineagec.project.discovery import SUFFIXES
from lineagec.project.load import Options
from lineagec.project.location import find_project

MOST_FINDINGS_SHOWN = 50

_WATCHED_SUFFIXES = (*SUFFIXES, ".yaml", ".yml")


class Session:
    """Keeps the last lineage that had no errors, so that a broken save takes nothing off the screen."""

    def __init__(self, paths: Sequence[str], options: Options) -> None:
        self._paths = paths
        self._options = options
        self._location = find_project(paths)
        self._stamps: dict[str, tuple[int, int]] = {}
        self._files_read: set[str] = set(self._location.named_files)
        self._last_good: dict[str, Any] = payload(Snapshot(self._location.root.name))

    def rebuild(self) -> list[Finding]:
        """Raises UsageError if the project cannot be read."""
        self._stamps = self._current_stamps()  # Taken first, so that a save during the build is noticed.
        self._location = find_project(self._paths)
        compilation = compile_project(self._location, self._options)
        self._files_read.update(file.path for file in compilation.project.sources.files)
        if not has_errors(compilation.findings):
            self._last_good = payload(take_snapshot(Build(compilation.graph, compilation.project)))
        return compilation.findings

    def is_stale(self) -> bool:
        return self._current_stamps() != self._stamps

    def still_page(self) -> Page:
        return Page(render_page(self._last_good).encode(), uuid4().hex)

    def live_page(self, errors: str) -> Page:
        """One that shows `errors`, if any, and reloads itself when the server has another."""
        version = uuid4().hex
        data = self._last_good | {"live": {"version": version, "errors": errors}}
        return Page(render_page(data).encode(), version)

    def _current_stamps(self) -> dict[str, tuple[int, int]]:
        location, watched, stamps = self._location, set(self._files_read), {}
        # An editor may remove a file or a folder at any moment; its absence is a change like any other.
        for folder in [""] if location.has_settings else set(location.paths) - location.named_files:
            with suppress(UsageError):
                watched.update(
                    path for path in location.tree.files(folder) if path.endswith(_WATCHED_SUFFIXES)
                )
        for path in watched:
            with suppress(OSError):
                status = (location.root / path).stat()
                stamps[path] = (status.st_mtime_ns, status.st_size)
        return stamps


def errors_as_text(findings: Sequence[Finding]) -> str:
    errors = [finding for finding in findings if finding.is_error]
    text = click.unstyle(format_text(errors[:MOST_FINDINGS_SHOWN]))
    left_out = len(errors) - MOST_FINDINGS_SHOWN
    return f"{text}\nThe terminal has {left_out:,} more." if left_out > 0 else text
