"""The texts that spans point into."""

import re
from bisect import bisect_right
from functools import cached_property

from lineagec.model import span as spans
from lineagec.model.span import Span


class SourceFile:
    def __init__(self, path: str, shown_as: str, text: str, start: Span) -> None:
        self.path = path
        """Relative to the project's root, with forward slashes."""
        self.shown_as = shown_as
        """Relative to the working folder."""
        self.text = text
        self.start = start

    @property
    def is_grammar(self) -> bool:
        """Any other source is YAML."""
        return self.path.lower().endswith(".lineage")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]

    def line_and_column(self, span: Span) -> tuple[int, int]:
        """Both count from 1; columns count code points."""
        offset = min(spans.offset(span), len(self.text))
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def line(self, number: int) -> str:
        starts = self._line_starts
        return self.text[starts[number - 1] : starts[number] - 1 if number < len(starts) else None]


class SourceMap:
    """Every file of one compilation, numbered in reading order."""

    def __init__(self) -> None:
        self.files: list[SourceFile] = []

    def add(self, path: str, shown_as: str, text: str) -> SourceFile:
        self.files.append(SourceFile(path, shown_as, text, spans.start_of_file(len(self.files))))
        return self.files[-1]

    def file_of(self, span: Span) -> SourceFile:
        return self.files[spans.file_number(span)]

    def place(self, span: Span) -> str:
        """`file:line`"""
        file = self.file_of(span)
        return f"{file.shown_as}:{file.line_and_column(span)[0]}"
