"""Pass: run the readers of outside formats, and turn their flows into edges."""

from collections.abc import Mapping, Sequence

from lineagec.diagnostics.codes import Code
from lineagec.inputs.sink import Input, InputFlow, Sink
from lineagec.lowering.builder import Builder
from lineagec.lowering.declare.layers import Layers
from lineagec.model.details import NO_DETAILS, accumulated
from lineagec.model.graph import Canvas, Layer, Node, Owner, Resource
from lineagec.model.origin import Origin, file_id
from lineagec.model.template import EdgeType, Template
from lineagec.project.load import Project


class InputReaders:
    def __init__(self, builder: Builder, layers: Layers, project: Project, inputs: Sequence[Input]) -> None:
        self._builder, self._layers, self._project, self._inputs = builder, layers, project, inputs
        self.flows: list[InputFlow] = []
        """Each edge, and each generated column, once."""
        self.summaries: list[str] = []

    def __bool__(self) -> bool:
        return bool(self._inputs)

    def run(self) -> None:
        builder, files = self._builder, self._project.sources.files
        for each in self._inputs:
            sink, known = _GraphSink(builder, self._layers, self._project), len(files)
            if summary := each.read(sink):
                self.summaries.append(summary)
            owner = Owner(self._project.connection, each.format)
            builder.owners.update((file.id, owner) for file in files[known:])
            self.flows += _merged(self._without_loops(sink.flows))

    def columns_by_job(self) -> dict[Node, Mapping[Node, Origin]]:
        """Return the columns that each job writes, with the first place that says so."""
        by_job: dict[Node, dict[Node, Origin]] = {}
        for flow in self.flows:
            if flow.job:
                by_job.setdefault(flow.job, {}).setdefault(flow.target, flow.origin)
        return dict(by_job)

    def _without_loops(self, flows: list[InputFlow]) -> list[InputFlow]:
        """No flow joins a whole table to itself. Through a job, each half of the way becomes a flow."""
        looped = {
            (each.target, each.job) for each in flows if each.source is each.target and not each.target.leaf
        }
        if not looped:
            return flows
        kept = []
        for flow in flows:
            if flow.job and flow.source and (flow.target, flow.job) in looped:
                kept.append(flow._replace(target=flow.job, job=None))
                kept.append(InputFlow(flow.job, flow.target, EdgeType.DIRECT, NO_DETAILS, flow.origin))
            elif flow.source is flow.target and not flow.target.leaf:
                message = f"the edge from `{flow.target.path}` to itself is left out"
                hint = "a flow can join a column to itself, but not a whole table"
                self._builder.problems.add(Code.DROPPED_DATA, flow.origin, message, hint=hint)
            else:
                kept.append(flow)
        return kept


def _merged(flows: Sequence[InputFlow]) -> list[InputFlow]:
    """An outside tool may say one thing many times, so a repeat is no mistake, and its details add up."""
    merged: dict[object, InputFlow] = {}
    for flow in flows:
        key = flow.source, flow.target, flow.type, flow.job
        if (first := merged.setdefault(key, flow)) is not flow and flow.details:
            merged[key] = first._replace(details=accumulated(first.details, flow.details))
    return list(merged.values())


class _GraphSink(Sink):
    def __init__(self, builder: Builder, layers: Layers, project: Project) -> None:
        super().__init__(builder.graph, project.templates, builder.problems)
        self._builder, self._layers = builder, layers
        self._earlier_files = frozenset(builder.owners)

    def is_declared(self, node: Node) -> bool:
        return file_id(node.origin) in self._earlier_files

    def add_layer(self, layer: Layer, origin: Origin) -> None:
        self._layers.declare(layer, origin)

    def add_resource(
        self,
        name: str,
        template: Template,
        origin: Origin,
        *,
        layer: Layer | None = None,
        external: bool = False,
    ) -> Resource:
        layer = layer or self._layers.of_resource(None, template, origin)
        return self._builder.add_resource(Resource(name, template, layer, origin, external=external))

    def add_canvas(self, canvas: Canvas) -> None:
        self._builder.canvases.append(canvas)
