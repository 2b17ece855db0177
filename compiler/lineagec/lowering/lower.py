"""The order of the passes."""

from typing import NamedTuple

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.lowering.builder import Builder, LimitError
from lineagec.lowering.declare_canvases import declare_canvases
from lineagec.lowering.declare_nodes import declare_nodes
from lineagec.lowering.declare_resources import declare_resources
from lineagec.lowering.doubts import Doubts
from lineagec.lowering.expand_flows import expand_flows
from lineagec.lowering.expansion import Expansion
from lineagec.lowering.infer_types import infer_types
from lineagec.lowering.make_edges import make_edges
from lineagec.lowering.references import References
from lineagec.model.graph import Graph
from lineagec.project.load import Project


class Lowered(NamedTuple):
    graph: Graph
    expansions: list[Expansion]
    references: References
    doubts: Doubts


def lower(project: Project, problems: Problems) -> Lowered:
    documents = list(project.documents.values())
    doubts = Doubts((text for each in documents for text in each.unread), files_missing=not project.complete)
    builder = Builder(project.variables, doubts, problems)
    try:
        declare_nodes(builder, declare_resources(builder, documents, project.templates))
        infer_types(builder)
        references = References(builder, [alias for each in documents for alias in each.aliases])
        expanded = expand_flows(builder, references, [flow for each in documents for flow in each.flows])
        references.check_aliases()
        make_edges(builder, expanded)
        declare_canvases(builder, references, project.documents)
    except LimitError as error:
        problems.add(Code.LIMIT_EXCEEDED, error.span, error.message)
        empty = Builder({}, doubts, problems)
        return Lowered(empty.graph, [], References(empty, ()), doubts)
    return Lowered(builder.graph, expanded.expansions, references, doubts)
