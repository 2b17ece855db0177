"""The facets that describe datasets, jobs and runs."""

from collections.abc import Mapping, Sequence

from lineagec.formats.openlineage import (
    NO_JOB,
    NO_TYPE,
    PRODUCER_PREFIX,
    WITH_LOGIC_OF_INPUTS,
    Json,
    Name,
    logic_of_inputs,
)
from lineagec.formats.openlineage_consumers import Consumer
from lineagec.model.details import Field, field_values
from lineagec.model.graph import Node
from lineagec.queries.contraction import ColumnLineage
from lineagec.version import VERSION

PRODUCER = PRODUCER_PREFIX + VERSION
_VERSIONS = {
    "ColumnLineageDataset": "1-2-0",
    "DocumentationDataset": "1-1-0",
    "DocumentationJob": "1-1-0",
    "HierarchyDataset": "1-0-0",
    "JobTypeJob": "2-0-4",
    "ProcessingEngineRun": "1-1-1",
    "SchemaDataset": "1-2-0",
}


def dataset_facets(table: Node, consumer: Consumer) -> Json:
    """The hierarchy starts at the resource, so that an import can put the dataset back where it was."""
    levels = [{"type": node.type, "name": node.name} for node in table.ancestry()]
    facets = {"hierarchy": _facet("HierarchyDataset", hierarchy=levels)}
    columns = table.leaves() if consumer.external_schemas or not table.external else ()
    if fields := [_field(column, position, consumer) for position, column in enumerate(columns, 1)]:
        facets["schema"] = _facet("SchemaDataset", fields=fields)
    return facets | _documentation("DocumentationDataset", table)


def job_facets(job: Node | None) -> Json:
    kind = _facet(
        "JobTypeJob", processingType="BATCH", integration="LINEAGEC", jobType="JOB" if job else NO_JOB
    )
    return {"jobType": kind} | (_documentation("DocumentationJob", job) if job else {})


def run_facets() -> Json:
    return {"processing_engine": _facet("ProcessingEngineRun", name="lineagec", version=VERSION)}


def output_facets(columns: Sequence[ColumnLineage], names: Mapping[Node, Name], consumer: Consumer) -> Json:
    fields = {column.target.name: _column_lineage(column, names, consumer) for column in columns}
    return {"columnLineage": _facet("ColumnLineageDataset", fields=fields)} if fields else {}


def _column_lineage(column: ColumnLineage, names: Mapping[Node, Name], consumer: Consumer) -> Json:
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
    texts = logic_without_input(column)
    if consumer.logic_by_column and (of_inputs := logic_of_inputs(entry)):
        entry["transformationType"] = WITH_LOGIC_OF_INPUTS
        texts = [of_inputs, *texts]
    if texts:
        # This key is deprecated, but is the only place for logic that has no input.
        entry["transformationDescription"] = "\n".join(texts)
    return entry


def logic_without_input(column: ColumnLineage) -> Sequence[str]:
    if not column.sources:
        return column.logic
    return [text for feed in column.feeds if not feed.sources for text in feed.logic]


def _field(column: Node, position: int, consumer: Consumer) -> Json:
    datatype = _text(column, Field.DATATYPE) or (NO_TYPE if consumer.needs_types else "")
    said = {"type": datatype, "description": _text(column, Field.DESCRIPTION)}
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
