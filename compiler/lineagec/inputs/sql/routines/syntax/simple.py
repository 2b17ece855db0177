"""The steps that hold no others: assignments, calls, cursors, jumps and SQL statements."""

from collections.abc import Callable

from lineagec.inputs.sql.cursor import Cursor, until
from lineagec.inputs.sql.dialects import Dialect, Name
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.routines.model import (
    Alias,
    Argument,
    Assign,
    Block,
    Branch,
    Call,
    Declare,
    DeclareCursor,
    DeclareType,
    Dynamic,
    Expression,
    Fetch,
    Jump,
    Open,
    Result,
    Source,
    Statement,
    Step,
    Steps,
    Target,
    To,
    Tokens,
)
from lineagec.inputs.sql.routines.syntax import phrases
from lineagec.inputs.sql.routines.syntax.phrases import mark
from lineagec.inputs.sql.tokens import Kind, outermost

_JUMPS = {
    **dict.fromkeys(("EXIT", "LEAVE", "BREAK"), To.END),
    **dict.fromkeys(("CONTINUE", "ITERATE"), To.NEXT_TURN),
    **dict.fromkeys(("RAISE", "SIGNAL", "RESIGNAL", "THROW", "RAISE_APPLICATION_ERROR"), To.HANDLER),
    "GOTO": To.LABEL,
}
_MESSAGES = ("NOTICE", "INFO", "LOG", "DEBUG", "WARNING")
_NO_EFFECT = {
    *("NULL", "CLOSE", "DEALLOCATE", "MOVE", "PRAGMA", "ASSERT", "WAITFOR", "SAVE", "RELEASE", "FREE"),
    *("NOTIFY", "LISTEN", "UNLISTEN", "REVERT", "RECONFIGURE", "ENABLE", "DISABLE", "PRINT", "RAISERROR"),
}
_STATEMENTS = {
    *("SELECT", "SEL", "WITH", "INSERT", "UPDATE", "DELETE", "MERGE", "REPLACE", "VALUES", "("),
    *("COMMIT", "ROLLBACK", "CREATE", "TRUNCATE"),
}
_LOOK_LIKE_CALLS = {
    *_STATEMENTS,
    *("NULL", "EXIT", "CONTINUE", "RETURN", "RAISE", "RAISE_APPLICATION_ERROR", "RESIGNAL"),
}
"""PL/SQL's own statements. Other dialects' keywords, such as SAVE or GET, may name a procedure there."""
_DIRECTIONS = ("NEXT", "PRIOR", "FIRST", "LAST", "FORWARD", "BACKWARD")


def value_source(tokens: Tokens) -> Source:
    if not tokens:
        raise UnreadableError("an expression is missing")
    return (Statement if tokens[0].word in ("SELECT", "WITH") else Expression)(tokens[0].start, tokens)


def cursor_source(cursor: Cursor) -> Source:
    """Read what a loop or a cursor runs over: a query, dynamic SQL, a cursor or an array."""
    tokens = cursor.tokens[cursor.index :]
    if not tokens:
        raise UnreadableError("a query is missing")
    offset = tokens[0].start
    if cursor.take("EXECUTE"):
        return _dynamic(offset, cursor)[0]
    inside = phrases.unbracketed(tokens, cursor.dialect)
    if phrases.is_query(tokens) or (inside and inside[0].word in ("INSERT", "UPDATE", "DELETE")):
        return Statement(offset, _without_locking(inside))
    if not phrases.as_target(tokens, cursor.dialect):
        return Expression(offset, tokens)
    return Open(offset, _cursor_name(cursor), phrases.bracketed_arguments(cursor))


def _without_locking(query: Tokens) -> Tokens:
    words = [token.word for token in query]
    locks = (["FOR", "UPDATE"], ["FOR", "READ"], ["FOR", "FETCH"], ["WITH", "UR"])
    return query[: next((i for i, _ in outermost(query) if i and words[i : i + 2] in locks), len(query))]


def _cursor_name(cursor: Cursor) -> tuple[Name, ...]:
    cursor.take("GLOBAL")
    parts = [phrases.variable_name(cursor)]
    while cursor.take("."):
        parts.append(cursor.name())
    return tuple(parts)


def _dynamic(offset: int, cursor: Cursor) -> tuple[Dynamic, list[Target]]:
    """Read what follows EXECUTE."""
    cursor.take("IMMEDIATE")
    clauses = ("INTO", "USING", "BULK", "RETURNING")
    text, into, given = until(cursor, *clauses), [], []
    while cursor:
        if cursor.take("USING"):
            given = _bound_values(until(cursor, *clauses), cursor.dialect)
        elif cursor.take("RETURNING INTO") or cursor.take("RETURNING BULK COLLECT INTO"):
            given += [each._replace(is_out=True) for each in phrases.arguments(cursor.rest(), cursor.dialect)]
        elif cursor.next().word == "INTO":
            cursor.take("STRICT")
            into = phrases.targets(cursor)
    return Dynamic(offset, text, given), into


def _bound_values(tokens: Tokens, dialect: Dialect) -> list[Argument]:
    """Snowflake puts those after USING in brackets."""
    return phrases.arguments(
        tokens if phrases.is_query(tokens) else phrases.unbracketed(tokens, dialect), dialect
    )


class SimpleReader:
    """The cursor holds just one statement."""

    calls_without_keyword = False
    assigns_with_equals = False
    opens_text = False
    """`OPEN c FOR x` runs the text in `x`."""

    def __init__(self, cursor: Cursor, read_quoted: Callable[[Tokens], Steps]) -> None:
        self.cursor, self.dialect, self.offset = cursor, cursor.dialect, cursor.tokens[0].start
        self._read_quoted = read_quoted

    def step(self) -> Steps:
        cursor, word = self.cursor, self.cursor.word()
        if assignment := self._assignment():
            return assignment
        may_be_call = self.calls_without_keyword and word not in _LOOK_LIKE_CALLS
        if may_be_call and phrases.as_target(cursor.tokens, self.dialect):
            return self.call()
        if word in _JUMPS:
            return self._jump()
        if word in _NO_EFFECT:
            return ()
        readers: dict[str, Callable[[], Steps]] = {
            "DECLARE": self.declaration,
            "LET": self.declaration,
            "SET": self.set,
            "CALL": self.call,
            "EXECUTE": self.execute,
            "EXEC": self.execute,
            "PREPARE": self._prepare,
            "OPEN": self.open,
            "FETCH": self._fetch,
            "RETURN": self._return,
            "GET": self._diagnostics,
            "PERFORM": self._perform,
            "PIPE": self._pipe,
            "DO": self._do,
        }
        if word in readers:
            cursor.next()
            return readers[word]()
        return self.sql()

    def _assignment(self) -> Steps:
        cursor = self.cursor
        if cursor.word() not in _STATEMENTS:
            cursor.index = int(cursor.word() == ":")
            until(cursor, ":", "=")
            left = phrases.as_target(cursor.tokens[: cursor.index], self.dialect)
            if left and (cursor.take(": =") or (self.assigns_with_equals and cursor.take("="))):
                return [Assign(self.offset, [left], self.value(cursor.rest()))]
        cursor.index = 0
        return ()

    def value(self, tokens: Tokens) -> Source:
        """Snowflake takes a call or dynamic SQL in brackets for a value."""
        inside = Cursor(phrases.unbracketed(tokens, self.dialect), self.dialect)
        if inside.take("EXECUTE IMMEDIATE"):
            return _dynamic(self.offset, inside)[0]
        if inside.take("CALL"):
            return Call(self.offset, inside.qualified_name(), phrases.bracketed_arguments(inside))
        if inside.word() in ("INSERT", "UPDATE", "MERGE") and inside.word(1) != "(":
            return Statement(self.offset, inside.tokens)
        return value_source(tokens)

    def _jump(self) -> Steps:
        cursor = self.cursor
        to = _JUMPS[cursor.next().word]
        if to is To.HANDLER:
            return () if cursor.word() in _MESSAGES else [Jump(self.offset, to)]
        jump = Jump(self.offset, to, cursor.name() if cursor and cursor.word() != "WHEN" else None)
        return [Branch(self.offset, [(cursor.rest(), [jump])])] if cursor.take("WHEN") else [jump]

    def declaration(self) -> Steps:
        cursor, offset = self.cursor, self.offset
        if cursor.word() == "PRAGMA":
            return ()
        if cursor.word(1) == "TEMPORARY":  # Db2's DECLARE GLOBAL TEMPORARY TABLE.
            return [Statement(offset, [mark("CREATE", offset), *cursor.rest()[1:]])]
        if cursor.word() in ("TYPE", "SUBTYPE") and cursor.word(2) in ("IS", "AS"):
            cursor.next()
            name = cursor.name()
            return [DeclareType(offset, name, phrases.data_type(cursor.rest()[1:], self.dialect))]
        is_cursor = cursor.take("CURSOR")
        names = [each.parts[0] for each in phrases.targets(cursor)] if not is_cursor else [cursor.name()]
        if cursor.take("ALIAS FOR"):
            return [Alias(offset, names[0], phrases.variable_name(cursor))]
        if is_cursor or "CURSOR" in (cursor.word(), cursor.word(1), cursor.word(2)):
            return self._declare_cursor(names[0])
        cursor.take("AS")
        written, default = phrases.type_and_default(cursor)
        steps: list[Step] = [
            Declare(offset, name, phrases.data_type(written, self.dialect)) for name in names
        ]
        if default:
            steps += [Assign(offset, [Target((name,))], self.value(default)) for name in names]
        return steps

    def _declare_cursor(self, name: Name) -> Steps:
        cursor = self.cursor
        options = until(cursor, "(", "FOR", "IS")
        listed = cursor.bracketed() if cursor.word() == "(" else ()
        until(cursor, "FOR", "IS")
        if not cursor:
            return [Declare(self.offset, name)]
        cursor.next()
        parameters = [each for each, _ in phrases.parameters(listed, self.dialect)]
        is_result = "WITH RETURN" in phrases.text_of(options).upper()
        return [DeclareCursor(self.offset, name, self._cursor_query(), parameters, is_result)]

    def _cursor_query(self) -> Source:
        cursor = self.cursor
        if self.opens_text and not phrases.is_query(cursor.tokens[cursor.index :]):
            return _dynamic(self.offset, cursor)[0]
        if self.dialect.among("", "teradata") and cursor.index == len(cursor.tokens) - 1:
            return Dynamic(self.offset, cursor.rest())  # The name of a prepared statement.
        return cursor_source(cursor)

    def set(self) -> Steps:
        cursor, steps = self.cursor, []
        for item in cursor.items(cursor.rest()):
            left = until(item, "=", ":")
            listed = Cursor(phrases.unbracketed(left, self.dialect), self.dialect)
            names = [phrases.as_target(each.tokens, self.dialect) for each in listed.items(listed.tokens)]
            if not item or not names or not all(names) or left[0].word.startswith("@@"):
                continue
            item.take(":")
            item.take("=")
            steps.append(Assign(left[0].start, list(filter(None, names)), self.value(item.rest())))
        return steps or [Statement(self.offset, cursor.tokens)]

    def call(self) -> Steps:
        cursor = self.cursor
        call = Call(self.offset, cursor.qualified_name(), phrases.bracketed_arguments(cursor))
        return [Assign(self.offset, phrases.targets(cursor), call) if cursor.take("INTO") else call]

    def execute(self) -> Steps:
        if self.calls_without_keyword and self.cursor.word() != "IMMEDIATE":  # SQL*Plus runs one step so.
            return self._read_quoted(self.cursor.rest())
        dynamic, into = _dynamic(self.offset, self.cursor)
        return [Assign(self.offset, into, dynamic)] if into else self.inlined(dynamic)

    def inlined(self, dynamic: Dynamic) -> Steps:
        """A mere string is read on the spot, so that the tables which it defines are known early."""
        if len(dynamic.text) != 1 or dynamic.text[0].kind is not Kind.STRING or dynamic.arguments:
            return [dynamic]
        tokens = phrases.tokens_in_string(dynamic.text[0], self.dialect)
        if dynamic.database or (self.dialect.among("tsql") and any(each.word == "USE" for each in tokens)):
            return [dynamic]  # The database that it chooses counts only within it.
        return [Block(self.offset, self._read_quoted(tokens))]

    def _do(self) -> Steps:
        strings = [token for token in self.cursor.tokens if token.kind is Kind.STRING]
        if not self.dialect.among("postgres") or not strings:
            return [Expression(self.offset, self.cursor.rest())]
        words = [token.text.strip("'").upper() for token in self.cursor.tokens]
        if "LANGUAGE" in words and "PLPGSQL" not in words:
            raise UnreadableError("it is not written in SQL")
        return self.inlined(Dynamic(self.offset, [max(strings, key=lambda token: len(token.text))]))

    def _prepare(self) -> Steps:
        """A prepared statement is a variable that holds its text."""
        name = self.cursor.name()
        if not self.cursor.take("FROM"):
            return [Statement(self.offset, self.cursor.tokens)]
        return [Assign(self.offset, [Target((name,))], value_source(self.cursor.rest()))]

    def open(self) -> Steps:
        cursor = self.cursor
        name, given = _cursor_name(cursor), phrases.bracketed_arguments(cursor)
        until(cursor, "FOR", "USING")
        if cursor.take("FOR"):
            return [Assign(self.offset, [Target(name)], self._cursor_query())]
        if cursor.take("USING"):
            given = _bound_values(cursor.rest(), self.dialect)
        return [Open(self.offset, name, given)]

    def _fetch(self) -> Steps:
        cursor = self.cursor
        start = cursor.index
        until(cursor, "FROM", "IN")
        if not cursor.take("FROM") and not cursor.take("IN"):
            cursor.index = start + (cursor.tokens[start:] != [] and cursor.tokens[start].word in _DIRECTIONS)
        fetch = Fetch(self.offset, _cursor_name(cursor))
        until(cursor, "INTO")
        return [Assign(self.offset, phrases.targets(cursor), fetch) if cursor.take("INTO") else fetch]

    def _return(self) -> Steps:
        cursor, offset = self.cursor, self.offset
        if cursor.take("QUERY"):
            return [Result(offset, cursor_source(cursor))]
        if cursor.word() == "NEXT" and cursor.word(1) != "VALUE":
            cursor.next()
            return [Result(offset, value_source(cursor.rest()) if cursor else None)]
        if cursor.word(1) == "(":
            cursor.take("TABLE")
        return [*([Result(offset, self.value(cursor.rest()))] if cursor else []), Jump(offset, To.CALLER)]

    def _pipe(self) -> Steps:
        self.cursor.take("ROW")
        return [Result(self.offset, value_source(self.cursor.rest()))]

    def _diagnostics(self) -> Steps:
        """Row counts and error messages come from no column."""
        steps = []
        for item in self.cursor.items(self.cursor.rest()):
            left = until(item, "=", ":")
            start = len(left) - 1
            while start > 1 and left[start - 1].word == ".":
                start -= 2
            if left and item and (found := phrases.as_target(left[start:], self.dialect)):
                steps.append(Assign(self.offset, [found], Expression(self.offset, item.tokens[-1:], True)))
        return steps

    def _perform(self) -> Steps:
        query = Statement(self.offset, [mark("SELECT", self.offset), *self.cursor.rest()])
        return [Assign(self.offset, [], query)]

    def sql(self) -> Steps:
        """Take INTO and its variables out of a query, or out of RETURNING."""
        tokens, offset = self.cursor.tokens, self.offset
        verb = ""
        for index, token in outermost(tokens):
            if token.word in ("SELECT", "SEL", "RETURNING", "RETURN", "INSERT", "MERGE", "REPLACE", "CREATE"):
                is_call = token.word in ("INSERT", "REPLACE") and verb
                verb = verb if is_call or verb == "CREATE" else token.word
            elif token.word == "VALUES" and not index:
                verb = "SELECT"
            elif token.word == "INTO" and verb in ("SELECT", "SEL", "RETURNING", "RETURN"):
                rest = Cursor(tokens[index + 1 :], self.dialect)
                if rest.word() in ("OUTFILE", "DUMPFILE", "TEMP", "TEMPORARY", "TABLE", "UNLOGGED"):
                    break
                rest.take("STRICT")
                into = phrases.targets(rest)
                before = tokens[: index - 2 * (tokens[index - 1].word == "COLLECT")]
                if before[0].word == "VALUES":
                    return [Assign(offset, into, value_source(before[1:]))]
                return [Assign(offset, into, Statement(offset, _without_locking([*before, *rest.rest()])))]
        return [Statement(offset, tokens)]
