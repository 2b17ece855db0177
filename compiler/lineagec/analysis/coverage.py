"""How much of each table the lineage accounts for, as text or as JSON."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from lineagec.diagnostics.wording import counted, inert_json, listing, printable
from lineagec.model.graph import Graph, Node
from lineagec.model.template import DIRECT_TYPES, JOB_ROLES, Role
from lineagec.queries.adjacency import Adjacency
from lineagec.queries.gaps import is_source
from lineagec.queries.select import EVERYTHING, Selection

_GROUPS = ("fed", "generated", "unfed", "unused")


class TableCoverage(NamedTuple):
    """Each column is one of fed, generated and unfed, and may be unused as well."""

    table: Node
    source: bool
    """The lineage starts here, so nothing is expected to feed it."""
    fed: Sequence[Node]
    generated: Sequence[Node]
    unfed: Sequence[Node]
    unused: Sequence[Node]


class Coverage(NamedTuple):
    tables: Sequence[TableCoverage]
    covered: int
    """Columns that are fed or generated."""
    expected: int
    """Columns of the tables that are not sources."""

    @property
    def percent(self) -> float:
        return 100 * self.covered / self.expected if self.expected else 100.0


def measure(
    graph: Graph, where: Selection = EVERYTHING, counts: Callable[[Node], bool] = lambda _: True
) -> Coverage:
    """Jobs and the entities of logical models hold no data, and are left out."""
    edges = Adjacency(graph.edges)
    tables = [
        _measure_table(graph, edges, table)
        for table in graph.parents()
        if table.is_table and table.role not in JOB_ROLES and table.role is not Role.ENTITY and counts(table)
    ]
    if where.conditions:
        tables = [_narrowed(each, where) for each in tables if any(map(where.holds, each.table.leaves()))]
    covered = sum(len(each.fed) + len(each.generated) for each in tables)
    return Coverage(tables, covered, covered + sum(len(each.unfed) for each in tables if not each.source))


def _narrowed(each: TableCoverage, where: Selection) -> TableCoverage:
    groups = (list(filter(where.holds, getattr(each, group))) for group in _GROUPS)
    return TableCoverage(each.table, each.source, *groups)


def _measure_table(graph: Graph, edges: Adjacency, table: Node) -> TableCoverage:
    columns = table.leaves()
    fed, generated, unfed = [], [], []
    for column in columns:
        feeders = [edge.source for edge in edges.into(column) if edge.type in DIRECT_TYPES]
        if not all(_only_generates(feeder, edges) for feeder in feeders):
            fed.append(column)
        elif feeders or column.generated:
            generated.append(column)
        else:
            unfed.append(column)
    read_whole = any(map(edges.out_of, table.ancestry()))
    unread = [] if read_whole else [column for column in columns if not edges.out_of(column)]
    unused = [] if table.role is Role.REPORT else unread
    return TableCoverage(table, is_source(graph, edges, table), fed, generated, unfed, unused)


def _only_generates(node: Node, edges: Adjacency) -> bool:
    """Return True if the node is a job's leaf that computes its column from no other."""
    if not node.generated or node.role not in JOB_ROLES:
        return False
    return not any(edge.type in DIRECT_TYPES for edge in edges.into(node))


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
