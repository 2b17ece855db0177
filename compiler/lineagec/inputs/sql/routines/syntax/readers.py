"""How PL/SQL, PL/pgSQL and Snowflake Scripting differ from the standard, and CREATE in every dialect."""

from dataclasses import replace

from lineagec.inputs.sql.cursor import Cursor, until
from lineagec.inputs.sql.ddl import signature
from lineagec.inputs.sql.dialects import Name
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.routines.model import (
    KINDS,
    SCHEDULED,
    Assign,
    Block,
    Branch,
    DataType,
    Declare,
    DropRoutine,
    Firing,
    Heading,
    Result,
    Routine,
    Source,
    Statement,
    Step,
    Steps,
    Target,
    Tokens,
)
from lineagec.inputs.sql.routines.syntax import phrases
from lineagec.inputs.sql.routines.syntax.blocks import BlockReader
from lineagec.inputs.sql.routines.syntax.phrases import mark
from lineagec.inputs.sql.routines.syntax.simple import SimpleReader, value_source
from lineagec.inputs.sql.routines.syntax.tsql import TsqlReader
from lineagec.inputs.sql.tokens import Kind

_STARTS_BODY = {
    *("BEGIN", "DECLARE", "RETURN", "SELECT", "INSERT", "UPDATE", "DELETE", "MERGE", "REPLACE"),
    *("SET", "CALL"),
    *("IF", "CASE", "WHILE", "LOOP", "REPEAT", "TRUNCATE", "CREATE", "DROP", "SIGNAL", "COMPOUND"),
}
_TIMING_POINT = ("BEFORE", "AFTER", "INSTEAD")
_SQL_LANGUAGES = ("sql", "plpgsql", "nzplsql")


class _PlsqlSimple(SimpleReader):
    calls_without_keyword = opens_text = True


class PlsqlReader(BlockReader):
    simple = _PlsqlSimple
    declares_before_begin = True

    def compound(self, label: Name | None) -> Steps | None:
        cursor, offset = self.cursor, self.offset()
        if cursor.take("$ IF"):
            return [self._conditional_compilation(offset)]
        if not cursor.take("FORALL"):
            return super().compound(label)
        index = cursor.name()
        until(cursor, "INSERT", "UPDATE", "DELETE", "MERGE", "EXECUTE")
        return [Block(offset, [Declare(offset, index), *self.simple_step()])]

    def _conditional_compilation(self, offset: int) -> Branch:
        cursor, arms = self.cursor, []
        while not cursor.take("$ END"):
            if not cursor.take("$ ELSE"):
                cursor.take("$ ELSIF")
                until(cursor, "THEN")
                self.expect("THEN")
            body: list[Step] = []
            while cursor.word() != "$" or cursor.word(1) == "IF":
                body += () if cursor.take(";") else self.step()
            arms.append(((), body))
        return Branch(offset, arms)

    def declaration(self) -> Steps:
        cursor = self.cursor
        if cursor.word() in ("PROCEDURE", "FUNCTION"):
            with self.nested():
                return [_Definition(self).read()]
        if cursor.word(1) == "HANDLER" and cursor.word(2) == "FOR":  # MariaDB has these in PL/SQL too.
            return self.handler()
        if cursor.word() in _TIMING_POINT and cursor.word(1) in ("STATEMENT", "EACH", "OF"):
            until(cursor, "IS")
            self.expect("IS")
            block = self.declared_block(None)
            until(cursor)
            return [block]
        return super().declaration()


class _PlpgsqlSimple(SimpleReader):
    assigns_with_equals = True

    def set(self) -> Steps:
        return [Statement(self.offset, self.cursor.tokens)]


class PlpgsqlReader(BlockReader):
    simple = _PlpgsqlSimple
    declares_before_begin = True

    def all(self) -> list[Step]:
        while self.cursor.word().startswith("#"):  # Such as `#variable_conflict use_column`.
            self.cursor.index += 2
        return super().all()


class _SnowflakeSimple(SimpleReader):
    def step(self) -> Steps:
        cursor = self.cursor
        if cursor.word() in ("AWAIT", "CANCEL") or cursor.word().startswith("SYSTEM$"):
            return ()
        if cursor.word(1) == "(" and cursor.take("ASYNC"):
            return self._read_quoted(cursor.bracketed())
        return super().step()

    def value(self, tokens: Tokens) -> Source:
        is_async = [token.word for token in tokens[:2]] == ["ASYNC", "("]
        return super().value(tokens[1:] if is_async else tokens)

    def set(self) -> Steps:
        """It sets variables of the session, which are read as `$name`."""
        steps = list(super().set())
        for index, step in enumerate(steps):
            if isinstance(step, Assign):
                names = (self.dialect.stored(f"${each.parts[0].text}") for each in step.targets)
                steps[index] = replace(step, targets=[Target((name,)) for name in names])
        return steps


class SnowflakeReader(BlockReader):
    simple = _SnowflakeSimple
    declares_before_begin = True


def reader_for(cursor: Cursor, depth: int = 0) -> BlockReader:
    """MySQL, Db2 and BigQuery keep to the standard, as far as lineage goes."""
    readers: dict[str, type[BlockReader]] = {
        "tsql": TsqlReader,
        "oracle": PlsqlReader,
        "postgres": PlpgsqlReader,
        "redshift": PlpgsqlReader,
        "snowflake": SnowflakeReader,
    }
    return readers.get(cursor.dialect.grammar, BlockReader)(cursor, read_routine, depth)


def read_routine(cursor: Cursor, depth: int = 0) -> Routine:
    """Read a CREATE statement."""
    head = {cursor.next().word, *(token.word for token in until(cursor, "PROC", *map(str.upper, KINDS)))}
    is_plain, start = head.isdisjoint(("ALTER", "REPLACE")) and cursor.word(1) != "IF", cursor.index
    routine = _Definition(reader_for(cursor, depth)).read()
    if isinstance(routine, Heading):
        raise UnreadableError("its text is wrapped or missing")
    digest = signature((), cursor.tokens[start + 1 : cursor.index])
    is_temporary = not head.isdisjoint(("TEMP", "TEMPORARY"))
    return replace(routine, replaces=not is_plain or depth > 0, is_temporary=is_temporary, digest=digest)


def read_drop(cursor: Cursor) -> list[DropRoutine]:
    """Return nothing unless the statement drops routines."""
    offset = cursor.position
    kind = cursor.take("DROP") and cursor.take_any("PROC", "TABLE FUNCTION", *map(str.upper, KINDS))
    if not kind:
        return []
    is_body = cursor.take("BODY")
    cursor.take("IF EXISTS")
    drops = []
    for item in cursor.items(cursor.rest()):
        name = item.qualified_name()
        types = (
            phrases.input_types(phrases.parameters(item.bracketed(), item.dialect), item.dialect)
            if item.word() == "("
            else None
        )
        table = item.qualified_name() if item.take("ON") else ()
        drops.append(DropRoutine(offset, name, kind.lower(), "body" if is_body else types, table))
    return drops


class _Definition:
    """It reads one routine, from the word that gives its kind."""

    def __init__(self, blocks: BlockReader) -> None:
        self._blocks, self._cursor, self._dialect = blocks, blocks.cursor, blocks.dialect
        self._language: str | None = None
        self._returns = DataType()
        self._result: Name | None = None
        self._settings: list[Statement] = []

    def read(self) -> Routine | Heading:
        cursor, offset, start = self._cursor, self._blocks.offset(), self._cursor.index
        word = cursor.next().word
        kind = "procedure" if word == "PROC" else word.lower()
        is_body = kind == "package" and cursor.take("BODY")
        cursor.take("IF NOT EXISTS")
        routine = Routine(offset, kind, cursor.qualified_name())
        if kind == "trigger":
            routine = self._trigger(routine)
        elif kind in SCHEDULED.values():
            routine = replace(routine, body=self._scheduled_body("AS" if kind == "task" else "DO"))
        elif kind == "package":
            routine = replace(routine, body=self._package(), signature="body" * is_body)
        else:
            listed = list(phrases.parameters(self._parameter_list(), self._dialect))
            body = self._tsql_body() if self._dialect.among("tsql") else self._body(kind)
            parameters = [each for each, _ in listed]
            if body is None:
                return Heading(offset, routine.name, parameters)
            body = [*self._settings, *body]
            types = phrases.input_types(listed, self._dialect)
            routine = replace(routine, parameters=parameters, body=body, signature=types)
        words = phrases.words_in(cursor.tokens[start : cursor.index])
        return replace(
            routine, returns=self._returns, result=self._result, language=self._language, words=words
        )

    def _scheduled_body(self, keyword: str) -> Steps:
        cursor = self._cursor
        until(cursor, keyword)
        while cursor.word(-1) == "EXECUTE" and cursor.take("AS"):
            until(cursor, keyword)
        if not cursor.take(keyword):
            raise UnreadableError("it has no code of its own")
        if cursor and cursor.tokens[cursor.index].kind is Kind.STRING:
            return self._blocks.read_quoted(phrases.tokens_in_string(cursor.next(), self._dialect))
        return self._blocks.step()

    def _parameter_list(self) -> Tokens:
        cursor = self._cursor
        if self._dialect.among("tsql") and cursor.word(1).isdigit() and cursor.take(";"):
            cursor.next()  # The number of a procedure in its group.
        if cursor.word() == "(":
            return cursor.bracketed()
        start = cursor.index
        while (
            self._dialect.among("tsql") and until(cursor, "AS", "WITH", "FOR") and cursor.word(-1)[:1] == "@"
        ):
            if not cursor.take("AS"):  # As in `@day AS date`.
                break
        return cursor.tokens[start : cursor.index]

    def _package(self) -> Steps:
        blocks = PlsqlReader(self._cursor, read_routine, self._blocks.depth)
        until(self._cursor, "IS", "AS")
        if self._cursor.word(-1) == "WRAPPED" or not self._cursor:
            raise UnreadableError("its text is wrapped or missing")
        blocks.expect("IS", "AS")
        declarations = blocks.declarations()
        if self._cursor.word() == "BEGIN":
            return [*declarations, blocks.block(None, ())]
        blocks.end("")
        return declarations

    def _body(self, kind: str) -> Steps | None:
        cursor, quoted = self._cursor, None
        has_plsql = self._dialect.among("oracle") or isinstance(self._blocks, PlsqlReader)
        while cursor and cursor.word() != ";":
            is_plsql_type = cursor.word() == "RETURN" and (has_plsql or self._is_before_as())
            if is_plsql_type or cursor.word() == "RETURNS":
                self._return_type()
            elif cursor.take("LANGUAGE"):
                self._language = cursor.next().text.strip("'\"").lower()
            elif cursor.take_any("EXECUTE AS", "CHARACTER SET", "NO EXTERNAL"):
                cursor.skip()
            elif cursor.take_any("EXTERNAL NAME", "REMOTE WITH", "AGGREGATE USING"):
                self._language = self._language or "another language"
            elif cursor.take("AS") or cursor.take("IS"):
                if cursor and cursor.tokens[cursor.index].kind is Kind.STRING:
                    quoted = cursor.next()
                elif cursor.take("EXTERNAL"):
                    self._language = "C"
                elif cursor.word() != "LANGUAGE":
                    return self._unquoted_body(kind)
            elif self._is_at_body():
                return self._unquoted_body(kind, after_as=False)
            else:
                self._other_option()
        if self._language not in (None, *_SQL_LANGUAGES):
            return ()
        is_sql, self._language = self._language in (None, "sql"), None
        return quoted and self._quoted_body(phrases.tokens_in_string(quoted, self._dialect), kind, is_sql)

    def _other_option(self) -> None:
        cursor = self._cursor
        if cursor.word() == "SET" and cursor.word(1) == "SEARCH_PATH" and cursor.word(2) != "FROM":
            self._settings.append(Statement(self._blocks.offset(), phrases.search_path(cursor)))
        else:
            cursor.skip()

    def _is_before_as(self) -> bool:
        """MariaDB and Db2 take PL/SQL too, in which RETURN names a type."""
        ahead = Cursor(self._cursor.tokens[self._cursor.index + 1 : self._cursor.index + 12], self._dialect)
        is_name = phrases.as_target(until(ahead, "AS", "IS"), self._dialect)
        return bool(is_name and ahead.take_any("AS", "IS")) and ahead.word() not in ("", "NULL", "NOT")

    def _is_at_body(self) -> bool:
        cursor = self._cursor
        if self._dialect.among("postgres", "redshift"):
            return cursor.word() in ("BEGIN", "RETURN")
        return cursor.word() in _STARTS_BODY or cursor.word(1) == ":"

    def _return_type(self) -> None:
        cursor = self._cursor
        cursor.next()
        start = cursor.index
        if cursor.take("TABLE <"):  # BigQuery's query names the columns again.
            until(cursor, "AS", "OPTIONS")
            return
        cursor.take("SETOF")
        if cursor.word() != "NULL":  # RETURNS NULL ON NULL INPUT
            cursor.qualified_name()
            if cursor.word() in ("(", "%"):
                cursor.take("%")
                cursor.skip()
            self._returns = phrases.data_type(cursor.tokens[start : cursor.index], self._dialect)

    def _unquoted_body(self, kind: str, *, after_as: bool = True) -> Steps:
        cursor = self._cursor
        if self._language in _SQL_LANGUAGES:
            self._language = None
        if after_as and self._dialect.among("oracle", "mysql", ""):
            return [PlsqlReader(cursor, read_routine, self._blocks.depth).declared_block(None)]
        if after_as and kind == "function":
            result = Result(self._blocks.offset(), value_source(until(cursor, "OPTIONS")))
            until(cursor)
            return [result]
        is_atomic = self._dialect.among("postgres") and cursor.word() == "BEGIN"
        steps = self._blocks.step()
        return _last_is_result(steps[0].inner()) if is_atomic and steps else steps

    def _quoted_body(self, tokens: Tokens, kind: str, is_sql: bool) -> Steps:
        first = tokens[0].word if tokens else "BEGIN"
        if self._dialect.among("snowflake") and kind == "function" and first not in ("BEGIN", "DECLARE"):
            query = until(Cursor(tokens, self._dialect))
            return [Result(tokens[0].start, value_source(query))]
        steps = self._blocks.read_quoted(tokens)
        return _last_is_result(steps) if is_sql and kind == "function" else steps

    def _tsql_body(self) -> Steps:
        cursor, steps = self._cursor, []
        if cursor.take("RETURNS TABLE") and cursor.word() != "(":  # Its body is one query.
            until(cursor, "RETURN")
            self._blocks.expect("RETURN")
            return [Result(self._blocks.offset(), value_source(until(cursor)))]
        if cursor.take("RETURNS") and cursor.word().startswith("@"):
            offset = self._blocks.offset()
            declaration = until(cursor, "AS", "WITH", "BEGIN")
            self._result = Cursor(declaration, self._dialect).name()
            steps = [Statement(offset, [mark("DECLARE", offset), *declaration])]
        until(cursor, "AS", "BEGIN", "RETURN")
        while cursor.word(-1) in ("EXECUTE", "EXEC") and cursor.take("AS"):
            until(cursor, "AS", "BEGIN", "RETURN")
        cursor.take("AS")
        if cursor.take("EXTERNAL NAME"):
            self._language = "another language"
            cursor.rest()
        return [*steps, *self._blocks.all()]

    def _trigger(self, routine: Routine) -> Routine:
        cursor, dialect = self._cursor, self._dialect
        until(cursor, "ON")
        self._blocks.expect("ON")
        table = cursor.qualified_name()
        usual = ("inserted", "deleted") if dialect.among("tsql") else ("new", "old")
        rows = [dialect.name(word, quoted=False) for word in usual]
        if dialect.among("tsql"):
            return replace(routine, firing=Firing(table, rows), body=self._tsql_body())
        condition: Tokens = ()
        while cursor.word() not in _STARTS_BODY and cursor.word(1) != ":":
            if cursor.take("EXECUTE FUNCTION") or cursor.take("EXECUTE PROCEDURE"):
                firing = Firing(table, rows, condition, cursor.qualified_name())
                until(cursor)
                return replace(routine, firing=firing)
            if cursor.take("WHEN"):
                condition = cursor.bracketed() if cursor.word() == "(" else until(cursor, "BEGIN")
            elif (word := cursor.next().word) in ("NEW", "OLD", "NEW_TABLE", "OLD_TABLE"):
                for filler in ("TABLE", "ROW", "AS"):
                    cursor.take(filler)
                rows.insert(0 if word == "NEW" else len(rows), cursor.name())
        if cursor.take("COMPOUND TRIGGER"):
            body = self._blocks.declarations()
            self._blocks.end("")
        else:
            body = list(self._blocks.step())
        return replace(routine, firing=Firing(table, rows, condition), body=body)


def _last_is_result(steps: Steps) -> Steps:
    """A function that is written in plain SQL returns the rows of its last statement."""
    if steps and isinstance(last := steps[-1], Statement):
        return [*steps[:-1], Result(last.offset, last)]
    return steps
