"""A file of an input as text that origins can point into."""

import io
import json
from collections.abc import Callable, Sequence
from typing import TypeVar

from lineagec.diagnostics.codes import Code, Severity
from lineagec.diagnostics.problems import Problem, Problems
from lineagec.diagnostics.sources import SourceFile, SourceMap
from lineagec.errors import UsageError
from lineagec.inputs.sink import Sink
from lineagec.project.input_files import InputFile

_T = TypeVar("_T")


def read_each(files: Sequence[InputFile], read: Callable[[InputFile, Problems], _T], sink: Sink) -> list[_T]:
    """In a project, a file that cannot be read costs only its own lineage, unless it is the whole input."""
    results, reports = [], []
    for file in files:
        try:
            results.append(read(file, problems := Problems(sink.problems.sources)))
            reports.append(problems)
        except UsageError as error:
            if sink.importing or len(files) == 1:
                raise
            leave_out(file, error, sink.problems)
    is_partly_read = not sink.importing and not all(each.has_errors() for each in reports)
    for problems in reports:
        sink.problems.extend(map(_as_warning, problems) if is_partly_read else problems)
    return results


def leave_out(file: InputFile, error: UsageError, problems: Problems) -> SourceFile:
    """Report a file that cannot be read, and return an empty text in its place."""
    empty = problems.sources.add(file.path, file.shown_as, "")
    problems.add(Code.UNREADABLE_INPUT, empty.start, f"this file is left out: {error}")
    return empty


def _as_warning(problem: Problem) -> Problem:
    if problem.code.severity is not Severity.ERROR:
        return problem
    return problem._replace(
        code=Code.UNREADABLE_INPUT, message=f"lineage is left out here: {problem.message}"
    )


def read_text(
    file: InputFile, sources: SourceMap, encoding: str | None = None, *, remedy: str = "save it as UTF-8"
) -> SourceFile:
    """Without `encoding` it is Unicode: UTF-8, unless a byte order mark says otherwise."""
    data = file.read()
    encoding = encoding or json.detect_encoding(data)
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding=encoding).read()
    except LookupError:
        raise UsageError(f"there is no text encoding `{encoding}`") from None
    except UnicodeError as error:
        raise UsageError(f"cannot read {file.shown_as}: {error}; {remedy}") from None
    return sources.add(file.path, file.shown_as, text)
