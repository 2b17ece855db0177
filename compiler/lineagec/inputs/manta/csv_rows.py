"""Splits Manta's CSV into rows, whether its own tools wrote it or a person saved it."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile
from lineagec.model.limits import FILE_BYTES
from lineagec.model.origin import Origin

_SEPARATOR = re.compile(r'\s*(?:"(?:[^"\\]|\\.|"")*+"|[^,;\t"]*+)([,;\t])( )?', re.DOTALL)
_BACKSLASH = re.compile(r'\\["\\]?')


class CsvRow(NamedTuple):
    origin: Origin
    fields: list[str]


def with_plain_line_ends(text: str) -> str:
    """A carriage return is part of a name, unless it is how this file ends all its lines."""
    if "\n" not in text:
        return text.replace("\r", "\n")
    return text.replace("\r\n", "\n") if text.count("\r\n") == text.count("\n") else text


def read_rows(file: SourceFile, problems: Problems) -> Iterator[CsvRow]:
    """Blank rows are passed over, as is the line in which Excel names its separator."""
    lines = list(io.StringIO(file.text, newline=""))
    starts = list(accumulate(map(len, lines), initial=file.start))
    if "\\" in file.text:
        lines = _with_lone_backslashes_kept(lines, starts, problems)
    first = _SEPARATOR.match(file.text)
    separator, spaced = first.groups() if first else (",", None)
    csv.field_size_limit(FILE_BYTES)
    reader = csv.reader(
        lines, delimiter=separator, escapechar="\\", skipinitialspace=bool(spaced), strict=True
    )
    line = 0
    try:
        for fields in reader:
            if (fields and fields[0].strip() not in ("", "sep=")) or any(map(str.strip, fields[1:])):
                yield CsvRow(starts[line], fields)
            line = reader.line_num
    except csv.Error as error:
        message = f"the quotes of this row do not pair up ({error}), so the rest of the file cannot be read"
        hint = "in Manta's CSV, a field has `\\\"` for a quote and `\\\\` for a backslash"
        problems.add(Code.INVALID_INPUT, starts[line], message, hint=hint)


def _with_lone_backslashes_kept(lines: list[str], starts: list[Origin], problems: Problems) -> list[str]:
    kept = [
        _BACKSLASH.sub(lambda found: found[0].ljust(2, "\\"), line) if "\\" in line else line
        for line in lines
    ]
    if changed := [start for start, old, new in zip(starts, lines, kept, strict=False) if old != new]:
        message = "this file has backslashes that escape nothing: they are kept, though Manta would drop them"
        problems.add(Code.UNREADABLE_INPUT, changed[0], message, hint="write `\\\\` for a backslash")
    return kept
