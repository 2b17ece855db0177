"""Names the leaves of a job. Lowering makes leaves by these names, and Manta's reader recognises them."""

from collections import Counter

from lineagec.model.graph import Node


def leaf_names(columns: list[Node]) -> dict[Node, str]:
    """Return `<table>.<column>`, with as many parent names as keep two tables' lineage from crossing."""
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
