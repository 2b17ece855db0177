"""A whole project, read: settings, templates and a Document for each source."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from posixpath import join, normpath
from typing import TYPE_CHECKING, NamedTuple

from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile, SourceMap
from lineagec.errors import UsageError
from lineagec.model.origin import NOWHERE, FileId, Origin, file_id
from lineagec.project.discovery import discover, report_skipped, require_sources
from lineagec.project.location import ProjectLocation, relative_to
from lineagec.project.reader import FileReader
from lineagec.project.settings import DEFAULT_OWNER, SETTINGS_FILE, Settings, read_settings
from lineagec.project.templates import Templates, read_templates
from lineagec.syntax.document import Document
from lineagec.syntax.parse import parse_source
from lineagec.syntax.values import Map

if TYPE_CHECKING:
    from lineagec.project.input_files import InputEntry

Parser = Callable[[SourceFile, Problems], Document]


class Options(NamedTuple):
    """What the command line adds to a project."""

    environment: str | None = None
    variables: Mapping[str, str] = {}
    output: str | None = None
    """The output folder, relative to the project's root."""
    connection: str | None = None
    added: Sequence[str] = ()
    """Files to read as sources whatever the settings say, such as those that an import is about to write."""
    at: str | None = None
    """A git ref, whose commit is compiled in place of the files on disk."""


class Project(NamedTuple):
    location: ProjectLocation
    sources: SourceMap
    connection: str = ""
    settings: Settings = Settings()
    templates: Templates = Templates()
    variables: Mapping[str, str] = {}
    documents: Mapping[SourceFile, Document] = {}
    complete: bool = False
    """False if the settings, a template or a source could not be read at all."""
    inputs: "Sequence[InputEntry]" = ()
    members: "Sequence[Project]" = ()
    """A workspace has the documents and inputs of all these. Its root is one too, if it has sources."""
    focus: "Sequence[Project]" = ()
    """The members that the PATHs lead to."""
    homes: Mapping[FileId, "Project"] = {}
    """The member of each source, settings file and template. The command line counts as the focus's."""
    own_files: Sequence[FileId] = ()
    """Of a member."""

    def with_members(self) -> "list[Project]":
        """Return each project that has settings of its own, the root first."""
        return [self, *(member for member in self.members if member.location.folder)]

    def owner_attributes(self) -> list[str]:
        """Return the attributes that name an owner. A member that sets none has the root's."""
        shared = self.settings.owner_attribute or DEFAULT_OWNER
        return list(dict.fromkeys(each.settings.owner_attribute or shared for each in self.with_members()))

    def member_at(self, origin: Origin) -> "Project":
        """Return the project whose variables and aliases hold at this place."""
        return self.homes.get(file_id(origin), self)

    @property
    def chosen(self) -> "Project":
        """The member that the PATHs lead to if they lead to just one, and else the whole."""
        return self.member_at(NOWHERE)


def load_project(
    location: ProjectLocation, options: Options, problems: Problems, parse: Parser = parse_source
) -> Project:
    """A member of a workspace is loaded with all the others, as seen from the workspace's root."""
    for name, value in options.variables.items():
        if re.search("[\ud800-\udfff]", value):
            raise UsageError(f"the value of the variable `{name}` is not text in this locale's encoding")
    location, options = _from_workspace(location, options)
    reader = FileReader(location.tree, problems)
    settings = read_settings(reader)
    if settings and location.has_settings and settings.written.get("members"):
        from lineagec.project.workspace import load_workspace

        project = load_workspace(location, settings, options, problems, parse)
    elif settings and (templates := read_templates(settings.templates, reader)):
        project = read_project(reader, location, settings, templates, options, parse)
    else:
        return Project(location, reader.sources)
    if not problems.has_errors():
        _refuse_idle_arguments(project, options)
    return project


def workspace_of(location: ProjectLocation) -> ProjectLocation:
    """Return the same PATHs as seen from the workspace's root, or as they are if the project is no member.

    The search stops at the top of the git work tree.
    """
    below = Path(os.path.realpath(location.root))
    for above in below.parents if location.has_settings else ():
        if os.path.lexists(below / ".git"):
            break
        if location.commit or os.path.lexists(above / SETTINGS_FILE):
            from lineagec.project.workspace import workspace_around

            if around := workspace_around(location, above):
                return around
        below = above
    return location


def settings_at(location: ProjectLocation, problems: Problems) -> list[tuple[ProjectLocation, Settings]]:
    """Return the project's settings, or those of each member that the PATHs lead to. No source is read."""
    location = workspace_of(location)
    if (settings := read_settings(FileReader(location.tree, problems))) is None:
        return []
    if not (location.has_settings and settings.written.get("members")):
        return [(location, settings)]
    from lineagec.project.workspace import members_at

    return list(members_at(location, settings, problems))


def _from_workspace(location: ProjectLocation, options: Options) -> tuple[ProjectLocation, Options]:
    if (workspace := workspace_of(location)) is location:
        return location, options
    folder = relative_to(Path(os.path.realpath(workspace.root)), Path(os.path.realpath(location.root)))
    output = options.output and normpath(join(folder, options.output))
    return workspace, options._replace(output=output, added=[join(folder, each) for each in options.added])


def read_project(
    reader: FileReader,
    location: ProjectLocation,
    settings: Settings,
    templates: Templates,
    options: Options,
    parse: Parser,
) -> Project:
    problems = reader.problems
    variables = settings.variables_in(options.environment) | dict(options.variables)
    paths, skipped = discover(location, settings, problems, options.output)
    paths = [*paths, *(path for path in options.added if path not in paths)]
    entries = settings.written.get("inputs") or ()
    if not problems and not entries and not location.in_workspace:
        require_sources(location, paths, skipped)
    documents = {file: parse(file, problems) for file in map(reader.text, paths) if file}
    named = settings.connection.text if settings.connection else location.root.name
    connection = named if options.connection is None else options.connection
    inputs = _find_inputs(entries, location, problems)
    complete = len(documents) == len(paths) and len(inputs) == len(entries)
    of_inputs = [
        file.path.removeprefix(f"{location.folder}/") for entry in inputs for file in entry.found.files
    ]
    report_skipped(location, settings, skipped, of_inputs, problems)
    return Project(
        location, reader.sources, connection, settings, templates, variables, documents, complete, inputs
    )


def _find_inputs(entries: Sequence[Map], location: ProjectLocation, problems: Problems) -> "list[InputEntry]":
    if not entries:  # A project with no inputs does not pay for loading this.
        return []
    from lineagec.project.input_files import find_inputs

    return find_inputs(entries, location, problems)


def _refuse_idle_arguments(project: Project, options: Options) -> None:
    """A `--var` or a PATH that has no effect is a slip that would otherwise pass for success."""
    declared = {name for each in project.with_members() for name in each.settings.variables}
    for name in options.variables.keys() - declared:
        if not any(f"${{{name}}}" in file.text for file in project.sources.files):
            raise UsageError(f"the variable `{name}` is not in `vars`, and no source uses it")
    read = {file.path for file in project.sources.files}
    read.update(file.path for entry in project.inputs for file in entry.found.files)
    for path in sorted(project.location.named_files - read):
        shown = project.location.tree.shown_as(path)
        raise UsageError(
            f"{shown} is not a source of its project; see `sources` and `exclude` in lineagec.yaml"
        )
