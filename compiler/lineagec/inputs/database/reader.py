"""A database's catalogue as SQL scripts, one for each table, view and routine."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from lineagec.diagnostics.codes import Code
from lineagec.inputs.database.catalogue import (
    Column,
    Relation,
    Routine,
    Schema,
    read_catalogue,
    schemas_read_by_default,
)
from lineagec.inputs.database.connection import Database
from lineagec.inputs.sink import Sink
from lineagec.inputs.sql.dialects import DIALECTS, Dialect, dialect_named
from lineagec.inputs.sql.home import catalogue_at
from lineagec.inputs.sql.reader import SqlOptions, read_sql
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.script import split
from lineagec.inputs.sql.statements import read_statement
from lineagec.inputs.sql.tokens import Kind, Token, outermost, tokens_from
from lineagec.model.paths import name_and_type
from lineagec.project.input_files import InputFile

_PASSWORD = re.compile(r"(\b(?:password|pwd)=|://[^\s:/@']+:(?=[^\s']*@))[^\s;'@]+", re.IGNORECASE)
"""In a connection string, which a view over `dblink` or `OPENROWSET` has in its text."""
_DOLLAR_QUOTED = re.compile(r"(\$\w*\$)(.*)\1", re.DOTALL)
_NO_TOKEN = Token(Kind.MARK, "", 0, "")


def read_database(database: Database, into: str, wanted: Sequence[str], sink: Sink) -> str | None:
    dialect = dialect_named(database.product) or DIALECTS["ansi"]
    segments = sink.segments(into)
    start = sink.problems.sources.add(database.name, database.name, database.name).start
    catalogue = catalogue_at(sink, dialect, segments, start)
    catalogue.begin_statement(start)
    home = name_and_type(segments[-1])[0]
    schemas = database.read(partial(read_catalogue, home=home, wanted=wanted))
    scripts = _Scripts(dialect, schemas[0], home, sink)
    files: list[InputFile] = []
    for schema in schemas:
        path = [*catalogue.home[:-1], dialect.stored(scripts.name_of(schema))]
        sink.whole_schemas[catalogue.table(path).node] = {each.name for each in schema.contents}
        files += scripts.files(f"{database.name}#{schema.name}", schema)
    if not wanted and (is_read := schemas_read_by_default(database.product)):
        sink.whole_databases = {each.parent: is_read for each in sink.whole_schemas if each.parent}
    if not files:
        return "The database shows this user no table, view or routine."
    read_sql(files, SqlOptions(dialect, into), sink)
    return None


class _Scripts:
    def __init__(self, dialect: Dialect, home: Schema, home_name: str, sink: Sink) -> None:
        """`home_name` is what `--into` calls the schema `home`."""
        self._dialect, self._home, self._home_name, self._sink = dialect, home, home_name, sink
        self._at_home = {each.name.casefold() for each in home.contents}
        self._end = "\nGO\n" if dialect.among("tsql") else "\n;\n"
        self._quote = '"' if self._kind_of('"a"') is Kind.QUOTED else "`"
        self._has_escapes = self._kind_of(r"'\'") is not Kind.STRING

    def name_of(self, schema: Schema) -> str:
        return self._home_name if schema is self._home else schema.name

    def files(self, prefix: str, schema: Schema) -> Iterator[InputFile]:
        """Findings show a script under the name of its table, view or routine."""
        switches = schema is not self._home and self._dialect.among("mysql", "oracle")
        opening = f"SET SCHEMA {self._quoted(schema.name)}{self._end}" if switches else ""
        for item in schema.contents:
            name, shown_as = self._qualified(schema, item.name), f"{prefix}.{item.name}"
            if isinstance(item, Routine):
                script = self._routine(item.definition, schema) if item.definition else ""
            else:
                script = "".join(each + self._end for each in self._statements(name, item, schema))
            kind = item.kind if isinstance(item, Routine) else "VIEW" if item.is_view else None
            if kind and not item.definition:
                self._report_hidden(shown_as, kind, name)
            if script:
                yield InputFile(shown_as, shown_as, (opening + script).encode, lambda _: None)

    def _report_hidden(self, shown_as: str, kind: str, name: str) -> None:
        problems = self._sink.problems
        start = problems.sources.add(shown_as, shown_as, f"CREATE {kind} {name}").start
        message = f"the database does not give the definition of this {kind.lower()}"
        hint = "the user may lack the right to see it, or it may be encrypted or broken"
        problems.add(Code.UNREADABLE_INPUT, start, message, hint=hint)

    def _routine(self, definition: str, schema: Schema) -> str:
        body = self._adapted(definition, schema).rstrip()
        if self._dialect.among("mysql"):
            return f"DELIMITER ;;\n{body}\n;;\n"
        return body + ("\n/\n" if self._dialect.among("oracle") else self._end)

    def _statements(self, name: str, relation: Relation, schema: Schema) -> Iterator[str]:
        columns = ",\n".join(f"  {self._column(each, relation)}" for each in relation.columns)
        table = f"CREATE TABLE {name} (\n{columns}\n)"
        if not relation.is_view:
            yield relation.definition or table
        else:
            listed = f" (\n{columns}\n)" if columns else ""
            query = self._query(self._adapted(relation.definition or "", schema))
            if view := query and f"CREATE VIEW {name}{listed} AS\n{query}":
                yield view
            if not view or not self._is_readable(view):
                yield table  # Its columns are known, though its lineage is not.
        if relation.partition_of:
            home, whole = relation.partition_of
            qualifier = "" if home == self._home.name else f"{self._quoted(home)}."
            yield f"ALTER TABLE {qualifier}{self._quoted(whole)} ATTACH PARTITION {name}"
        if relation.comment:
            yield f"COMMENT ON TABLE {name} IS {self._string(relation.comment)}"
        for column in relation.columns:
            if column.comment:
                own = self._quoted(column.name)
                yield f"COMMENT ON COLUMN {name}.{own} IS {self._string(column.comment)}"

    def _column(self, column: Column, relation: Relation) -> str:
        written = f"{self._quoted(column.name)} {column.datatype}".rstrip()
        if relation.is_view:
            return written
        if column.formula:
            written += f" GENERATED ALWAYS AS ({column.formula})"
        elif column.is_identity and self._dialect.among("tsql"):
            written += " IDENTITY"
        return f"{written} INVISIBLE" if column.is_invisible else written

    def _query(self, definition: str) -> str:
        """Some products keep the whole statement, with the name that the view had when it was made."""
        tokens = [each for each in tokens_from(definition, 0, self._dialect) if each.word != ";"]
        if tokens and tokens[0].word in ("CREATE", "ALTER"):
            after = next((index + 1 for index, token in outermost(tokens) if token.word == "AS"), len(tokens))
            tokens = tokens[after:]
        return definition[tokens[0].start : tokens[-1].end] if tokens else ""

    def _is_readable(self, statement: str) -> bool:
        try:
            for tokens in split(statement, self._dialect):
                read_statement(tokens, self._dialect)
        except (UnreadableError, RecursionError):
            return False
        return True

    def _adapted(self, definition: str, schema: Schema) -> str:
        """Return the definition without passwords, and with names that lead where the database takes them."""
        tokens = list(tokens_from(definition, 0, self._dialect))
        padded = [_NO_TOKEN, *tokens, _NO_TOKEN, _NO_TOKEN]
        pieces, position = [], 0
        for before, token, after, member in zip(padded, tokens, padded[2:], padded[3:], strict=False):
            if token.kind is Kind.STRING:
                new = self._adapted_string(token.text, schema)
            elif after.word == "." and self._is_renamed_home(token, member):
                new = self._quoted(self._home_name)
            elif before.word in ("FROM", "JOIN") and after.word != "." and self._is_sibling(token, schema):
                new = f"{self._quoted(schema.name)}.{token.text}"
            else:
                continue
            pieces += [definition[position : token.start], new]
            position = token.end
        return "".join([*pieces, definition[position:]])

    def _adapted_string(self, text: str, schema: Schema) -> str:
        """Between dollar signs, PostgreSQL has a routine's body."""
        if found := _DOLLAR_QUOTED.fullmatch(text):
            return found[1] + self._adapted(found[2], schema) + found[1]
        return _PASSWORD.sub(r"\1***", text)

    def _is_renamed_home(self, qualifier: Token, member: Token) -> bool:
        own = self._home.name
        return (
            own != self._home_name and _bare(qualifier) == own.casefold() and _bare(member) in self._at_home
        )

    def _is_sibling(self, token: Token, schema: Schema) -> bool:
        """SQL Server seeks an unqualified table in the schema of the view, and then in the default one."""
        if not self._dialect.among("tsql") or schema is self._home:
            return False
        return any(each.name.casefold() == _bare(token) for each in schema.relations)

    def _qualified(self, schema: Schema, name: str) -> str:
        own = self._quoted(name)
        return own if schema is self._home else f"{self._quoted(schema.name)}.{own}"

    def _quoted(self, name: str) -> str:
        return self._quote + name.replace(self._quote, self._quote * 2) + self._quote

    def _string(self, text: str) -> str:
        if self._has_escapes:
            text = text.replace("\\", "\\\\")
        return "'" + text.replace("'", "''") + "'"

    def _kind_of(self, sample: str) -> Kind:
        return next(tokens_from(sample, 0, self._dialect)).kind


def _bare(token: Token) -> str:
    return (token.text[1:-1] if token.kind is Kind.QUOTED else token.text).casefold()
