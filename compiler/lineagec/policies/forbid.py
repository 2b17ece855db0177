"""`forbidden-flow`: data from one path reaches another."""

from lineagec.diagnostics.codes import Code
from lineagec.model.template import DIRECT_TYPES
from lineagec.policies.policy import Policy, Routes
from lineagec.queries.adjacency import DATA_TYPES, Adjacency
from lineagec.queries.walk import walk


def check_forbidden(policy: Policy) -> None:
    """Report each line that carries the data in. Where it goes from there is the same mistake."""
    starts = [node for root in policy.nodes("from") for node in root.walk()]
    closed = policy.nodes("to")
    inside = {node: root for root in closed for node in root.walk()}
    # An edge into a whole table may reach any column of it.
    entrances = {holder: root for root in closed for holder in root.ancestry()} | inside
    dead_ends = inside.keys() - starts
    adjacency = Adjacency(policy.lowered.graph.edges, DATA_TYPES if policy.is_on("filters") else DIRECT_TYPES)
    routes, reported = Routes(), set()
    for hop in walk(starts, adjacency, follows=lambda edge: edge.source not in dead_ends):
        routes.record(hop)
        if hop.node in entrances and hop.edge.origin not in reported:
            reported.add(hop.edge.origin)
            message = f"`{routes.start(hop).path}` may not reach `{entrances[hop.node].path}`"
            policy.problems.add(
                Code.FORBIDDEN_FLOW,
                hop.edge.origin,
                policy.with_reason(message),
                hint=f"the route is {routes.ending_in(hop)}",
                note=policy.note,
            )
