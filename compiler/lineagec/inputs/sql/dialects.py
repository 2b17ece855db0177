"""The SQL dialects, and how each spells and compares names. This module does not need sqlglot."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from lineagec.diagnostics.wording import did_you_mean
from lineagec.errors import UsageError
from lineagec.model.tuples import maker_of

ANY_DATABASE = "Custom Database"
_HAVE_STRUCTS = {"bigquery", "duckdb", "spark", "databricks", "hive", "trino", "presto", "athena"}


class Name(NamedTuple):
    text: str
    """As the database stores it."""
    key: str
    """Equal for two names that the database takes for the same."""


new_name = maker_of(Name)


class Dialect(NamedTuple):
    grammar: str
    """The dialect of sqlglot that parses it."""
    technology: str = ANY_DATABASE
    """The type of the resource that holds its tables."""
    fold: Callable[[str], str] | None = None
    """What happens to an unquoted name."""
    ignores_case: bool = True

    @lru_cache(maxsize=4096)  # noqa: B019 - dialects are constants, so it keeps nothing else alive
    def name(self, text: str, *, quoted: bool) -> Name:
        if self.fold and (self.ignores_case or not quoted):
            text = self.fold(text)
        return self.stored(text)

    def stored(self, text: str) -> Name:
        return Name(text, text.casefold() if self.ignores_case else text)

    @property
    def has_databases(self) -> bool:
        """Elsewhere, DATABASE is another word for SCHEMA."""
        return self.among("tsql", "snowflake", "postgres", "redshift")

    @property
    def has_structs(self) -> bool:
        """There, `a.b` may be a field of the column `a`."""
        return self.grammar in _HAVE_STRUCTS

    def among(self, *grammars: str) -> bool:
        return self.grammar in grammars


DIALECTS = {
    "ansi": Dialect("", fold=str.upper, ignores_case=False),
    "athena": Dialect("athena", fold=str.lower),
    "bigquery": Dialect("bigquery", "BigQuery"),
    "clickhouse": Dialect("clickhouse", ignores_case=False),
    "databricks": Dialect("databricks", "Databricks"),
    "db2": Dialect("", "DB2", str.upper, ignores_case=False),
    "duckdb": Dialect("duckdb"),
    "exasol": Dialect("exasol", fold=str.upper, ignores_case=False),
    "hive": Dialect("hive", "Hive", str.lower),
    "mysql": Dialect("mysql", "MySQL"),
    "netezza": Dialect("postgres", "Netezza", str.upper, ignores_case=False),
    "oracle": Dialect("oracle", "Oracle", str.upper, ignores_case=False),
    "postgres": Dialect("postgres", "PostgreSQL", str.lower, ignores_case=False),
    "presto": Dialect("presto", fold=str.lower),
    "redshift": Dialect("redshift", "Redshift", str.lower),
    "snowflake": Dialect("snowflake", "Snowflake", str.upper, ignores_case=False),
    "spark": Dialect("spark"),
    "sqlite": Dialect("sqlite"),
    "teradata": Dialect("teradata", "Teradata"),
    "trino": Dialect("trino", fold=str.lower),
    "tsql": Dialect("tsql", "MSSQL"),
}

_OTHER_NAMES = {
    "alloydb": "postgres",
    "doris": "mysql",
    "fabric": "tsql",
    "glue": "spark",
    "greenplum": "postgres",
    "mariadb": "mysql",
    "materialize": "postgres",
    "mssql": "tsql",
    "postgresql": "postgres",
    "sqlserver": "tsql",
    "starrocks": "mysql",
    "synapse": "tsql",
}


def dialect_named(name: str) -> Dialect | None:
    """By its own name, or by that of a product or dbt adapter which speaks it."""
    return DIALECTS.get(_OTHER_NAMES.get(name.lower(), name.lower()))


def required_dialect(name: str) -> Dialect:
    if dialect := dialect_named(name):
        return dialect
    hint = did_you_mean(name, DIALECTS)
    raise UsageError(f"there is no dialect `{name}`; `lineagec import sql --help` lists them.{hint}")
