"""A workspace: a lineagec.yaml with `members`, each of which is a project. They compile as one graph."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from posixpath import basename, dirname, join, normpath

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.errors import UsageError
from lineagec.model.origin import NOWHERE, Origin, file_id
from lineagec.model.template import Template
from lineagec.project.discovery import discover, path_pattern
from lineagec.project.load import Options, Parser, Project, read_project
from lineagec.project.location import ProjectLocation, is_within, relative_to
from lineagec.project.reader import FileReader
from lineagec.project.settings import SETTINGS_FILE, Settings, read_settings
from lineagec.project.templates import Templates, read_templates
from lineagec.project.tree import SourceTree, TooLargeError
from lineagec.syntax.fields import texts_at
from lineagec.syntax.values import Map

_OF_THE_WHOLE = {
    *("version", "connection", "description", "members", "sources", "exclude", "inputs", "rules"),
    *("vars", "environments", "templates", "policies", "diff", "publish", "html"),
}
"""Any other setting is a target's, and at the root it is about the root's own build."""
_FOUND_AT_THE_ROOT = {Code.SKIPPED_FILE, Code.UNUSED_SETTING}
"""The warnings that a root with no lineage of its own can get."""


def workspace_around(location: ProjectLocation, root: Path) -> ProjectLocation | None:
    """Return the same PATHs as seen from `root`, if its settings list the project as a member."""
    folder = relative_to(root, Path(os.path.realpath(location.root)))
    tree = location.tree.widened(folder)
    try:
        if not tree.exists(SETTINGS_FILE) or b"members" not in tree.read(SETTINGS_FILE):
            return None
    except (UsageError, TooLargeError):  # A stranger's file further up is no concern of this project.
        return None
    settings = read_settings(FileReader(tree, Problems()))
    # Settings with mistakes may be meant for this project, so those mistakes must be shown.
    if settings and not any(_lists(each.text, folder) for each in texts_at(settings.written, "members")):
        return None
    paths = {path: normpath(join(folder, path)) for path in location.paths}
    named = frozenset(paths[path] for path in location.named_files)
    return ProjectLocation(root, tree, True, list(paths.values()), named, commit=location.commit)


def load_workspace(
    location: ProjectLocation, settings: Settings, options: Options, problems: Problems, parse: Parser
) -> Project:
    """`options.output` and `options.added` are relative to the workspace's root."""
    templates = read_templates(settings.templates, FileReader(location.tree, problems))
    folders = _member_folders(location.tree, settings, problems)
    if templates is None or not folders:
        return Project(location, problems.sources)
    chosen = _chosen_folders(folders, location.paths)
    if options.connection is not None and len(chosen - {""}) != 1:
        raise UsageError("--connection names one member's connection; give that member's folder")
    members = []
    for folder in ["", *folders]:
        first_file = len(problems.sources.files)
        own = options._replace(
            output=next(iter(_inside(folder, filter(None, [options.output]))), None),
            connection=options.connection if folder and folder in chosen else None,
            added=_inside(folder, (path for path in options.added if _holder(folders, path) == folder)),
        )
        member = _read_member(_located(location, folder, folders), settings, templates, own, problems, parse)
        if folder or member.documents or member.inputs or not member.complete:
            members.append(
                member._replace(own_files=[file.id for file in problems.sources.files[first_file:]])
            )
    if all(member.complete for member in members):  # Settings that were not read may have it.
        _check_environment(options.environment, [settings, *(member.settings for member in members)])
    _check_connections(members, settings, problems)
    _report_unused_settings(settings, members, problems)
    focus = [member for member in members if member.location.folder in chosen] or members
    homes = {file: member for member in members for file in member.own_files}
    environment = options.environment if options.environment in settings.environments else None
    return Project(
        location,
        problems.sources,
        settings.connection.text if settings.connection else location.root.name,
        settings,
        _all_templates(members, settings, problems),
        settings.variables_in(environment) | dict(options.variables),
        {file: document for member in members for file, document in member.documents.items()},
        all(member.complete for member in members),
        [entry for member in members for entry in member.inputs],
        members,
        focus,
        homes | ({file_id(NOWHERE): focus[0]} if len(focus) == 1 else {}),
    )


def members_at(
    location: ProjectLocation, root: Settings, problems: Problems
) -> Iterator[tuple[ProjectLocation, Settings]]:
    """Yield the members that the PATHs lead to, each with its share of the PATHs."""
    folders = _member_folders(location.tree, root, problems)
    own = _located(location, "", folders)
    has_lineage = root.written.get("inputs") or discover(own, root, problems).sources
    every = ["", *folders] if has_lineage else folders
    for folder in sorted(_chosen_folders(folders, location.paths).intersection(every)) or every:
        own = _located(location, folder, folders)
        if settings := read_settings(FileReader(own.tree, problems, folder), root) if folder else root:
            held = [path for path in location.paths if _holder(folders, path) == folder]
            is_whole = any(is_within(folder, path) for path in location.paths)
            paths = [""] if is_whole else _inside(folder, held)
            named = frozenset(_inside(folder, location.named_files.intersection(held)))
            yield own._replace(paths=paths, named_files=named), settings


def _located(workspace: ProjectLocation, folder: str, folders: Sequence[str]) -> ProjectLocation:
    tree = _MemberTree(workspace.tree, folder, [each for each in folders if each != folder])
    return ProjectLocation(
        workspace.root / folder, tree, True, in_workspace=True, folder=folder, commit=workspace.commit
    )


def _lists(pattern: str, folder: str) -> bool:
    return path_pattern(join(pattern, SETTINGS_FILE)).fullmatch(join(folder, SETTINGS_FILE)) is not None


def _member_folders(tree: SourceTree, settings: Settings, problems: Problems) -> list[str]:
    projects = sorted(
        dirname(path) for path in tree.files() if basename(path) == SETTINGS_FILE and "/" in path
    )
    members: set[str] = set()
    for text, origin in texts_at(settings.written, "members"):
        if not (found := [folder for folder in projects if _lists(text, folder)]):
            hint = f"a member is a folder below this one that has a {SETTINGS_FILE} of its own"
            if any(_lists(join(text, "*"), folder) for folder in projects):
                hint = f"write `{join(text, '*')}` for the projects in that folder"
            problems.add(Code.INVALID_VALUE, origin, f"there is no member `{text}`", hint=hint)
        members.update(found)
    return sorted(members)


def _chosen_folders(folders: Sequence[str], paths: Sequence[str]) -> set[str]:
    """A PATH means the members below it, and the nearest one that holds it. The root counts as one."""
    chosen: set[str] = set()
    for path in paths:
        chosen.update(folder for folder in folders if is_within(folder, path))
        chosen.add(_holder(folders, path))
    return chosen


def _holder(folders: Sequence[str], path: str) -> str:
    return max((folder for folder in folders if is_within(path, folder)), key=len, default="")


def _inside(folder: str, paths: Iterable[str]) -> list[str]:
    """Return those of the workspace's paths that are in the folder, as seen from there."""
    return [path[len(folder) :].lstrip("/") for path in paths if is_within(path, folder)]


def _read_member(
    location: ProjectLocation,
    root: Settings,
    root_templates: Templates,
    options: Options,
    problems: Problems,
    parse: Parser,
) -> Project:
    reader = FileReader(location.tree, problems, location.folder)
    settings = read_settings(reader, inherited=root) if location.folder else root
    templates = read_templates(settings.templates, reader) if settings and location.folder else Templates()
    if settings is None or templates is None:
        return Project(location, problems.sources, location.root.name)
    if location.folder and "members" in settings.written:
        message = "a member cannot have members of its own"
        hint = "list them in the `members` of the workspace"
        problems.add(Code.INVALID_VALUE, settings.written.key_origin("members"), message, hint=hint)
    if options.environment not in settings.environments:  # It may be one that only another member has.
        options = options._replace(environment=None)
    return read_project(
        reader, location, settings, Templates({**root_templates.own, **templates.own}), options, parse
    )


def _check_environment(name: str | None, every: Sequence[Settings]) -> None:
    environments = {key: None for settings in every for key in settings.environments}
    Settings(environments=environments).variables_in(name)


def _report_unused_settings(root: Settings, members: Sequence[Project], problems: Problems) -> None:
    def report(what: str, origin: Origin) -> None:
        message = f"{what} has no effect here, since members do not inherit it"
        hint = f"move it to the {SETTINGS_FILE} of each member"
        problems.add(Code.UNUSED_SETTING, origin, message, hint=hint)

    own = next((member for member in members if not member.location.folder), None)
    for key in root.written.keys() - _OF_THE_WHOLE if own is None else ():
        report(f"`{key}`", root.written.key_origin(key))
    paths = [file.path for file in own.documents] if own else []
    paths += [file.path for entry in (own.inputs if own else ()) for file in entry.found.files]
    for key, levels, origin, _ in root.section("rules").entries():
        is_pattern = isinstance(levels, Map)
        applies = any(map(path_pattern(key).fullmatch, paths)) if is_pattern else own is not None
        if not applies and _FOUND_AT_THE_ROOT.isdisjoint(levels if is_pattern else [key]):
            report(f"the rule for `{key}`", origin)


def _check_connections(members: Sequence[Project], root: Settings, problems: Problems) -> None:
    """Two loads of one connection would replace each other in Manta."""
    first_of: dict[str, Project] = {}
    for member in members:
        if (first := first_of.setdefault(member.connection.casefold(), member)) is not member:
            one, other = (
                each.settings.connection.origin
                if each.settings.connection
                else root.written.key_origin("members")
                for each in (first, member)
            )
            folders = f"`{first.location.folder or '.'}` and `{member.location.folder}`"
            message = f"the members {folders} both have the connection `{member.connection}`"
            problems.clash(Code.CONFLICTING_DECLARATION, one, other, message, hint="set `connection` in each")


def _all_templates(members: Sequence[Project], root: Settings, problems: Problems) -> Templates:
    """Members share their resources, so they must agree on what a type of resource is."""
    own: dict[str, Template] = {}
    for member in members:
        for name, template in member.templates.own.items():
            if own.setdefault(name, template) != template:
                message = (
                    f"the member `{member.location.folder}` has another template for `{name}` than the rest"
                )
                origin = next(iter(member.settings.templates or root.templates), None)
                place = origin.origin if origin else root.written.key_origin("members")
                problems.add(
                    Code.CONFLICTING_DECLARATION, place, message, hint="keep one, in the workspace's root"
                )
    return Templates(own)


class _MemberTree:
    """A member's folder as a SourceTree of its own, without the members inside it."""

    def __init__(self, workspace: SourceTree, folder: str, others: Sequence[str]) -> None:
        self._workspace, self._folder = workspace, folder
        self._inner = tuple(f"{each}/" for each in others if is_within(each, folder))

    def files(self, folder: str = "") -> list[str]:
        found = self._workspace.files(self._outer(folder))
        return [self._own(path) for path in found if not path.startswith(self._inner)]

    def linked_folders(self) -> list[str]:
        found = (path for path in self._workspace.linked_folders() if is_within(path, self._folder))
        return [self._own(path) for path in found if not path.startswith(self._inner)]

    def exists(self, path: str) -> bool:
        return self._workspace.exists(self._outer(path))

    def is_folder(self, path: str) -> bool:
        return self._workspace.is_folder(self._outer(path))

    def real_path(self, path: str) -> str | None:
        real = self._workspace.real_path(self._outer(path))
        return self._own(real) if real is not None and is_within(real, self._folder) else None

    def widened(self, prefix: str) -> SourceTree:
        return self._workspace.widened(prefix.removesuffix(self._folder).rstrip("/"))

    def read(self, path: str) -> bytes:
        return self._workspace.read(self._outer(path))

    def shown_as(self, path: str) -> str:
        return self._workspace.shown_as(self._outer(path))

    def _outer(self, path: str) -> str:
        joined = normpath(join(self._folder, path))
        return "" if joined == "." else joined

    def _own(self, path: str) -> str:
        return relative_to(Path("/", self._folder), Path("/", path)) if self._folder else path
