"""The state that the steps of reading one file share."""

from typing import Any

from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile
from lineagec.syntax.values import scalars_in


class Reading:
    def __init__(self, file: SourceFile, problems: Problems) -> None:
        self.file = file
        self.problems = problems
        self.unread: list[str] = []
        """Text that was set aside after a finding. A name in it may well be declared there."""

    def set_aside(self, value: Any) -> None:
        self.unread += scalars_in(value)
