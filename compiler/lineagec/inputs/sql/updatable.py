"""Writes that name a view, or in T-SQL a CTE or a subquery, and change the table under it."""

from sqlglot import exp

from lineagec.inputs.sql.catalogue import Table
from lineagec.inputs.sql.reporting import Reporter, UnreadableError


def report_if_view(target: Table, reporter: Reporter) -> None:
    if target.is_plain_view:
        message = f"`{target.node.name}` is a view, and this is not followed into the table under it"
        reporter.unresolved(message, hint="write to the table itself, or state that lineage in a flow")


def changed_table(target: exp.Expr) -> exp.Expr:
    """Return the target itself, unless it is a subquery or names a CTE of its own statement."""
    statement = target.find_ancestor(exp.Update, exp.Delete, exp.Merge)
    clause = statement and statement.args.get("with_")
    if not statement or target.text("db") or isinstance(target.parent, exp.Schema):
        return target
    ctes = {each.alias.casefold(): each for each in (clause.expressions if clause else ())}
    holder = target if isinstance(target, exp.Subquery) else ctes.get(target.name.casefold())
    if holder is None:
        return target
    query, what = holder.this, "a subquery" if holder is target else "a CTE"
    source = query.args.get("from_") if isinstance(query, exp.Select) else None
    if (
        not source
        or query.args.get("joins")
        or holder.alias_column_names
        or not isinstance(source.this, exp.Table)
    ):
        raise UnreadableError(f"it writes through {what} that does not simply read one table")
    assigned = {
        each.this.name.casefold() for update in statement.find_all(exp.Update) for each in update.expressions
    }
    is_renamed = any(each.alias.casefold() in assigned for each in query.selects)
    if is_renamed or (not source.this.db and source.this.name.casefold() in ctes):
        raise UnreadableError(f"it writes through {what} that renames its columns, or reads another")
    return source.this
