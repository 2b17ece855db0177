"""The Edge Wizard's preview: what one flow joins, and what it leaves over on each side."""

from collections.abc import Callable
from typing import NamedTuple

from lineagec.lowering.flows.expansion import Pairing, columns_of
from lineagec.model.details import Details, Field, field_values
from lineagec.model.graph import Node


class Row(NamedTuple):
    sources: list[str]
    """Empty for a generated column."""
    target: str
    logic: str = ""


class Preview(NamedTuple):
    rows: list[Row]
    filters: list[str]
    unmatched_sources: list[str]
    unmatched_targets: list[str]


def preview(pairing: Pairing) -> Preview:
    def name(column: Node) -> str:
        """As short as it could be written in `columns`."""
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


def narrowed(shown: Preview, fits: Callable[[str], object]) -> Preview:
    """Only the rows and columns with a name that fits."""
    rows = [row for row in shown.rows if any(map(fits, [*row.sources, row.target]))]
    return Preview(rows, *([name for name in names if fits(name)] for names in shown[1:]))
