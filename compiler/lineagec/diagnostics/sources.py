"""The texts that origins point into."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

from lineagec.model.origin import FileId, Origin, file_id, id_of_file, offset, start_of_file


class FileLine(NamedTuple):
    file: str
    """Relative to the working folder."""
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Passage(NamedTuple):
    """A stretch of SQL as its author typed it."""

    start: Origin
    end: Origin
    text: str
    """On one line, without comments."""
    tokens: tuple[str, ...]
    """Words that are not quoted are in upper case."""


class Tie(NamedTuple):
    """A name by which values pass between pieces of code: a called routine's, or a package's."""

    name: str
    is_package: bool = False


class Surrounding(NamedTuple):
    """Code that may bear on a statement. Many edges share it, so its tokens are digested once."""

    digest: str
    passages: Sequence[Passage]


class SqlText(Protocol):
    def expression_at(self, origin: Origin) -> Passage | None:
        """Return the whole expression around a place, such as one result of a query."""

    def conditions_on(self, name: str, origin: Origin) -> Sequence[Passage]:
        """Return the condition around a place, the others in its statement that have this name, and then
        the expressions that they name by an alias.
        """

    def surroundings_at(self, origin: Origin) -> Sequence[Surrounding]:
        """Return what else in the file may bear on the statement at a place, such as its routine's code."""

    def ties_at(self, origin: Origin) -> frozenset[Tie]:
        """Return the ways in which values from elsewhere reach the code at a place."""

    def tied_code(self) -> Mapping[Tie, Sequence[tuple[Surrounding, Origin | None]]]:
        """Return the code at the other end of each tie, with its place if it hands on values of its own."""

    def statements_at(self, origin: Origin) -> Sequence[Passage]:
        """Return the statement around a place, and then the outermost one, such as its routine."""


class SourceFile:
    def __init__(self, id: FileId, path: str, shown_as: str, text: str) -> None:
        self.id = id
        self.path = path
        """Relative to the project's root, with forward slashes."""
        self.shown_as = shown_as
        """Relative to the working folder."""
        self.text = text
        self.start = start_of_file(id)
        self.find_statements: Callable[[], Iterable[range]] | None = None
        """In SQL, this gives the offsets that each statement covers, in order."""
        self.sql: SqlText | None = None
        self.compiled_from: SourceFile | None = None
        """The file that people edit, if a tool made this text from it."""
        self._lines: dict[int, str] = {}

    @property
    def is_grammar(self) -> bool:
        """Any other source is YAML."""
        return self.path.lower().endswith(".lineage")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]

    def line_and_column(self, origin: Origin) -> tuple[int, int]:
        """Both count from 1; columns count code points."""
        position = min(offset(origin), len(self.text))
        line = bisect_right(self._line_starts, position)
        return line, position - self._line_starts[line - 1] + 1

    def line(self, number: int) -> str:
        """Each line is cut out once, since a file of one long line may have thousands of findings."""
        if number not in self._lines:
            starts = self._line_starts
            end = starts[number] - 1 if number < len(starts) else None
            self._lines[number] = self.text[starts[number - 1] : end]
        return self._lines[number]

    @cached_property
    def has_directives(self) -> bool:
        """It may hold a `lineagec: ignore[...]`."""
        return "lineagec:" in self.text

    @cached_property
    def _statements(self) -> list[range]:
        return list(self.find_statements()) if self.find_statements else []

    @cached_property
    def _statement_ends(self) -> list[int]:
        return [self.line_and_column(self.start + each.stop)[0] for each in self._statements]

    def statement_at(self, position: int) -> range | None:
        """Return the offsets of the SQL statement that holds this one."""
        index = bisect_right(self._statements, position, key=lambda each: each.start) - 1
        return self._statements[index] if index >= 0 and position in self._statements[index] else None

    def statement_around(self, line: int) -> str:
        """Return the SQL statement on this line, with the comments above it. Elsewhere, return the line."""
        ends = self._statement_ends
        if (index := bisect_left(ends, line)) == len(ends):
            return self.line(line)
        return "\n".join(map(self.line, range(ends[index - 1] + 1 if index else 1, ends[index] + 1)))

    @cached_property
    def _original_lines(self) -> list[int]:
        """For each line, that of `compiled_from` which it stems from. Both count from 0."""
        from difflib import SequenceMatcher

        assert self.compiled_from is not None
        ours, theirs = (
            [line.strip() for line in each.text.split("\n")] for each in (self, self.compiled_from)
        )
        return [
            max(0, min(their_start + step, their_end - 1))
            for _, start, end, their_start, their_end in SequenceMatcher(None, ours, theirs).get_opcodes()
            for step in range(end - start)
        ]

    def as_written(self, origin: Origin) -> Origin:
        """Return the same place in the file that people edit."""
        if (original := self.compiled_from) is None:
            return origin
        line, column = self.line_and_column(origin)
        index = self._original_lines[line - 1]
        text = original.line(index + 1)
        column = column - 1 if text == self.line(line) else len(text) - len(text.lstrip())
        return original.start + original._line_starts[index] + column


class SourceMap:
    """Every file of one compilation, in reading order."""

    def __init__(self) -> None:
        self.files: list[SourceFile] = []
        self._positions: dict[FileId, int] = {}

    def add(self, path: str, shown_as: str, text: str) -> SourceFile:
        id, tries = id_of_file(path), 0
        while id in self._positions:  # One file has several texts, as a workbook has, or two ids collide.
            tries += 1
            id = id_of_file(f"{path}#{shown_as.rpartition('/')[2]}#{tries}")
        self._positions[id] = len(self.files)
        self.files.append(SourceFile(id, path, shown_as, text))
        return self.files[-1]

    def file_of(self, origin: Origin) -> SourceFile:
        return self.files[self._positions[file_id(origin)]]

    def reading_order(self, origin: Origin) -> tuple[int, int]:
        """A key that sorts origins as a reader meets them."""
        return self._positions.get(file_id(origin), -1), offset(origin)

    def as_written(self, origin: Origin) -> Origin:
        return self.file_of(origin).as_written(origin)

    def place(self, origin: Origin) -> FileLine:
        origin = self.as_written(origin)
        file = self.file_of(origin)
        return FileLine(file.shown_as, file.line_and_column(origin)[0])


def line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1


def line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end
