"""The tables and columns that one side of a row names."""

import re
from collections.abc import Iterator, Sequence

from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.wording import listing
from lineagec.inputs.places import Places
from lineagec.inputs.sheet.cells import (
    column_steps,
    is_doubtful,
    is_expression,
    is_remark,
    items,
    may_be_several,
    steps,
    unquoted,
)
from lineagec.inputs.sheet.namesakes import Namesakes, TableName
from lineagec.inputs.sheet.rows import End, Row
from lineagec.inputs.sink import OptionWording, facts
from lineagec.model.details import NO_DETAILS, Details
from lineagec.model.graph import Node
from lineagec.model.paths import PathError, Typed, split_path

_UNNAMED_TAB = re.compile(
    r"(?:sheet|tabelle|feuil|hoja|blad|foglio|planilha|table)?\s*\d*|.*mapping.*", re.IGNORECASE
)


class Ends:
    """The nodes that one side of each row names. What it cannot tell is a warning."""

    def __init__(
        self,
        rows: Sequence[Row],
        places: Places,
        problems: Problems,
        tables: "Tables",
        side: str,
        option: OptionWording,
    ) -> None:
        self._option = option
        self._places, self._problems, self._tables, self._side = places, problems, tables, side
        cells = dict.fromkeys(end.table for row in rows for end in (row.source, row.target))
        self._sheet_tables = _by_qualifier([name for cell in cells for name in items(cell)])
        self._stand_ins: set[str] = set()
        self._remarks: set[str] = set()

    def nodes(self, row: Row, end: End) -> list[Node]:
        if end.path:
            return list(self._at_path(row, end))
        names = items(end.table)
        if end.column or not (row.source.column or row.target.column):
            self._report_remarks(row, names)
        if not end.column:
            is_whole = row.source.said and row.target.said and not (row.source.column or row.target.column)
            return [table for name in names if is_whole and (table := self._tables.table(row, end, name))]
        table = self._tables.table(row, end, names[0]) if len(names) == 1 and "." not in end.column else None
        if table and (known := self._places.project_column(table, end.column)):
            return [known]
        columns = items(end.column)
        details = _details(row, end) if len(columns) == 1 else NO_DETAILS
        found = (self._locate(row, end, names, item) for item in columns)
        return [self._places.column(table, name, row.origin, details) for table, name in found if table]

    def _report_remarks(self, row: Row, tables: Sequence[str]) -> None:
        for name in tables:
            if name in self._remarks:
                continue
            self._remarks.add(name)
            if is_remark(name):
                hint = 'write n/a if there is no table, or put it in "quotes" if it is one'
            elif may_be_several(name) and not self._places.ending_in([name]):
                hint = 'give each table a row of its own, or put it in "quotes" if it is one'
            else:
                continue
            row.warn(self._problems, f"`{name}` is taken as the name of one table", hint)

    def _locate(self, row: Row, end: End, names: Sequence[str], item: str) -> tuple[Node | None, str]:
        if is_expression(item):
            hint = 'an expression belongs in the logic column; a name like this goes in "quotes"'
            row.warn(self._problems, f"`{item}` is not a column's name, so it gives no edge", hint)
            return None, item
        doubtful = is_doubtful(item)
        *qualifiers, column = [item] if doubtful else column_steps(item)
        if qualifiers:
            qualifier = _qualifier(item)
            key = qualifier.casefold()
            table = _by_qualifier(names).get(key) or (self._sheet_tables.get(key) if names else qualifier)
            if table:
                return self._tables.table(row, end, table), column
        if qualifiers or doubtful:
            row.warn(
                self._problems,
                f"`{item}` is taken as the name of one column",
                'put it in "quotes" if it is one',
            )
        return self._holder(row, end, names, unquoted(item)), unquoted(item)

    def _holder(self, row: Row, end: End, names: Sequence[str], column: str) -> Node | None:
        if not names:
            return self._stand_in(row, end) if self._side == "source" else self._table_of_tab(row, end)
        tables = [table for name in names if (table := self._tables.table(row, end, name))]
        if len(names) > 1:
            tables = [table for table in tables if self._places.project_column(table, column)]
            if len(tables) != 1:
                message = f"it is not clear which of its tables has `{column}`, so that gives no edge"
                row.warn(self._problems, message, f"write `table.{column}`")
                return None
        return tables[0] if tables else None

    def _table_of_tab(self, row: Row, end: End) -> Node | None:
        """A workbook that names its target tables nowhere else has a tab for each."""
        hint = f"if a column names it, say so with {self._option('column', target_table='HEADER')}"
        if _UNNAMED_TAB.fullmatch(row.tab):
            row.warn(self._problems, "it names no target table, so it gives no edge", hint)
            return None
        if row.tab not in self._stand_ins:
            self._stand_ins.add(row.tab)
            message = f"it names no target table, so this tab's rows are taken to load `{row.tab}`"
            row.warn(self._problems, message, hint)
        return self._tables.table(row, end, row.tab)

    def _stand_in(self, row: Row, end: End) -> Node:
        """One for each target table, so that namesakes among unknown sources join no two of them."""
        target = [*row.target.above, *(row.target.table or row.tab).split()]
        name = " ".join(["unknown source of", *target])
        if name not in self._stand_ins:
            self._stand_ins.add(name)
            message = f"it names no source table, so `{name}` stands in, here and in the like rows below"
            hint = f"if a column names it, say so with {self._option('column', source_table='HEADER')}"
            row.warn(self._problems, message, hint)
        return self._places.named("Unknown", [*end.above, name], row.origin)

    def _at_path(self, row: Row, end: End) -> Iterator[Node]:
        """As the target `sheet` writes it: every step has its type, but for a column."""
        try:
            segments = split_path(end.path)
        except PathError:
            segments = []
        column = segments.pop() if segments and not isinstance(segments[-1], Typed) else ""
        typed = [(each.name, each.type) for each in segments if isinstance(each, Typed)]
        if not typed or len(typed) < len(segments):
            row.warn(self._problems, f"`{end.path}` is not a path with types, so the row gives no edge")
        elif (typed[-1][0].strip(), column.strip()) != (end.table, end.column):
            message = f"its {self._side} table and column differ from its lineage path, so it gives no edge"
            row.warn(self._problems, message, "change both, or empty the path")
        else:
            table = self._places.typed(typed, row.origin)
            yield self._places.column(table, column, row.origin, _details(row, end)) if column else table


def table_names(end: End) -> list[TableName]:
    """Return the tables that one side of a row names, in its table's cell or else before its columns."""
    columns = (item for item in items(end.column) if not is_expression(item) and not is_doubtful(item))
    cells = items(end.table) or [_qualifier(item) for item in columns if len(column_steps(item)) > 1]
    return [] if end.path else [_table_name(end, cell) for cell in cells]


def _table_name(end: End, cell: str) -> TableName:
    own, above = steps(cell), list(end.above)
    if len(own) > 1 and above[1 - len(own) :] == own[:-1]:  # The schema is in its own column as well.
        del above[1 - len(own) :]
    return (*above, *own)


def _qualifier(column: str) -> str:
    return column[: column.rindex(".", 0, column.rindex(column_steps(column)[-1]))]


def _details(row: Row, end: End) -> Details:
    return facts(row.origin, datatype=end.datatype, description=end.description)


def _by_qualifier(names: Sequence[str]) -> dict[str, str]:
    """`sales.orders` and `orders.csv` each answer to `orders`, unless another does too."""
    claims: dict[str, set[str]] = {}
    for name in names:
        last = steps(name)[-1]
        for qualifier in (name, last, last.rpartition(".")[0]):
            claims.setdefault(qualifier.casefold(), set()).add(name)
    return {qualifier: claimants.pop() for qualifier, claimants in claims.items() if len(claimants) == 1}


DEFAULT_RESOURCE = "Mapping"


class Tables:
    """Those of one side of the sheet."""

    def __init__(
        self, places: Places, problems: Problems, namesakes: Namesakes, home: Sequence[str], option: str
    ) -> None:
        self._places, self._problems, self._home, self._option = places, problems, home, option
        self._namesakes = namesakes
        self._found: dict[tuple[str, ...], Node | None] = {}

    def table(self, row: Row, end: End, cell: str) -> Node | None:
        """None, with a warning on the first such row, if the project has several that it could be."""
        names = _table_name(end, cell)
        if names not in self._found:
            self._found[names] = self._find(row, names)
        return self._found[names]

    def _find(self, row: Row, names: TableName) -> Node | None:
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
            if (full_name := self._namesakes.full_name(names)) != names:
                return self._find(row, full_name)
            if others := self._namesakes.doubts(names):
                message = f"`{'.'.join(names)}` is kept apart from {listing(map('.'.join, others))}"
                row.warn(self._problems, message, "give its system or schema in each row")
            return self._places.named(DEFAULT_RESOURCE, names, row.origin)
        resource, *above = self._home
        kept = above[: max(len(above) - len(names) + 1, 0)]
        return self._places.named(resource, [*kept, *names], row.origin)

    def _in_project(self, names: Sequence[str]) -> list[Node]:
        if self._home:
            return self._places.ending_in([*self._home[: max(len(self._home) - len(names) + 1, 1)], *names])
        if (known := self._places.ending_in(names)) or len(names) == 1:
            return known
        # A sheet names the system and the schema, and seldom the server between them.
        system = names[0].casefold()
        tables = self._places.ending_in(names[1:])
        return [table for table in tables if any(node.name.casefold() == system for node in table.ancestry())]
