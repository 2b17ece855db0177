"""The outlines of tables and queries, and the traces of queries, kept by the text of their file.

Whatever spans statements, such as the history of tables and all of a routine, is worked out at every compile.
"""

import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

from sqlglot import exp, parser

from lineagec.diagnostics.sources import SourceFile
from lineagec.inputs import cache as store
from lineagec.inputs.sql.catalogue import Catalogue
from lineagec.inputs.sql.ddl import ColumnDefinition, Definition, Parsed
from lineagec.inputs.sql.dialects import Name
from lineagec.inputs.sql.expressions import Evaluator
from lineagec.inputs.sql.outlines import Outline, query_in, read_outlines
from lineagec.inputs.sql.routines.scripts import plain_statements
from lineagec.inputs.sql.sessions import Statement
from lineagec.inputs.sql.statements import read_statement
from lineagec.inputs.sql.tokens import Token
from lineagec.inputs.sql.traces import Trace, Work, observe, qualified_name, repeat
from lineagec.inputs.sql.values import Relation
from lineagec.model.origin import Origin, offset

_PLAIN_FIELDS = ("is_view", "temporary", "description", "replaces", "if_absent", "is_filled", "signature")


@dataclass
class _Entry:
    """Of one file. Its statements are found by their offsets, which JSON wants as text."""

    outlines: dict[str, Any] = field(default_factory=dict)
    traces: dict[str, str] = field(default_factory=dict)
    """Each stays JSON except while it is used, since as objects it takes ten times the memory."""
    is_whole: bool = False
    """The file holds nothing but the outlined statements."""


class _Unparsed(Parsed):
    """It is parsed after all if anything asks for its tree."""

    def __init__(self, offset: int, parse: Callable[[], exp.Expr]) -> None:
        self.offset, self._parse = offset, parse

    @cached_property
    def tree(self) -> exp.Expr:  # type: ignore[override]
        return self._parse()


class QueryCache:
    def __init__(self, catalogue: Catalogue, files: Sequence[SourceFile]) -> None:
        """Only these files are cached."""
        self._catalogue, self._dialect = catalogue, catalogue.dialect
        options = ascii([self._dialect, catalogue.flatten, catalogue.home, _versions()]) if files else ""
        self._keys = {
            file: sha256((options + file.text).encode(errors="surrogatepass")).digest() for file in files
        }
        kept = store.fetch(self._keys.values()) if files else {}
        self._entries = {file: _Entry(**kept.get(key, {})) for file, key in self._keys.items()}
        self._changed: set[SourceFile] = set()

    def whole_file(self, file: SourceFile) -> dict[Origin, Outline]:
        """Return the outlines of all its statements. It is empty if the file has to be read."""
        entry = self._entries.get(file)
        if not entry or not entry.is_whole:
            return {}
        statements: dict[int, Sequence[Token]] = {}

        def tree(at: int) -> exp.Expr:
            if not statements:
                statements.update(plain_statements(file.text, self._dialect))
            return self._tree(statements[at])

        return {
            file.start + int(at): _outline(record, partial(tree, int(at)))
            for at, record in entry.outlines.items()
        }

    def outlines(self, file: SourceFile, tokens: Sequence[Token]) -> list[Outline]:
        entry, at = self._entries.get(file), str(tokens[0].start)
        if entry and at in entry.outlines:
            return [_outline(entry.outlines[at], partial(self._tree, tokens))]
        outlines = read_outlines(tokens, self._dialect)
        if entry and len(outlines) == 1 and (record := _record(outlines[0])):
            entry.outlines[at] = record
            self._changed.add(file)
        return outlines

    def note_statements(self, file: SourceFile, offsets: Sequence[int]) -> None:
        """Say that the file holds plain statements at these offsets, and nothing else."""
        if entry := self._entries.get(file):
            entry.is_whole = list(map(str, offsets)) == list(entry.outlines)

    def run(self, statement: Statement, work: Work, evaluator: Evaluator) -> Relation:
        """Do the work, or repeat what it gave before. Where routines take part, it is always done."""
        file, at = statement.file, str(offset(statement.start))
        entry = self._entries.get(file)
        if not entry or at not in entry.outlines or evaluator.outside or self._may_call_out(statement):
            return work(evaluator)
        if at in entry.traces and (
            rows := repeat(Trace(*json.loads(entry.traces[at])), evaluator, self._catalogue, file)
        ):
            return rows
        rows, trace = observe(work, evaluator, self._catalogue, file)
        if trace:
            entry.traces[at] = store.as_json(trace)
            self._changed.add(file)
        return rows

    def _may_call_out(self, statement: Statement) -> bool:
        """Another input may have gained a function since the trace was kept."""
        names = self._catalogue.sink.foreign_functions
        text = statement.text.casefold() if names else ""
        return any(name in text for name in names)

    def save(self) -> None:
        if self._changed:
            store.keep({self._keys[file]: vars(self._entries[file]) for file in self._changed})

    def _tree(self, tokens: Sequence[Token]) -> exp.Expr:
        query = query_in(read_statement(tokens, self._dialect)[0])
        assert query is not None
        return query.tree


@cache
def _versions() -> list[str]:
    """lineagec's code counts too, since it may change while its version number stays."""
    code = sha256()
    for path in sorted(Path(__file__).parents[2].rglob("*.py")):
        code.update(path.read_bytes())
    return [
        code.hexdigest(),
        version("lineagec"),
        version("sqlglot"),
        Path(parser.__file__).suffix,
        sys.version,
    ]


def _record(outline: Outline) -> list[Any] | None:
    """Return None unless it is a definition or a query, concerns only tables, and fits in a record."""
    content, *rest = outline
    query = query_in(outline.content)
    if not isinstance(content, Definition):
        return None if not query or query.tree.find(exp.Directory) else [query.offset, None, *rest]
    columns = [each for each in content.columns if isinstance(each, ColumnDefinition) and not each.formula]
    head = [content.name, columns, {name: getattr(content, name) for name in _PLAIN_FIELDS}]
    return [query and query.offset, head, *rest] if _definition(head, query) == content else None


def _outline(record: list[Any], parse: Callable[[], exp.Expr]) -> Outline:
    at, head, end, tables, written, placeholders = record
    query = _Unparsed(at, parse)
    tables, written = (list(map(qualified_name, each)) for each in (tables, written))
    content = _definition(head, None if at is None else query) if head else query
    return Outline(content, end, tables, written, placeholders)


def _definition(head: list[Any], query: Parsed | None) -> Definition:
    name, listed, plain = head
    columns: list[Any] = [ColumnDefinition(at, Name(*column), *rest) for at, column, *rest in listed]
    return Definition(qualified_name(name), columns=columns, query=query, **plain)
