"""The variables, cursors and routines that an expression or a query names."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlglot import exp

from lineagec.inputs.sql.dialects import Dialect, Name
from lineagec.inputs.sql.expressions import Evaluator
from lineagec.inputs.sql.parsing import sql_of
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.routines.contents import Content, has_symbols, merged, result_content
from lineagec.inputs.sql.routines.frames import Variable
from lineagec.inputs.sql.routines.model import DataType
from lineagec.inputs.sql.routines.variables import Variables
from lineagec.inputs.sql.scope import Scope
from lineagec.inputs.sql.values import Column, Relation, Struct, Term, Unlisted, Value, computed, distinct

_CURSOR_ATTRIBUTES = {"FOUND", "NOTFOUND", "ROWCOUNT", "ISOPEN", "BULK_ROWCOUNT", "BULK_EXCEPTIONS"}
_COLLECTION_METHODS = {"COUNT", "FIRST", "LAST", "NEXT", "PRIOR", "EXISTS", "LIMIT"}
_STATUS = {
    *("SQL", "SQLCODE", "SQLERRM", "SQLSTATE", "SQLROWCOUNT", "SQLFOUND", "SQLNOTFOUND", "FOUND"),
    *("ROW_COUNT", "ACTIVITY_COUNT", "INSERTING", "UPDATING", "DELETING", "$ACTION", "USER", "UID", "SQLID"),
}
_STATUS_PREFIXES = ("TG_", "DBMS_", "UTL_", "$$")
_LAST_RESULT = re.compile(r"RESULT_SCAN\((?:LAST_QUERY_ID\((?:-1)?\)|(?::|%\()?SQLID\S*)?\)", re.IGNORECASE)
_NAMED_ARGUMENT = (exp.Kwarg, exp.PropertyEQ)


class Given(NamedTuple):
    """An argument that has been evaluated."""

    content: Content
    name: Name | None = None
    put: Callable[[Content], None] | None = None
    """It assigns the variable that the argument consists of."""
    is_default: bool = False
    """It is the word DEFAULT."""


class Outcome(NamedTuple):
    returned: Content
    result_sets: Sequence[Content] = ()


class _Reference(NamedTuple):
    parts: tuple[Name, ...]
    is_marked: bool = False
    """A sign, such as the colon of `:n`, says that it is no column."""
    arguments: Sequence[exp.Expr] | None = None
    """Those in the brackets after its last part."""
    has_brackets: bool = False
    subscripts: Sequence[exp.Expr] = ()
    """All that stands in brackets, which for a collection picks an element."""


@dataclass
class References:
    """It answers the evaluator's questions about what is not a column."""

    variables: Variables

    def value(self, evaluator: Evaluator, node: exp.Expr, scope: Scope) -> Value | None:
        if isinstance(node, exp.PropertyEQ) and (variable := self.assigned_by(node)):
            value = evaluator.value(node.expression, scope)
            held = self.variables.frame.assigned_by_query.get(variable)
            if held:
                held.given.append(Content(value))
            return value
        is_status = isinstance(node, exp.Anonymous) and node.name.upper() == "SQLERRM"
        if is_status or _is_cursor_attribute(node):
            return Value()
        content = self.content(evaluator, node, scope)
        if content is None or len(content.columns) < 2 or content.value != Value():
            return None if content is None else content.whole()
        fields = [Column(name, content.field(name)) for name in content.names]
        return content.whole()._replace(shape=Struct(fields, may_be_array=True))

    def assigned_by(self, node: exp.PropertyEQ) -> Variable | None:
        """Return the variable of MySQL's `@n := ...`."""
        dialect = self.variables.dialect
        is_assignment = dialect.among("mysql") and isinstance(node.this, exp.Parameter)
        reference = _marked(node.this, dialect) if is_assignment else None
        found = reference and self.variables.variable(reference.parts)
        return found[0] if found else None

    def content(self, evaluator: Evaluator, node: exp.Expr, scope: Scope) -> Content | None:
        reference = _reference(node, evaluator)
        if reference is None:
            is_status = isinstance(node, exp.SessionParameter) or _is_system_variable(node)
            return Content(computed([], sql_of(node, evaluator.dialect))) if is_status else None
        parts = reference.parts
        is_column = not reference.is_marked and not reference.has_brackets
        found = self.variables.variable(parts)
        is_call = reference.arguments is not None
        if found and is_column and not found[1] and _is_no_value(found[0], node, scope):
            found = None
        if found and not (is_column and self._is_hidden(parts, scope)) and not (is_call and found[0].cursor):
            keys = (evaluator.influences(each, scope) for each in reference.subscripts)
            return self._read(*found, node).filtered(distinct(*keys))
        # Oracle calls a function that takes no arguments without brackets.
        is_call |= is_column and evaluator.dialect.among("oracle") and not _could_be_column(scope, parts)
        if is_call and (called := self._called(evaluator, reference, node, scope)) is not None:
            return called
        if isinstance(node, exp.Dot) and isinstance(node.expression, exp.Identifier):
            whole = self.content(evaluator, node.this.unnest(), scope) if reference.has_brackets else None
            return whole and Content(whole.field(parts[-1]))
        if isinstance(node, exp.Column) and not evaluator.is_keyword(node, scope):
            return self._undeclared(parts, scope)
        return None

    def _is_hidden(self, parts: Sequence[Name], scope: Scope) -> bool:
        """A column hides a variable only if its table is known to have it, and the variable does not win."""
        if len(parts) > 1:
            return any(scope.ranges_named(parts[:length]) for length in range(1, len(parts)))
        procedure = self.variables.frame.procedure
        if self.variables.dialect.among("mysql") or (procedure and "use_variable" in procedure.routine.words):
            return False
        return any(level.row.named(parts[0]) or parts[0].key in level.aliases for level in scope.outwards())

    def _undeclared(self, parts: Sequence[Name], scope: Scope) -> Content | None:
        """A name that is no column is the state of the database, or is of a package that the input lacks."""
        frame, word = self.variables.frame, parts[0].text.upper()
        has_tables = any(
            level.row != Relation() or level.ranges or level.aliases for level in scope.outwards()
        )
        if frame.is_statement or (has_tables and not frame.procedure) or _could_be_column(scope, parts[:1]):
            return None
        if _could_be_column(scope, parts) or scope.ranges_named(parts[:1]):
            return None
        if word in _STATUS or word.startswith(_STATUS_PREFIXES):
            return Content(computed([], ".".join(part.text for part in parts)))
        if has_tables and not (len(parts) > 1 and self.variables.dialect.among("oracle")):
            return None
        return _unknown(parts)

    def _read(self, variable: Variable, rest: Sequence[Name], node: exp.Expr) -> Content:
        content = self.variables.frame.read(variable)
        is_asked = isinstance(node.parent, exp.Mod) and _is_cursor_attribute(node.parent.expression)
        if is_asked or (
            rest and rest[0].text.upper() in _COLLECTION_METHODS and rest[0] not in content.names
        ):
            return Content(Value(filters=content.filters))
        for name in rest:
            content = Content(content.field(name))
        return content

    def _called(self, evaluator: Evaluator, call: _Reference, node: exp.Expr, scope: Scope) -> Content | None:
        overloads = self.variables.library.find(call.parts, self.variables.frame)
        fields = () if overloads or not call.arguments else self.variables.fields(DataType(like=call.parts))
        if not overloads and not (fields and evaluator.dialect.among("oracle")):
            return None
        given = [self._given(evaluator, each, scope) for each in call.arguments or ()]
        if overloads:
            returned = self.variables.program.invoke(self.variables.frame, overloads, given).returned
            return returned if returned != Content() else _unknown(call.parts)
        if any(each.content.names == list(fields) for each in given):  # A collection of such objects.
            return merged(each.content for each in given)
        columns = [
            Column(each.name or name, each.content.whole()) for each, name in zip(given, fields, strict=False)
        ]
        return result_content(Relation(columns))

    def _given(self, evaluator: Evaluator, argument: exp.Expr, scope: Scope) -> Given:
        name = None
        if isinstance(argument, _NAMED_ARGUMENT):
            name, argument = evaluator.name(argument.this), argument.expression
        reference = _reference(argument, evaluator)
        put = self.variables.putter(reference.parts) if reference else None
        is_default = isinstance(argument, exp.Column | exp.Var) and argument.sql().upper() == "DEFAULT"
        return Given(self.evaluated(evaluator, argument, scope), name, put, is_default)

    def evaluated(self, evaluator: Evaluator, expression: exp.Expr, scope: Scope) -> Content:
        """Unlike a value, this keeps the fields of a record apart."""
        inner = expression.unnest() if isinstance(expression, exp.Paren) else expression
        content = self.content(evaluator, inner, scope)
        if content is None and isinstance(inner, exp.Column) and not inner.table:
            rows = scope.ranges_named([name := evaluator.name(inner)])
            content = Content(row=rows[0]) if rows and not scope.row.named(name) else None
        return Content(evaluator.value(expression, scope)) if content is None else content

    def rows(self, evaluator: Evaluator, item: exp.Expr, scope: Scope) -> Relation | None:
        """Return the rows of a table function, or of a collection that FROM reads."""
        call = item.this
        if isinstance(call, exp.Anonymous) and call.name.upper() == "TABLE" and call.expressions:
            call = call.expressions[0]
        elif isinstance(item, exp.Table) and item.db and isinstance(call, exp.Anonymous):
            call = exp.Dot.build([each.copy() for each in item.parts])
        while isinstance(call, exp.Cast | exp.Table):
            call = call.this
        frame = self.variables.frame
        if frame.last_result and isinstance(call, exp.Anonymous) and _LAST_RESULT.fullmatch(call.sql()):
            return relation_in(frame.read(frame.last_result), "the last result")
        if isinstance(call, exp.Placeholder | exp.DynamicIdentifier) and evaluator.dialect.among("snowflake"):
            raise UnreadableError("a variable that is not constant holds the name of a table")
        content = self.content(evaluator, call, scope) if isinstance(call, exp.Expr) else None
        if content is None:
            return None
        if evaluator.dialect.among("oracle") and content.is_result and len(content.columns) == 1:
            is_scalars = any(each.name.upper() == "COLUMN_VALUE" for each in item.root().find_all(exp.Column))
            names = [evaluator.dialect.stored("COLUMN_VALUE")] * is_scalars
            content = result_content(relation_in(content, "its result"), names)
        if content.row or has_symbols(content.value) or not evaluator.dialect.among("postgres"):
            return relation_in(content, item.alias or "its result")
        name = evaluator.name(item.args["alias"]) if item.alias else None
        return Relation([Column(name, content.value)], filters=content.filters)


def _unknown(name: Sequence[Name]) -> Content:
    """It is reported if it is all that fills a column."""
    return Content(Value((Term((), unknown_calls=(".".join(part.text for part in name),)),)))


def relation_in(content: Content, owner: str) -> Relation:
    """Any column may be asked of what has no known fields."""
    row = content.row or Relation(filters=content.filters)
    if row.unlisted or (content.row and content.value == Value()):
        return row
    return replace(row, unlisted=[Unlisted(owner, content.field)])


def _reference(node: exp.Expr, evaluator: Evaluator) -> _Reference | None:
    """Take apart a dotted name, which may have brackets after any of its parts."""
    if isinstance(node, exp.Column):
        return None if node.is_star else _Reference(tuple(map(evaluator.name, node.parts)))
    if isinstance(node, exp.Parameter | exp.Placeholder):
        return _marked(node, evaluator.dialect)
    if isinstance(node, exp.Anonymous):
        quoted = isinstance(node.this, exp.Identifier) and node.this.quoted
        texts = node.name.split(".") if evaluator.dialect.among("bigquery") else [node.name]
        parts = tuple(evaluator.dialect.name(text, quoted=quoted) for text in texts)
        return _Reference(parts, arguments=node.expressions, has_brackets=True, subscripts=node.expressions)
    if not isinstance(node, exp.Dot) or not isinstance(node.expression, exp.Identifier | exp.Anonymous):
        return None
    before = node.this
    while isinstance(before, exp.Paren | exp.Bracket):
        before = before.this
    left = _Reference((evaluator.name(before),)) if isinstance(before, exp.Identifier) else None
    if not (left := left or _reference(before, evaluator)):
        return None
    if isinstance(node.expression, exp.Identifier):
        return left._replace(parts=(*left.parts, evaluator.name(node.expression)), arguments=None)
    right = _reference(node.expression, evaluator)
    return right and right._replace(parts=(*left.parts, *right.parts), is_marked=left.is_marked)


def _marked(node: exp.Expr, dialect: Dialect) -> _Reference | None:
    if _is_system_variable(node) or not node.name or node.name == "?":
        return None
    if isinstance(node, exp.Placeholder):
        name = dialect.name(node.name, quoted=False)
    elif isinstance(node.this, exp.Literal):
        name = dialect.stored(f"${node.name}")
    else:
        name = dialect.name(("$" if dialect.among("snowflake") else "@") + node.name, quoted=False)
    return _Reference((name,), is_marked=True)


def _is_system_variable(node: exp.Expr) -> bool:
    """Such as `@@ROWCOUNT`."""
    return isinstance(node, exp.Parameter) and isinstance(node.this, exp.Parameter)


def _is_cursor_attribute(node: exp.Expr) -> bool:
    if not isinstance(node.parent, exp.Mod) or node.arg_key != "expression":
        return False
    first = node.this if isinstance(node, exp.Dot) else node
    name = first.parts[0].name if isinstance(first, exp.Column) else first.name
    return name.upper() in _CURSOR_ATTRIBUTES


def _is_no_value(variable: Variable, node: exp.Expr, scope: Scope) -> bool:
    """Within a query, the name of a cursor is that of a column, unless an attribute follows it."""
    return bool(variable.cursor and (scope.row.unlisted or scope.row.columns)) and not isinstance(
        node.parent, exp.Mod
    )


def _could_be_column(scope: Scope, parts: Sequence[Name]) -> bool:
    if len(parts) > 1:
        return bool(scope.ranges_named(parts[:-1]))
    return any(level.row.named(parts[0]) for level in scope.outwards())
