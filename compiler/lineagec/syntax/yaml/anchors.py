"""Anchors and aliases, measured so that a small file cannot stand for a huge or endless one."""

from typing import Any, Self

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Nearest, Problem
from lineagec.model import limits
from lineagec.model.origin import Origin

_STILL_OPEN = object()


class RefusedError(Exception):
    """YAML that libyaml accepts and we do not."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    @classmethod
    def too_deep(cls, origin: Origin) -> Self:
        return cls(
            Problem(Code.LIMIT_EXCEEDED, origin, f"this is nested more than {limits.NESTING} levels deep")
        )

    @classmethod
    def tagged(cls, origin: Origin) -> Self:
        message = "YAML reads this as a tag, and lineagec has no use for tags"
        return cls(Problem(Code.SYNTAX, origin, message, "put text that starts with `!` in quotes"))


class Anchors:
    def __init__(self) -> None:
        self._values: dict[str, Any] = {}
        self._measured: dict[int, tuple[int, int, Any]] = {}
        self._aliased_values = 0

    def open(self, name: str) -> None:
        self._values[name] = _STILL_OPEN

    def close(self, name: str, value: Any) -> None:
        """An anchor of the same name inside the value came later, so it stays."""
        if not isinstance(value, (dict, list)) or self._values[name] is _STILL_OPEN:
            self._values[name] = value

    def forget(self) -> None:
        """An anchor ends with its document."""
        self._values = {}

    def use(self, name: str, origin: Origin, depth: int) -> Any:
        if name not in self._values:
            anchors = [f"*{known}" for known in self._values]
            hint = Nearest(f"*{name}", lambda: anchors, "put text that starts with `*` in quotes")
            raise RefusedError(Problem(Code.SYNTAX, origin, f"no anchor `&{name}` comes before this", hint))
        value = self._values[name]
        if value is _STILL_OPEN:
            raise RefusedError(Problem(Code.LIMIT_EXCEEDED, origin, f"the alias `*{name}` is inside itself"))
        size, height = self._measure(value)
        self._aliased_values += size
        if self._aliased_values > limits.ALIASED_VALUES:
            message = f"aliases expand this file past {limits.ALIASED_VALUES:,} values"
            raise RefusedError(Problem(Code.LIMIT_EXCEEDED, origin, message))
        if depth + height > limits.NESTING:
            raise RefusedError.too_deep(origin)
        return value

    def _measure(self, value: Any) -> tuple[int, int]:
        """How many values it holds and how deep they go, without visiting a shared part twice."""
        if not isinstance(value, (dict, list)):
            return 1, 0
        if id(value) not in self._measured:
            size = height = 1
            for part in value.values() if isinstance(value, dict) else value:
                part_size, part_height = self._measure(part)
                size, height = size + part_size, max(height, part_height + 1)
            self._measured[id(value)] = size, height, value  # Holding the value keeps its id taken.
        return self._measured[id(value)][:2]
