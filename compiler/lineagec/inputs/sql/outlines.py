"""What must be known of a statement before any is run: its kind, and the tables that it names."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from sqlglot import exp

from lineagec.inputs.sql import ddl, loads
from lineagec.inputs.sql.cursor import QualifiedName
from lineagec.inputs.sql.dialects import Dialect
from lineagec.inputs.sql.parsing import name_of, placeholder_name
from lineagec.inputs.sql.relations import table_name
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.statements import Content, Switch, read_statement
from lineagec.inputs.sql.tokens import Kind, Token
from lineagec.inputs.sql.writes import written_tables


class Outline(NamedTuple):
    """It follows from the statement's text alone."""

    content: Content
    end: int
    """Its offset in the file."""
    tables: Sequence[QualifiedName] = ()
    """Those that its query reads or writes, or that it takes columns or rows from."""
    written: Sequence[QualifiedName] = ()
    """Those that an INSERT, UPDATE or MERGE in it gives rows to."""
    placeholders: Sequence[str] = ()


def read_outlines(tokens: Sequence[Token], dialect: Dialect) -> list[Outline]:
    """Return one for each thing that the statement does."""
    contents, placeholder = read_statement(tokens, dialect), Kind.PLACEHOLDER
    has_names = bool(contents) and not isinstance(contents[0], Switch)
    names = [placeholder_name(each) for each in tokens if each.kind is placeholder] if has_names else []
    return [
        Outline(each, tokens[-1].end, _tables_in(each, dialect), _written_by(each, dialect), names)
        for each in contents
    ]


def query_in(content: Content) -> ddl.Parsed | None:
    query = content.query if isinstance(content, ddl.Definition) else content
    return query if isinstance(query, ddl.Parsed) else None


def columns_in(content: Content, dialect: Dialect) -> set[str]:
    """Return the keys of the columns that it names."""
    if isinstance(content, ddl.Remark):
        return {content.column.key} if content.column else set()
    names = query.tree.find_all(exp.Identifier) if (query := query_in(content)) else ()
    return {name_of(each, dialect).key for each in names if isinstance(each.parent, exp.Column | exp.Schema)}


def _tables_in(content: Content, dialect: Dialect) -> list[QualifiedName]:
    parts: list[object] = [content] if isinstance(content, ddl.Parsed) else []
    if isinstance(content, ddl.Definition):
        parts = [*content.columns, content.query]
    elif isinstance(content, loads.Export):
        parts = [content.rows]
    names: list[QualifiedName] = []
    for part in parts:
        if isinstance(part, ddl.Parsed):
            names += _names(_tables_but_ctes(part.tree), dialect)
        elif isinstance(part, tuple) and not isinstance(part, ddl.ColumnDefinition):
            names.append(part)
    return list(dict.fromkeys(names))


def _written_by(content: Content, dialect: Dialect) -> list[QualifiedName]:
    return _names(written_tables(content.tree), dialect) if isinstance(content, ddl.Parsed) else []


def _names(tables: Iterable[exp.Expr], dialect: Dialect) -> list[QualifiedName]:
    names = []
    for table in tables:
        with suppress(UnreadableError):  # It is reported when the statement is run.
            names.append(table_name(table, dialect))
    return names


def _tables_but_ctes(tree: exp.Expr) -> list[exp.Table]:
    """Only a namesake of a CTE is looked up in the queries around it, of which a long UNION has many."""
    found = list(tree.find_all(exp.Table, exp.CTE))
    ctes = {each.alias for each in found if isinstance(each, exp.CTE)}
    tables = (each for each in found if isinstance(each, exp.Table))
    return [table for table in tables if not (table.name in ctes and _names_a_cte(table))]


def _names_a_cte(table: exp.Table) -> bool:
    """Within a CTE its own name, and that of a later one, may well be a table's."""
    node: exp.Expr = table
    while node.parent and not table.db:
        holder = node.parent
        clause = holder.args.get("with_")
        if isinstance(holder, exp.With):
            earlier = holder.expressions[: node.index]
        else:
            earlier = clause.expressions if clause and clause is not node else []
        if any(cte.alias == table.name for cte in earlier) and table.arg_key == "this":
            return isinstance(table.parent, exp.From | exp.Join)
        node = holder
    return False
