"""An impact for programs and spreadsheets."""

import csv
import io

from lineagec.analysis.impact import Impact, logic_of
from lineagec.diagnostics.wording import inert_json, printable
from lineagec.formats.spreadsheet import cell
from lineagec.queries.lookup import NodePaths
from lineagec.queries.walk import Hop

_EDGE_FIELDS = ("source", "target", "type", "depth", "logic", "file", "line")


def format_json(impact: Impact) -> str:
    paths = NodePaths()
    nodes = [
        {"path": paths[hop.node], "type": hop.node.type, "role": hop.node.role, "depth": hop.depth}
        for hop in impact.hops
        if hop.first
    ]
    edges = [dict(zip(_EDGE_FIELDS, _edge(impact, hop, paths), strict=True)) for hop in impact.hops]
    return inert_json({"nodes": nodes, "edges": edges})


def format_csv(impact: Impact) -> str:
    """One line for each edge."""
    text, paths = io.StringIO(), NodePaths()
    # Every field is quoted: a spreadsheet that splits at `;` would otherwise start a cell inside a name.
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
    writer.writerow(_EDGE_FIELDS)
    for hop in impact.hops:
        values = ("; ".join(each) if isinstance(each, list) else each for each in _edge(impact, hop, paths))
        writer.writerow(cell(printable(str(value))) for value in values)
    return text.getvalue().removesuffix("\n")


def _edge(impact: Impact, hop: Hop, paths: NodePaths) -> tuple[object, ...]:
    edge = hop.edge
    return paths[edge.source], paths[edge.target], edge.type, hop.depth, logic_of(edge), *impact.place(edge)
