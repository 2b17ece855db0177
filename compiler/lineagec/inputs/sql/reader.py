"""Running the statements of all files: definitions first, in the order of their needs, and then writes."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from sqlglot import exp

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile
from lineagec.diagnostics.wording import counted
from lineagec.errors import UsageError
from lineagec.inputs.definitions import Definitions
from lineagec.inputs.sink import EmptyInputError, Sink
from lineagec.inputs.sql.catalogue import Catalogue, Table
from lineagec.inputs.sql.cursor import QualifiedName
from lineagec.inputs.sql.ddl import Addition, ColumnDefinition, Definition, Parsed, Remark
from lineagec.inputs.sql.definitions import compute_columns, define
from lineagec.inputs.sql.dialects import Dialect, Name
from lineagec.inputs.sql.expressions import Evaluator
from lineagec.inputs.sql.extents import last_lines
from lineagec.inputs.sql.home import catalogue_at
from lineagec.inputs.sql.parsing import PLACEHOLDER_MARK, placeholder_name
from lineagec.inputs.sql.queries import relation_of
from lineagec.inputs.sql.relations import table_name
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.script import split
from lineagec.inputs.sql.statements import Switch, read_statement
from lineagec.inputs.sql.tokens import Kind
from lineagec.inputs.sql.writes import Writer
from lineagec.inputs.texts import read_text
from lineagec.model.origin import Origin
from lineagec.project.input_files import InputFile

_Key = tuple[str, ...]


class SqlOptions(NamedTuple):
    dialect: Dialect
    into: str
    encoding: str | None = None
    flatten: bool = False


def read_sql(given: Sequence[InputFile], options: SqlOptions, sink: Sink) -> None:
    files = [_text(file, options.encoding, sink) for file in given]
    for file in files:
        file.find_statement_ends = partial(last_lines, file, options.dialect)
    home = catalogue_at(sink, options.dialect, sink.segments(options.into), files[0].start)
    home.flatten = options.flatten
    reader = SqlReader(home, sink.problems)
    reader.declare(files)
    sink.connect_later(lambda: _summary(reader.connect(), sink))


def _text(file: InputFile, encoding: str | None, sink: Sink) -> SourceFile:
    """In a project, a file that cannot be read costs only its own lineage."""
    sources, remedy = (
        sink.problems.sources,
        "name its encoding, such as cp1252, with `--encoding` or the key `encoding`",
    )
    try:
        return read_text(file, sources, encoding, remedy=remedy)
    except UsageError as error:
        if sink.importing:
            raise
        empty = sources.add(file.path, file.shown_as, "")
        sink.problems.add(Code.UNREADABLE_INPUT, empty.start, f"this file is left out: {error}")
        return empty


def _summary(tally: "Tally", sink: Sink) -> str:
    if not tally.read and sink.importing:
        raise EmptyInputError("no statement that defines or writes a table could be read")
    read = counted(tally.read, "statement")
    return f"{read} read, {tally.irrelevant:,} with no lineage, {tally.unreadable:,} left out"


@dataclass
class Tally:
    """Statements."""

    read: int = 0
    irrelevant: int = 0
    unreadable: int = 0


class _Session(NamedTuple):
    """What earlier statements of a file have set."""

    home: tuple[Name, ...]
    switched_at: Origin | None = None
    temporaries: Mapping[str, Name] = {}


class _Statement(NamedTuple):
    content: Definition | Addition | Remark | Parsed
    file: SourceFile
    start: Origin
    session: _Session


@dataclass
class SqlReader:
    catalogue: Catalogue
    problems: Problems
    tally: Tally = field(default_factory=Tally)
    _placeholders: set[str] = field(default_factory=set)
    _temporaries: dict[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._definitions = Definitions(self.catalogue.sink)
        self._writes: list[_Statement] = []

    def declare(self, files: Sequence[SourceFile]) -> None:
        statements = self._settle_homes([each for file in files for each in self._read(file)])
        self._writes = [each for each in statements if isinstance(each.content, Remark | Parsed)]
        self._promise([each for each in statements if isinstance(each.content, Definition | Addition)])

    def connect(self) -> Tally:
        self._definitions.run_all()
        self._run(self._writes)
        return self.tally

    def _run(self, statements: Sequence[_Statement]) -> None:
        for statement in statements:
            with self._reporting(statement.file, statement.start):
                self._apply(statement)
                self.tally.read += 1

    @contextmanager
    def _reporting(self, file: SourceFile, start: Origin) -> Iterator[None]:
        try:
            yield
        except (UnreadableError, RecursionError) as error:
            known = UnreadableError.of(error)
            origin = start if known.offset is None else file.start + known.offset
            self.problems.add(Code.UNREADABLE_INPUT, origin, f"this statement is left out: {known}")
            self.tally.unreadable += 1

    def _read(self, file: SourceFile) -> Iterator[_Statement]:
        session = _Session(self.catalogue.home)
        for tokens in split(file.text, self.catalogue.dialect):
            start = file.start + tokens[0].start
            with self._reporting(file, start):
                content = read_statement(tokens, self.catalogue.dialect)
                if isinstance(content, Switch):
                    session = session._replace(home=self._switched(session.home, content), switched_at=start)
                if content is None or isinstance(content, Switch):
                    self.tally.irrelevant += 1
                    continue
                if isinstance(content, Definition):
                    session = self._with_temporary(session, content)
                self._placeholders |= {placeholder_name(t) for t in tokens if t.kind is Kind.PLACEHOLDER}
                yield _Statement(content, file, start, session)

    def _switched(self, home: tuple[Name, ...], switch: Switch) -> tuple[Name, ...]:
        if not switch.name:
            return (*home[:-1], *self.catalogue.home[-1:])
        name = (*switch.name, None) if switch.is_database and len(home) > 1 else switch.name
        return self.catalogue.path((*name, Name("", "")), home)[:-1]

    def _with_temporary(self, session: _Session, definition: Definition) -> _Session:
        """Temporary tables that share a name are numbered, or lineage would cross between scripts."""
        name = definition.name[-1]
        if name is None or not (definition.temporary or name.text.startswith("#")):
            return session
        count = self._temporaries[name.key] = self._temporaries.get(name.key, 0) + 1
        own = name if count == 1 else self.catalogue.dialect.stored(f"{name.text} ({count})")
        return session._replace(temporaries={**session.temporaries, name.key: own})

    def _settle_homes(self, statements: list[_Statement]) -> list[_Statement]:
        """Where all statements run in one schema, `--into` names it, whatever the script calls it."""
        home = self.catalogue.home
        if len({each.session.home for each in statements}) != 1:
            return statements
        session = statements[0].session
        for theirs, ours in zip(session.home, home, strict=True):
            if theirs.text.casefold() != ours.text.casefold() and session.switched_at is not None:
                message = f"the script works in `{theirs.text}`, but --into puts its tables in `{ours.text}`"
                hint = f"names that are qualified with `{theirs.text}` are taken for other tables"
                self.problems.add(Code.UNRESOLVED_LINEAGE, session.switched_at, message, hint=hint)
        return [each._replace(session=each.session._replace(home=home)) for each in statements]

    def _path(self, name: QualifiedName, session: _Session) -> tuple[Name, ...]:
        if len(name) == 1 and name[0]:
            name = (session.temporaries.get(name[0].key, name[0]),)
        return self.catalogue.path(tuple(map(self._filled, name)), session.home)

    def _filled(self, part: Name | None) -> Name | None:
        """A sole placeholder stands for what `--into` says; of several, each is a schema of its own name."""
        if part is None or part.text not in self._placeholders:
            return part
        if len(self._placeholders) == 1:
            return None
        return self.catalogue.dialect.stored(part.text.replace(PLACEHOLDER_MARK, ""))

    def _key(self, name: QualifiedName, session: _Session) -> _Key:
        return tuple(part.key for part in self._path(name, session))

    def _promise(self, statements: Sequence[_Statement]) -> None:
        by_table: dict[_Key, list[_Statement]] = {}
        for statement in statements:
            with self._reporting(statement.file, statement.start):
                assert isinstance(statement.content, Definition | Addition)
                group = by_table.setdefault(self._key(statement.content.name, statement.session), [])
                if isinstance(statement.content, Definition) and statement.content.is_view:
                    # Dumps make a stand-in for a view first, and replace it further down.
                    kept = [each for each in group if each.file is not statement.file]
                    self.tally.irrelevant += len(group) - len(kept)
                    group[:] = kept
                group.append(statement)
        for key, group in by_table.items():
            first = group[0]
            assert isinstance(first.content, Definition | Addition)
            path = self.catalogue.full_path(self._path(first.content.name, first.session))
            needs = [need for each in group for need in self._needs(each)]
            needs += [
                other
                for need in needs
                if need[-1].endswith("*")
                for other in by_table
                if other != key and other[:-1] == need[:-1] and other[-1].startswith(need[-1][:-1])
            ]
            group.sort(key=lambda each: isinstance(each.content, Addition))
            self._definitions.add(key, path, needs, partial(self._run, group))

    def _needs(self, statement: _Statement) -> Iterator[_Key]:
        definition = statement.content
        if not isinstance(definition, Definition):
            return
        for item in [
            *definition.columns,
            *(definition.query.tree.find_all(exp.Table) if definition.query else ()),
        ]:
            with suppress(UnreadableError):  # It is reported when the statement is run.
                if isinstance(item, exp.Table):
                    yield self._key(table_name(item, self.catalogue.dialect), statement.session)
                elif not isinstance(item, ColumnDefinition):
                    yield self._key(item, statement.session)

    def _apply(self, statement: _Statement) -> None:
        def find_table(name: QualifiedName) -> Table:
            return self.catalogue.completed_table(self._path(name, statement.session))

        def tables_like(name: QualifiedName) -> list[Table]:
            return self.catalogue.tables_like(self._path(name, statement.session))

        content = statement.content
        start = statement.file.start + content.offset if isinstance(content, Parsed) else statement.start
        reporter = self.catalogue.begin_statement(start)
        evaluator = Evaluator(self.catalogue.dialect, reporter, find_table, relation_of, tables_like)
        if isinstance(content, Parsed):
            Writer(evaluator).write(content.tree)
            return
        table = find_table(content.name)
        if isinstance(content, Definition):
            table.begin_definition(start)
            define(table, content, evaluator, statement.file.start)
            table.end_definition()
        elif isinstance(content, Addition):
            for column in content.columns:
                table.column(
                    column.name, column.datatype, column.description, statement.file.start + column.offset
                )
            table.ordered &= content.at_end
            compute_columns(table, content.columns, evaluator, statement.file.start)
        elif content.column is None:
            table.describe(content.text)
        elif table.complete and content.column.key not in table.columns:
            reporter.unresolved(f"`{table.node.name}` has no column `{content.column.text}`")
        else:
            table.column(content.column, description=content.text)
