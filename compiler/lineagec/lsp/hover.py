"""What is shown for a node or a flow under the pointer."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from lineagec.analysis.preview import preview
from lineagec.diagnostics.wording import counted, printable
from lineagec.lowering.flows.expansion import Expansion
from lineagec.model.details import Field, attributes, field_values
from lineagec.model.graph import Edge, Node
from lineagec.model.template import EdgeType
from lineagec.queries.adjacency import Adjacency
from lineagec.queries.logic import Logic

MOST_LINES = 40


def describe_node(adjacency: Adjacency, logic: Logic, node: Node) -> Iterator[str]:
    facts = [node.type, *field_values(node.details, Field.DATATYPE), *["external"] * node.external]
    yield f"{node.path}  [{', '.join(facts)}]"
    for text in field_values(node.details, Field.DESCRIPTION):
        yield from text.splitlines()
    yield from (f"{name}: {', '.join(values)}" for name, values in attributes(node.details).items())
    if node.children:
        names = ", ".join(child.name for child in islice(node.children.values(), MOST_LINES))
        yield f"holds: {names}, ..." if len(node.children) > MOST_LINES else f"holds: {names}"
    yield from _sources(adjacency, logic, node)


def describe_flow(expansion: Expansion) -> Iterator[str]:
    for pairing in expansion.pairings:
        shown = preview(pairing)
        yield f"{', '.join(source.path for source in pairing.sources)} -> {pairing.target.path}"
        for sources, target, logic in shown.rows:
            yield f"  {target}" + f" <- {', '.join(sources)}" * bool(sources) + f" = {logic}" * bool(logic)
        lists = {
            "filter": shown.filters,
            "not read": shown.unmatched_sources,
            "not fed": shown.unmatched_targets,
        }
        yield from (f"  {label}: {', '.join(names)}" for label, names in lists.items() if names)


def as_text(lines: Iterable[str]) -> str:
    every = list(lines)
    rest = [f"... and {counted(len(every) - MOST_LINES, 'more line')}"] if len(every) > MOST_LINES else []
    return "\n".join(map(printable, [*every[:MOST_LINES], *rest]))


def as_markdown(text: str) -> str:
    """Put the text in a fence that no name or description can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def _sources(adjacency: Adjacency, logic: Logic, node: Node) -> Iterator[str]:
    """A job's leaf stands between a column and its sources, so those are shown behind it."""
    yield from (f"= {text}" for text in logic.of_node(node))
    for edge in adjacency.into(node):
        yield _arrow(edge, logic)
        if (leaf := edge.source).table in leaf.resource.jobs:
            yield from (f"   = {text}" for text in logic.of_node(leaf))
            yield from (f"   {_arrow(behind, logic)}" for behind in adjacency.into(leaf))


def _arrow(edge: Edge, logic: Logic) -> str:
    """What the target declares has a line of its own, and is not repeated."""
    kind = "" if edge.type is EdgeType.DIRECT else f" ({edge.type.lower()})"
    own = (text for text in logic.of_hop(edge) if text not in logic.declared(edge.target))
    return f"<- {edge.source.path}{kind}" + "".join(f" = {text}" for text in own)
