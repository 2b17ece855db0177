"""The table that T-SQL changes when an UPDATE or a DELETE names a CTE."""

from sqlglot import exp

from lineagec.inputs.sql.reporting import UnreadableError


def changed_table(target: exp.Expr) -> exp.Expr:
    """Return the target itself, unless it names a CTE of its own statement."""
    statement = target.find_ancestor(exp.Update, exp.Delete, exp.Merge)
    clause = statement and statement.args.get("with_")
    if not statement or not clause or target.text("db") or isinstance(target.parent, exp.Schema):
        return target
    cte = next((each for each in clause.expressions if each.alias.casefold() == target.name.casefold()), None)
    if cte is None:
        return target
    query, names = cte.this, {each.alias.casefold() for each in clause.expressions}
    source = query.args.get("from_") if isinstance(query, exp.Select) else None
    if (
        not source
        or query.args.get("joins")
        or cte.alias_column_names
        or not isinstance(source.this, exp.Table)
    ):
        raise UnreadableError("it writes through a CTE that does not simply read one table")
    assigned = {
        each.this.name.casefold() for update in statement.find_all(exp.Update) for each in update.expressions
    }
    is_renamed = any(each.alias.casefold() in assigned for each in query.selects)
    if is_renamed or (not source.this.db and source.this.name.casefold() in names):
        raise UnreadableError("it writes through a CTE that renames its columns, or reads another")
    return source.this
