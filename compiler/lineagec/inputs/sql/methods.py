"""Calls such as `doc.value('/a', 'int')`, where sqlglot takes the columns before the dot for bare names."""

import re

from sqlglot import exp

from lineagec.inputs.sql.dialects import Dialect

_HOLDERS_OF_NAMES = (exp.Column, exp.Table, exp.TableAlias, exp.DataType, exp.ColumnDef)
_TSQL_METHOD = re.compile(
    r"value|query|exist|nodes|ST[A-Z][a-z]\w*|ToString|Get(?:Ancestor|Descendant|Level)|IsDescendantOf"
)
_MOST_PARTS = 4


def restore_columns(tree: exp.Expr) -> None:
    """Inside an expression before the dot. A mere name there may be a schema's, and is left to `receiver`."""
    for call in list(tree.find_all(exp.Dot)):
        if isinstance(call.expression, exp.Func) and not _parts(call.this):
            inside = list(call.this.walk(prune=lambda node: bool(_parts(node))))
            bound = {
                each.name for node in inside if isinstance(node, exp.Lambda) for each in node.expressions
            }
            for node in inside:
                if (parts := _parts(node)) and parts[0].name not in bound and _stands_for_value(node):
                    node.replace(_column(parts))


def receiver(call: exp.Expr, dialect: Dialect) -> exp.Column | None:
    """The name before the dot as a column, in the dialects where it could be one."""
    is_call = isinstance(call, exp.Dot) and isinstance(call.expression, exp.Func)
    parts = _parts(call.this) if is_call and dialect.among("tsql", "duckdb", "oracle") else []
    fewest = 2 if dialect.among("oracle") else 1  # Oracle demands the table's alias.
    return _column(parts) if len(parts) >= fewest else None


def is_built_in(call: exp.Expr, dialect: Dialect) -> bool:
    """Then what it is called on is no schema, but for DuckDB's own."""
    name = call.expression.name
    if dialect.among("tsql"):
        return _TSQL_METHOD.fullmatch(name) is not None
    if dialect.among("oracle"):
        return name.upper() in ("GETSTRINGVAL", "GETCLOBVAL", "GETNUMBERVAL")
    return name.upper() in exp.FUNCTION_BY_NAME and call.this.name.lower() not in ("main", "pg_catalog")


def _parts(node: exp.Expr) -> list[exp.Expr]:
    """Empty unless it is a dotted name."""
    parts: list[exp.Expr] = []
    while isinstance(node, exp.Dot) and isinstance(node.expression, exp.Identifier | exp.Star):
        parts.insert(0, node.expression)
        node = node.this
    return [node, *parts] if isinstance(node, exp.Identifier) else []


def _stands_for_value(name: exp.Expr) -> bool:
    if isinstance(name.parent, exp.Dot):
        return False
    is_label = name.arg_key in ("alias", "using") or (
        name.arg_key == "this" and isinstance(name.parent, exp.PropertyEQ | exp.Window)
    )
    return not is_label and not isinstance(name.parent, _HOLDERS_OF_NAMES)


def _column(parts: list[exp.Expr]) -> exp.Column:
    own = [part.copy() for part in reversed(parts[:_MOST_PARTS])]
    return exp.Column(**dict(zip(("this", "table", "db", "catalog"), own, strict=False)))
