"""Statements that load a table from files or write its rows to files, and the nodes of those files."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lineagec.formats.openlineage import BUCKET, FILES, LOCAL_HOST, OBJECT_STORES
from lineagec.inputs.places import Places
from lineagec.inputs.sql.catalogue import Catalogue
from lineagec.inputs.sql.cursor import Cursor, QualifiedName
from lineagec.inputs.sql.ddl import Parsed, parsed
from lineagec.inputs.sql.dialects import Name
from lineagec.inputs.sql.locations import Location, is_at_location, option, read_locations
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.script import opening
from lineagec.inputs.sql.tokens import Token, outermost, tokens_from
from lineagec.model.graph import Node
from lineagec.model.origin import Origin

LOAD = re.compile(
    r"(?:\\ )?COPY |LOAD (?:DATA|XML|FROM|CLIENT FROM) |BULK INSERT |\. IMPORT |UNLOAD "
    r"|EXPORT (?:DATA|TABLE|TO) |IMPORT (?:TABLE|FROM) |PUT |GET (?!DIAGNOSTICS |STACKED )"
)
STORE = re.compile(
    r"CREATE (?:OR REPLACE )?(?:TEMP |TEMPORARY )?(?:STAGE|DIRECTORY|EXTERNAL DATA SOURCE) "
    r"(?:IF NOT EXISTS )?"
)
_STREAMS = ("STDIN", "STDOUT", "PSTDIN", "PSTDOUT")
_URL = re.compile(r"(\w{2,})://([^/]*)(.*)", re.DOTALL)


class Load(NamedTuple):
    name: QualifiedName
    files: list[Location]
    columns: Sequence[Name] = ()


class Export(NamedTuple):
    rows: QualifiedName | Parsed
    files: list[Location]
    columns: Sequence[Name] = ()


class Upload(NamedTuple):
    """Snowflake's PUT and GET, which copy files to a stage and back."""

    source: Location
    target: Location


class Store(NamedTuple):
    """A name for a place that holds files: a stage, an external data source, or a directory of Oracle's."""

    name: Name
    url: str


def read_store(cursor: Cursor, phrase: str) -> Store | None:
    cursor.index = len(phrase.split())
    name = cursor.qualified_name()[-1]
    url = cursor.path() if cursor.take("AS") else option(cursor, "URL") or option(cursor, "LOCATION")
    return Store(name, url) if name and url else None


def read_load(cursor: Cursor) -> Load | Export | Upload | None:
    """None if the rows come from the client or go to it."""
    cursor.take_any("\\", ".")
    match cursor.next().word:
        case "COPY":
            return _copy(cursor)
        case "BULK":
            cursor.take("INSERT")
            name = cursor.qualified_name()
            cursor.take("FROM")
            return Load(name, _files(cursor))
        case "UNLOAD":
            rows = _unloaded(cursor)
            cursor.take("TO")
            return Export(rows, _files(cursor))
        case "EXPORT":
            return _export(cursor)
        case "PUT" | "GET":
            return Upload(_files(cursor)[0], _files(cursor)[0])
        case "IMPORT" if cursor.tokens[0].word == ".":
            return _sqlite_import(cursor)
    return _load_data(cursor)


def _files(cursor: Cursor) -> list[Location]:
    if cursor.word() == "PROGRAM":
        raise UnreadableError("what the program reads or writes is not known")
    if not (files := read_locations(cursor)):
        raise UnreadableError("the name of its file is not known")
    return files


def _copy(cursor: Cursor) -> Load | Export | None:
    is_into = cursor.take("INTO")
    if is_into and is_at_location(cursor):
        files = _files(cursor)
        cursor.take("FROM")
        return Export(_rows(cursor), files)
    rows = _rows(cursor)
    columns = [item.name() for item in cursor.items(cursor.bracketed())] if cursor.word() == "(" else []
    direction = cursor.next().word
    if cursor.word() in _STREAMS:
        return None
    if direction == "TO":
        return Export(rows, _files(cursor), columns)
    if direction != "FROM" or isinstance(rows, Parsed):
        raise UnreadableError("this form of COPY is not known")
    if cursor.word() == "(":  # The query picks fields of the files, which are a source as a whole.
        cursor = Cursor(cursor.bracketed(), cursor.dialect)
        cursor.skip_past("FROM")
        if any(token.word == "SELECT" for token in cursor.tokens[1:]):
            raise UnreadableError("the subquery in it is not followed")
    return Load(rows, _files(cursor), columns)


def _rows(cursor: Cursor) -> QualifiedName | Parsed:
    return parsed(cursor.bracketed(), cursor.dialect) if cursor.word() == "(" else cursor.qualified_name()


def _unloaded(cursor: Cursor) -> Parsed:
    """Redshift has the query in a string, and Athena only in brackets."""
    inside = Cursor(cursor.bracketed(), cursor.dialect)
    start = inside.position + 1
    if (text := inside.string()) is not None:
        tokens = tokens_from(text, 0, cursor.dialect)
        inside.tokens = [each._replace(start=start + each.start) for each in tokens if each.word != ";"]
    return parsed(inside.tokens, cursor.dialect)


def _export(cursor: Cursor) -> Export:
    if cursor.take("TABLE"):
        name = cursor.qualified_name()
        cursor.skip_past("TO")
        return Export(name, _files(cursor))
    if cursor.take("TO"):
        files = _files(cursor)
        cursor.skip_to("SELECT", "WITH")
    else:
        cursor.skip_past("URI")
        files = _files(cursor)
        cursor.index = 0
        cursor.skip_past("AS", outside_brackets=True)
    return Export(parsed(cursor.rest(), cursor.dialect), files)


def _load_data(cursor: Cursor) -> Load:
    """MySQL, Hive and Db2 name the file first, and BigQuery the table."""
    cursor.take("DATA")
    if cursor.take_any("INTO", "OVERWRITE") or cursor.word() == "TABLE":
        cursor.take_any("TEMP TABLE", "TABLE")
        name = cursor.qualified_name()
        cursor.skip_past("URIS" if cursor.dialect.among("bigquery") else "FROM")
        return Load(name, _files(cursor))
    cursor.skip_past("INFILE", "INPATH", "FROM")
    cursor.take_any("S3 FILE", "S3 PREFIX", "S3")
    files = _files(cursor)
    cursor.skip_past("INTO")
    cursor.take("TABLE")
    return Load(cursor.qualified_name(), files)


def _sqlite_import(cursor: Cursor) -> Load:
    arguments = []
    while cursor:
        arguments.append(cursor.path())
    if len(arguments) < 2:
        raise UnreadableError("the name of its file is not known")
    file, table = arguments[-2:]
    return Load((cursor.dialect.stored(table),), [Location(file)])


def read_file_clause(cursor: Cursor) -> Load | Export | None:
    """A query that has INTO OUTFILE, or an INSERT that has FROM INFILE or goes into a function."""
    tokens = cursor.tokens
    if cursor.take_any("INSERT INTO FUNCTION", "INSERT INTO TABLE FUNCTION"):
        cursor.next()
        files = _files(Cursor(cursor.bracketed(), cursor.dialect))[:1]
        cursor.skip_to("SELECT", "WITH")
        return Export(parsed(cursor.rest(), cursor.dialect), files)
    for index, token in outermost(tokens):
        words = opening(tokens[index : index + 2]) if token.word in ("INTO", "FROM") else ""
        if words == "FROM INFILE " and cursor.take("INSERT INTO"):
            name = cursor.qualified_name()
            cursor.index = index + 2
            return Load(name, _files(cursor))
        if words in ("INTO OUTFILE ", "INTO DUMPFILE "):
            cursor.index = index + 2
            cursor.take("S3")
            files = _files(cursor)[:1]
            return Export(parsed([*tokens[:index], *_from_on(cursor.rest())], cursor.dialect), files)
    return None


def _from_on(tokens: Sequence[Token]) -> Sequence[Token]:
    return tokens[next((i for i, token in outermost(tokens) if token.word == "FROM"), len(tokens)) :]


class Files:
    """Finds the node of each file in the resource `Filesystem`."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._places, self.table = Places(catalogue.sink), catalogue.table_of
        self._server = catalogue.full_path((*catalogue.home, Name("", "")))[bool(catalogue.home)]
        """The database's, which holds the stages that have no URL."""
        self.stores: dict[str, str] = {}
        """The URL of each stage, data source and directory, by the key of its name."""

    def node(self, location: Location, origin: Origin) -> Node:
        path, store = location
        if store and store.key in self.stores:
            path, store = f"{self.stores[store.key]}/{path}", None
        path, kind = re.sub(r"\A\\{3,}", "//", path).replace("\\", "/"), "Server"
        if store:
            top, path = self._server, f"@{store.text}/{path}"
        elif url := _URL.fullmatch(path) or _URL.fullmatch(f"file:{path}"):
            scheme, host, path = url[1].lower(), url[2], url[3]
            scheme = "gs" if scheme == "gcs" else scheme
            is_plain = scheme == "file" or scheme.startswith("s3")
            top = (host or LOCAL_HOST) if is_plain else f"{scheme}://{host}"
            kind = BUCKET if scheme in OBJECT_STORES else kind
            if top.endswith(":"):  # A drive, as in file://C:/data.
                top, path = LOCAL_HOST, top + path
            # The user's name, the password and the query of a URL may be secrets.
            top, path = re.sub(r"[^/@]*:[^/]*@", "", top), path if is_plain else path.partition("?")[0]
        else:
            top = LOCAL_HOST
        steps = [step for step in path.split("/") if step not in ("", ".")] or ["*"]
        if node := self._places.in_technology(FILES, [top, *steps], origin, kind):
            return node
        raise UnreadableError(f"the resource `{FILES}` has no place for its file")
