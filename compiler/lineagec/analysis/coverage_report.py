"""Coverage as a table of text, or as JSON."""

from collections.abc import Iterator

from lineagec.analysis.coverage import Coverage, TableCoverage
from lineagec.diagnostics.wording import counted, inert_json, listing, printable

_GROUPS = ("fed", "generated", "unfed", "unused")


def format_table(coverage: Coverage) -> str:
    rows = [line for table in coverage.tables for line in _rows(table)]
    return "\n".join([_row(list(_GROUPS), "table"), *rows, _summary(coverage)])


def format_json(coverage: Coverage) -> str:
    tables = [
        {
            "path": each.table.path,
            "source": each.source,
            **{group: [column.name for column in getattr(each, group)] for group in _GROUPS},
        }
        for each in coverage.tables
    ]
    return inert_json({"percent": coverage.percent, "tables": tables})


def _rows(each: TableCoverage) -> Iterator[str]:
    counts = [f"{len(getattr(each, group)):,}" for group in _GROUPS]
    if each.source:
        yield _row(["-", "-", "-", counts[-1]], f"{each.table.path} (source)")
    else:
        yield _row(counts, each.table.path)
    for group, columns in (("unfed", () if each.source else each.unfed), ("unused", each.unused)):
        if columns:
            yield _row([""] * len(_GROUPS), f"  {group}: {listing(column.name for column in columns)}")


def _row(cells: list[str], text: str) -> str:
    padded = (cell.rjust(max(len(group), 5)) for cell, group in zip(cells, _GROUPS, strict=True))
    return "  ".join([*padded, printable(text)])


def _summary(coverage: Coverage) -> str:
    if not coverage.expected:
        return "No table is expected to be fed, so coverage counts as 100%."
    tenths = 1000 * coverage.covered // coverage.expected  # Rounded down, so that 100% means all.
    share = f"{coverage.covered:,} of {counted(coverage.expected, 'column')}"
    return f"{tenths / 10:g}% covered: {share}, sources aside."
