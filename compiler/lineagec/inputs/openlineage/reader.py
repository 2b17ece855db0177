"""Events to datasets, jobs and edges. What all the events of a job say adds up."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile
from lineagec.formats.openlineage import (
    NO_JOB,
    NO_TYPE,
    PRODUCER_PREFIX,
    WITH_LOGIC_OF_INPUTS,
    Json,
    Name,
    logic_of_inputs,
)
from lineagec.inputs.openlineage.datasets import Datasets, Schemas
from lineagec.inputs.openlineage.events import read_events, texts_in
from lineagec.inputs.places import Places, add_whole_edges, named_job
from lineagec.inputs.sink import InputFlow, Sink, facts
from lineagec.inputs.texts import read_each
from lineagec.model.details import NO_DETAILS
from lineagec.model.graph import Node
from lineagec.model.origin import Origin
from lineagec.model.template import EdgeType
from lineagec.project.input_files import InputFile

_KINDS = {"DIRECT": EdgeType.DIRECT, "INDIRECT": EdgeType.FILTER}


@dataclass
class _Run:
    origin: Origin
    inputs: dict[Node, None] = field(default_factory=dict)
    outputs: dict[Node, None] = field(default_factory=dict)


@dataclass
class _Job:
    node: Node | None
    is_ours: bool
    """lineagec wrote its events."""
    runs: dict[str | Origin, _Run] = field(default_factory=dict)
    read_by_column: set[Node] = field(default_factory=set)
    written_by_column: set[Node] = field(default_factory=set)


def read_openlineage(given: Sequence[InputFile], sink: Sink) -> None:
    files: list[SourceFile] = []

    def read(file: InputFile, problems: Problems) -> list[tuple[Json, Origin]]:
        files.extend(texts := texts_in(file, problems.sources))
        return [event for text in texts for event in read_events(text, problems)]

    earlier = len(sink.problems)  # Another input's errors say nothing of these files.
    events = list(chain(*read_each(given, read, sink)))
    own = islice(sink.problems, earlier, None)
    if files and not events and not any(each.code is Code.INVALID_INPUT for each in own):
        sink.problems.add(Code.INVALID_INPUT, files[0].start, "there is no event to import")
    sink.list_columns = Schemas(
        (_name(each), _fields(each)) for event, _ in events for each in _datasets(event)
    ).of
    sink.connect_later(partial(_connect, events, sink))


def _connect(events: Sequence[tuple[Json, Origin]], sink: Sink) -> None:
    importer = _Importer(sink)
    importer.join_symlinks(events)
    for event, origin in events:  # Schemas come first, since they give the columns their order.
        importer.declare(event, origin)
    for event, origin in events:
        importer.connect(event, origin)
    importer.connect_whole_tables()


class _Importer:
    def __init__(self, sink: Sink) -> None:
        self._sink, self._problems = sink, sink.problems
        self._datasets = Datasets(Places(sink), sink.problems)
        self._jobs: dict[Name, _Job] = {}

    def join_symlinks(self, events: Sequence[tuple[Json, Origin]]) -> None:
        """Spark names a table by its files, and gives in `symlinks` the name that other tools use."""
        symlinks: dict[Name, dict[Name, Origin]] = {}
        for event, origin in events:
            for dataset in _datasets(event):
                others = dataset.get("facets", {}).get("symlinks", {}).get("identifiers", ())
                names = [_name(each) for each in others if each.get("namespace") and each.get("name")]
                symlinks[_name(dataset)] = dict.fromkeys(names, origin) | symlinks.get(_name(dataset), {})
        self._datasets.join(symlinks)

    def declare(self, event: Json, origin: Origin) -> None:
        for dataset in _datasets(event):
            facets = dataset.get("facets", {})
            levels = facets.get("hierarchy", {}).get("hierarchy", ()) if _is_ours(event) else ()
            table = self._datasets.node(
                _name(dataset), origin, [(each["name"], each["type"]) for each in levels]
            )
            self._sink.describe(table, facts(origin, description=_description(facets)))
            columns = list(_flattened(_fields(dataset)))
            # A schema that has a name in two cases has two columns.
            cases = Counter(name.casefold() for name, _ in columns)
            for name, column in columns:
                untyped = column.get("type") == NO_TYPE and _is_ours(event)
                datatype = None if untyped else column.get("type")
                details = facts(origin, datatype=datatype, description=column.get("description"))
                self._datasets.column(table, name, origin, details, exact=cases[name.casefold()] > 1)
            if columns and not self._sink.is_declared(table):
                self._sink.open_tables.discard(table)

    def connect(self, event: Json, origin: Origin) -> None:
        job = self._job(event, origin) if "job" in event else _Job(None, _is_ours(event))
        run = job.runs.setdefault(event.get("run", {}).get("runId", origin), _Run(origin))
        run.inputs |= {self._datasets.node(_name(each), origin): None for each in event.get("inputs", ())}
        for dataset in _outputs(event):
            table = self._datasets.node(_name(dataset), origin)
            run.outputs[table] = None
            self._connect_columns(job, table, dataset.get("facets", {}).get("columnLineage", {}), origin)

    def connect_whole_tables(self) -> None:
        """Only where column lineage says nothing: of the output, or of the input."""
        for name, job in self._jobs.items():
            edges = [
                InputFlow(source, target, EdgeType.DIRECT, NO_DETAILS, run.origin)
                for run in job.runs.values()
                for target in run.outputs
                for source in run.inputs
                if target not in job.written_by_column or source not in job.read_by_column
            ]
            add_whole_edges(self._sink, name if job.node else (), edges)

    def _job(self, event: Json, origin: Origin) -> _Job:
        name, facets = _name(event["job"]), event["job"].get("facets", {})
        details = facts(origin, description=_description(facets), logic=facets.get("sql", {}).get("query"))
        stands_for_none = _is_ours(event) and facets.get("jobType", {}).get("jobType") == NO_JOB
        node = None if stands_for_none else named_job(self._sink, name, origin, details)
        return self._jobs.setdefault(name, _Job(node, _is_ours(event)))

    def _connect_columns(self, job: _Job, table: Node, facet: Json, origin: Origin) -> None:
        written = []
        for name, entry in facet.get("fields", {}).items():
            written.append(column := self._datasets.column(table, name, origin))
            job.written_by_column.add(table)
            self._connect_column(job, column, entry, origin)
        for input_field in facet.get("dataset", ()):
            source = self._input(job, input_field, origin)
            for target in written or table.leaves() or [table]:
                self._sink.edge(source, target, origin, EdgeType.FILTER, job=job.node)

    def _connect_column(self, job: _Job, column: Node, entry: Json, origin: Origin) -> None:
        """Older producers describe the column as a whole, and say nothing of each input."""
        older = (
            None if entry.get("transformationType") == "IDENTITY" else entry.get("transformationDescription")
        )
        # We describe each input, and use the older key only for logic that has none.
        if job.is_ours and older and entry.get("transformationType") == WITH_LOGIC_OF_INPUTS:
            older = older.removeprefix(logic_of_inputs(entry)).removeprefix("\n")
        of_inputs, fed = None if job.is_ours else older, False
        for input_field in entry["inputFields"]:
            source = self._input(job, input_field, origin)
            for way in input_field.get("transformations") or [{"type": "DIRECT"}]:
                kind = _KINDS.get(way["type"].upper())
                fed = fed or kind is not EdgeType.FILTER
                if kind is None:
                    message = (
                        f"the edge from `{source.name}` to `{column.name}` is left out: "
                        f"its type `{way['type']}` is neither DIRECT nor INDIRECT"
                    )
                    self._problems.add(Code.UNRESOLVED_LINEAGE, origin, message)
                else:
                    logic = (way.get("description") or of_inputs) if kind is EdgeType.DIRECT else None
                    self._sink.edge(source, column, origin, kind, facts(origin, logic=logic), job=job.node)
        if (older and (job.is_ours or not fed)) or not entry["inputFields"]:
            self._sink.generated(column, origin, facts(origin, logic=older), job=job.node)

    def _input(self, job: _Job, input_field: Json, origin: Origin) -> Node:
        table = self._datasets.node(_name(input_field), origin)
        job.read_by_column.add(table)
        return self._datasets.column(table, input_field["field"], origin)


def _datasets(event: Json) -> list[Json]:
    return [*event.get("inputs", ()), *_outputs(event)]


def _outputs(event: Json) -> list[Json]:
    return list(event.get("outputs", ())) if "job" in event else [event["dataset"]]


def _fields(dataset: Json) -> list[Json]:
    return list(dataset.get("facets", {}).get("schema", {}).get("fields", ()))


def _name(named: Json) -> Name:
    return Name(named["namespace"], named["name"])


def _is_ours(event: Json) -> bool:
    return bool(event.get("producer", "").startswith(PRODUCER_PREFIX))


def _description(facets: Json) -> str:
    return str(facets.get("documentation", {}).get("description", ""))


def _flattened(fields: list[Json]) -> Iterator[tuple[str, Json]]:
    """A nested field is named as column lineage names it: `address.city`."""
    pending = [(each["name"], each) for each in reversed(fields)]
    while pending:
        name, column = pending.pop()
        yield name, column
        pending += [(f"{name}.{each['name']}", each) for each in reversed(column.get("fields", ()))]
