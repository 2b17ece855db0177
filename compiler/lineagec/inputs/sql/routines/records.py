"""Spelling out the records that a statement uses whole, as in `VALUES r`, `r.*` and `SET ROW = r`."""

from sqlglot import exp

from lineagec.inputs.sql.dialects import Name
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.routines.model import Tokens
from lineagec.inputs.sql.routines.syntax import phrases
from lineagec.inputs.sql.routines.variables import Variables
from lineagec.inputs.sql.tokens import outermost


def with_records(tokens: Tokens) -> Tokens:
    """PL/SQL's `VALUES r` becomes `VALUES (r.*)`, and `WHERE CURRENT OF c` a condition on the cursor."""
    words = [token.word for token in tokens]
    if words[-3:-1] == ["CURRENT", "OF"]:
        return [*tokens[:-3], tokens[-1], phrases.mark("%FOUND", tokens[-1].end)]
    at = next((index + 1 for index, token in outermost(tokens) if token.word == "VALUES"), len(tokens))
    if words[0] not in ("INSERT", "MERGE") or at == len(tokens) or words[at] in ("(", "ROW"):
        return tokens
    end = at + 1
    if words[end : end + 1] == ["("]:
        end = next((index + 1 for index in range(end, len(words)) if words[index] == ")"), end)
    record = tokens[at]
    return [*tokens[:at], record._replace(text=f"({record.text}.*)", start=record.start - 1), *tokens[end:]]


def spell_out_fields(tree: exp.Expr, variables: Variables) -> None:
    for column in list(tree.find_all(exp.Column)):
        parent = column.parent
        if column.is_star and column.table and isinstance(parent, exp.Select | exp.Tuple):
            aliases = {each.alias_or_name.casefold() for each in tree.find_all(exp.Table, exp.Subquery)}
            if column.table.casefold() not in aliases and (
                fields := _fields(variables, column.args["table"])
            ):
                column.replace(list(fields.values()))
        elif column.name.upper() == "ROW" and isinstance(parent, exp.EQ) and isinstance(tree, exp.Update):
            fields = _fields(variables, parent.expression)
            pairs = [exp.EQ(this=_identifier(name), expression=each) for name, each in fields.items()]
            parent.replace(pairs or parent)


def _fields(variables: Variables, record: exp.Expr) -> dict[Name, exp.Expr]:
    name = variables.dialect.name(record.name, quoted=False)
    if not (found := variables.variable([name])):
        return {}
    content = variables.frame.read(found[0])
    names = content.names if content.is_result else found[0].names or content.names
    if not (content.is_result or found[0].names or found[0].stands_for) or (
        content.row and content.row.unlisted
    ):
        raise UnreadableError(f"the fields of `{name.text}` are not known")
    table = exp.Identifier(this=record.name, quoted=False).update_positions(record)
    return {each: exp.Column(this=_identifier(each), table=table.copy()) for each in names}


def _identifier(name: Name) -> exp.Identifier:
    return exp.to_identifier(name.text, quoted=True)
