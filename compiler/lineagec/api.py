"""`check` and `build`, for programs. The command line calls these too."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lineagec.diagnostics.findings import Finding, Location, has_errors
from lineagec.errors import UsageError
from lineagec.pipeline import Compilation, compile_project, without_garbage_collection, write_targets
from lineagec.project.discovery import DEFAULT_OUTPUT
from lineagec.project.load import Options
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


def check(
    *paths: StrPath, env: str | None = None, variables: Mapping[str, str] | None = None, strict: bool = False
) -> Result:
    """Check the project at `paths` (default: the working folder), as `lineagec check` does.

    Raises UsageError if the request is wrong or a file cannot be read.
    """
    location = find_project(paths)
    with without_garbage_collection():
        compilation = compile_project(location, Options(env, variables or {}), targets=None)
    findings = _within_paths(compilation)
    return Result(
        ok=not has_errors(findings, strict=strict),
        findings=findings,
        sources=_sources(compilation),
        inputs=compilation.lowered.summaries,
    )


def build(
    *paths: StrPath,
    output: StrPath | None = None,
    targets: Sequence[str] = (),
    connection: str | None = None,
    env: str | None = None,
    variables: Mapping[str, str] | None = None,
    strict: bool = False,
) -> Result:
    """Check the project and, if it is `ok`, write its targets, as `lineagec build` does.

    Raises UsageError if the request is wrong or a file cannot be read or written.
    """
    location = find_project(paths)
    folder = _default_output(location) if output is None else Path(output)
    options = Options(env, variables or {}, relative_to(location.root, folder), connection)
    with without_garbage_collection():
        compilation = compile_project(location, options, targets or None)
        ok = not has_errors(compilation.findings, strict=strict)
        if ok and not is_file_name(name := compilation.project.connection):
            raise UsageError(
                f"`{name}` cannot name a connection: {FILE_NAME_RULE}. Choose one with --connection."
            )
        written = write_targets(compilation, compilation.targets, folder) if ok else {}
    outputs = [Output(path=folder / name, counts=counts) for name, counts in written.items()]
    return Result(
        ok=ok,
        findings=compilation.findings,
        sources=_sources(compilation),
        inputs=compilation.lowered.summaries,
        outputs=outputs,
    )


def _default_output(location: ProjectLocation) -> Path:
    folder = Path(os.path.relpath(location.root / DEFAULT_OUTPUT))
    if folder.is_symlink():  # A pull request could point it anywhere.
        raise UsageError(f"{folder} is a link; name the output folder with -o to write through it")
    return folder


def _sources(compilation: Compilation) -> list[str]:
    project = compilation.project
    of_inputs = [file.shown_as for entry in project.inputs for file in entry.found.files]
    return [*(file.shown_as for file in project.documents), *of_inputs]


def _within_paths(compilation: Compilation) -> list[Finding]:
    """A finding in the settings or a template bears on every path, so it is always kept."""
    project = compilation.project
    files = [(file.path, file.shown_as) for file in project.documents]
    files += [(file.path, file.shown_as) for entry in project.inputs for file in entry.found.files]
    elsewhere = {
        shown_as
        for own, shown_as in files
        if not any(is_within(own, path) for path in project.location.paths)
    }
    return [finding for finding in compilation.findings if finding.location.file not in elsewhere]
