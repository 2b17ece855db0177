"""The rows below a header, by role, with the table cells that were left blank filled in."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.wording import listing
from lineagec.formats.spreadsheet import uncell
from lineagec.inputs.sheet.cells import is_ditto
from lineagec.inputs.sheet.grids import Grid
from lineagec.inputs.sheet.headers import LEVELS, SEARCHED_ROWS, Header, find_header
from lineagec.model.origin import Origin

_NOTHING = frozenset(
    {"n/a", "n.a.", "na", "#n/a", "none", "(none)", "null", "not applicable", "-", "--", "\u2013", "\u2014"}
)
_NAMING = "name its columns with --column ROLE=HEADER, such as --column target_column=Field"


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

    def warn(self, problems: Problems, message: str, hint: str | None = None) -> None:
        problems.add(Code.UNRESOLVED_LINEAGE, self.origin, f"row {self.number}: {message}", hint=hint)


def read_rows(grids: Sequence[Grid], named: Mapping[str, str], problems: Problems) -> Iterator[Row]:
    headers = [find_header(grid.rows, named) for grid in grids]
    for grid, header in zip(grids, headers, strict=True):
        if header is None:
            message = f"none of the first {SEARCHED_ROWS} rows is a header that names a source and a target"
            if not any(headers):
                problems.add(Code.INVALID_INPUT, grid.start, message, hint=_NAMING)
            elif grid.rows:
                problems.add(Code.UNREADABLE_INPUT, grid.start, f"this sheet is left out: {message}")
        elif fault := _fault(header, named):
            problems.add(Code.INVALID_INPUT, grid.origins[header.row], fault, hint=_NAMING)
        else:
            _report_unread_columns(grid, header, problems)
            yield from _rows(grid, header, problems)


def _fault(header: Header, named: Mapping[str, str]) -> str | None:
    columns = header.columns
    for role, title in named.items():
        if role not in columns:
            titles = listing(filter(None, header.titles), most=20)
            return f"no column is headed `{title}`: the headers are {titles}"
    for role, positions in columns.items():
        if len(positions) > 1 and role not in ("logic", "comment"):
            return f"{listing(header.titles[each] for each in positions)} could each be `{role}`"
    if ("source_column" in columns) != ("target_column" in columns):
        return f"no column is `{'target_column' if 'source_column' in columns else 'source_column'}`"
    return None


def _report_unread_columns(grid: Grid, header: Header, problems: Problems) -> None:
    read = {position for positions in header.columns.values() for position in positions}
    filled = {
        position for row in grid.rows[header.row + 1 :] for position, cell in enumerate(row) if cell.strip()
    }
    titles = [
        title or f"column {i + 1}" for i, title in enumerate(header.titles) if i in filled and i not in read
    ]
    if titles:
        message = f"no role is known for {listing(titles, most=20)}, so nothing there is imported"
        problems.add(Code.DROPPED_DATA, grid.origins[header.row], message, hint=_NAMING)


def _rows(grid: Grid, header: Header, problems: Problems) -> Iterator[Row]:
    sources, targets = _Side("source"), _Side("target")
    previous: Row | None = None
    for index in range(header.row + 1, len(grid.rows)):
        row, origin = grid.rows[index], grid.origins[index]
        if any(cell.strip() for cell in row[len(header.titles) :]):
            message = f"row {index + 1} is left out: it has more cells than the header"
            problems.add(
                Code.UNREADABLE_INPUT, origin, message, hint="a cell that holds the separator needs quotes"
            )
            sources, targets = _Side("source"), _Side("target")
        elif row != grid.rows[header.row]:  # A long sheet may repeat its header.
            cells = {
                role: "\n".join(filter(None, (uncell(row[i]).strip() for i in positions if i < len(row))))
                for role, positions in header.columns.items()
            }
            logic, comment, job, kind = (cells.get(role, "") for role in ("logic", "comment", "job", "type"))
            logic = logic if logic.casefold() == "null" else _meant(logic)
            if any(cells.values()):
                ends = sources.end(cells), targets.end(cells)
                read = Row(index + 1, origin, *ends, logic, _meant(comment), _meant(job), kind.casefold())
                if previous and not cells.get("source_table"):
                    _report_carried_source(read, previous, problems)
                yield (previous := read)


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

    def end(self, cells: Mapping[str, str]) -> End:
        """A ditto repeats the cell above it. So does a blank, unless a level before it has changed."""
        changed = False
        for depth, level in enumerate(LEVELS):
            cell = cells.get(f"{self._side}_{level}", "")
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
