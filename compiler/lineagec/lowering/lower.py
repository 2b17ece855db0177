"""The order of the passes."""

from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problem, Problems
from lineagec.inputs.sink import Input, InputFlow
from lineagec.lowering.builder import Builder, LimitError
from lineagec.lowering.declare.annotations import apply_annotations
from lineagec.lowering.declare.canvases import declare_canvases
from lineagec.lowering.declare.layers import Layers
from lineagec.lowering.declare.nodes import declare_nodes
from lineagec.lowering.declare.optional_templates import drop_unfitting_templates
from lineagec.lowering.declare.resources import declare_resources
from lineagec.lowering.declare.types import infer_types
from lineagec.lowering.error_recovery import ErrorRecovery
from lineagec.lowering.flows.edges import make_edges
from lineagec.lowering.flows.expand_flows import expand_flows
from lineagec.lowering.flows.expansion import Expansion
from lineagec.lowering.flows.job_leaves import mark_external_job_leaves
from lineagec.lowering.inputs import InputReaders
from lineagec.lowering.ownership import Ownership
from lineagec.lowering.references import References
from lineagec.model.graph import Graph, Node, Owner
from lineagec.project.load import Project

_READERS_WARNINGS = frozenset({Code.UNREADABLE_INPUT, Code.UNRESOLVED_LINEAGE, Code.DROPPED_DATA})


class Lowered(NamedTuple):
    graph: Graph
    expansions: list[Expansion]
    references: References
    recovery: ErrorRecovery
    summaries: Mapping[str, str] = {}
    """What the readers of inputs say of their work, by the name of the input."""
    input_flows: Sequence[InputFlow] = ()
    open_tables: Set[Node] = frozenset()
    """Of these, the inputs know only the columns that they mention."""
    unread: Sequence[Problem] = ()
    """The readers' warnings, before any is silenced."""
    unmerged_flows: Sequence[Sequence[InputFlow]] = ()
    """Those of each input, with every repeat."""
    job_leaves: Mapping[Node, Mapping[Node, Node]] = {}
    """For each job, its leaf for each column that it writes."""


def lower(project: Project, problems: Problems, imported: Input | None = None) -> Lowered:
    """`imported` is read last, as if it were added to the finished project."""
    documents = list(project.documents.values())
    recovery = ErrorRecovery(
        (text for each in documents for text in each.unread), files_missing=not project.complete
    )
    builder = Builder(project, recovery, problems)
    builder.owners.update(
        (file.id, Owner(project.member_at(file.start).connection)) for file in project.documents
    )
    ownership = Ownership(builder) if project.members else None
    layers = Layers(builder, [layer for each in documents for layer in each.layers])
    inputs = _configured_inputs(project, problems)
    recovery.files_missing |= len(inputs) < len(project.inputs)
    builder.awaits_resources = bool(inputs)
    readers = InputReaders(builder, layers, inputs, imported)
    try:
        declare_nodes(
            builder, declare_resources(builder, documents, project.templates, layers, ownership), ownership
        )
        drop_unfitting_templates(builder)
        infer_types(builder)
        readers.declare()
        references = References(builder, [alias for each in documents for alias in each.aliases])
        expanded = expand_flows(
            builder, references, [flow for each in documents for flow in each.flows], readers
        )
        references.check_aliases()
        make_edges(builder, expanded, readers.flows)
        drop_unfitting_templates(builder)
        if ownership:
            ownership.settle(expanded.expansions, readers.tables_without_owner())
        readers.mark_external_nodes()
        mark_external_job_leaves(builder)
        apply_annotations(builder, references, [entry for each in documents for entry in each.annotations])
        for member in project.members or [project]:
            declare_canvases(builder, references, member)
    except LimitError as error:
        problems.add(Code.LIMIT_EXCEEDED, error.origin, error.message)
        empty = Builder(project, recovery, problems)
        return Lowered(empty.graph.frozen(), [], References(empty, ()), recovery)
    return Lowered(
        builder.graph.frozen(),
        expanded.expansions,
        references,
        recovery,
        readers.summaries,
        readers.flows,
        readers.open_tables,
        [problem for problem in problems if problem.code in _READERS_WARNINGS],
        [sink.flows for sink in readers.sinks],
        expanded.job_leaves,
    )


def _configured_inputs(project: Project, problems: Problems) -> list[Input]:
    if not project.inputs:
        return []
    from lineagec.inputs.configured import configured_inputs

    return configured_inputs(project, problems)
