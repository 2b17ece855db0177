"""The datasets and jobs that a graph comes to, and the events and facets that describe them."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple
from uuid import NAMESPACE_URL, uuid5

from lineagec.backends.openlineage.settings import Settings
from lineagec.formats.openlineage import NO_JOB, PRODUCER_PREFIX, Json, Name, dataset_name
from lineagec.model.details import Field, field_values
from lineagec.model.graph import Graph, Node
from lineagec.model.template import EdgeType, Role
from lineagec.queries.contraction import ColumnLineage, Transformation, contract
from lineagec.version import VERSION

_SCHEMA = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/"
PRODUCER = PRODUCER_PREFIX + VERSION
_VERSIONS = {
    "ColumnLineageDataset": "1-2-0",
    "DocumentationDataset": "1-1-0",
    "DocumentationJob": "1-1-0",
    "HierarchyDataset": "1-0-0",
    "JobTypeJob": "2-0-4",
    "SchemaDataset": "1-2-0",
}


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


def plan(graph: Graph, namespaces: Mapping[Node, str]) -> Plan:
    jobs = [job for each in contract(graph) for job in _jobs(each)]
    used = Plan({}, jobs).in_jobs()
    tables = (
        node
        for node in graph.walk()
        if node in used or (not node.leaf and not node.external and node.role in (Role.DATASET, Role.REPORT))
    )
    return Plan({table: dataset_name(table, namespaces) for table in tables}, jobs)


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
        columns = (column for each in by_column.values() for column in each)
        inputs = dict.fromkeys(n.table for column in columns for n in (*column.sources, *column.filters))
        yield Job(name, node, list(inputs), by_column)
    alike: dict[frozenset[Node], list[Node]] = {}
    for table, inputs in whole.items():
        alike.setdefault(frozenset(inputs), []).append(table)
    for tables in alike.values():
        suffix = f" > {tables[0].path[1:]}" if by_column or len(alike) > 1 else ""
        yield Job(name + suffix, node, list(whole[tables[0]]), dict.fromkeys(tables, ()))


def events(plan: Plan, settings: Settings) -> Iterator[tuple[str, Json]]:
    """Yield each event with its file's name. The names sort in the order in which to send the events."""
    facets_of = cache(_dataset_facets)

    def event(kind: str, **content: object) -> Json:
        return {"eventTime": settings.time, "producer": PRODUCER, "schemaURL": _SCHEMA + kind, **content}

    def dataset(table: Node, **more_facets: Json) -> Json:
        return {**plan.datasets[table]._asdict(), "facets": facets_of(table) | more_facets}

    if not settings.runs:
        for table, name in plan.datasets.items():
            yield f"dataset-{_stable_id(name)}.json", event("DatasetEvent", dataset=dataset(table))
    for job in plan.jobs:
        name = Name(settings.job_namespace, job.name)
        content = {
            "job": {**name._asdict(), "facets": _job_facets(job.node)},
            "inputs": [dataset(table) for table in job.inputs],
            "outputs": [
                dataset(table, **_column_lineage_facet(columns, plan.datasets))
                for table, columns in job.outputs.items()
            ],
        }
        key = _stable_id(name)
        if settings.runs:
            for step, state in enumerate(("START", "COMPLETE"), 1):
                yield (
                    f"run-{key}-{step}.json",
                    event("RunEvent", eventType=state, run={"runId": key}, **content),
                )
        else:
            yield f"job-{key}.json", event("JobEvent", **content)


def _stable_id(name: Name) -> str:
    return str(uuid5(NAMESPACE_URL, json.dumps(name)))


def _dataset_facets(table: Node) -> Json:
    """The hierarchy starts at the resource, so that an import can put the dataset back where it was."""
    levels = [{"type": node.type, "name": node.name} for node in table.ancestry()]
    facets = {"hierarchy": _facet("HierarchyDataset", hierarchy=levels)}
    if fields := [_field(column, position) for position, column in enumerate(table.leaves(), 1)]:
        facets["schema"] = _facet("SchemaDataset", fields=fields)
    return facets | _documentation("DocumentationDataset", table)


def _job_facets(job: Node | None) -> Json:
    kind = _facet(
        "JobTypeJob", processingType="BATCH", integration="LINEAGEC", jobType="JOB" if job else NO_JOB
    )
    return {"jobType": kind} | (_documentation("DocumentationJob", job) if job else {})


def _column_lineage_facet(columns: Sequence[ColumnLineage], names: Mapping[Node, Name]) -> Json:
    fields = {column.target.name: _column_lineage(column, names) for column in columns}
    return {"columnLineage": _facet("ColumnLineageDataset", fields=fields)} if fields else {}


def _column_lineage(column: ColumnLineage, names: Mapping[Node, Name]) -> Json:
    logic = {source: feed.logic for feed in column.feeds for source in feed.sources}
    plain = [{"type": "DIRECT", "subtype": "IDENTITY" if len(column.sources) == 1 else "TRANSFORMATION"}]
    ways = {
        source: [
            {"type": "DIRECT", "subtype": "TRANSFORMATION", "description": text} for text in logic[source]
        ]
        or plain
        for source in column.sources
    }
    for node in column.filters:
        ways[node] = [*ways.get(node, ()), {"type": "INDIRECT", "subtype": "FILTER"}]
    entry: Json = {
        "inputFields": [
            {**names[node.table]._asdict(), "field": node.name, "transformations": how}
            for node, how in ways.items()
        ]
    }
    generating = [text for feed in column.feeds if not feed.sources for text in feed.logic]
    if texts := generating if column.sources else column.logic:
        # This key is deprecated, but is the only place for logic that has no input.
        entry["transformationDescription"] = "\n".join(texts)
    return entry


def _field(column: Node, position: int) -> Json:
    said = {"type": _text(column, Field.DATATYPE), "description": _text(column, Field.DESCRIPTION)}
    return {
        "name": column.name,
        **{key: text for key, text in said.items() if text},
        "ordinal_position": position,
    }


def _documentation(kind: str, node: Node) -> Json:
    text = _text(node, Field.DESCRIPTION)
    return {"documentation": _facet(kind, description=text, contentType="text/plain")} if text else {}


def _text(node: Node, field: Field) -> str:
    return "\n".join(field_values(node.details, field))


def _facet(kind: str, **content: object) -> Json:
    schema = f"https://openlineage.io/spec/facets/{_VERSIONS[kind]}/{kind}Facet.json#/$defs/{kind}Facet"
    return {"_producer": PRODUCER, "_schemaURL": schema, **content}
