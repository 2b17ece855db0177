"""The datasets and jobs that a graph comes to."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from lineagec.backends.openlineage.settings import Settings
from lineagec.formats.openlineage import Name, dataset_name
from lineagec.model.graph import Graph, Node
from lineagec.model.template import EdgeType, Role
from lineagec.queries.contraction import ColumnLineage, Transformation, contract


class Job(NamedTuple):
    name: str
    node: Node | None
    """None for flows that pass through no job."""
    inputs: Sequence[Node]
    outputs: Mapping[Node, Sequence[ColumnLineage]]
    """A table that is written as a whole has no column lineage."""


class Plan(NamedTuple):
    datasets: Mapping[Node, Name]
    jobs: Sequence[Job]

    def in_jobs(self) -> set[Node]:
        return {table for job in self.jobs for table in (*job.inputs, *job.outputs)}


def plan(graph: Graph, settings: Settings) -> Plan:
    jobs = [job for each in contract(graph) for job in _jobs(each)]
    used = Plan({}, jobs).in_jobs()
    tables = (
        node
        for node in graph.walk()
        if node in used or (not node.leaf and not node.external and node.role in (Role.DATASET, Role.REPORT))
    )
    return Plan({table: _name(table, settings) for table in tables}, jobs)


def _name(table: Node, settings: Settings) -> Name:
    namespace, name = dataset_name(table, settings.namespaces)
    return Name(settings.consumer.namespace(namespace), name)


def tables_read(columns: Iterable[ColumnLineage]) -> list[Node]:
    return list(dict.fromkeys(n.table for column in columns for n in (*column.sources, *column.filters)))


def carries_data(node: Node) -> bool:
    """An application or a schema can be joined to another, but is no dataset."""
    return EdgeType.DIRECT in node.kind.starts | node.kind.ends


def _jobs(transformation: Transformation) -> Iterator[Job]:
    """Without column lineage every input feeds every output, so more jobs may be needed to keep it apart."""
    by_column: dict[Node, list[ColumnLineage]] = {}
    whole: dict[Node, dict[Node, None]] = {}
    for column in transformation.columns:
        target = column.target
        read = [*column.sources, *column.filters]
        for each in read:
            if not (each.leaf and target.leaf) and carries_data(each) and carries_data(target):
                whole.setdefault(target.table, {})[each.table] = None
        if target.leaf and (not read or target.generated or any(each.leaf for each in read)):
            sources, filters = ([n for n in side if n.leaf] for side in (column.sources, column.filters))
            by_column.setdefault(target.table, []).append(column._replace(sources=sources, filters=filters))

    name, node = transformation.named_after.path[1:], transformation.job
    if by_column:
        yield Job(name, node, tables_read(chain(*by_column.values())), by_column)
    alike: dict[frozenset[Node], list[Node]] = {}
    for table, inputs in whole.items():
        alike.setdefault(frozenset(inputs), []).append(table)
    for tables in alike.values():
        suffix = f" > {tables[0].path[1:]}" if by_column or len(alike) > 1 else ""
        yield Job(name + suffix, node, list(whole[tables[0]]), dict.fromkeys(tables, ()))
