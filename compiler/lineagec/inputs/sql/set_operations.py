"""UNION, INTERSECT and EXCEPT."""

from dataclasses import replace

from sqlglot import exp

from lineagec.inputs.sql.reporting import Reporter, UnreadableError
from lineagec.inputs.sql.scope import DECLARE_IT
from lineagec.inputs.sql.values import LOST, Column, Relation, Unlisted, distinct, either


def combined(left: Relation, right: Relation, operation: exp.Expr, reporter: Reporter) -> Relation:
    filters = distinct(left.filters, right.filters)
    if operation.args.get("distinct") or not isinstance(operation, exp.Union):
        filters = distinct(filters, left.influences, right.influences)  # Whole rows are compared.
    both = Relation(filters=filters, tables=distinct(left.tables, right.tables))
    if unlisted := [*left.unlisted, *right.unlisted]:
        message = (
            f"the columns of `{unlisted[0].owner}` are not known, so they cannot be lined up with others"
        )
        reporter.unresolved(message, operation.expression, DECLARE_IT)
        columns = [column._replace(value=either([column.value, LOST])) for column in left.columns]
        unknown = [Unlisted(unlisted[0].owner, lambda _: LOST, both.tables)] if left.unlisted else []
        return replace(both, columns=columns, unlisted=unknown)
    if operation.args.get("by_name"):
        return replace(both, columns=_by_name(left, right))
    if len(left.columns) != len(right.columns):
        counts = f"{len(left.columns)} and {len(right.columns)}"
        raise UnreadableError(f"the sides of its {operation.key.upper()} have {counts} columns")
    if isinstance(operation, exp.Except):
        return replace(both, columns=left.columns)
    pairs = zip(left.columns, right.columns, strict=True)
    return replace(
        both, columns=[one._replace(value=either([one.value, other.value])) for one, other in pairs]
    )


def _by_name(left: Relation, right: Relation) -> list[Column]:
    both = Relation([*left.columns, *right.columns])
    names = {column.name.key: column.name for column in both.columns if column.name}
    groups = map(both.named, names.values())
    return [group[0]._replace(value=either([each.value for each in group])) for group in groups]
