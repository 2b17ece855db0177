"""What a target is given, and what it provides."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Protocol

from lineagec.diagnostics.problems import Problems
from lineagec.model.graph import Graph
from lineagec.project.load import Project


class Build(NamedTuple):
    graph: Graph
    project: Project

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
