"""Reading a path. `${name}` is replaced after the path is split, so that a value never splits a segment."""

import re
from collections.abc import Mapping

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Nearest, Problems
from lineagec.model import limits
from lineagec.model.paths import PathError, Substituted, Typed, name_and_type, split_path
from lineagec.syntax.document import Text

_VARIABLE = re.compile(r"\$\$\{|\$\{([^}]*)(\}?)")


def variables_in(path: str) -> list[str]:
    return [name for name, closing in _VARIABLE.findall(path) if closing]


class PathReader:
    def __init__(self, variables: Mapping[str, str], problems: Problems) -> None:
        self._variables = variables
        self._problems = problems

    def reporting_to(self, problems: Problems) -> "PathReader":
        return PathReader(self._variables, problems)

    def segments(self, path: Text) -> list[str] | None:
        """Split a path and fill in its variables, or report why that fails and return None."""
        text, origin = path
        try:
            segments = split_path(text)
            if "${" in text:
                segments = [self._substituted(segment) for segment in segments]
        except PathError as error:
            hint = 'a segment that holds `/` or `"` goes in double quotes, where `\\"` is a quote'
            self._problems.add(Code.INVALID_VALUE, origin, f"`{text}` is not a path: {error}", hint=hint)
            return None
        except KeyError as error:
            name = error.args[0]
            hint_text = f"set it under `vars` in lineagec.yaml, or with `--var {name}=VALUE`"
            nearest = Nearest(name, lambda: self._variables, hint_text)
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

    def _substituted(self, segment: str) -> str:
        name, type_name = name_and_type(segment)
        written, name = name, _VARIABLE.sub(self._value, name)
        if not name:
            raise PathError(f"`{segment}` is empty")
        if variables_in(written):
            name = Substituted(name, written)
        if isinstance(segment, Typed) and type_name:
            return Typed(name, _VARIABLE.sub(self._value, type_name), quoted=segment.quoted)
        return name

    def _value(self, found: re.Match[str]) -> str:
        name, closing = found.groups()
        if name is None:
            return "${"
        if not closing:
            raise PathError("its `${` is never closed; write `$${` for those two characters")
        return self._variables[name]
