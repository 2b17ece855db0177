"""`missing-propagation`: an attribute that must follow the data, and does not."""

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Nearest, Note
from lineagec.diagnostics.wording import listing
from lineagec.model.details import attributes
from lineagec.model.graph import Node
from lineagec.model.template import DIRECT_TYPES
from lineagec.policies.masking import MASKS, Masking
from lineagec.policies.policy import Policy, attribute, inherited
from lineagec.policies.routes import Routes
from lineagec.queries.adjacency import Adjacency
from lineagec.queries.contraction import JOB_ROLES
from lineagec.queries.walk import walk
from lineagec.syntax.values import texts

_DENIALS = frozenset({"false", "no", "off", "0", ""})


def check_propagation(policy: Policy) -> None:
    graph, recovery, name = policy.lowered.graph, policy.lowered.recovery, policy.written["attribute"]
    if recovery.may_be_declared(name) or recovery.may_be_declared(MASKS):
        return
    if not any(attribute(node.details, name) for node in graph.nodes()):
        _report_idle(policy, name)
        return
    marked = _marked(policy, name)
    if not marked and (values := texts(policy.written.get("values"))):
        message = f"no node has {listing(values, 'or')} as its `{name}`, so this policy checks nothing"
        policy.problems.add(Code.INVALID_VALUE, policy.written.value_origin("values"), message)
    # A table is answered for once any of its columns is marked: the walk starts again from those.
    answered = {holder for node in marked for holder in node.ancestry()}
    masking, routes = Masking(policy.lowered, name), Routes()
    for hop in walk(
        marked,
        Adjacency(graph.edges, DIRECT_TYPES),
        follows=lambda edge: edge.target not in answered and not masking.masks(edge),
    ):
        routes.record(hop)
        node = hop.node
        if hop.first and node.role not in JOB_ROLES and not recovery.is_incomplete(node):
            message = (
                f"`{node.path}` is not marked `{name}`, but is fed by `{routes.start(hop).path}`, which is"
            )
            hint = (
                f"mark it too, or give the flow that masks it the attribute `{MASKS}: {name}`; "
                f"the route is {routes.ending_in(hop)}"
            )
            note = Note(hop.edge.origin, "it is fed here") if hop.edge.origin != node.origin else None
            policy.problems.add(
                Code.MISSING_PROPAGATION, node.origin, policy.with_reason(message), hint=hint, note=note
            )


def _marked(policy: Policy, name: str) -> list[Node]:
    """Nodes without children only, since a column may deny what its table says."""
    wanted = {value.casefold() for value in texts(policy.written.get("values"))}

    def is_marked(node: Node) -> bool:
        fact = inherited(node, name)
        values = {value.casefold() for value in fact.values} if fact else set()
        return bool(values & wanted if wanted else values - _DENIALS)

    return [node for node in policy.lowered.graph.nodes() if not node.children and is_marked(node)]


def _report_idle(policy: Policy, name: str) -> None:
    graph = policy.lowered.graph
    hint = Nearest(
        name,
        lambda: sorted({key for node in graph.nodes() for key in attributes(node.details)}),
        "put it on the columns where the data starts",
    )
    message = f"no node has the attribute `{name}`, so this policy checks nothing"
    policy.problems.add(Code.INVALID_VALUE, policy.written.value_origin("attribute"), message, hint=hint)
