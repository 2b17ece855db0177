"""Which files of a project are its sources."""

import re
from collections.abc import Sequence
from posixpath import basename, normpath

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.errors import UsageError
from lineagec.project.location import ProjectLocation, is_within
from lineagec.project.settings import SETTINGS_FILE, Settings

DEFAULT_OUTPUT = "build"
SUFFIXES = (".lineage.yaml", ".lineage.yml", ".lineage")

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def is_source_name(path: str) -> bool:
    return path.endswith(SUFFIXES) or basename(path) == "lineage.yaml"


def find_sources(
    location: ProjectLocation, settings: Settings, problems: Problems, output: str | None = None
) -> list[str]:
    """In reading order. `output` is the output folder, relative to the root."""
    # The default is left out whatever `-o` says, so that `check` and `build` read the same files.
    outputs = [DEFAULT_OUTPUT, *([output] if output else ())]
    folders = [""] if location.has_settings else set(location.paths) - location.named_files
    files = {
        path
        for folder in folders
        for path in location.tree.files(folder)
        if not any(is_within(path, out) and not is_within(folder, out) for out in outputs)
    }
    if location.has_settings:
        return sorted(_chosen_by_settings(files - {SETTINGS_FILE}, settings, problems))
    return sorted({*filter(is_source_name, files), *location.named_files})


def require_sources(location: ProjectLocation, sources: Sequence[str]) -> None:
    if not sources:
        where = ", ".join(location.tree.shown_as(path) for path in location.paths)
        names = "*.lineage.yaml, *.lineage.yml, lineage.yaml or *.lineage"
        raise UsageError(f"there are no sources ({names}) in {where}. `lineagec init` starts a project.")


def _chosen_by_settings(files: set[str], settings: Settings, problems: Problems) -> set[str]:
    chosen = set() if settings.sources else set(filter(is_source_name, files))
    for pattern in settings.sources:
        matches = path_pattern(pattern.text).fullmatch
        found = {
            path
            for path in files
            if matches(path) and (is_source_name(path) or path == normpath(pattern.text))
        }
        if not found:
            problems.add(Code.INVALID_VALUE, pattern.origin, f"`{pattern.text}` matches no source file")
        chosen |= found
    excluded = [path_pattern(pattern.text) for pattern in settings.exclude]
    return {path for path in chosen if not any(pattern.fullmatch(path) for pattern in excluded)}


def path_pattern(text: str) -> re.Pattern[str]:
    """Matches the files that the pattern names, and all in the folders that it names."""
    path = normpath(text)
    pieces = re.findall(r"\*\*/|\*\*|.", "**" if path == "." else path, re.DOTALL)
    return re.compile("".join(_WILDCARDS.get(piece) or re.escape(piece) for piece in pieces) + "(?:/.*)?")
