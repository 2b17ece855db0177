"""`missing-attribute`: a table or a column under a path lacks an attribute that it must have."""

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.wording import listing
from lineagec.model.graph import Node
from lineagec.model.template import Role
from lineagec.policies.policy import Policy, attribute, inherited
from lineagec.queries.contraction import JOB_ROLES
from lineagec.syntax.values import texts

_TABLE_ROLES = frozenset({Role.DATASET, Role.JOB, Role.REPORT, Role.ENTITY})


def check_required(policy: Policy) -> None:
    """The columns of one table share a finding."""
    recovery, inherit = policy.lowered.recovery, policy.is_on("inherit")
    subjects = [node for node in _subjects(policy) if not recovery.is_incomplete(node)]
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
            )


def _subjects(policy: Policy) -> list[Node]:
    """A path with nothing of the kind under it must have the attribute itself."""
    is_subject = _is_column if policy.written.get("each") == "column" else _is_table
    found = (list(filter(is_subject, root.walk())) or [root] for root in policy.nodes("under"))
    return list(dict.fromkeys(node for nodes in found for node in nodes))


def _is_column(node: Node) -> bool:
    return node.leaf and node.role not in JOB_ROLES


def _is_table(node: Node) -> bool:
    return node.role in _TABLE_ROLES or node.is_table
