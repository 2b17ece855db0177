"""An input, lowered on its own or into a project: what is the input's to write, and what is there already."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from lineagec.diagnostics.findings import Finding, to_findings
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceMap
from lineagec.inputs.sink import EmptyInputError, Input
from lineagec.lowering.lower import lower
from lineagec.model.graph import Edge, Layer, Node
from lineagec.model.origin import Origin, file_id
from lineagec.project.load import Project
from lineagec.project.location import ProjectLocation
from lineagec.project.overlay import OverlayTree


class Imported:
    def __init__(self, input: Input, project: Project | None = None) -> None:
        nothing = ProjectLocation(Path(), OverlayTree({}), has_settings=False)
        project = project or Project(nothing, SourceMap(), complete=True)
        self.problems = Problems(project.sources)
        self._project_files = {file.id for file in project.sources.files}
        try:
            lowered = lower(project, self.problems, input)
        except EmptyInputError as error:
            error.findings = self.findings()
            raise
        self.graph = lowered.graph
        self._project_files.update(
            file for file, owner in self.graph.owners.items() if owner.input != input.name
        )
        self.summary = lowered.summaries.get(input.name, "")
        self.jobs = list(dict.fromkeys(flow.job for flow in lowered.input_flows))
        """The jobs in the order that the input first uses them, with None for flows that have no job."""

    def findings(self) -> list[Finding]:
        """The project's own warnings are no news of the import."""
        own = (each for each in self.problems if self.is_in_input(each.origin))
        return to_findings(own, self.problems.sources, {})

    def is_in_input(self, origin: Origin) -> bool:
        return file_id(origin) not in self._project_files

    def is_declared(self, node: Node) -> bool:
        """Return True for a node of the project, which is referred to and never declared again."""
        return not self.is_in_input(node.origin)

    def layers_like(self, layer: Layer) -> list[Layer]:
        """Return the layers of its type. The first is the default."""
        return [each for each in dict.fromkeys([*self.graph.layers, layer]) if each.type == layer.type]

    @cached_property
    def edges(self) -> Sequence[Edge]:
        graph = self.graph
        if not self._project_files:
            return graph.edges
        return [edge for edge in graph.edges if any(map(self.is_in_input, graph.places(edge)))]

    @cached_property
    def job_leaves(self) -> dict[Node, Node]:
        """For each leaf that a `via` will make again, the column that it feeds."""
        return {
            edge.source: edge.target
            for edge in self.edges
            if edge.flow.job and edge.target.parent is not edge.flow.job
        }
