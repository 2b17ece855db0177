"""What must be known of a statement before any is run: its kind, and the tables that it names."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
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
from lineagec.inputs.sql.trees import nodes_in, of_kind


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
    return _names(_written_tables(content.tree), dialect) if isinstance(content, ddl.Parsed) else []


def _written_tables(statement: exp.Expr) -> Iterator[exp.Expr]:
    """Yield the tables that get rows from it."""
    for each in statement.find_all(exp.Insert, exp.Update, exp.Merge, exp.Returning):
        target = each.args.get("into" if isinstance(each, exp.Returning) else "this")
        if isinstance(target, exp.Table | exp.Schema):
            yield target.this if isinstance(target, exp.Schema) else target


def _names(tables: Iterable[exp.Expr], dialect: Dialect) -> list[QualifiedName]:
    names = []
    for table in tables:
        with suppress(UnreadableError):  # It is reported when the statement is run.
            names.append(table_name(table, dialect))
    return names


def _tables_but_ctes(tree: exp.Expr) -> list[exp.Table]:
    nodes = nodes_in(tree)
    ctes = _Ctes(of_kind(exp.With, nodes))
    return [each for each in of_kind(exp.Table, nodes) if not ctes.is_use(each)]


class _Ctes:
    """Those of one statement. Expressions are keyed by `id`, since their own hash reads all below them."""

    def __init__(self, clauses: Sequence[exp.With]) -> None:
        self._positions: dict[str, dict[int, int]] = {}
        """By name and then by clause, the position of the first CTE of that name."""
        for clause in clauses:
            for position, cte in enumerate(clause.expressions):
                self._positions.setdefault(cte.alias, {}).setdefault(id(clause), position)
        self._visible: dict[int, Mapping[int, int]] = {}

    def is_use(self, table: exp.Table) -> bool:
        positions = self._positions.get(table.name)
        is_read = table.arg_key == "this" and isinstance(table.parent, exp.From | exp.Join)
        if not positions or table.db or not is_read:
            return False
        return any(positions.get(clause, count) < count for clause, count in self._visible_at(table).items())

    def _visible_at(self, node: exp.Expr) -> Mapping[int, int]:
        """Return how many CTEs of each clause can be named here. It is kept, as a long UNION is deep."""
        steps = []
        while node.parent and id(node) not in self._visible:
            steps.append((node.parent, node))
            node = node.parent
        visible = self._visible.get(id(node), {})
        for holder, part in reversed(steps):
            clause = holder if isinstance(holder, exp.With) else holder.args.get("with_")
            if clause and clause is not part:
                # Within a CTE its own name, and that of a later one, may well be a table's.
                position = part.index if clause is holder else None
                visible = {**visible, id(clause): len(clause.expressions) if position is None else position}
            self._visible[id(part)] = visible
        return visible
