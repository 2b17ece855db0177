"""The leaves that `via` makes under a job: one for each column that its flows feed or generate."""

from collections.abc import Iterable, Mapping

from lineagec.lowering.builder import Builder
from lineagec.lowering.flows.expansion import Expansion
from lineagec.model.graph import Node
from lineagec.model.job_leaves import leaf_names
from lineagec.model.origin import Origin


def columns_written(expansions: Iterable[Expansion]) -> dict[Node, Origin]:
    origins: dict[Node, Origin] = {}
    for expansion in expansions:
        for pairing in expansion.pairings:
            entries = {feed.target: feed.origin for feed in pairing.feeds}
            for column in pairing.written():
                origins.setdefault(column, entries.get(column, expansion.flow.origin))
    return origins


def add_job_leaves(
    builder: Builder, job: Node, origins: Mapping[Node, Origin], leaves: dict[Node, Node]
) -> None:
    """Add to `leaves` that of each column which has none. One that the job declares by that name is used."""
    job.resource.jobs.add(job)
    if not origins or not builder.has_room_below(
        len(job.ancestry()), min(origins.values(), key=builder.reading_order)
    ):
        return

    names = leaf_names(list({**leaves, **origins}))
    if leaves:  # These keep their names. If one fed a second column, the two lineages would cross.
        taken = {leaf.name for leaf in leaves.values()}
        names = {
            each: each.path if name in taken else name for each, name in names.items() if each not in leaves
        }
    for column, name in names.items():
        leaf = next((child for child in job.children_named(name) if not child.children), None)
        if leaf is None:
            builder.count_nodes(1, origins[column])
            leaf = job.add_child(name, origins[column])
            leaf.external = False  # No scanner knows it, even if the job is theirs.
            builder.job_leaves.append(leaf)
        leaf.leaf = True
        leaves[column] = leaf


def mark_external_job_leaves(builder: Builder) -> None:
    """A leaf that `via` made is external if only external flows write through it."""
    if builder.job_leaves and (external := {edge.source for edge in builder.edges if edge.external}):
        ours = {end for edge in builder.edges if not edge.external for end in (edge.source, edge.target)}
        for leaf in builder.job_leaves:
            leaf.external = leaf in external and leaf not in ours
