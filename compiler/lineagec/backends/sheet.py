"""The target `sheet`: the source-to-target mapping as CSV, a row for each source of each column."""

import csv
from collections.abc import Iterator
from pathlib import Path

from lineagec.backends.export_losses import NotExported, count_what_contraction_loses
from lineagec.backends.target import Build, Counts
from lineagec.diagnostics.problems import Problems
from lineagec.formats.spreadsheet import cell
from lineagec.model.details import Field, field_values
from lineagec.model.graph import Graph, Node
from lineagec.model.paths import Typed, join_path, quote
from lineagec.model.template import Role
from lineagec.queries.contraction import contract

_PARTS = ("System", "Schema", "Table", "Column", "Data Type", "Description")
_HEADER = (
    *(f"{side} {part}" for side in ("Source", "Target") for part in _PARTS),
    *("Edge Type", "Logic", "Job", "Source Lineage Path", "Target Lineage Path"),
)


def check(build: Build, problems: Problems) -> None:
    left_out = NotExported("sheet")
    count_what_contraction_loses(build.graph, left_out)
    touched = {end.table for edge in build.graph.edges for end in (edge.source, edge.target)}
    touched |= {node.table for node in build.graph.nodes() if node.generated}
    for table in build.graph.parents():
        if table not in touched and table.role in (Role.DATASET, Role.REPORT) and not table.external:
            left_out.add("table", "a row is a mapping, and these have none", table.origin)
    left_out.report(problems)


def emit(build: Build, folder: Path) -> dict[str, Counts]:
    name, rows = f"{build.connection}.mapping.csv", list(_rows(build.graph))
    # Excel reads UTF-8 only after a byte order mark.
    with (folder / name).open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(map(cell, row) for row in (_HEADER, *rows))
    return {name: {"row": len(rows)}}


def _rows(graph: Graph) -> Iterator[list[str]]:
    for job, columns in contract(graph):
        job_name = job.path[1:] if job else ""
        for target, sources, filters, _, feeds, _ in columns:
            entries: list[tuple[Node | None, str, str]] = [
                (source, "direct", "\n".join(feed.logic)) for feed in feeds for source in feed.sources
            ]
            generating = [text for feed in feeds if not feed.sources for text in feed.logic]
            if target.leaf and (generating or (not sources and (target.generated or not filters))):
                entries.append((None, "generated", "\n".join(generating)))
            entries += [(source, "filter", "") for source in filters]
            about, path = _about(target), _typed_path(target)
            for source, kind, text in entries:
                yield [*_about(source), *about, kind, text, job_name, _typed_path(source), path]


def _about(node: Node | None) -> list[str]:
    if node is None:
        return [""] * len(_PARTS)
    chain = node.table.ancestry()
    said = ("\n".join(field_values(node.details, field)) for field in (Field.DATATYPE, Field.DESCRIPTION))
    between = "/".join(each.name for each in chain[1:-1])
    return [chain[0].name, between, chain[-1].name, node.name if node.leaf else "", *said]


def _typed_path(node: Node | None) -> str:
    """Return a path with its types, which is all that an import needs to put the node back."""
    if node is None:
        return ""
    steps: list[str] = [Typed(each.name, each.type, quoted=False) for each in node.table.ancestry()]
    path = "/" + join_path(steps)
    if not node.leaf:
        return path
    return f"{path}/{quote(node.name) if node.name != node.name.strip() else join_path([node.name])}"
