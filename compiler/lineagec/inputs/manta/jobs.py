"""Recognises edges that a source would write with `via`, and columns that it would write as generated."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lineagec.inputs.sink import InputFlow, Sink
from lineagec.model.details import NO_DETAILS, Field, field_values, only
from lineagec.model.graph import Node
from lineagec.model.job_leaves import leaf_names
from lineagec.model.template import EdgeType, Form, Role


class _Passage(NamedTuple):
    """The edges that end at one leaf of a job, and those that leave it."""

    incoming: list[InputFlow]
    outgoing: list[InputFlow]


def restore_flows(sink: Sink, described: Iterable[Node]) -> None:
    """Replace edges with the flows from which lowering makes them again. `described` nodes have details."""
    passages = _find_passages(sink)
    generated = _find_generated(sink, [node for node in described if node not in passages])
    if passages:
        sink.flows[:] = [f for f in sink.flows if f.source not in passages and f.target not in passages]
    for column in generated:
        logic = only(column.details, Field.LOGIC)
        sink.generated(column, logic[Field.LOGIC].origin, logic)
        column.details = {key: fact for key, fact in column.details.items() if key is not Field.LOGIC}
    for leaf, (incoming, (onward,)) in passages.items():
        details, leaf.details = leaf.details, NO_DETAILS
        for flow in incoming:
            said = details if flow.type is EdgeType.DIRECT else NO_DETAILS
            sink.flows.append(flow._replace(target=onward.target, details=said, job=leaf.table))
        if all(flow.type is not EdgeType.DIRECT for flow in incoming):
            sink.generated(onward.target, onward.origin, details, job=leaf.table)


def _find_generated(sink: Sink, nodes: Iterable[Node]) -> list[Node]:
    """Return the columns that have logic and no source, in tables whose other columns are fed."""
    with_logic = [node for node in nodes if node.leaf and len(field_values(node.details, Field.LOGIC)) == 1]
    fed = {flow.target for flow in sink.flows if flow.type is EdgeType.DIRECT} if with_logic else set()
    written = {column.table for column in fed}
    return [each for each in with_logic if each not in fed and each.table in written]


def _find_passages(sink: Sink) -> dict[Node, _Passage]:
    """A job is taken whole or not at all, since the names of its leaves depend on each other."""
    jobs = {
        source.table
        for source, target, *_ in sink.flows
        if source and "." in source.name and source.leaf and source.name.endswith(f".{target.name}")
    }
    jobs = set(filter(_may_be_job, jobs))
    if not jobs:
        return {}
    around = {leaf: _Passage([], []) for job in jobs for leaf in job.leaves()}
    for flow in sink.flows:
        if flow.source in around:
            around[flow.source].outgoing.append(flow)
        if flow.target in around:
            around[flow.target].incoming.append(flow)

    passages: dict[Node, _Passage] = {}
    for job in filter(jobs.__contains__, sink.graph.parents()):
        own = {leaf: around[leaf] for leaf in job.leaves() if any(around[leaf])}
        if all(_passes_on(leaf, *passage) and not sink.is_declared(leaf) for leaf, passage in own.items()):
            columns = {leaf: passage.outgoing[0].target for leaf, passage in own.items()}
            if jobs.isdisjoint(column.parent for column in columns.values()):
                names = leaf_names(list(dict.fromkeys(columns.values())))
                if all(names[column] == leaf.name for leaf, column in columns.items()):
                    passages |= own
    return passages


def _may_be_job(node: Node) -> bool:
    template = node.resource.template
    by_template = template.form is Form.TEMPLATE or (
        template.form is Form.FREE and node.kind.role is not Role.CONTAINER
    )
    return not node.leaf and (not by_template or node.role in (Role.JOB, Role.STEP))


def _passes_on(leaf: Node, incoming: Sequence[InputFlow], outgoing: Sequence[InputFlow]) -> bool:
    return (
        not (leaf.children or leaf.namesakes or leaf.external)
        and leaf.resource is leaf.table.resource
        and [(flow.target.leaf, flow.type) for flow in outgoing] == [(True, EdgeType.DIRECT)]
        and all(f.source and f.source.leaf and f.type in (EdgeType.DIRECT, EdgeType.FILTER) for f in incoming)
        and not any(flow.details for flow in (*incoming, *outgoing))
    )
