"""Reading a path. `${name}` is replaced after the path is split, so that a value never splits a segment."""

import re
from collections.abc import Mapping
from functools import partial

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Nearest, Problems
from lineagec.model import limits
from lineagec.model.origin import FileId, file_id
from lineagec.model.paths import PathError, Substituted, Typed, name_and_type, split_path
from lineagec.project.load import Project
from lineagec.syntax.document import Text

_VARIABLE = re.compile(r"\$\$\{|\$\{([^}]*)(\}?)")


def variables_in(path: str) -> list[str]:
    return [name for name, closing in _VARIABLE.findall(path) if closing]


class PathReader:
    def __init__(
        self,
        variables: Mapping[str, str],
        problems: Problems,
        by_file: Mapping[FileId, Mapping[str, str]] | None = None,
    ) -> None:
        """`by_file` is for the members of a workspace, which have variables of their own."""
        self._variables, self._by_file = variables, by_file or {}
        self._problems = problems

    @classmethod
    def of(cls, project: Project, problems: Problems) -> "PathReader":
        return cls(
            project.variables, problems, {file: each.variables for file, each in project.homes.items()}
        )

    def reporting_to(self, problems: Problems) -> "PathReader":
        return PathReader(self._variables, problems, self._by_file)

    def segments(self, path: Text) -> list[str] | None:
        """Split a path and fill in its variables, or report why that fails and return None."""
        text, origin = path
        try:
            segments = split_path(text)
            if "${" in text:
                variables = self._by_file.get(file_id(origin), self._variables)
                segments = [self._substituted(segment, variables) for segment in segments]
        except PathError as error:
            hint = 'a segment that holds `/` or `"` goes in double quotes, where `\\"` is a quote'
            self._problems.add(Code.INVALID_VALUE, origin, f"`{text}` is not a path: {error}", hint=hint)
            return None
        except KeyError as error:
            name = error.args[0]
            hint_text = f"set it under `vars` in lineagec.yaml, or with `--var {name}=VALUE`"
            nearest = Nearest(name, lambda: variables, hint_text)
            self._problems.add(
                Code.UNKNOWN_VARIABLE, origin, f"unknown variable `{name}`", hint=nearest, focus=name
            )
            return None
        if len(segments) > limits.PATH_SEGMENTS:
            self._problems.add(
                Code.LIMIT_EXCEEDED, origin, f"this path has more than {limits.PATH_SEGMENTS} segments"
            )
            return None
        return segments

    def _substituted(self, segment: str, variables: Mapping[str, str]) -> str:
        value = partial(self._value, variables)
        name, type_name = name_and_type(segment)
        written, name = name, _VARIABLE.sub(value, name)
        if not name:
            raise PathError(f"`{segment}` is empty")
        if variables_in(written):
            name = Substituted(name, written)
        if isinstance(segment, Typed) and type_name:
            return Typed(name, _VARIABLE.sub(value, type_name), quoted=segment.quoted)
        return name

    def _value(self, variables: Mapping[str, str], found: re.Match[str]) -> str:
        name, closing = found.groups()
        if name is None:
            return "${"
        if not closing:
            raise PathError("its `${` is never closed; write `$${` for those two characters")
        return variables[name]
