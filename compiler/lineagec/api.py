"""`check` and `build`, for programs. The command line calls these too."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lineagec.diagnostics.findings import Finding, Location, has_errors
from lineagec.errors import UsageError
from lineagec.pipeline import Compilation, compile_project, without_garbage_collection, write_targets
from lineagec.project.discovery import DEFAULT_OUTPUT
from lineagec.project.load import Options, Project
from lineagec.project.location import ProjectLocation, find_project, is_within, relative_to
from lineagec.project.settings import FILE_NAME_RULE, is_file_name

__all__ = ["Finding", "Location", "Output", "Result", "build", "check"]

StrPath = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Output:
    """A file or folder that a build wrote."""

    path: Path
    counts: Mapping[str, int]
    """What it holds, such as `{"node": 19, "edge": 9}`."""


@dataclass(frozen=True, kw_only=True)
class Result:
    ok: bool
    """No finding is an error; with `strict`, there is none at all."""
    findings: Sequence[Finding]
    sources: Sequence[str]
    """The files of the sources and the inputs, relative to the working folder."""
    outputs: Sequence[Output] = ()
    """Empty for a check, and for a build that is not `ok`."""
    inputs: Mapping[str, str] = field(default_factory=dict)
    """A line that sums up each input, by its name."""
    baselined: int = 0
    """How many findings are left out because `lineagec.baseline` holds them."""


def check(
    *paths: StrPath,
    env: str | None = None,
    variables: Mapping[str, str] | None = None,
    strict: bool = False,
    at: str | None = None,
) -> Result:
    """Check the project at `paths` (default: the working folder), as `lineagec check` does.

    Raises UsageError if the request is wrong or a file cannot be read.
    """
    location = find_project(paths)
    with without_garbage_collection():
        compilation = compile_project(location, Options(env, variables or {}, at=at), targets=None)
    findings = _within_paths(compilation)
    return Result(
        ok=not has_errors(findings, strict=strict),
        findings=findings,
        sources=_sources(compilation),
        inputs=_summaries(compilation),
        baselined=compilation.baselines.accepted,
    )


def build(
    *paths: StrPath,
    output: StrPath | None = None,
    targets: Sequence[str] = (),
    connection: str | None = None,
    env: str | None = None,
    variables: Mapping[str, str] | None = None,
    strict: bool = False,
    at: str | None = None,
) -> Result:
    """Check the project and, if it is `ok`, write its targets, as `lineagec build` does.

    Raises UsageError if the request is wrong or a file cannot be read or written.
    """
    location = find_project(paths)
    own_folder = _default_output(location) if output is None else Path(output)
    options = Options(env, variables or {}, relative_to(location.root, own_folder), connection, at=at)
    outputs = []
    with without_garbage_collection():
        compilation = compile_project(location, options, targets or None)
        ok = not has_errors(compilation.findings, strict=strict)
        if ok:
            written = write_targets(
                [(each, _folder_for(each.build.project, output)) for each in compilation.planned]
            )
            outputs = [Output(path=path, counts=counts) for path, counts in written.items()]
    return Result(
        ok=ok,
        findings=compilation.findings,
        sources=_sources(compilation),
        inputs=_summaries(compilation),
        outputs=outputs,
        baselined=compilation.baselines.accepted,
    )


def _folder_for(project: Project, output: StrPath | None) -> Path:
    if not is_file_name(name := project.connection):
        raise UsageError(
            f"`{name}` cannot name a connection: {FILE_NAME_RULE}. Choose one with --connection."
        )
    return _default_output(project.location) if output is None else Path(output)


def _default_output(location: ProjectLocation) -> Path:
    folder = Path(os.path.relpath(location.root / DEFAULT_OUTPUT))
    if folder.is_symlink():  # A pull request could point it anywhere.
        raise UsageError(f"{folder} is a link; name the output folder with -o to write through it")
    return folder


def _files(compilation: Compilation) -> Iterator[tuple[str, str]]:
    """Yield the path and the shown name of each source and input file, of the members that were asked for."""
    for project in compilation.project.focus or [compilation.project]:
        yield from ((file.path, file.shown_as) for file in project.documents)
        yield from ((file.path, file.shown_as) for entry in project.inputs for file in entry.found.files)


def _sources(compilation: Compilation) -> list[str]:
    return [shown_as for _, shown_as in _files(compilation)]


def _summaries(compilation: Compilation) -> dict[str, str]:
    own = {entry.name for each in compilation.project.focus or [compilation.project] for entry in each.inputs}
    return {name: line for name, line in compilation.lowered.summaries.items() if name in own}


def _within_paths(compilation: Compilation) -> list[Finding]:
    """A finding in the settings or a template bears on every path, so it is always kept."""
    paths, members = compilation.project.location.paths, compilation.project.focus
    if members and set(paths) <= {"", *(member.location.folder for member in members)}:
        return compilation.findings  # A member's inputs may lie outside its folder.
    elsewhere = {
        shown for own, shown in _files(compilation) if not any(is_within(own, path) for path in paths)
    }
    return [finding for finding in compilation.findings if finding.location.file not in elsewhere]
