"""Recognising the jobs whose leaves and edges are just those that `via` would make."""

from typing import NamedTuple

from lineagec.inputs.manta.repository import EdgeKey, Repository
from lineagec.lowering.flows.job_leaves import leaf_names
from lineagec.model.graph import Node
from lineagec.model.template import EdgeType, Form, Role


class Passage(NamedTuple):
    """A job's leaf, between the edges that end there and the column that it feeds."""

    incoming: list[EdgeKey]
    column: Node


def find_passages(repository: Repository) -> dict[Node, Passage]:
    """By leaf. A job is taken whole or not at all, since the names of its leaves depend on each other."""
    jobs = {
        source.table
        for source, target, _ in repository.edges
        if "." in source.name and source.leaf and source.name.endswith(f".{target.name}")
    }
    jobs = set(filter(_may_be_job, jobs))
    if not jobs:
        return {}
    incoming: dict[Node, list[EdgeKey]] = {}
    outgoing: dict[Node, list[EdgeKey]] = {}
    for edge in repository.edges:
        for end, edges in ((edge[0], outgoing), (edge[1], incoming)):
            if end.parent in jobs:
                edges.setdefault(end, []).append(edge)

    passages: dict[Node, Passage] = {}
    for job in filter(jobs.__contains__, repository.graph.parents()):
        leaves = [leaf for leaf in job.leaves() if leaf in incoming or leaf in outgoing]
        if all(
            _passes_on(repository, leaf, incoming.get(leaf, []), outgoing.get(leaf, [])) for leaf in leaves
        ):
            own = {leaf: Passage(incoming.get(leaf, []), outgoing[leaf][0][1]) for leaf in leaves}
            columns = [passage.column for passage in own.values()]
            if jobs.isdisjoint(column.parent for column in columns):
                names = leaf_names(list(dict.fromkeys(columns)))
                if all(names[passage.column] == leaf.name for leaf, passage in own.items()):
                    passages |= own
    return passages


def _may_be_job(node: Node) -> bool:
    by_template = node.resource.template.form is Form.TEMPLATE
    return not node.leaf and (not by_template or node.role in (Role.JOB, Role.STEP))


def _passes_on(repository: Repository, leaf: Node, incoming: list[EdgeKey], outgoing: list[EdgeKey]) -> bool:
    return (
        not (leaf.children or leaf.namesakes or leaf.external)
        and leaf.resource is leaf.table.resource
        and [(target.leaf, kind) for _, target, kind in outgoing] == [(True, EdgeType.DIRECT)]
        and all(source.leaf and kind in (EdgeType.DIRECT, EdgeType.FILTER) for source, _, kind in incoming)
        and repository.attributes.keys().isdisjoint([*incoming, *outgoing])
    )
