"""What a move asks of a file's syntax, beyond respelling a path."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from lineagec.diagnostics.sources import line_end, line_start
from lineagec.editing.edits import Edit, column_of
from lineagec.editing.repair import Additions
from lineagec.syntax.document import FlowDeclaration, NodeBody


class Extent(NamedTuple):
    start: int
    end: int


class Structure(Protocol):
    """Positions are in the text that it was made for. New text is not indented."""

    def declaration(self, start: int) -> Extent | None:
        """Of the node or resource declared here. None if it does not have lines of its own."""

    def inline_declaration(self, start: int) -> tuple[Extent, Extent, str]:
        """Of one that shares a line, of what goes when it is taken, and what it lacks to stand alone."""

    def column(self, start: int) -> tuple[Extent, Extent]:
        """Of the column declared here, and of what goes when it is taken from its list."""

    def table(self, path: str, column: str, start: int) -> str:
        """A declaration that holds the text of the column which was declared at `start`."""

    def add_column(self, after: int, column: str, start: int) -> Edit | None:
        """The same, in the list whose last column is at `after`. None if that list has another form."""

    def node(self, path: str, body: NodeBody) -> str: ...

    def resource(self, name: str, nodes: str, after: Extent | None) -> Edit:
        """A new declaration of a resource. `after` is that of another, if it may stand beside it."""

    def amend(
        self, flow: FlowDeclaration, additions: Additions, split_flows: Sequence[FlowDeclaration]
    ) -> Iterable[Edit]: ...

    def replace(self, flow: FlowDeclaration, flows: Sequence[FlowDeclaration]) -> Edit:
        """The comments inside the old flow go above the new ones."""


def with_comments(text: str, extent: Extent) -> Extent | None:
    """Whole lines, with the comments right above them. None if other code shares a line."""
    start, end = line_start(text, extent.start), line_end(text, extent.end)
    if text[start : extent.start].strip() or text[extent.end : end].strip()[:1] not in ("", "#"):
        return None
    comment = " " * column_of(text, extent.start) + "#"
    while start and text.startswith(comment, above := line_start(text, start - 1)):
        start = above
    return Extent(start, end)


def list_item(text: str, item: Extent) -> Extent:
    """An item of a list in brackets, with the comma that parts it from a neighbour."""
    if comma := re.compile(r"\s*,(?: +(?![ #]))?").match(text, item.end):
        start = line_start(text, item.start)
        alone = not text[start : item.start].strip() and text.startswith("\n", comma.end())
        return Extent(start - 1 if alone else item.start, comma.end())
    before = text[line_start(text, item.start) : item.start]
    return Extent(item.start - len(before) + len(re.sub(r", *$", "", before)), item.end)
