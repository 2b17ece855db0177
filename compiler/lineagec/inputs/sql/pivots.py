"""PIVOT and UNPIVOT."""

from dataclasses import replace

from sqlglot import exp

from lineagec.inputs.sql.expressions import Evaluator
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.scope import Scope
from lineagec.inputs.sql.values import Column, Relation, computed, distinct, either


def pivoted(relation: Relation, pivot: exp.Expr, evaluator: Evaluator) -> Relation:
    fields = pivot.args.get("fields") or []
    if relation.unlisted or len(fields) != 1 or not isinstance(fields[0], exp.In):
        raise UnreadableError("the columns of its pivot cannot be worked out")
    turn = _unpivot if pivot.args.get("unpivot") else _pivot
    used, made = turn(pivot, fields[0], Scope(row=relation), evaluator)
    keys = {evaluator.name(column).key for each in used for column in each.find_all(exp.Column)}
    kept = Relation([each for each in relation.columns if not each.name or each.name.key not in keys])
    # A pivot groups by the columns that it keeps, and an unpivot drops the rows where a value is NULL.
    deciding = (Relation(made) if turn is _unpivot else kept).influences
    columns = [*kept.columns, *made]
    if alias := pivot.args.get("alias"):
        names = [evaluator.name(each) for each in alias.columns]
        columns[: len(names)] = [each._replace(name=name) for each, name in zip(columns, names, strict=False)]
    return replace(relation, columns=columns, filters=distinct(relation.filters, deciding))


def _pivot(
    pivot: exp.Expr, field: exp.In, scope: Scope, evaluator: Evaluator
) -> tuple[list[exp.Expr], list[Column]]:
    names, aggregates = pivot.args.get("columns") or [], pivot.expressions
    if not aggregates or not names or field.find(exp.PivotAny, exp.Query):
        raise UnreadableError("the columns of its pivot depend on the data")
    chooser = evaluator.influences(field.this, scope)
    values = [evaluator.value(each, scope).filtered(chooser) for each in aggregates]
    made = [Column(evaluator.name(name), values[index % len(values)]) for index, name in enumerate(names)]
    return [field.this, *aggregates], made


def _unpivot(
    pivot: exp.Expr, field: exp.In, scope: Scope, evaluator: Evaluator
) -> tuple[list[exp.Expr], list[Column]]:
    if len(pivot.expressions) != 1 or pivot.find(exp.Tuple):
        raise UnreadableError("it unpivots into several columns at once")
    label = Column(evaluator.name(field.this), computed([], "the name of the unpivoted column"))
    value = either([evaluator.value(each, scope) for each in field.expressions])
    made = [label, Column(evaluator.name(pivot.expressions[0]), value)]
    if evaluator.dialect.among("tsql", "bigquery"):
        made.reverse()
    return field.expressions, made
