"""The changed tables and their neighbours, as a Mermaid flowchart."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from lineagec.analysis.diff.entries import Entries, Kind
from lineagec.analysis.diff.review import Review
from lineagec.analysis.mermaid import MOST_CHARACTERS, MOST_EDGES, Arrow, Box, flowchart
from lineagec.model.graph import Edge, Node
from lineagec.model.template import DIRECT_TYPES, EdgeType
from lineagec.queries.adjacency import DATA_TYPES

_MOST_TABLES = 60
"""More cannot be read at the width of a comment."""
_LONGEST_LABEL = 60
_STYLES = {
    Kind.ADDED.value: "fill:#dafbe1,stroke:#1a7f37,color:#1f2328",
    Kind.REMOVED.value: "fill:#ffebe9,stroke:#cf222e,color:#1f2328",
    Kind.CHANGED.value: "fill:#fff8c5,stroke:#9a6700,color:#1f2328",
}


class Drawing(NamedTuple):
    text: str
    tables_left_out: int
    arrows_left_out: int


class Picture:
    def __init__(self, review: Review, entries: Entries) -> None:
        self._entries = entries
        nodes, edges, _ = review.beyond_renames
        kinds = dict.fromkeys(nodes.added, Kind.ADDED) | dict.fromkeys(nodes.removed, Kind.REMOVED)
        changed = {group.table: kinds.get(group.table, Kind.CHANGED).value for group in entries.groups}
        before, after = (self._between_tables(side.graph.edges) for side in (review.base, review.head))
        edited = self._between_tables([*edges.added, *edges.removed])
        drawn = {
            pair: types
            for pair, types in (before | after).items()
            if pair[0] is not pair[1] and (pair[0] in changed or pair[1] in changed)
            if pair in edited or not types.isdisjoint(DATA_TYPES)
        }
        self._arrows = [
            Arrow(*pair, _news(pair in before, pair in after), dotted=types.isdisjoint(DIRECT_TYPES))
            for pair, types in drawn.items()
        ]
        ends = dict.fromkeys(end for pair in drawn for end in pair)
        self._styles = {table: style for table, style in changed.items() if table.is_table or table in ends}
        self._styles |= {end: "" for end in ends if end not in changed}

    def draw(self, most_tables: int) -> Drawing:
        """Changed tables come first. The text is empty if there is none, or no room."""
        most_tables = min(most_tables, _MOST_TABLES)
        while True:
            shown = dict(islice(self._styles.items(), most_tables))
            arrows = [each for each in self._arrows if each.source in shown and each.target in shown]
            del arrows[MOST_EDGES - 1 :]
            boxes = [(table, Box(self._label(table, style), style)) for table, style in shown.items()]
            used = {name: css for name, css in _STYLES.items() if name in shown.values()}
            text = flowchart(boxes, arrows, used) if boxes else ""
            if len(text.encode()) < MOST_CHARACTERS:
                return Drawing(text, len(self._styles) - len(shown), len(self._arrows) - len(arrows))
            most_tables //= 2

    def _label(self, table: Node, style: str) -> str:
        """A label has a sign, for those who cannot tell the colours apart."""
        name: str = self._entries.names[table]
        sign = {"added": "+ ", "removed": "\N{MINUS SIGN} "}.get(style, "")
        return sign + (name if len(name) <= _LONGEST_LABEL else f"…{name[-_LONGEST_LABEL:]}")

    def _between_tables(self, edges: Iterable[Edge]) -> dict[tuple[Node, Node], set[EdgeType]]:
        found: dict[tuple[Node, Node], set[EdgeType]] = {}
        for source, target, kind in dict.fromkeys((e.source.table, e.target.table, e.type) for e in edges):
            pair = self._entries.table_of(source), self._entries.table_of(target)
            found.setdefault(pair, set()).add(kind)
        return found


def _news(in_base: bool, in_head: bool) -> str:
    return "" if in_base and in_head else "added" if in_head else "removed"
