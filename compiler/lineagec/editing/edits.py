"""Changes to a file's text, and the lines that they take."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from lineagec.diagnostics.sources import SourceFile, line_start


class CannotEditError(Exception):
    """Nothing was changed. The message says why."""


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def with_text(file: SourceFile, text: str) -> SourceFile:
    return SourceFile(file.id, file.path, file.shown_as, text)


def insertion(position: int, text: str) -> Edit:
    return Edit(position, position, text)


def edited(text: str, edits: Iterable[Edit]) -> str:
    """Insertions at one place keep their order. An edit given twice, by way of a YAML alias, is made once."""
    pieces, position = [], 0
    for edit in sorted(dict.fromkeys(edits), key=lambda edit: edit[:2]):
        if edit.start < position:
            shared = text[edit.start : edit.end]
            raise CannotEditError(f"`{shared}` is used in several places that would need different changes")
        pieces += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join([*pieces, text[position:]])


def column_of(text: str, position: int) -> int:
    return position - line_start(text, position)


def shifted(text: str, by: int) -> str:
    """Each line but the first, moved right or left."""
    if by < 0:
        return re.sub(rf"\n {{1,{-by}}}", "\n", text)
    return re.sub(r"\n(?=.)", "\n" + " " * by, text)


def lines_of(text: str) -> list[str]:
    """With their ends. `splitlines` would also break at a form feed or U+2028, and editors do not."""
    return re.findall(r".*\n|.+", text)
