"""What each flow joins and what it leaves over on each side, for `lineagec expand` and an editor's hover."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click

from lineagec.diagnostics.sources import SourceMap
from lineagec.diagnostics.wording import printable
from lineagec.lowering.flows.expansion import Expansion, Pairing, columns_of
from lineagec.model.details import Details, Field, field_values
from lineagec.model.graph import Node
from lineagec.model.template import EdgeType
from lineagec.pipeline import Compilation
from lineagec.project.discovery import is_source_name
from lineagec.project.location import find_project
from lineagec.syntax.declarations import strategy_of


class Row(NamedTuple):
    sources: list[str]
    """A generated column has none."""
    target: str
    logic: str = ""


class Preview(NamedTuple):
    rows: list[Row]
    filters: list[str]
    unmatched_sources: list[str]
    unmatched_targets: list[str]


def preview(pairing: Pairing) -> Preview:
    def name(column: Node) -> str:
        """Return the shortest name by which `columns` could refer to it."""
        if column in pairing.sources or (column.parent in pairing.sources and len(pairing.sources) == 1):
            return column.name
        return f"{column.table.name}/{column.name}" if column.parent in pairing.sources else column.path

    sources_of: dict[Node, list[Node]] = {}
    for source, target in pairing.matched():
        sources_of.setdefault(target, []).append(source)
    details: dict[Node, Details] = {}
    for feed in pairing.feeds:
        sources_of[feed.target], details[feed.target] = list(feed.sources), feed.details
    filters = [column for column, _ in pairing.filters]
    used = {source for sources in sources_of.values() for source in sources}.union(filters)

    is_whole = not pairing.target.leaf and pairing.target in sources_of
    targets = columns_of([pairing.target])
    rows = [
        Row(
            [name(each) for each in sources_of[target]],
            target.name,
            *field_values(details.get(target, {}), Field.LOGIC),
        )
        for target in dict.fromkeys([pairing.target, *targets])
        if target in sources_of
    ]
    return Preview(
        rows,
        [name(column) for column in filters],
        [] if is_whole else [name(column) for column in columns_of(pairing.sources) if column not in used],
        [] if is_whole else [column.name for column in targets if column not in sources_of],
    )


def project_around(path: str) -> str:
    """A file's flows need the nodes of the other files, even where no lineagec.yaml marks the project."""
    location = find_project([path])
    inside = not os.path.relpath(path).startswith(os.pardir)
    return "." if inside and not location.has_settings and is_source_name(path) else path


def flows_at(compilation: Compilation, path: str, line: int | None) -> list[Expansion]:
    """Return the flows of a file or a folder. With a line, only those that start nearest above it count."""
    sources, within = compilation.project.sources, Path(os.path.relpath(path)).resolve()
    files = {file for file in sources.files if Path(file.shown_as).resolve().is_relative_to(within)}
    chosen = [each for each in compilation.lowered.expansions if sources.file_of(each.flow.origin) in files]
    if line is None:
        return chosen
    starts = [sources.place(each.flow.origin).line for each in chosen]
    nearest = max((start for start in starts if start <= line), default=None)
    return [each for each, start in zip(chosen, starts, strict=True) if start == nearest]


def describe_flow(expansion: Expansion, sources: SourceMap, pattern: re.Pattern[str]) -> Iterator[str]:
    """Yield a paragraph for each target table, with only the columns whose names fit the pattern."""
    place = click.style(printable(str(sources.place(expansion.flow.origin))), fg="blue")
    for pairing in expansion.pairings:
        rows, *lists = preview(pairing)
        rows = [row for row in rows if any(map(pattern.search, [*row.sources, row.target]))]
        shown = Preview(rows, *(list(filter(pattern.search, names)) for names in lists))
        if any(shown):
            title = click.style(printable(_title(expansion, pairing)), bold=True)
            yield "\n".join([place, title, *_body(shown)])
    if unpaired := [table.path for table in expansion.unpaired if pattern.search(table.name)]:
        yield f"{place}\n  unpaired tables: {printable(', '.join(unpaired))}"


def _title(expansion: Expansion, pairing: Pairing) -> str:
    flow = expansion.flow.options
    arrow = "->" if flow.type is EdgeType.DIRECT else f"-{flow.type.lower()}->"
    via = f" via {expansion.job.path}" if expansion.job else ""
    sources = ", ".join(source.path for source in pairing.sources)
    return f"{sources} {arrow} {pairing.target.path}{via} by {strategy_of(flow)}"


def _body(shown: Preview) -> Iterator[str]:
    left = [printable(", ".join(row.sources)) or "(generated)" for row in shown.rows]
    width = min(max(map(len, left), default=0), 40)
    for sources, row in zip(left, shown.rows, strict=True):
        logic = click.style(f"  = {printable(' '.join(row.logic.split()))}", dim=True) if row.logic else ""
        yield f"  {sources:<{width}} -> {printable(row.target)}{logic}"
    for label, names in zip(("filter", "unmatched sources", "unmatched targets"), shown[1:], strict=True):
        if names:
            yield f"  {click.style(label + ':', fg='yellow')} {printable(', '.join(names))}"
