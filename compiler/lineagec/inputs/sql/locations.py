"""Reading the name of a file, as a load or the definition of an external table gives it."""

import re
from typing import NamedTuple

from lineagec.inputs.sql.cursor import Cursor
from lineagec.inputs.sql.dialects import Name
from lineagec.inputs.sql.tokens import Kind, tokens_from

_OPTIONS = ("LOCATION", "EXTERNAL_LOCATION", "URIS", "PATH", "FILENAME", "DATAOBJECT")
_ENGINES = ("S3", "S3QUEUE", "URL", "HDFS", "GCS")


class Location(NamedTuple):
    path: str
    store: Name | None = None
    """The stage, data source or directory that the path starts at."""


def is_at_location(cursor: Cursor) -> bool:
    token = cursor.tokens[cursor.index] if cursor else None
    return token is not None and (token.kind is Kind.STRING or _is_stage(token.text, cursor))


def _is_stage(text: str, cursor: Cursor) -> bool:
    return text.startswith("@") and cursor.dialect.among("snowflake")


def read_locations(cursor: Cursor) -> list[Location]:
    """One, or a list of them. The result is empty where a variable or an expression stands."""
    cursor.take("=")
    cursor.take_any("(", "[")
    found = []
    while cursor:
        store = _store_named(cursor)
        if cursor.word(1) == ":" and cursor.dialect.among("oracle"):
            store = cursor.name()
            cursor.take(":")
        if cursor.word().startswith("@") and not cursor.dialect.among("snowflake"):
            break
        is_bare = cursor.word() != ":" and (
            cursor.tokens[0].word == "\\" or cursor.word(-1) in ("TO", "FROM")
        )
        if not (is_at_location(cursor) or is_bare or cursor.word().startswith("FILE:")):
            break
        path = cursor.path()
        if cursor.word() in ("+", "|"):
            return []
        found.append(_staged(path, cursor) if _is_stage(path, cursor) else Location(path, store))
        if not (cursor.take(",") and (is_at_location(cursor) or cursor.word(1) == ":")):
            break
    return found


def _staged(text: str, cursor: Cursor) -> Location:
    stage, _, path = text[1:].partition("/")
    mark, stage = ("%" if "%" in stage else ""), stage.replace("%", "")
    if stage in ("~", ""):
        return Location(path, cursor.dialect.stored("~"))
    name = Cursor(list(tokens_from(stage, 0, cursor.dialect)), cursor.dialect).qualified_name()[-1]
    return Location(path, name and cursor.dialect.stored(mark + name.text))


def _store_named(cursor: Cursor) -> Name | None:
    """SQL Server and Oracle say elsewhere in the statement where its paths start."""
    ahead = Cursor(cursor.tokens, cursor.dialect)
    while ahead and cursor.dialect.among("tsql", "oracle"):
        if ahead.take_any("DATA_SOURCE =", "DEFAULT DIRECTORY"):
            return ahead.name()
        ahead.next()
    return None


def option(cursor: Cursor, word: str) -> str | None:
    """The text that follows this word, anywhere in the rest of the statement."""
    ahead = Cursor(cursor.tokens[cursor.index :], cursor.dialect)
    while ahead:
        if ahead.take_any(f"{word} =", word) and is_at_location(ahead):
            return ahead.path()
        ahead.index += 1
    return None


def table_locations(options: Cursor) -> list[Location]:
    """The files of an external table, from the part of its definition that is neither columns nor query."""
    while options:
        token = options.next()
        word = token.word or re.sub(r"\W", "", token.text).upper()
        is_engine = word in _ENGINES and options.word(-2) in ("=", "ENGINE")
        if (is_engine or word in _OPTIONS) and (found := read_locations(options)):
            return found[:1] if is_engine else found
    return []
