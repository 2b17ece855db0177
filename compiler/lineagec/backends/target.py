"""What a target is given, and what it provides."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, TypeVar, cast

from lineagec.diagnostics.problems import Problems
from lineagec.model.graph import Graph
from lineagec.project.load import Project

T = TypeVar("T")


@dataclass(frozen=True)
class Build:
    graph: Graph
    project: Project
    whole: bool = True
    """False if the sources or settings have errors. What a target made of them could then mislead."""
    _made: dict[object, object] = field(default_factory=dict, init=False, repr=False, compare=False)

    def once(self, make: "Callable[[Build], T]") -> T:
        """`make(self)`, kept, so that `emit` need not work out again what `check` did."""
        if make not in self._made:
            self._made[make] = make(self)
        return cast(T, self._made[make])

    @property
    def connection(self) -> str:
        return self.project.connection


Counts = Mapping[str, int]
"""By the singular noun of what was counted."""


class Target(Protocol):
    """A module with these two functions."""

    def check(self, build: Build, problems: Problems) -> None:
        """Report what keeps this target from being built, or what it cannot represent."""

    def emit(self, build: Build, folder: Path) -> Mapping[str, Counts]:
        """Write into an empty folder. Returns the name of each file or folder written, with what it holds."""
