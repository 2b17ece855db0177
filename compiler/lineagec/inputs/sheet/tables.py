"""The table that a cell names: the project's, or a new one."""

from collections.abc import Sequence

from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.wording import listing
from lineagec.inputs.places import Places
from lineagec.inputs.sheet.cells import steps
from lineagec.inputs.sheet.rows import End, Row
from lineagec.model.graph import Node

DEFAULT_RESOURCE = "Mapping"


class Tables:
    """Those of one side of the sheet."""

    def __init__(self, places: Places, problems: Problems, home: Sequence[str], option: str) -> None:
        self._places, self._problems, self._home, self._option = places, problems, home, option
        self._found: dict[tuple[str, ...], Node | None] = {}

    def table(self, row: Row, end: End, cell: str) -> Node | None:
        """None, with a warning on the first such row, if the project has several that it could be."""
        own = steps(cell)
        above = list(end.above)
        if len(own) > 1 and above[1 - len(own) :] == own[:-1]:  # The schema is in its own column as well.
            del above[1 - len(own) :]
        names = (*above, *own)
        if names not in self._found:
            self._found[names] = self._find(row, names)
        return self._found[names]

    def _find(self, row: Row, names: Sequence[str]) -> Node | None:
        known = self._in_project(names)
        if len(known) > 1:
            paths = listing((table.path for table in known), "or")
            message = f"`{'.'.join(names)}` could be {paths}, so its rows give no edges"
            row.warn(
                self._problems,
                message,
                f"write its schema in the sheet, or say where it is with {self._option}",
            )
            return None
        if known:
            return known[0]
        if not self._home:
            return self._places.named(DEFAULT_RESOURCE, names)
        resource, *above = self._home
        kept = above[: max(len(above) - len(names) + 1, 0)]
        return self._places.named(resource, [*kept, *names])

    def _in_project(self, names: Sequence[str]) -> list[Node]:
        if self._home:
            return self._places.ending_in([*self._home[: max(len(self._home) - len(names) + 1, 1)], *names])
        if (known := self._places.ending_in(names)) or len(names) == 1:
            return known
        # A sheet names the system and the schema, and seldom the server between them.
        system = names[0].casefold()
        tables = self._places.ending_in(names[1:])
        return [table for table in tables if any(node.name.casefold() == system for node in table.ancestry())]
