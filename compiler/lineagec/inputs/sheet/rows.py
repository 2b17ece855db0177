"""The rows below a header, by role, with the table cells that were left blank filled in."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems, each_of
from lineagec.diagnostics.wording import listing
from lineagec.formats.spreadsheet import uncell
from lineagec.inputs.sheet.cells import as_seen, is_ditto
from lineagec.inputs.sheet.grids import Grid
from lineagec.inputs.sheet.headers import (
    LEVELS,
    SEARCHED_ROWS,
    Header,
    captions,
    find_header,
    likeliest_header,
)
from lineagec.inputs.sink import OptionWording
from lineagec.model.origin import Origin

_NOTHING = frozenset(
    {"n/a", "n.a.", "na", "#n/a", "none", "(none)", "null", "not applicable", "-", "--", "\u2013", "\u2014"}
)
_FREE_TEXT = ("logic", "comment", "source_description", "target_description")


class End(NamedTuple):
    """One side of a row. A cell that says `n/a` is empty here."""

    above: Sequence[str]
    """The system, database and schema, where the sheet has them."""
    table: str
    column: str
    datatype: str
    description: str
    path: str
    said: bool
    """The row itself names the table or the column."""
    declined: bool
    """The column's cell says that there is none."""


class Row(NamedTuple):
    number: int
    origin: Origin
    source: End
    target: End
    logic: str
    comment: str
    job: str
    type: str
    attributes: Mapping[str, str]
    tab: str

    def warn(self, problems: Problems, message: str, hint: str | None = None) -> None:
        problems.add(Code.UNRESOLVED_LINEAGE, self.origin, f"row {self.number}: {message}", hint=hint)


class Tab(NamedTuple):
    """A CSV file, or one sheet of a workbook, that has a usable header."""

    header: Header
    origin: Origin
    rows: Sequence[Row]

    def report_no_lineage(self, problems: Problems, option: OptionWording) -> None:
        message = f"no row gives lineage: {_headers(self.header)}"
        problems.add(Code.INVALID_INPUT, self.origin, message, hint=self.header.options_to_try(option))


def read_tabs(
    grids: Sequence[Grid],
    named: Mapping[str, str],
    attributes: Mapping[str, str],
    problems: Problems,
    option: OptionWording,
) -> list[Tab]:
    """`named` has a header for each role that the user has named, and `attributes` for each attribute."""
    headers = [find_header(grid.rows, named) for grid in grids]
    tabs = []
    for grid, header in zip(grids, headers, strict=True):
        if header is None:
            _report_no_header(grid, named, problems, option, is_error=not any(headers))
        elif fault := _fault(header, named):
            problems.add(
                Code.INVALID_INPUT, grid.origins[header.row], fault, hint=header.options_to_try(option)
            )
        else:
            positions = {name: header.position_of(title) for name, title in attributes.items()}
            kept = {name: position for name, position in positions.items() if position is not None}
            header = _without_owners(header, kept.values(), named)
            _report_unread_columns(grid, header, kept.values(), problems, option)
            tabs.append(Tab(header, grid.origins[header.row], list(_rows(grid, header, kept, problems))))
    for title in attributes.values() if tabs else ():
        if all(tab.header.position_of(title) is None for tab in tabs):
            message = f"no column is headed `{title}`: {_headers(tabs[0].header)}"
            problems.add(Code.INVALID_INPUT, tabs[0].origin, message)
    return tabs


def _without_owners(header: Header, attributes: Collection[int], named: Mapping[str, str]) -> Header:
    """`Target Owner` is a schema to Oracle's users, but a person where it is to be an attribute."""
    owners = [[position] for position in attributes if "owner" in header.titles[position].casefold()]
    return header._replace(
        columns={role: at for role, at in header.columns.items() if role in named or at not in owners}
    )


def _headers(header: Header) -> str:
    return f"the headers are {listing(filter(None, header.titles), most=20)}"


def _report_no_header(
    grid: Grid, named: Mapping[str, str], problems: Problems, option: OptionWording, *, is_error: bool
) -> None:
    message = f"none of the first {SEARCHED_ROWS} rows is a header that names a source and a target"
    if not is_error:
        if grid.rows:
            problems.add(Code.UNREADABLE_INPUT, grid.start, f"this sheet is left out: {message}")
    elif header := likeliest_header(grid.rows, named):
        message += f"; if it is row {header.row + 1}, {_headers(header)}"
        problems.add(
            Code.INVALID_INPUT, grid.origins[header.row], message, hint=header.options_to_try(option)
        )
    else:
        problems.add(Code.INVALID_INPUT, grid.start, message)


def _fault(header: Header, named: Mapping[str, str]) -> str | None:
    columns = header.columns
    for role, title in named.items():
        if role not in columns:
            return f"no column is headed `{title}`: {_headers(header)}"
    for role, positions in columns.items():
        if len(positions) > 1 and role not in ("logic", "comment"):
            return f"{listing(header.titles[each] for each in positions)} could each be `{role}`"
    if ("source_column" in columns) != ("target_column" in columns):
        missing = "target_column" if "source_column" in columns else "source_column"
        return f"no column is `{missing}`: {_headers(header)}"
    return None


def _report_unread_columns(
    grid: Grid, header: Header, attributes: Collection[int], problems: Problems, option: OptionWording
) -> None:
    filled = {
        position for row in grid.rows[header.row + 1 :] for position, cell in enumerate(row) if as_seen(cell)
    }
    titles = [
        header.titles[i] or f"column {i + 1}" for i in header.unread() if i in filled and i not in attributes
    ]
    if titles:
        message = f"no role is known for {listing(titles, most=20)}, so nothing there is imported"
        problems.add(
            Code.DROPPED_DATA,
            grid.origins[header.row],
            message,
            hint=f"name its columns with {option('column', ROLE='HEADER')}, "
            f"such as {option('column', target_column='Field')}",
            faults=each_of(titles, "no role is known for "),
        )


def _rows(grid: Grid, header: Header, attributes: Mapping[str, int], problems: Problems) -> Iterator[Row]:
    sources, targets = _Side("source"), _Side("target")
    previous: Row | None = None
    for index, captioned in _data_rows(grid, header):
        row, origin = grid.rows[index], grid.origins[index]
        if any(map(as_seen, row[len(header.titles) :])):
            message = f"row {index + 1} is left out: it has more cells than the header"
            problems.add(
                Code.UNREADABLE_INPUT, origin, message, hint="a cell that holds the separator needs quotes"
            )
            sources, targets = _Side("source"), _Side("target")
        elif any((cells := _cells(row, header)).values()):
            logic, comment, job, kind = (cells.get(role, "") for role in ("logic", "comment", "job", "type"))
            logic = logic if logic.casefold() == "null" else _meant(logic)
            values = {name: _meant(as_seen(_text(row, [at]))) for name, at in attributes.items()}
            ends = sources.end(cells, captioned), targets.end(cells, captioned)
            said = logic, _meant(comment), _meant(job), kind.casefold()
            read = Row(index + 1, origin, *ends, *said, values, grid.name)
            if previous and not cells.get("source_table") and "source_table" not in captioned:
                _report_carried_source(read, previous, problems)
            yield (previous := read)


def _data_rows(grid: Grid, header: Header) -> Iterator[tuple[int, Mapping[str, str]]]:
    """Yield the index of each row below the header, with what the captions above it say.

    A long sheet may repeat its header, and may start a new table with a new caption.
    """
    rows, index = grid.rows, header.row + 1
    captioned: dict[str, str] = {}
    for row in rows[: header.row]:
        captioned = captions(row) | captioned
    # A caption counts only for a side whose table has no column.
    tables = {role for role in captioned if role.endswith("_table") and role not in header.columns}
    sides = tuple(role.removesuffix("table") for role in tables)
    captioned = {
        role: name
        for role, name in captioned.items()
        if role.startswith(sides) and role not in header.columns
    }
    while index < len(rows):
        if captioned and _is_short(rows[index]) and captions(rows[index]).keys() & captioned.keys():
            end = _end_of_captions(rows, index, header)
            for row in reversed(rows[index:end]):
                captioned = captioned | {
                    role: name for role, name in captions(row).items() if role in captioned
                }
            index = end
            continue
        if rows[index] != rows[header.row]:
            yield index, captioned
        index += 1


def _end_of_captions(rows: Sequence[Sequence[str]], start: int, header: Header) -> int:
    """Captions run on to the header where that is repeated. Otherwise a caption is one row."""
    for index in range(start + 1, min(start + SEARCHED_ROWS, len(rows))):
        if rows[index] == rows[header.row]:
            return index
        if not _is_short(rows[index]) and rows[index] not in rows[: header.row]:
            break
    return start + 1


def _is_short(row: Sequence[str]) -> bool:
    """Return True if the row has room for no more than a label and its value."""
    return sum(bool(as_seen(cell)) for cell in row) <= 2


def _cells(row: Sequence[str], header: Header) -> dict[str, str]:
    """Names are taken as they look, but in a row with lineage paths, where each character is meant."""
    cells = {role: _text(row, positions) for role, positions in header.columns.items()}
    if cells.get("source_path") or cells.get("target_path"):
        return cells
    return {role: text if role in _FREE_TEXT else as_seen(text) for role, text in cells.items()}


def _text(row: Sequence[str], positions: Sequence[int]) -> str:
    texts = (uncell(row[position]).strip() for position in positions if position < len(row))
    return "\n".join(filter(as_seen, texts))


def _report_carried_source(row: Row, previous: Row, problems: Problems) -> None:
    """Within one target's rows a blank means "as above". At the start of the next it may mean "forgotten"."""
    if row.source.column and row.source.table and row.target.table != previous.target.table:
        message = (
            f"the source table is blank, and is taken to be `{row.source.table}`, as for the target above"
        )
        row.warn(problems, message, hint="write the table in this row")


class _Side:
    def __init__(self, side: str) -> None:
        self._side = side
        self._last = [""] * len(LEVELS)

    def end(self, cells: Mapping[str, str], captioned: Mapping[str, str]) -> End:
        """A ditto repeats the cell above it. So does a blank, unless a level before it has changed."""
        changed = False
        for depth, level in enumerate(LEVELS):
            role = f"{self._side}_{level}"
            cell = captioned.get(role) or cells.get(role, "")
            if (cell or changed) and not is_ditto(cell):
                changed = changed or _meant(cell) != self._last[depth]
                self._last[depth] = _meant(cell)
        table, column, datatype, description, path = (
            cells.get(f"{self._side}_{part}", "")
            for part in ("table", "column", "datatype", "description", "path")
        )
        above = [name for name in self._last[:-1] if name]
        name = column if path else _meant(column)
        said = bool(_meant(table) or name or path)
        return End(
            above,
            table if path else self._last[-1],
            name,
            _meant(datatype),
            _meant(description),
            path,
            said,
            name != column,
        )


def _meant(cell: str) -> str:
    return "" if cell.casefold() in _NOTHING else cell
