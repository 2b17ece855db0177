"""A database's catalogue. SQLAlchemy's inspector gives most of it, and each product's queries the rest."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any, NamedTuple

from sqlalchemy import Connection, Inspector, inspect, text
from sqlalchemy.engine import ObjectKind
from sqlalchemy.engine.interfaces import ReflectedColumn
from sqlalchemy.exc import CompileError, DBAPIError, NoSuchTableError, UnreflectableTableError

from lineagec.diagnostics.wording import listing
from lineagec.errors import UsageError
from lineagec.inputs.sql.ansi_quotes import with_backticks


class Column(NamedTuple):
    name: str
    datatype: str
    comment: str | None
    formula: str | None
    is_identity: bool
    is_invisible: bool = False


class Relation(NamedTuple):
    """A table, a view or a materialized view."""

    name: str
    columns: Sequence[Column]
    comment: str | None
    is_view: bool
    definition: str | None
    """A view's query or its whole statement, or the statement that SQLite keeps for a table."""
    partition_of: tuple[str, str] | None = None
    """The schema and the name of the table that it is a part of."""


class Routine(NamedTuple):
    """A procedure, a function, a package, a trigger, or other stored code."""

    kind: str
    name: str
    definition: str | None
    """None if the database hides it from this user."""


class Schema(NamedTuple):
    name: str
    relations: Sequence[Relation]
    routines: Sequence[Routine]

    @property
    def contents(self) -> list[Relation | Routine]:
        return [*self.relations, *self.routines]


def _rows(connection: Connection, query: str | None, schema: str) -> Sequence[Any]:
    return connection.execute(text(query), {"schema": schema}).all() if query else ()


def _selected_by(query: str) -> Callable[[Connection, str], Iterable[Routine]]:
    return lambda connection, schema: map(Routine._make, _rows(connection, query, schema))


def _mysql_routines(connection: Connection, schema: str) -> Iterator[Routine]:
    """Only SHOW CREATE gives a routine with its parameters."""
    query = """
        select routine_type, routine_name from information_schema.routines where routine_schema = :schema
        union all
        select 'TRIGGER', trigger_name from information_schema.triggers where trigger_schema = :schema
        union all
        select 'EVENT', event_name from information_schema.events where event_schema = :schema"""
    quoted = connection.dialect.identifier_preparer.quote_identifier
    for kind, name in _rows(connection, query, schema):
        shown = connection.exec_driver_sql(f"SHOW CREATE {kind} {quoted(schema)}.{quoted(name)}").one()
        mode, definition = shown[1], shown[3 if kind == "EVENT" else 2]
        yield Routine(
            kind, name, definition and with_backticks(definition, ansi_quotes="ANSI_QUOTES" in mode)
        )


def _oracle_routines(connection: Connection, schema: str) -> Iterator[Routine]:
    query = """
        select type, name, text from all_source
        where owner = :schema and type in ('PROCEDURE', 'FUNCTION', 'PACKAGE', 'PACKAGE BODY', 'TRIGGER')
        order by name, type, line"""
    for (kind, name), lines in groupby(_rows(connection, query, schema), lambda row: tuple(row[:2])):
        yield Routine(kind, name, "CREATE OR REPLACE " + "".join(line[2] or "" for line in lines))


class _Product(NamedTuple):
    routines: Callable[[Connection, str], Iterable[Routine]] | None = None
    datatypes: str | None = None
    """A query for each table, column and type, where the inspector would respell types or not know them."""
    statements: str | None = None
    """A query for each table and the statement that made it."""
    enter: str | None = None
    """A query after which the definitions of views leave only this schema's names unqualified."""
    is_own_schema: Callable[[str], bool] | None = None
    """Set where one database has many schemas, which are then all read."""
    partitions: str | None = None
    """A query for each table that is a partition, with the schema and the name of its whole."""
    invisible: str | None = None
    """A query for each table and column that `*` leaves out."""


_MYSQL = _Product(
    _mysql_routines,
    """
        select table_name, column_name, column_type from information_schema.columns
        where table_schema = :schema""",
    invisible="""
        select table_name, column_name from information_schema.columns
        where table_schema = :schema and locate('INVISIBLE', extra)""",
)
_PRODUCTS = {
    "mysql": _MYSQL,
    "mariadb": _MYSQL,
    "oracle": _Product(_oracle_routines),
    "postgresql": _Product(
        # What an extension brought, and a partition's copy of a trigger, are left out, as by pg_dump.
        _selected_by("""
            select 'FUNCTION', proname, pg_get_functiondef(p.oid)
            from pg_proc p join pg_namespace n on n.oid = pronamespace
            where nspname = :schema and prokind in ('f', 'p')
              and not exists (select from pg_depend where objid = p.oid and deptype in ('e', 'i'))
            union all
            select 'TRIGGER', tgname, pg_get_triggerdef(t.oid)
            from pg_trigger t join pg_class c on c.oid = tgrelid join pg_namespace n on n.oid = relnamespace
            where nspname = :schema and not tgisinternal
              and not exists (select from pg_depend where objid = t.oid and deptype = 'P')
            union all
            select 'RULE', rulename, definition from pg_rules where schemaname = :schema"""),
        """
            select relname, attname, format_type(atttypid, atttypmod)
            from pg_attribute join pg_class c on c.oid = attrelid join pg_namespace n on n.oid = relnamespace
            where nspname = :schema and attnum > 0 and relkind in ('r', 'p', 'f', 'v', 'm')""",
        enter="select set_config('search_path', quote_ident(:schema), true)",
        is_own_schema=lambda name: name != "information_schema" and name[:3] != "pg_",
        partitions="""
            select part.relname, home.nspname, whole.relname
            from pg_inherits
            join pg_class part on part.oid = inhrelid join pg_namespace n on n.oid = part.relnamespace
            join pg_class whole on whole.oid = inhparent
            join pg_namespace home on home.oid = whole.relnamespace
            where n.nspname = :schema and whole.relkind = 'p'""",
    ),
    "mssql": _Product(
        _selected_by("""
            select case o.type when 'P' then 'PROCEDURE' when 'TR' then 'TRIGGER' else 'FUNCTION' end,
                   o.name, m.definition
            from sys.objects o left join sys.sql_modules m on m.object_id = o.object_id
            where schema_name(o.schema_id) = :schema and o.type in ('P', 'FN', 'IF', 'TF', 'TR')
              and o.is_ms_shipped = 0"""),
        is_own_schema=lambda name: name not in ("sys", "guest", "INFORMATION_SCHEMA") and name[:3] != "db_",
    ),
    "sqlite": _Product(
        _selected_by("select 'TRIGGER', name, sql from sqlite_master where type = 'trigger'"),
        statements="select name, sql from sqlite_master where sql like 'CREATE TABLE%'",
    ),
}


def schemas_read_by_default(product: str) -> Callable[[str], bool] | None:
    """Return a test of a schema's name, or None if the product gives only the connection's default schema."""
    return _PRODUCTS.get(product, _Product()).is_own_schema


def read_catalogue(connection: Connection, home: str, wanted: Sequence[str]) -> list[Schema]:
    """Return the schemas, starting with the one that `--into` stands for. `home` is its last segment."""
    reader = _CatalogueReader(connection)
    names = reader.chosen_schemas(home, wanted)
    _rows(connection, reader.product.enter, names[0])
    return list(map(reader.schema, names))


class _CatalogueReader:
    def __init__(self, connection: Connection) -> None:
        self._connection, self._dialect = connection, connection.dialect
        self._inspector: Inspector = inspect(connection)
        self.product = _PRODUCTS.get(self._dialect.name, _Product())
        self._quote: str = self._dialect.identifier_preparer.initial_quote

    def chosen_schemas(self, home: str, wanted: Sequence[str]) -> list[str]:
        every = sorted(map(self._stored, self._inspector.get_schema_names()))

        def find(name: str) -> str | None:
            alike = (each for each in every if each.casefold() == name.casefold())
            return name if name in every else next(alike, None)

        if unknown := [name for name in wanted if not find(name)]:
            raise UsageError(f"it has no schema `{unknown[0]}`, only {listing(every, most=20)}")
        chosen = list(filter(None, map(find, wanted)))
        default = self._stored(self._inspector.default_schema_name or "")
        if not chosen and not self.product.is_own_schema and default:
            # A server's other databases, or other users' schemas, are read only on request.
            return [default]
        first = find(home) or (chosen[0] if chosen else default)
        if not first:
            raise UsageError("the URL names no database or schema; choose one with --schema")
        if chosen and first not in chosen:
            raise UsageError(f"--into ends in the schema `{first}`, which --schema leaves out")
        if not chosen and self.product.is_own_schema:
            chosen = list(filter(self.product.is_own_schema, every))
        return list(dict.fromkeys([first, *chosen]))

    def schema(self, name: str) -> Schema:
        routines = self.product.routines(self._connection, name) if self.product.routines else ()
        in_order = sorted(routines, key=lambda each: (each.kind, each.name, each.definition or ""))
        return Schema(name, sorted(self._relations(name), key=lambda each: each.name), in_order)

    def _relations(self, stored: str) -> Iterator[Relation]:
        inspector = self._inspector
        schema = self._dialect.normalize_name(stored) if self._dialect.requires_name_normalize else stored
        datatypes = {(row[0], row[1]): row[2] for row in self._rows(self.product.datatypes, stored)}
        statements = dict(map(tuple, self._rows(self.product.statements, stored)))
        wholes = {row[0]: (row[1], row[2]) for row in self._rows(self.product.partitions, stored)}
        invisible = set(map(tuple, self._rows(self.product.invisible, stored)))
        views, comments = inspector.get_view_names(schema), {}
        with suppress(NotImplementedError):
            views = [*views, *inspector.get_materialized_view_names(schema)]
        with suppress(NotImplementedError):
            found = inspector.get_multi_table_comment(schema, kind=ObjectKind.ANY)
            comments = {name: comment["text"] for (_, name), comment in found.items()}
        tables = inspector.get_multi_columns(schema, kind=ObjectKind.TABLE)
        for (_, name), reflected in tables.items():
            if name not in views:
                columns = [self._column(name, each, datatypes, invisible) for each in reflected]
                statement, whole = statements.get(name), wholes.get(name)
                yield Relation(self._stored(name), columns, comments.get(name), False, statement, whole)
        for name in views:
            reflected = self._unless_broken(inspector.get_columns, name, schema) or []
            columns = [self._column(name, each, datatypes, invisible) for each in reflected]
            definition = self._in_usual_quotes(
                self._unless_broken(inspector.get_view_definition, name, schema)
            )
            yield Relation(self._stored(name), columns, comments.get(name), True, definition)

    def _rows(self, query: str | None, schema: str) -> Sequence[Any]:
        return _rows(self._connection, query, schema)

    def _unless_broken(self, ask: Callable[[str, str | None], Any], view: str, schema: str | None) -> Any:
        """A view may outlive its tables, or be hidden from this user. That costs only the view."""
        try:
            return ask(view, schema)
        except (NoSuchTableError, UnreflectableTableError):
            return None
        except DBAPIError as error:
            if error.connection_invalidated or self._dialect.name == "postgresql":
                raise
            return None

    def _column(
        self,
        table: str,
        column: ReflectedColumn,
        datatypes: Mapping[tuple[str, str], str],
        invisible: Container[tuple[str, str]],
    ) -> Column:
        # For MySQL, the inspector doubles a quote in the name, and in a view also a per cent sign.
        unquoted = column["name"].replace(self._quote * 2, self._quote)
        spellings = (column["name"], unquoted, unquoted.replace("%%", "%"))
        name = next((each for each in spellings if (table, each) in datatypes), column["name"])
        datatype = datatypes.get((table, name), "")
        with suppress(CompileError):  # The column has no type, or one that SQLAlchemy does not know.
            datatype = datatype or column["type"].compile(self._dialect)
        formula = self._in_usual_quotes(column["computed"]["sqltext"]) if "computed" in column else None
        is_identity = bool(column.get("identity"))
        return Column(
            self._stored(name),
            datatype,
            column.get("comment"),
            formula,
            is_identity,
            (table, name) in invisible,
        )

    def _in_usual_quotes(self, sql: str | None) -> str | None:
        """MySQL writes out a view or a formula in the mode of the connection."""
        is_ansi = self.product is _MYSQL and self._quote == '"'
        return with_backticks(sql, ansi_quotes=True) if sql and is_ansi else sql

    def _stored(self, name: str) -> str:
        """The inspector gives Oracle's upper-case names in lower case."""
        return str(self._dialect.denormalize_name(name)) if self._dialect.requires_name_normalize else name
