"""What is lost by a target that writes contracted lineage and has no place for layers or attributes."""

from lineagec.backends.not_exported import NotExported
from lineagec.model.details import Field, attributes
from lineagec.model.graph import Graph
from lineagec.views.adjacency import DATA_TYPES, Adjacency
from lineagec.views.attributes import MANTA_NAMES
from lineagec.views.contraction import JOB_ROLES


def count_what_contraction_loses(graph: Graph, left_out: NotExported) -> None:
    adjacency = Adjacency(graph.edges)
    for edge in graph.edges:
        if edge.type not in DATA_TYPES:
            left_out.add(
                f"{edge.type.lower()} edge", "it holds only the edges that data moves along", edge.span
            )
        elif edge.target.role in JOB_ROLES and not adjacency.out_of(edge.target):
            left_out.add("edge", "lineage that ends inside a job has no output", edge.span)
        elif edge.source.role in JOB_ROLES and not adjacency.into(edge.source) and not edge.target.leaf:
            left_out.add(
                "edge", "lineage that starts inside a job and feeds a whole table has no input", edge.span
            )
        if Field.DESCRIPTION in edge.details:
            left_out.add("edge description", "it keeps only the logic of an edge", edge.span)
    for details in (*(node.details for node in graph.nodes()), *(edge.details for edge in graph.edges)):
        for name in attributes(details) if details else ():
            if name != MANTA_NAMES[Field.LOGIC]:
                left_out.add("attribute", "it has no place for attributes of your own", details[name].span)
