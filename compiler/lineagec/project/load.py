"""A whole project, read: settings, templates and a Document for each source."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile, SourceMap
from lineagec.errors import UsageError
from lineagec.project.discovery import discover, report_skipped, require_sources
from lineagec.project.location import ProjectLocation
from lineagec.project.reader import FileReader
from lineagec.project.settings import Settings, read_settings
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


def load_project(
    location: ProjectLocation, options: Options, problems: Problems, parse: Parser = parse_source
) -> Project:
    reader = FileReader(location.tree, problems)
    settings = read_settings(reader)
    templates = read_templates(settings.templates, reader) if settings else None
    if settings is None or templates is None:
        return Project(location, reader.sources)
    for name, value in options.variables.items():
        if re.search("[\ud800-\udfff]", value):
            raise UsageError(f"the value of the variable `{name}` is not text in this locale's encoding")
    variables = settings.variables_in(options.environment) | dict(options.variables)
    paths, skipped = discover(location, settings, problems, options.output)
    entries = settings.written.get("inputs") or ()
    if not problems and not entries:
        require_sources(location, paths, skipped)
    documents = {file: parse(file, problems) for file in map(reader.text, paths) if file}
    named = settings.connection.text if settings.connection else location.root.name
    connection = named if options.connection is None else options.connection
    inputs = _find_inputs(entries, location, problems)
    complete = len(documents) == len(paths) and len(inputs) == len(entries)
    project = Project(
        location, reader.sources, connection, settings, templates, variables, documents, complete, inputs
    )
    if not problems.has_errors():
        _refuse_idle_arguments(project, options)
    of_inputs = [file.path for entry in inputs for file in entry.found.files]
    report_skipped(location, settings, skipped, of_inputs, problems)
    return project


def _find_inputs(entries: Sequence[Map], location: ProjectLocation, problems: Problems) -> "list[InputEntry]":
    if not entries:  # A project with no inputs does not pay for loading this.
        return []
    from lineagec.project.input_files import find_inputs

    return find_inputs(entries, location, problems)


def _refuse_idle_arguments(project: Project, options: Options) -> None:
    """A `--var` or a PATH that has no effect is a slip that would otherwise pass for success."""
    for name in options.variables.keys() - project.settings.variables.keys():
        if not any(f"${{{name}}}" in file.text for file in project.sources.files):
            raise UsageError(f"the variable `{name}` is not in `vars`, and no source uses it")
    read = {file.path for file in project.sources.files}
    read.update(file.path for entry in project.inputs for file in entry.found.files)
    for path in sorted(project.location.named_files - read):
        shown = project.location.tree.shown_as(path)
        raise UsageError(
            f"{shown} is not a source of its project; see `sources` and `exclude` in lineagec.yaml"
        )
