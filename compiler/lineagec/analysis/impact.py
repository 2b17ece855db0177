"""What lies downstream or upstream of a node."""

from collections.abc import Sequence
from typing import NamedTuple

from lineagec.diagnostics.sources import SourceMap
from lineagec.formats.manta import MANTA_NAMES, manta_attributes
from lineagec.model.details import Details, Field
from lineagec.model.graph import Edge, Node
from lineagec.model.template import DIRECT_TYPES
from lineagec.pipeline import Compilation
from lineagec.queries.adjacency import DATA_TYPES, Adjacency
from lineagec.queries.walk import Hop, walk


class Impact(NamedTuple):
    """The answer of `lineagec impact`, before it is given a format."""

    start: Node
    upstream: bool
    hops: Sequence[Hop]
    """Each edge once, the nearest first."""
    cut_short: bool
    """There is more beyond the depth that was asked for."""
    sources: SourceMap


def trace(
    compilation: Compilation, start: Node, *, upstream: bool, depth: int | None, filters: bool
) -> Impact:
    """Follow the edges from a node and from everything under it."""
    adjacency = Adjacency(compilation.graph.edges, DATA_TYPES if filters else DIRECT_TYPES)
    hops, cut_short = [], False
    for hop in walk(start.walk(), adjacency, upstream=upstream):
        if cut_short := depth is not None and hop.depth > depth:
            break
        hops.append(hop)
    return Impact(start, upstream, hops, cut_short, compilation.project.sources)


def logic_of(edge: Edge) -> list[str]:
    """With `via`, a flow's logic is on the job's leaf. A filter has no part in that."""
    on_target = logic_in(edge.target.details) if edge.type in DIRECT_TYPES else ()
    return list(dict.fromkeys((*logic_in(edge.details), *on_target)))


def logic_in(details: Details) -> tuple[str, ...]:
    return manta_attributes(details).get(MANTA_NAMES[Field.LOGIC], ()) if details else ()
