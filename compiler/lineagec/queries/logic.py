"""The logic of a hop. A job's leaf pools what all its flows say, and this gives each edge its own part."""

from lineagec.formats.manta import MANTA_NAMES
from lineagec.model.details import NO_DETAILS, Details, Field, field_values
from lineagec.model.graph import Edge, Graph, Node
from lineagec.model.template import DIRECT_TYPES


class Logic:
    """The logic of a graph, sorted by the edge or the flow that it belongs to."""

    def __init__(self, graph: Graph) -> None:
        self._shares = graph.via_details
        self._generating = _generating(graph)
        of_flows = {node: set(texts) for node, texts in self._generating.items()}
        for edge, details in graph.via_details.items():
            of_flows.setdefault(edge.target, set()).update(logic_in(details))
        self._declared = {
            node: tuple(text for text in logic_in(node.details) if text not in texts)
            for node, texts in of_flows.items()
        }

    def of_hop(self, edge: Edge) -> tuple[str, ...]:
        """Return what the edge's own flows say, then what its target declares, unless it is a filter."""
        if not edge.details and not edge.target.details:
            return ()
        declared = self.declared(edge.target) if edge.type in DIRECT_TYPES else ()
        shared = logic_in(self._shares.get(edge, NO_DETAILS))
        return tuple(dict.fromkeys((*logic_in(edge.details), *shared, *declared)))

    def of_node(self, node: Node) -> tuple[str, ...]:
        """Return what computes the node from no column, then what it declares."""
        return (*self.generating(node), *self.declared(node))

    def declared(self, node: Node) -> tuple[str, ...]:
        """Return the node's logic that comes from no flow, and so holds for all that feeds it."""
        return self._declared[node] if node in self._declared else logic_in(node.details)

    def generating(self, node: Node) -> tuple[str, ...]:
        """Return the logic of the flows that compute the node from no column."""
        return self._generating.get(node, ())


def _generating(graph: Graph) -> dict[Node, tuple[str, ...]]:
    """A generation names its column, but with `via` it is the job's leaf that holds the logic."""
    edges = graph.edges if any(each.flow.job for each in graph.generations) else ()
    leaves = {(edge.source.table, edge.target): edge.source for edge in edges if edge.source.generated}
    found: dict[Node, tuple[str, ...]] = {}
    for column, flow, _, details in graph.generations:
        if node := leaves.get((flow.job, column)) if flow.job else column:
            found[node] = tuple(dict.fromkeys(found.get(node, ()) + logic_in(details)))
    return found


def with_logic_restored(details: Details) -> Details:
    """Undo how an import spells several formulas: `logic` takes one text, so it writes Manta's attribute."""
    name = MANTA_NAMES[Field.LOGIC]
    if name not in details or len(details[name].values) == 1 or Field.LOGIC in details:
        return details
    return {Field.LOGIC if key == name else key: fact for key, fact in details.items()}


def logic_in(details: Details) -> tuple[str, ...]:
    """Return the logic, including what an import kept as Manta's attribute because it has several values."""
    as_attribute = details.get(MANTA_NAMES[Field.LOGIC])
    return field_values(details, Field.LOGIC) + (as_attribute.values if as_attribute else ())
