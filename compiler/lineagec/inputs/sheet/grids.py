"""A CSV file or a workbook as rows of text, each with a place that a finding can point to."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, islice
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile
from lineagec.errors import UsageError
from lineagec.extras import require_extra
from lineagec.inputs.sheet.headers import SEARCHED_ROWS, find_header
from lineagec.inputs.sink import OptionWording
from lineagec.inputs.texts import read_text
from lineagec.model import limits
from lineagec.model.origin import Origin
from lineagec.project.input_files import InputFile

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_SPANS_ROWS = re.compile(rb'number-rows-spanned="(?!1")')


class Grid(NamedTuple):
    start: Origin
    rows: Sequence[Sequence[str]]
    origins: Sequence[Origin]
    name: str = ""
    """That of its tab, in a workbook."""


def read_grids(
    file: InputFile, named: Mapping[str, str], encoding: str | None, problems: Problems, option: OptionWording
) -> list[Grid]:
    if file.suffix in _WORKBOOKS:
        return list(_sheets(file, problems))
    usual = option("encoding", "cp1252")
    remedy = f"name its encoding: Excel's plain CSV is {usual} in Western Europe and the Americas"
    return [_csv_grid(read_text(file, problems.sources, encoding, remedy=remedy), named, problems)]


def _csv_grid(file: SourceFile, named: Mapping[str, str], problems: Problems) -> Grid:
    csv.field_size_limit(limits.FILE_BYTES)
    lines = io.StringIO(file.text).readlines()
    starts = list(accumulate(map(len, lines), initial=file.start))

    def header_size(delimiter: str) -> int:
        header = find_header(list(islice(csv.reader(lines, delimiter=delimiter), SEARCHED_ROWS)), named)
        return len(header.columns) if header else 0

    reader = csv.reader(lines, delimiter=max(",;\t|", key=header_size), skipinitialspace=True, strict=True)
    rows, origins = [], [file.start]
    try:
        for row in reader:
            rows.append(row)
            origins.append(starts[reader.line_num])
    except csv.Error as error:
        hint = 'a cell in quotes ends with one, and a quote inside it is written twice: ""'
        problems.add(Code.INVALID_INPUT, origins[-1], f"row {len(origins)} is not CSV: {error}", hint=hint)
    return Grid(file.start, rows, origins)


def _sheets(given: InputFile, problems: Problems) -> Iterator[Grid]:
    """Findings are shown in a text that has a line for each row."""
    require_extra("sheets")
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    data, shows_merges = given.read(), given.suffix != ".ods"
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        has_unseen_merges = not shows_merges and _has_merged_rows(data)
        for about in workbook.sheets_metadata:
            if about.typ != SheetTypeEnum.WorkSheet:
                continue
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=shows_merges)
            rows = (
                [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
                if sheet.start
                else []
            )
            for (top, left), (bottom, _) in sheet.merged_cell_ranges if shows_merges else ():
                for row in rows[top + 1 : bottom + 1]:
                    row[left : left + 1] = rows[top][left : left + 1]
            lines = [" | ".join(" ".join(cell.split()) for cell in row) + "\n" for row in rows]
            file = problems.sources.add(given.path, f"{given.shown_as}[{about.name}]", "".join(lines))
            if has_unseen_merges:
                message = "this workbook has merged cells, and in `.ods` only the first row of each is read"
                problems.add(Code.DROPPED_DATA, file.start, message, hint="save it as `.xlsx`")
                has_unseen_merges = False
            if about.visible == SheetVisibleEnum.Visible:
                yield Grid(
                    file.start, rows, list(accumulate(map(len, lines), initial=file.start)), about.name
                )
            elif rows:
                problems.add(Code.DROPPED_DATA, file.start, "this sheet is hidden, so it is left out")
    except (CalamineError, BadZipFile, KeyError) as error:
        raise UsageError(f"cannot read {given.shown_as} as a workbook: {error}") from None


def _has_merged_rows(ods: bytes) -> bool:
    """Calamine reads the cells of an OpenDocument workbook, but cannot say which are merged."""
    with ZipFile(io.BytesIO(ods)) as archive:
        return bool(_SPANS_ROWS.search(archive.read("content.xml")))


def _text(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
