"""The policies `forbid`, `require` and `propagate`, and the function that runs every kind."""

from collections.abc import Callable

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Nearest, Note, Problems, each_of
from lineagec.diagnostics.wording import listing
from lineagec.lowering.lower import Lowered
from lineagec.model.details import Details, attributes, overridden
from lineagec.model.graph import Edge, Node
from lineagec.model.origin import Origin
from lineagec.model.template import DIRECT_TYPES, JOB_ROLES, Role
from lineagec.policies.approvals import Approvals
from lineagec.policies.forbid import ForbiddenFlows
from lineagec.policies.policy import Policy, Routes
from lineagec.project.load import Project
from lineagec.queries.adjacency import Adjacency
from lineagec.queries.select import AttributeIndex, Condition, Selection, attribute, inherited
from lineagec.queries.walk import walk
from lineagec.syntax.values import texts

_TABLE_ROLES = frozenset({Role.DATASET, Role.JOB, Role.REPORT, Role.ENTITY})
_MASKS = "Masks"


def check_policies(lowered: Lowered, project: Project, problems: Problems, approvals: Approvals) -> None:
    if not lowered.graph.resources:  # Lowering gave up, and has said why.
        return
    index = AttributeIndex(lowered.graph)
    checks: dict[str, Callable[[Policy], None]] = {
        "propagate": _check_propagation,
        "forbid": ForbiddenFlows(lowered.graph, index).check,
        "require": _check_required,
        "approve": approvals.check,
    }
    member = project.connection if project.location.folder else None
    for kind, policies in project.settings.section("policies").items():
        for written in policies or ():
            checks[kind](Policy(written, lowered, problems, index, member))


def _check_required(policy: Policy) -> None:
    """Report each table or column that lacks an attribute. The columns of one table share a finding."""
    recovery, inherit = policy.lowered.recovery, policy.is_on("inherit")
    subjects = [node for node in policy.own(_subjects(policy)) if not recovery.is_incomplete(node)]
    for name in texts(policy.written["attribute"]):
        if recovery.may_be_declared(name):
            continue
        lacking: dict[Node, list[Node]] = {}
        for node in subjects:
            fact = inherited(node, name) if inherit else attribute(node.details, name)
            if fact is None or not any(map(str.strip, fact.values)):
                lacking.setdefault(node.table, []).append(node)
        hint = f"add `{name}` to the `attributes` of each" + (", or of a node above" if inherit else "")
        for table, nodes in lacking.items():
            columns = listing([node.name for node in nodes if node.leaf], most=20)
            message = f"the attribute `{name}` is missing from {columns and f'{columns} in '}`{table.path}`"
            policy.problems.add(
                Code.MISSING_ATTRIBUTE,
                table.origin,
                policy.with_reason(message),
                hint=hint,
                note=policy.note,
                focus=table.name,
                faults=each_of((node.path for node in nodes), f"the attribute `{name}` is missing from "),
            )


def _subjects(policy: Policy) -> list[Node]:
    """A path with nothing of the kind under it must have the attribute itself."""
    each, roots = policy.written.get("each"), policy.scope("under")
    is_subject = _is_column if each == "column" else _is_table
    if not policy.where.conditions:
        found = (list(filter(is_subject, root.walk())) or [root] for root in roots)
        return list(dict.fromkeys(node for nodes in found for node in nodes))
    selected = dict.fromkeys(policy.selected(roots))
    subjects = list(filter(is_subject, selected))
    if each is None:  # A column that is selected without its table is what was meant.
        subjects += [node for node in selected if _is_column(node) and node.table not in selected]
    if roots and not subjects:
        policy.report_empty_selection(each or "table or column")
    return subjects


def _is_column(node: Node) -> bool:
    return node.leaf and node.role not in JOB_ROLES


def _is_table(node: Node) -> bool:
    return node.role in _TABLE_ROLES or node.is_table


def _check_propagation(policy: Policy) -> None:
    """Report where marked data arrives unmarked, unless a flow on the way says `Masks: PII`."""
    graph, recovery, name = policy.lowered.graph, policy.lowered.recovery, policy.written["attribute"]
    if recovery.may_be_declared(name) or recovery.may_be_declared(_MASKS):
        return
    if not any(attribute(node.details, name) for node in graph.nodes()):
        _report_idle(policy, name)
        return
    values = texts(policy.written.get("values"))
    marked = list(Selection([Condition(name, values)]).columns(graph.nodes()))
    if not marked and values:
        message = f"no node has {listing(values, 'or')} as its `{name}`, so this policy checks nothing"
        policy.problems.add(Code.INVALID_VALUE, policy.written.value_origin("values"), message)
    # A table is answered for once any of its columns is marked: the walk starts again from those.
    answered = {holder for node in marked for holder in node.ancestry()}
    masking, routes = _Masking(policy.lowered, name), Routes()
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
                f"mark it too, or give the flow that masks it the attribute `{_MASKS}: {name}`; "
                f"the route is {routes.ending_in(hop)}"
            )
            note = Note(hop.edge.origin, "it is fed here") if hop.edge.origin != node.origin else None
            policy.problems.add(
                Code.MISSING_PROPAGATION,
                node.origin,
                policy.with_reason(message),
                hint=hint,
                note=note,
                faults=each_of([node.path], f"the mark `{name}` is missing from "),
            )


def _report_idle(policy: Policy, name: str) -> None:
    graph = policy.lowered.graph
    hint = Nearest(
        name,
        lambda: sorted({key for node in graph.nodes() for key in attributes(node.details)}),
        "put it on the columns where the data starts",
    )
    message = f"no node has the attribute `{name}`, so this policy checks nothing"
    policy.problems.add(Code.INVALID_VALUE, policy.written.value_origin("attribute"), message, hint=hint)


class _Masking:
    """Flows that share an edge or a job's leaf pool their attributes there, yet each must mask for itself."""

    def __init__(self, lowered: Lowered, name: str) -> None:
        self._graph = lowered.graph
        self._name = name.casefold()
        self._unmasked: set[Origin] = set()
        """The flows, and their `columns` entries, that do not mask it."""
        self._claims: set[Origin] = set()
        """Where flows say what they mask."""
        for flow, pairings, _, _ in lowered.expansions:
            shared = flow.options.details
            self._note(flow.origin, shared)
            for pairing in pairings:
                for feed in pairing.feeds:
                    self._note(feed.origin, overridden(shared, feed.details))

    def masks(self, edge: Edge) -> bool:
        on_job = self._says_so(edge.target.details) and edge.target.role in JOB_ROLES
        if on_job and (fact := attribute(edge.target.details, _MASKS)) and fact.origin not in self._claims:
            return True  # The job's own declaration says it, of all that comes in.
        claimed = on_job or self._says_so(edge.details)
        return claimed and self._unmasked.isdisjoint(self._graph.places(edge))

    def _note(self, origin: Origin, details: Details) -> None:
        if fact := attribute(details, _MASKS):
            self._claims.add(fact.origin)
        if not self._says_so(details):
            self._unmasked.add(origin)

    def _says_so(self, details: Details) -> bool:
        fact = attribute(details, _MASKS) if details else None
        return fact is not None and self._name in map(str.casefold, fact.values)
