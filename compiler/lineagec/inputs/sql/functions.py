"""What is known of functions by their names: which are built in, and what PostgreSQL calls their results."""

import re
from functools import lru_cache

from sqlglot import exp

from lineagec.inputs.sql.dialects import Dialect, Name
from lineagec.inputs.sql.parsing import WRITTEN_NAME, name_of, sql_of

_EVERYWHERE = """
    NOW NEXTVAL CURRVAL LASTVAL UUID VERSION USER DATABASE SCHEMA ROW RANDOM SYSDATE GETDATE TODAY
    CURRENT_(?:USER|ROLE|SCHEMAS?|DATABASE|CATALOG|DATE|TIME|TIMESTAMP|TIMEZONE|VERSION)
    (?:SESSION|SYSTEM)_USER LOCALTIME(?:STAMP)? TO_(?:DATE|CHAR|NUMBER|TIMESTAMP|JSON)
    DATE(?:ADD|DIFF|PART|TIME|_PART|_FORMAT)? TIME(?:STAMP)?
    MAKE_(?:DATE|TIME|TIMESTAMP|TIMESTAMPTZ|INTERVAL) JSONB?_(?:BUILD_)?(?:OBJECT|ARRAY) NAMED_STRUCT HASH
    ST_\\w+ JSONB?_(?:EACH|TREE|OBJECT_KEYS|ARRAY_ELEMENTS|TO_RECORD)\\w* STRING_SPLIT \\w*SPLIT_TO_TABLE
"""
_POSTGRES = """
    (?:CLOCK|STATEMENT|TRANSACTION)_TIMESTAMP TIMEOFDAY TIMEZONE AGE SETVAL UUID_GENERATE_V\\w+ UUIDV[47]
    UUID_NIL GEN_RANDOM_\\w+ GEN_SALT RANDOM_NORMAL TXID_CURRENT\\w* PG_\\w+ INET_(?:CLIENT|SERVER)_\\w+
    CURRENT_(?:SETTING|QUERY) TO_(?:JSONB|REG\\w+|TSVECTOR) (?:INT[48]|NUM|TS|TSTZ|DATE)RANGE QUOTE_\\w+
    ARRAY_FILL POINT
"""
_SPARK = """
    MONOTONICALLY_INCREASING_ID SPARK_PARTITION_ID INPUT_FILE_\\w+ CURRENT_METASTORE UNIX_TIMESTAMP
    LOGGED_IN_USER SURROGATE_KEY REFLECT JAVA_METHOD CURDATE MAKE_\\w+ E XXHASH64
"""
_PRESTO = "CURRENT_GROUPS FROM_ISO8601_\\w+ TO_ISO8601 E NAN INFINITY"
_BUILT_IN = {
    "": "GENERATE_UNIQUE DAYS DIGITS IDENTITY_VAL_LOCAL VARCHAR_FORMAT TIMESTAMP_(?:FORMAT|ISO)",
    "athena": _PRESTO,
    "bigquery": "GENERATE_UUID CURRENT_DATETIME",
    "clickhouse": """
        NOW64 NOWINBLOCK YESTERDAY GENERATE(?:UUIDV[47]|ULID|SNOWFLAKEID) RAND\\w* HOSTNAME TIMEZONE UPTIME
        CURRENT(?:DATABASE|USER) ROWNUMBERIN\\w+ EMPTYARRAY\\w+
        TO(?:U?INT|FLOAT|DECIMAL|DATE|START|YYYY|UNIX|STRING|UUID)\\w*
    """,
    "databricks": _SPARK,
    "duckdb": f"{_POSTGRES} GET_CURRENT_\\w+ CURRENT_LOCAL\\w+ EPOCH\\w* STRUCT_\\w+ LIST_\\w+",
    "exasol": "SYS_GUID POSIX_TIME",
    "hive": _SPARK,
    "mysql": """
        UUID_(?:SHORT|TO_BIN) LAST_INSERT_ID CONNECTION_ID ROW_COUNT FOUND_ROWS CUR(?:DATE|TIME) UTC_\\w+
        UNIX_TIMESTAMP MAKE(?:DATE|TIME) SYS_GUID RANDOM_BYTES ADDDATE SUBDATE
    """,
    "oracle": """
        SYS_(?:GUID|CONTEXT|EXTRACT_UTC) USERENV EMPTY_[BC]LOB NUMTO(?:DS|YM)INTERVAL TO_\\w+INTERVAL
        TO_[BCN]+LOB TO_TIMESTAMP_TZ RAWTOHEX HEXTORAW TRUNC FROM_TZ UNISTR
    """,
    "postgres": _POSTGRES,
    "presto": _PRESTO,
    "redshift": f"{_POSTGRES} CURRENT_(?:USER_ID|AWS_ACCOUNT|NAMESPACE)",
    "snowflake": """
        SEQ[1248] UUID_STRING SYSTIMESTAMP SYSTEM\\$\\w+ LAST_(?:QUERY_ID|TRANSACTION) INVOKER_\\w+
        GETNEXTVAL CURRENT_(?:ACCOUNT\\w*|CLIENT|IP_ADDRESS|ORGANIZATION\\w*)
        CURRENT_(?:REGION|SESSION|STATEMENT|TRANSACTION|WAREHOUSE) TO_TIMESTAMP_\\w+
    """,
    "spark": _SPARK,
    "sqlite": "(?:RANDOM|ZERO)BLOB LAST_INSERT_ROWID JULIANDAY UNIXEPOCH STRFTIME \\w*CHANGES SQLITE_\\w+",
    "teradata": "HASHROW HASHBUCKET HASHAMP",
    "trino": _PRESTO,
    "tsql": """
        NEW(?:SEQUENTIAL)?ID GETUTCDATE SYS(?:UTC)?DATETIME(?:OFFSET)? S?USER_S?(?:NAME|ID) ORIGINAL_LOGIN
        (?:HOST|APP|DB|SCHEMA|OBJECT)_(?:NAME|ID) SCOPE_IDENTITY IDENT_\\w+ IDENTITY
        (?:SESSION_CONTEXT|CONTEXT_INFO) ERROR_(?:NUMBER|MESSAGE|LINE|STATE|SEVERITY|PROCEDURE)
        SERVERPROPERTY ROWCOUNT_BIG CRYPT_GEN_RANDOM CHECKSUM \\w+FROMPARTS NCHAR STR
        (?:SWITCH|TODATETIME)OFFSET HASHBYTES OBJECT_SCHEMA_NAME ORIGINAL_DB_NAME FORMATMESSAGE XACT_STATE
        (?:DATABASE|CONNECTION|OBJECT|COLUMN|SESSION)PROPERTY(?:EX)? EVENTDATA TRIGGER_NESTLEVEL
    """,
}
"""Patterns for built-in functions that sqlglot does not know, and that can make a value from no column."""
_SYSTEM_SCHEMA = re.compile(
    r"PG_CATALOG|SYS|SYSIBM|SYSFUN|SAFE|DBMS_\w+|UTL_\w+|GEOGRAPHY|GEOMETRY", re.IGNORECASE
)
_NAMED_BY_SYNTAX = {exp.Case: "case", exp.Array: "array", exp.Tuple: "row", exp.AtTimeZone: "timezone"}
_TRIMS = {"LEADING": "ltrim", "TRAILING": "rtrim"}
_WRAPPERS = (
    exp.Paren,
    exp.Cast,
    exp.Window,
    exp.Filter,
    exp.WithinGroup,
    exp.Collate,
    exp.Bracket,
    exp.IgnoreNulls,
)


def unknown_function(call: exp.Func, dialect: Dialect) -> str | None:
    """Return the name of a function that is not built in, and so may read any table."""
    parent = call.parent
    if isinstance(parent, exp.Dot) and call.arg_key == "expression":
        schema = parent.this
        if not isinstance(schema, exp.Identifier | exp.Dot) or _SYSTEM_SCHEMA.fullmatch(schema.name):
            return None
        is_extension = _is_built_in(call.name, dialect) and "UUID" in call.name.upper()
        return None if is_extension else f"{sql_of(schema, dialect)}.{call.name}"
    return None if _is_built_in(call.name, dialect) else call.name


@lru_cache(maxsize=1024)
def _is_built_in(name: str, dialect: Dialect) -> bool:
    patterns = f"{_EVERYWHERE} {_BUILT_IN.get(dialect.grammar, '')}".split()
    return name.upper() in exp.FUNCTION_BY_NAME or bool(re.fullmatch("|".join(patterns), name.upper()))


def postgres_result_name(result: exp.Expr, dialect: Dialect) -> Name | None:
    """The name of a result that has no alias: that of its column, or else of its outermost function."""
    while isinstance(result, _WRAPPERS):
        result = result.this
    if isinstance(result, exp.Dot):
        result = result.expression
    if isinstance(result, exp.Subquery) and isinstance(result.this, exp.Select) and result.this.expressions:
        return postgres_result_name(result.this.expressions[0], dialect)
    if isinstance(result, exp.Column | exp.Identifier | exp.Alias):
        return None if result.is_star else name_of(result.args.get("alias") or result, dialect)
    if isinstance(result, exp.Case) and (otherwise := result.args.get("default")):
        return postgres_result_name(otherwise, dialect) or dialect.name("case", quoted=False)
    if isinstance(result, exp.Anonymous) and isinstance(result.this, exp.Identifier):
        return name_of(result.this, dialect)
    word = result.meta.get(WRITTEN_NAME) or _NAMED_BY_SYNTAX.get(type(result))
    if not word and isinstance(result, exp.Trim):
        word = _TRIMS.get(result.text("position").upper(), "btrim")
    if not word and isinstance(result, exp.Func) and not isinstance(result, exp.Binary):
        call = re.match(r"\w+(?=\(|$)", sql_of(result, dialect))
        word = call and call[0]
    return dialect.name(word, quoted=False) if word else None
