"""Formatting sources, with a check that each still says the same."""

from collections.abc import Mapping, Sequence
from posixpath import join
from typing import NamedTuple

from lineagec.diagnostics.findings import Finding, to_findings
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile
from lineagec.editing.edits import CannotEditError, save, tree_of, with_text
from lineagec.editing.format.spacing import format_grammar, format_yaml
from lineagec.errors import UsageError
from lineagec.project.discovery import Skip, discover, require_sources
from lineagec.project.load import settings_at, workspace_of
from lineagec.project.location import ProjectLocation, is_within
from lineagec.project.reader import FileReader
from lineagec.syntax.parse import parse_source
from lineagec.syntax.printing import document_values


class FormatResult(NamedTuple):
    changed: Mapping[SourceFile, str]
    already_tidy: int
    findings: Sequence[Finding]
    refusals: Sequence[str]


def format_sources(location: ProjectLocation, *, write: bool) -> FormatResult:
    """Format the sources under the location's paths. One with a finding or a refusal is left as it is."""
    problems, refusals = Problems(), []
    location = workspace_of(location)
    texts: dict[SourceFile, str] = {}
    for file in _sources(location, problems):
        try:
            if (text := formatted(file, problems)) is not None:
                texts[file] = text
        except CannotEditError as refusal:
            refusals.append(str(refusal))
    changed = {file: text for file, text in texts.items() if text != file.text}
    if write:
        save(location, changed)
    return FormatResult(
        changed, len(texts) - len(changed), to_findings(problems, problems.sources, {}), refusals
    )


def formatted(file: SourceFile, problems: Problems) -> str | None:
    """Return the file's tidy text. If it cannot be read whole, report that and return None."""
    own = Problems()
    document = parse_source(file, own)
    if own.has_errors():
        problems.extend(own)
        return None
    tidy = with_text(file, format_grammar(file.text) if file.is_grammar else format_yaml(file.text))
    if tidy.text != file.text:
        again = parse_source(tidy, own)
        # The values are compared as text, since maps that differ only in their order are equal.
        same = not own.has_errors() and repr(document_values(again)) == repr(document_values(document))
        if not same or _comments(tidy) != _comments(file):
            raise CannotEditError(f"{file.shown_as} is left as it is: formatting would change what it says")
    return tidy.text


def _comments(file: SourceFile) -> list[str]:
    return [comment.text.rstrip() for comment in tree_of(file).comments]


def _sources(whole: ProjectLocation, problems: Problems) -> list[SourceFile]:
    files: list[SourceFile] = []
    unread: dict[str, Skip] = {}
    has_inputs = False
    for location, settings in settings_at(whole, problems):
        has_inputs |= location.in_workspace and bool(settings.written.get("inputs"))
        every, skipped = discover(location, settings, problems)
        if strangers := sorted(location.named_files.difference(every)):
            raise UsageError(f"{location.tree.shown_as(strangers[0])} is not a source of its project")
        chosen = [path for path in every if any(is_within(path, given) for given in location.paths)]
        files += filter(None, map(FileReader(location.tree, problems, location.folder).text, chosen))
        unread |= {join(location.folder, path): skip for path, skip in skipped.items()}
    if not problems and not has_inputs:
        require_sources(whole, [file.path for file in files], unread)
    return files
