"""How much of each table the lineage accounts for."""

from collections.abc import Sequence
from typing import NamedTuple

from lineagec.model.graph import Graph, Node
from lineagec.model.template import DIRECT_TYPES, Role
from lineagec.queries.adjacency import Adjacency
from lineagec.queries.contraction import JOB_ROLES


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


def measure(graph: Graph) -> Coverage:
    """Jobs and the entities of logical models hold no data, and are left out."""
    edges = Adjacency(graph.edges)
    tables = [
        _measure_table(table, edges)
        for table in graph.parents()
        if table.is_table and table.role not in JOB_ROLES and table.role is not Role.ENTITY
    ]
    covered = sum(len(each.fed) + len(each.generated) for each in tables)
    return Coverage(tables, covered, covered + sum(len(each.unfed) for each in tables if not each.source))


def _measure_table(table: Node, edges: Adjacency) -> TableCoverage:
    columns, holders = table.leaves(), table.ancestry()
    fed, generated, unfed = [], [], []
    for column in columns:
        feeders = [edge.source for edge in edges.into(column) if edge.type in DIRECT_TYPES]
        if not all(_only_generates(feeder, edges) for feeder in feeders):
            fed.append(column)
        elif feeders or column.generated:
            generated.append(column)
        else:
            unfed.append(column)
    read_whole = any(map(edges.out_of, holders))
    unread = [] if read_whole else [column for column in columns if not edges.out_of(column)]
    written = bool(generated) or any(map(edges.into, [*holders, *columns]))
    # A table of our own that no edge touches is a gap. An external one is its scanner's business.
    source = not written and (table.external or len(unread) < len(columns))
    unused = [] if table.role is Role.REPORT else unread
    return TableCoverage(table, source, fed, generated, unfed, unused)


def _only_generates(node: Node, edges: Adjacency) -> bool:
    """Whether it is a job's leaf that computes its column from no other."""
    if not node.generated or node.role not in JOB_ROLES:
        return False
    return not any(edge.type in DIRECT_TYPES for edge in edges.into(node))
