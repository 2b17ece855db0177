"""Which files of a project are its sources, and which look as if they were meant to be."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from posixpath import basename, dirname, join, normpath
from typing import NamedTuple

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.findings import FileRules
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.wording import listing
from lineagec.errors import UsageError
from lineagec.project.location import ProjectLocation, is_within
from lineagec.project.reader import FileReader
from lineagec.project.settings import SETTINGS_FILE, Settings

DEFAULT_OUTPUT = "build"
SUFFIXES = (".lineage.yaml", ".lineage.yml", ".lineage")

_SOURCE_NAMES = "*.lineage.yaml, *.lineage.yml, lineage.yaml or *.lineage"
_COMPANION_PREFIXES = (".#", "._", "~$")
"""Emacs, macOS and Office put such a file beside a real one, under the same name."""
_NEARLY_A_SOURCE = re.compile(
    r"(?:(?!\.|~\$).+\.(?:lineages?|linage|lineagec)(?:\.ya?ml)?|lineages?\.ya?ml)(?:\.txt)?\s*",
    re.IGNORECASE,
)
_NEARLY_SETTINGS = re.compile(r"\.?lineagec\.(?:ya?ml|toml|json)(?:\.txt)?\s*", re.IGNORECASE)
_FORWARD_SLASHES = "write `/` between folders, on Windows too: a backslash is taken as part of a name"
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class Skip(NamedTuple):
    reason: str
    hint: str


class Discovery(NamedTuple):
    sources: list[str]
    """In reading order."""
    skipped: Mapping[str, Skip]
    """By path, what may hold lineage or settings and is not read."""


def is_source_name(path: str) -> bool:
    name = basename(path)
    return (name.endswith(SUFFIXES) or name == "lineage.yaml") and not name.startswith(_COMPANION_PREFIXES)


def discover(
    location: ProjectLocation, settings: Settings, problems: Problems, output: str | None = None
) -> Discovery:
    """`output` is the output folder, relative to the root."""
    # The default is left out whatever `-o` says, so that `check` and `build` read the same files.
    outputs = [DEFAULT_OUTPUT, *([output] if output else ())]
    folders = [""] if location.has_settings else set(location.paths) - location.named_files
    files: set[str] = set()
    in_output: set[str] = set()
    for folder in folders:
        left_out = [out for out in outputs if not is_within(folder, out)]
        for path in location.tree.files(folder):
            (in_output if any(is_within(path, out) for out in left_out) else files).add(path)
    apart = dict(_projects_apart(location, settings, files))
    files = {path for path in files if not any(is_within(path, dirname(each)) for each in apart)}
    if location.has_settings:
        choice = _Choice(settings)
        sources = choice.sources(files - {SETTINGS_FILE}, problems)
    else:
        choice = _Choice(Settings())
        sources = {*filter(is_source_name, files), *location.named_files}
    skipped = dict(_misnamed(location, files - sources, choice))
    skipped |= {path: skip for path, skip in apart.items() if not choice.excludes(path)}
    for path in filter(choice.takes, filter(is_source_name, in_output - sources)):
        skipped[path] = Skip("is in the output folder", "move it, or choose another folder with -o")
    for link in location.tree.linked_folders():
        is_wanted = choice.takes_from(link) and not any(is_within(link, out) for out in outputs)
        if is_wanted and _may_hide_sources(location, link, sources):
            skipped[link] = Skip("is a link to a folder", "put the folder itself in the project")
    return Discovery(sorted(sources), dict(sorted(skipped.items())))


def report_skipped(
    location: ProjectLocation,
    settings: Settings,
    skipped: Mapping[str, Skip],
    inputs: Collection[str],
    problems: Problems,
) -> None:
    """`inputs` are the files that the inputs read, which are not lost."""
    for path, (reason, hint) in skipped.items():
        if not any(is_within(each, path) for each in inputs):
            shown_as = location.tree.shown_as(path)
            start = problems.sources.add(join(location.folder, path), shown_as, "").start
            hint += ", or list it under `exclude` in lineagec.yaml"
            problems.add(Code.SKIPPED_FILE, start, f"`{shown_as}` {reason}, so it is not read", hint=hint)
    for text, origin in settings.exclude:
        if "\\" in text:
            message = f"`{text}` has a backslash, so it excludes no folder"
            problems.add(Code.SKIPPED_FILE, origin, message, hint=_FORWARD_SLASHES)


def require_sources(location: ProjectLocation, sources: Sequence[str], skipped: Mapping[str, Skip]) -> None:
    if not sources:
        where = listing(map(location.tree.shown_as, location.paths))
        unread = f" Not read: {listing(list(map(location.tree.shown_as, skipped)))}." if skipped else ""
        raise UsageError(f"there are no sources ({_SOURCE_NAMES}) in {where}.{unread} {_way_on(location)}")


def _way_on(location: ProjectLocation) -> str:
    """People run commands at a repository's root, while the project is a folder of it."""
    settings = (path for path in location.tree.files() if basename(path) == SETTINGS_FILE)
    if below := sorted(location.tree.shown_as(folder) for folder in map(dirname, settings) if folder):
        return f"There is a project in {listing(below)}: run the command in that folder."
    return "`lineagec init` starts a project."


def path_pattern(text: str) -> re.Pattern[str]:
    """Matches the files that the pattern names, and all in the folders that it names."""
    path = normpath(text)
    pieces = re.findall(r"\*\*/|\*\*|.", "**" if path == "." else path, re.DOTALL)
    return re.compile("".join(_WILDCARDS.get(piece) or re.escape(piece) for piece in pieces) + "(?:/.*)?")


def file_rules(settings: Settings) -> FileRules:
    """The longest pattern comes first, so that the order in which they are written does not matter."""
    patterns = sorted(settings.file_rules, key=lambda text: (-len(text), text))
    return [(path_pattern(text), settings.file_rules[text]) for text in patterns]


class _Choice:
    """The settings `sources` and `exclude`."""

    def __init__(self, settings: Settings) -> None:
        self._wanted = {each: path_pattern(each.text) for each in settings.sources}
        self._excluded = [path_pattern(each.text) for each in settings.exclude]

    def excludes(self, path: str) -> bool:
        return any(pattern.fullmatch(path) for pattern in self._excluded)

    def takes(self, path: str) -> bool:
        is_wanted = not self._wanted or any(pattern.fullmatch(path) for pattern in self._wanted.values())
        return is_wanted and not self.excludes(path)

    def takes_from(self, folder: str) -> bool:
        return any(self.takes(f"{folder}/*{suffix}") for suffix in SUFFIXES)

    def sources(self, files: set[str], problems: Problems) -> set[str]:
        chosen = set() if self._wanted else set(filter(is_source_name, files))
        for (text, origin), pattern in self._wanted.items():
            matching = filter(pattern.fullmatch, files)
            if not (found := {path for path in matching if is_source_name(path) or path == normpath(text)}):
                hint = _FORWARD_SLASHES if "\\" in text else None
                problems.add(Code.INVALID_VALUE, origin, f"`{text}` matches no source file", hint=hint)
            chosen |= found
        return {path for path in chosen if not self.excludes(path)}


def _projects_apart(
    location: ProjectLocation, settings: Settings, files: set[str]
) -> Iterator[tuple[str, Skip]]:
    """Their sources would mean something else without their settings. `files` has none of a member."""
    for path in (path for path in files if path.endswith(f"/{SETTINGS_FILE}")):
        if location.has_settings and "members" in settings.written:
            yield path, Skip("marks a project that is not a member", "add its folder to `members`")
        elif _is_workspace(location, path):
            yield path, Skip("marks a workspace of its own", "run the command in its folder")


def _is_workspace(location: ProjectLocation, settings_file: str) -> bool:
    with suppress(UsageError):  # A project need not be able to read the settings of another.
        written = FileReader(location.tree, Problems()).checked_yaml(settings_file, "project", ())
        return written is not None and "members" in written
    return False


def _misnamed(location: ProjectLocation, others: set[str], choice: _Choice) -> Iterator[tuple[str, Skip]]:
    # The settings would also count for a file that is named on its own, whose folder is not listed.
    beside = ["lineagec.yml"] if location.named_files and location.tree.exists("lineagec.yml") else []
    for path in [*others, *beside]:
        name = basename(path)
        if _NEARLY_SETTINGS.fullmatch(name):
            # A file system that ignores case has found `Lineagec.yaml` under the right name.
            is_read = name == SETTINGS_FILE or (location.has_settings and path.lower() == SETTINGS_FILE)
            if not is_read and not choice.excludes(path):
                yield path, Skip("is not named as the settings are", f"rename it to {SETTINGS_FILE}")
        elif _NEARLY_A_SOURCE.fullmatch(name) and not is_source_name(name) and choice.takes(path):
            yield path, Skip("is not named as a source is", f"rename it to fit {_SOURCE_NAMES}")


def _may_hide_sources(location: ProjectLocation, link: str, sources: Collection[str]) -> bool:
    """Nothing outside the project is looked at, so a link that leads there may hide anything."""
    tree = location.tree
    if tree.real_path(link) is None:
        return True
    return any(tree.real_path(path) not in sources for path in filter(is_source_name, tree.files(link)))
