"""What a target cannot represent, counted and reported as `not-exported`."""

from functools import partial
from itertools import repeat

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.wording import counted
from lineagec.formats.manta import MANTA_NAMES
from lineagec.model.details import Field, attributes
from lineagec.model.graph import Edge, Graph
from lineagec.model.origin import Origin
from lineagec.model.template import JOB_ROLES
from lineagec.queries.adjacency import DATA_TYPES, Adjacency
from lineagec.queries.contraction import Jobs, stranded_edges
from lineagec.queries.walk import breadth_first


class NotExported:
    """One warning for each kind of thing left out, on the first place that writes one."""

    def __init__(self, target: str) -> None:
        self._target = target
        self._places: dict[tuple[str, str], list[Origin]] = {}

    def add(self, noun: str, reason: str, origin: Origin) -> None:
        """Count one, as in `add("filter edge", "Alation has no filter lineage", edge.origin)`."""
        self._places.setdefault((noun, reason), []).append(origin)

    def report(self, problems: Problems) -> None:
        for (noun, reason), origins in self._places.items():
            message = f"the target `{self._target}` leaves out {counted(len(origins), noun)}: {reason}"
            faults = partial(
                repeat, f"the target `{self._target}` leaves out one {noun}: {reason}", len(origins)
            )
            problems.add(
                Code.NOT_EXPORTED, min(origins, key=problems.sources.reading_order), message, faults=faults
            )


def count_what_contraction_loses(graph: Graph, left_out: NotExported) -> None:
    adjacency = Adjacency(graph.edges)
    ending = _ending_in_jobs(graph, adjacency)
    for edge in graph.edges:
        if edge.type not in DATA_TYPES:
            left_out.add(
                f"{edge.type.lower()} edge", "it holds only the edges that data moves along", edge.origin
            )
        elif edge in ending:
            left_out.add("edge", "lineage that ends inside a job has no output", edge.origin)
        elif edge.source.role in JOB_ROLES and not adjacency.into(edge.source) and not edge.target.leaf:
            left_out.add(
                "edge", "lineage that starts inside a job and feeds a whole table has no input", edge.origin
            )
        if Field.DESCRIPTION in edge.details:
            left_out.add("edge description", "it keeps only the logic of an edge", edge.origin)
    for details in (*(node.details for node in graph.nodes()), *(edge.details for edge in graph.edges)):
        for name in attributes(details) if details else ():
            if name != MANTA_NAMES[Field.LOGIC]:
                left_out.add("attribute", "it has no place for attributes of your own", details[name].origin)


def _ending_in_jobs(graph: Graph, adjacency: Adjacency) -> set[Edge]:
    """Return the last edge of each route that stays in jobs or, if it only goes round there, its first."""
    jobs = Jobs()
    into_jobs = [edge for edge in adjacency.edges if jobs.of(edge.target)]
    last = {edge for edge in into_jobs if not adjacency.out_of(edge.target)}
    within = Adjacency(edge for edge in into_jobs if jobs.of(edge.source))
    if not within.edges:  # Most projects have no edge that a circle could be made of.
        return last
    ends = (edge.target for edge in last)
    before_ends = set(breadth_first(ends, lambda node: (edge.source for edge in within.into(node))))
    return last | {edge for edge in stranded_edges(graph) if edge.target not in before_ends}
