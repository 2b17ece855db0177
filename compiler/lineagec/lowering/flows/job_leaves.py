"""The leaves that `via` makes under a job: one for each column that its flows feed or generate."""

from collections import Counter
from collections.abc import Iterable, Mapping

from lineagec.lowering.builder import Builder
from lineagec.lowering.flows.expansion import Expansion
from lineagec.model.graph import Node
from lineagec.model.origin import Origin


def columns_written(expansions: Iterable[Expansion]) -> dict[Node, Origin]:
    origins: dict[Node, Origin] = {}
    for expansion in expansions:
        for pairing in expansion.pairings:
            entries = {feed.target: feed.origin for feed in pairing.feeds}
            for column in pairing.written():
                origins.setdefault(column, entries.get(column, expansion.flow.origin))
    return origins


def make_job_leaves(builder: Builder, job: Node, origins: Mapping[Node, Origin]) -> dict[Node, Node]:
    """Return the leaf of each column that the job writes. A leaf that it declares by that name is used."""
    job.resource.jobs.add(job)
    if not origins or not builder.has_room_below(
        len(job.ancestry()), min(origins.values(), key=builder.reading_order)
    ):
        return {}

    leaves = {}
    for column, name in leaf_names(list(origins)).items():
        leaf = next((child for child in job.children_named(name) if not child.children), None)
        if leaf is None:
            builder.count_nodes(1, origins[column])
            leaf = job.add_child(name, origins[column])
            leaf.external = False  # No scanner knows it, even if the job is theirs.
        leaf.leaf = True
        leaves[column] = leaf
    return leaves


def leaf_names(columns: list[Node]) -> dict[Node, str]:
    """`<table>.<column>`, with as many parent names as keep two tables' lineage from crossing."""
    ancestries = {table: table.ancestry() for table in dict.fromkeys(column.table for column in columns)}
    depths = dict.fromkeys(ancestries, 1)
    while True:
        # Where even all the names are alike, paths tell tables apart: they have types and quotes.
        exhausted = {table for table, depth in depths.items() if depth > len(ancestries[table])}
        labels = {
            table: _label(ancestries[table][-depths[table] :]) for table in depths if table not in exhausted
        }
        names = {
            column: column.path if column.table in exhausted else _leaf_name(labels[column.table], column)
            for column in columns
        }
        clashing = _sharing(labels) | {column.table for column in _sharing(names)}
        if not clashing:
            return names
        for table in clashing:
            depths[table] += 1


def _label(nodes: list[Node]) -> str:
    return ".".join(node.segment if node.namesakes and len(nodes) > 1 else node.name for node in nodes)


def _leaf_name(label: str, column: Node) -> str:
    return f"{label}.{column.segment if column.namesakes else column.name}" if column.leaf else label


def _sharing(names: dict[Node, str]) -> set[Node]:
    uses = Counter(names.values())
    return {node for node, name in names.items() if uses[name] > 1}
