"""An impact as a diagram. Arrows point the way that the data moves, and a filter's is dotted."""

from bisect import bisect_right
from collections.abc import Hashable, Sequence

from lineagec.analysis import mermaid
from lineagec.analysis.impact import Impact, logic_of
from lineagec.diagnostics.wording import counted, printable
from lineagec.model.graph import Edge, Node
from lineagec.model.template import FILTER_TYPES

_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


def format_mermaid(impact: Impact) -> str:
    """As many of the nearest edges as Mermaid will draw."""
    edges = [hop.edge for hop in impact.hops]

    def drawn(count: int) -> str:
        return _flowchart(impact, edges[:count], left_out=len(edges) - count)

    counts = range(1, min(len(edges), mermaid.MOST_EDGES) + 1)
    return drawn(bisect_right(counts, mermaid.MOST_CHARACTERS - 1, key=lambda count: _length(drawn(count))))


def _length(text: str) -> int:
    """As JavaScript counts."""
    return len(text.encode("utf-16-le")) // 2


def _flowchart(impact: Impact, edges: Sequence[Edge], left_out: int) -> str:
    starts = set(impact.start.walk())
    boxes: list[tuple[Hashable, mermaid.Box]] = [
        (node, mermaid.Box(node.path, "start" if node in starts else "")) for node in _nodes(impact, edges)
    ]
    if left_out:
        boxes.append(
            (None, mermaid.Box(f"{counted(left_out, 'more edge')} left out. The dot format has all."))
        )
    arrows = (
        mermaid.Arrow(edge.source, edge.target, ", ".join(_captions(impact, edge)), edge.type in FILTER_TYPES)
        for edge in edges
    )
    return mermaid.flowchart(boxes, arrows, {"start": "stroke-width:3px"})


def format_dot(impact: Impact) -> str:
    """Columns are grouped by table."""
    edges, starts = [hop.edge for hop in impact.hops], set(impact.start.walk())
    ids = {node: f"n{number}" for number, node in enumerate(_nodes(impact, edges))}
    tables: dict[Node, list[Node]] = {}
    for node in ids:
        tables.setdefault(node.table, []).append(node)
    lines = ["rankdir=LR", "node [shape=box]", "edge [fontsize=10]"]
    for number, (table, nodes) in enumerate(tables.items()):
        lines += [f"subgraph cluster_{number} {{", f"  label={_quoted(table.path)}"]
        lines += [
            f"  {ids[node]} [label={_quoted(node.name)}{', style=bold' if node in starts else ''}]"
            for node in nodes
        ]
        lines.append("}")
    for edge in edges:
        style = ", style=dotted" if edge.type in FILTER_TYPES else ""
        lines.append(
            f"{ids[edge.source]} -> {ids[edge.target]} [label={_quoted(*_captions(impact, edge))}{style}]"
        )
    return "\n  ".join(["digraph impact {", *lines]) + "\n}"


def _quoted(*lines: str) -> str:
    return '"' + r"\n".join(printable(line).translate(_DOT_ESCAPES) for line in lines) + '"'


def _nodes(impact: Impact, edges: Sequence[Edge]) -> list[Node]:
    return list(dict.fromkeys(end for edge in edges for end in (edge.source, edge.target))) or [impact.start]


def _captions(impact: Impact, edge: Edge) -> list[str]:
    return [*logic_of(edge), "{}:{}".format(*impact.place(edge))]
