"""What lies downstream or upstream of a node, as a tree of text, as JSON or CSV, or as a diagram."""

from bisect import bisect_right
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from click import style

from lineagec.analysis import mermaid
from lineagec.analysis.outline import outline
from lineagec.diagnostics.sources import SourceMap
from lineagec.diagnostics.wording import counted, inert_json, printable
from lineagec.formats.spreadsheet import csv_for_printing
from lineagec.model.graph import Edge, Node
from lineagec.model.template import DIRECT_TYPES, FILTER_TYPES, Role
from lineagec.pipeline import Compilation
from lineagec.queries.adjacency import DATA_TYPES, Adjacency
from lineagec.queries.logic import Logic
from lineagec.queries.lookup import NodePaths
from lineagec.queries.select import EVERYTHING, Selection
from lineagec.queries.walk import Hop, walk

_MOST_LEVELS = 25
"""A deeper branch goes on as a tree of its own, or the indentation alone would grow without bound."""
_EDGE_FIELDS = ("source", "target", "type", "depth", "logic", "file", "line")
_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


class Impact(NamedTuple):
    """The answer of `lineagec impact`, before it is given a format."""

    subject: str
    """What was asked about, in words."""
    starts: Sequence[Node]
    goal: Selection
    """Only the routes that reach one of these nodes are kept."""
    upstream: bool
    hops: Sequence[Hop]
    """Each edge once, the nearest first."""
    cut_short: bool
    """There is more beyond the depth that was asked for."""
    sources: SourceMap
    logic: Logic


def trace(
    compilation: Compilation,
    start: Node | None,
    where: Selection = EVERYTHING,
    *,
    upstream: bool,
    depth: int | None,
    filters: bool,
) -> Impact:
    """Follow the edges from everything at or under `start` to the selected nodes, or else from those."""
    if start is None:
        subject, starts, goal = str(where), list(where.columns(compilation.graph.nodes())), EVERYTHING
    else:
        subject, starts, goal = start.path, list(start.walk()), where
    adjacency = Adjacency(compilation.graph.edges, DATA_TYPES if filters else DIRECT_TYPES)
    hops, cut_short = [], False
    for hop in walk(starts, adjacency, upstream=upstream):
        if cut_short := depth is not None and hop.depth > depth:
            break
        hops.append(hop)
    if goal.conditions:
        reached = goal.columns(node for hop in hops if hop.first for node in hop.node.walk())
        back = walk(reached, Adjacency(hop.edge for hop in hops), upstream=not upstream)
        on_route = {hop.edge for hop in back}
        hops = [hop for hop in hops if hop.edge in on_route]
    return Impact(
        subject,
        starts,
        goal,
        upstream,
        hops,
        cut_short,
        compilation.project.sources,
        Logic(compilation.graph),
    )


def format_tree(impact: Impact) -> str:
    """Draw a tree for each column of the start that has any hop."""
    onward: dict[Node, list[Hop]] = {}
    for hop in impact.hops:
        onward.setdefault(hop.start, []).append(hop)
    roots: list[Node | Hop] = [node for node in impact.starts if node in onward]

    def children(item: Node | Hop) -> Sequence[Hop]:
        if isinstance(item, Node):
            return onward[item]
        if item.first and item.depth % _MOST_LEVELS:
            return onward.get(item.node, ())
        if item.first and item.node in onward:
            roots.append(item.node)
        return ()

    def label(item: Node | Hop) -> str:
        if isinstance(item, Node):
            return style(printable(item.path), bold=True)
        return "  ".join(_parts(impact, item, goes_on=item.node in onward))

    lines = [line for root in roots for line in outline(root, label, children)]
    return "\n".join([*lines, _summary(impact)])


def _parts(impact: Impact, hop: Hop, *, goes_on: bool) -> Iterator[str]:
    edge, node = hop.edge, hop.node
    yield printable(node.path)
    if edge.type in FILTER_TYPES:
        yield style("(filter)", fg="yellow")
    if edge.external:
        yield style("(external)", fg="magenta")
    if (near := edge.target if impact.upstream else edge.source) is not hop.start:
        yield printable(f"(by way of {near.path})")
    if logic := impact.logic.of_hop(edge):
        yield style(printable(f"= {'; '.join(logic)}"), fg="cyan")
    if impact.upstream and node.generated:
        generating = impact.logic.of_node(node)
        yield style(printable(f"(generated: {'; '.join(generating) or 'no logic given'})"), fg="cyan")
    yield style(printable(str(impact.sources.place(edge.origin))), dim=True)
    if goes_on and not hop.first:
        yield "(followed elsewhere)"
    elif goes_on and not hop.depth % _MOST_LEVELS:
        yield "(continued below)"


def _summary(impact: Impact) -> str:
    direction = "upstream" if impact.upstream else "downstream"
    nodes = [hop.node for hop in impact.hops if hop.first]
    more = " There is more beyond this depth." if impact.cut_short else ""
    if not nodes:
        which = f"with {impact.goal} " if impact.goal.conditions else ""
        return printable(
            f"Nothing {'else ' if impact.hops else ''}{which}is {direction} of {impact.subject}.{more}"
        )
    reports = sum(table.role is Role.REPORT for table in {node.table for node in nodes})
    among = f", reaching {counted(reports, 'report')}" if reports else ""
    routes = f" on the way to {impact.goal}" if impact.goal.conditions else ""
    return printable(f"{counted(len(nodes), 'node')} {direction}{routes}{among}.{more}")


def format_json(impact: Impact) -> str:
    paths = NodePaths()
    nodes = [
        {"path": paths[hop.node], "type": hop.node.type, "role": hop.node.role, "depth": hop.depth}
        for hop in impact.hops
        if hop.first
    ]
    edges = [
        dict(zip(_EDGE_FIELDS, _edge(impact, hop, paths), strict=True)) | _marks(hop.edge)
        for hop in impact.hops
    ]
    return inert_json({"nodes": nodes, "edges": edges})


def _marks(edge: Edge) -> dict[str, bool]:
    return {"external": True} if edge.external else {}


def format_csv(impact: Impact) -> str:
    """Write one line for each edge."""
    return csv_for_printing(_csv_rows(impact))


def _csv_rows(impact: Impact) -> Iterator[list[object]]:
    paths, has_external = NodePaths(), any(hop.edge.external for hop in impact.hops)
    yield [*_EDGE_FIELDS, *["external"] * has_external]
    for hop in impact.hops:
        values = ("; ".join(each) if isinstance(each, list) else each for each in _edge(impact, hop, paths))
        yield [*values, *[str(hop.edge.external).lower()] * has_external]


def _edge(impact: Impact, hop: Hop, paths: NodePaths) -> tuple[object, ...]:
    edge = hop.edge
    return (
        paths[edge.source],
        paths[edge.target],
        edge.type,
        hop.depth,
        list(impact.logic.of_hop(edge)),
        *impact.sources.place(edge.origin),
    )


def format_mermaid(impact: Impact) -> str:
    """Draw as many of the nearest edges as Mermaid allows."""
    edges = [hop.edge for hop in impact.hops]

    def drawn(count: int) -> str:
        return _flowchart(impact, edges[:count], left_out=len(edges) - count)

    counts = range(1, min(len(edges), mermaid.MOST_EDGES) + 1)
    return drawn(bisect_right(counts, mermaid.MOST_CHARACTERS - 1, key=lambda count: _length(drawn(count))))


def _length(text: str) -> int:
    """Count the characters as JavaScript does."""
    return len(text.encode("utf-16-le")) // 2


def _flowchart(impact: Impact, edges: Sequence[Edge], left_out: int) -> str:
    starts = set(impact.starts)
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
    edges, starts = [hop.edge for hop in impact.hops], set(impact.starts)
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
    ends = dict.fromkeys(end for edge in edges for end in (edge.source, edge.target))
    return list(ends or impact.starts[:1])


def _captions(impact: Impact, edge: Edge) -> list[str]:
    return [*_marks(edge), *impact.logic.of_hop(edge), str(impact.sources.place(edge.origin))]
