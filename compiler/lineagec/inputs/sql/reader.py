"""Running the statements of all files: definitions first, in the order of their needs, and then writes."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile
from lineagec.diagnostics.wording import counted
from lineagec.errors import UsageError
from lineagec.inputs.definitions import Definitions
from lineagec.inputs.sink import DefiningCode, EmptyInputError, Sink
from lineagec.inputs.sql.ansi_quotes import with_backticks
from lineagec.inputs.sql.catalogue import Catalogue, Table
from lineagec.inputs.sql.changes import Alteration, Rename, Transfer, changed_names
from lineagec.inputs.sql.cursor import QualifiedName
from lineagec.inputs.sql.ddl import Definition, Parsed, Remark
from lineagec.inputs.sql.definitions import compute_columns, define, remark
from lineagec.inputs.sql.dialects import Dialect
from lineagec.inputs.sql.expressions import Evaluator
from lineagec.inputs.sql.extents import statement_extents
from lineagec.inputs.sql.history import History, Life
from lineagec.inputs.sql.home import catalogue_at
from lineagec.inputs.sql.loads import Export, Files, Load, Store, Upload
from lineagec.inputs.sql.migrations import is_undo_file, natural_order, without_undo_sections
from lineagec.inputs.sql.moves import Mover
from lineagec.inputs.sql.outlines import Outline
from lineagec.inputs.sql.passages import Passages
from lineagec.inputs.sql.queries import relation_of
from lineagec.inputs.sql.query_cache import QueryCache
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.routines.calls import Host
from lineagec.inputs.sql.routines.frames import Place
from lineagec.inputs.sql.routines.reader import Routines
from lineagec.inputs.sql.schema import Schema
from lineagec.inputs.sql.sessions import Names, Path, Session, Statement
from lineagec.inputs.sql.statements import Bookmark, Switch, schema_elements
from lineagec.inputs.sql.temporaries import MissedMakers
from lineagec.inputs.sql.transactions import CONTROL_WORDS, report_rollbacks
from lineagec.inputs.sql.values import Relation
from lineagec.inputs.sql.writes import Writer
from lineagec.inputs.texts import leave_out, read_text
from lineagec.model.origin import Origin
from lineagec.project.input_files import InputFile

_WRITES = (Remark, Parsed, Transfer, Load, Export, Upload)


class SqlOptions(NamedTuple):
    dialect: Dialect
    into: str
    encoding: str | None = None
    flatten: bool = False


def read_sql(given: Sequence[InputFile], options: SqlOptions, sink: Sink) -> None:
    ordered = sorted(given, key=lambda file: natural_order(file.path))
    paths = {file.path for file in given}
    wanted = [file for file in ordered if file.named or not is_undo_file(file, paths)]
    if not wanted:
        raise EmptyInputError("there are only undo migrations, which are read only when they are named")
    files = [_text(file, options.encoding, sink) for file in wanted]
    for file in files:
        file.text = without_undo_sections(file.text)
        if options.dialect.among("mysql"):
            file.text = with_backticks(file.text)
        file.find_statements = partial(statement_extents, file, options.dialect)
        file.sql = Passages(file, options.dialect)
    home = catalogue_at(sink, options.dialect, sink.segments(options.into), files[0].start)
    home.flatten = options.flatten
    reader = SqlReader(home, sink.problems)
    reader.declare(files)
    sink.connect_later(lambda: _summary(reader.connect(), sink, len(given) - len(wanted)))


def _text(file: InputFile, encoding: str | None, sink: Sink) -> SourceFile:
    """In a project, a file that cannot be read costs only its own lineage."""
    remedy = f"name its encoding, as with {sink.option('encoding', 'cp1252')}"
    try:
        return read_text(file, sink.problems.sources, encoding, remedy=remedy)
    except UsageError as error:
        if sink.importing:
            raise
        return leave_out(file, error, sink.problems)


def _summary(tally: "Tally", sink: Sink, undoing: int) -> str:
    if not tally.read and sink.importing:
        raise EmptyInputError("no statement that defines or writes a table could be read")
    read = counted(tally.read, "statement")
    skipped = f"; {counted(undoing, 'undo migration')} skipped" if undoing else ""
    return f"{read} read, {tally.irrelevant:,} with no lineage, {tally.unreadable:,} left out{skipped}"


def _change(statement: Parsed, mover: Mover, evaluator: Evaluator) -> Relation:
    Writer(evaluator, mover.export_to).write(statement.tree)
    return Relation()


@dataclass
class Tally:
    """Each statement is counted once, by where it starts."""

    found: set[Origin] = field(default_factory=set)
    applied: set[Origin] = field(default_factory=set)
    failed: set[Origin] = field(default_factory=set)

    @property
    def read(self) -> int:
        return len(self.applied - self.failed)

    @property
    def irrelevant(self) -> int:
        return len(self.found - self.applied - self.failed)

    @property
    def unreadable(self) -> int:
        return len(self.failed)


class SqlReader:
    def __init__(self, catalogue: Catalogue, problems: Problems) -> None:
        self.catalogue, self.problems, self.tally = catalogue, problems, Tally()
        self.names = Names(catalogue)
        self._history = History(self.names, catalogue.dialect, problems)
        self._definitions = Definitions(catalogue.sink)
        self._files, self._missed = Files(catalogue), MissedMakers(catalogue)
        self._statements: list[Statement] = []
        self._routines = Routines(
            catalogue, Host(self._last_table, self._defines, self._files, self.tally.failed)
        )

    def declare(self, files: Sequence[SourceFile]) -> None:
        """Find out which tables the files leave, and promise them."""
        # An import is run once, so it would only fill the cache.
        self._cache = QueryCache(self.catalogue, () if self.catalogue.sink.importing else files)
        for file in files:
            if outlines := self._cache.whole_file(file):
                self._take(outlines, file)
            else:
                self._read(file)
        self.names.placeholders |= self._routines.placeholders()
        statements, self._statements = self.names.settle_homes(self._statements), []
        self.names.note_global_temporaries()
        self.names.note_definitions(statements, self._routines.defined)
        for statement in statements:
            with self.reporting(statement.file, statement.start):
                self._follow(statement)
        self._routines.index(each.text for each in statements if not isinstance(each.content, Bookmark))
        self._schema = Schema(self.catalogue, self._history, self._history.finish())
        for life, path in self._schema.paths.items():
            is_forgotten = life.is_view and not path and not life.readers
            if (life.named_by or life.alterations) and not is_forgotten:
                needs = [need for each in life.definitions for need in self._history.read_by(each)]
                full_path = self.catalogue.full_path(path) if path else None
                self._definitions.add(life, full_path, needs, partial(self._define, life))

    def connect(self) -> Tally:
        """Work out the lineage."""
        self._definitions.run_all()
        for statement in self._statements:
            if isinstance(statement.content, _WRITES):
                with self._running(statement) as evaluator:
                    self._write(statement, evaluator)
        for life, path in self._schema.paths.items():
            for statement in life.definitions if path or life.readers else ():
                self._link(life, statement)
        self._note_changes_to_others()
        self._routines.connect()
        self.catalogue.finish()
        self._schema.bypass_dropped()
        self._cache.save()
        return self.tally

    @contextmanager
    def reporting(self, file: SourceFile, start: Origin) -> Iterator[None]:
        """Turn an UnreadableError into a warning, and go on after the block."""
        try:
            yield
        except (UnreadableError, RecursionError) as error:
            known = UnreadableError.of(error)
            origin = start if known.offset is None else file.start + known.offset
            self.problems.add(Code.UNREADABLE_INPUT, origin, f"this statement is left out: {known}")
            self.tally.failed.add(start)

    def table(self, name: QualifiedName, session: Session, statement: Statement | None = None) -> Table:
        """Return the table as that statement sees it, or without one, as the scripts leave it."""
        path = self.names.path(name, session)
        life = self._history.meant(path, statement) if statement else self._history.last(path)
        if life is None:
            table = self.catalogue.completed_table(path)
        else:
            table = self._schema.table_at(life, statement) if statement else self._schema.table(life)
        if self.catalogue.sink.temporary_makers and path[-1] not in session.temporaries.values():
            self._missed.report(path, table)
        return table

    def _note_changes_to_others(self) -> None:
        """Note the tables that it drops or renames, or takes a column from, and does not define."""
        catalogue = self.catalogue
        for statement in () if catalogue.sink.importing else self._statements:
            for name in changed_names(statement.content):
                with suppress(UnreadableError):  # It has been reported.
                    path = self.names.path(name, statement.session)
                    catalogue.sink.complete(catalogue.full_path(path))
                    if catalogue.exists(path) and not (table := catalogue.table(path)).defined_at:
                        catalogue.sink.changes.append((table.node, path[-1].text, statement.start))

    def _last_table(self, path: Path) -> Table:
        """A function that a view calls may need a table whose turn has not come."""
        life, reporter = self._history.last(path), self.catalogue.reporter
        if life:
            self._definitions.define(life)
            self.catalogue.reporter = reporter
        table = self._schema.table(life) if life else self.catalogue.completed_table(path)
        self._missed.report(path, table)
        return table

    def _defines(self, path: Path) -> bool:
        life = self._history.last(path)
        return bool(life and life.definitions) or (
            self.catalogue.exists(path) and self.catalogue.table(path).complete
        )

    def _place(self, statement: Statement) -> Place:
        session = statement.session

        def path(name: QualifiedName, home: Path) -> Path:
            return self.names.path(name, session._replace(home=home))

        table = partial(self.table, session=session, statement=statement)
        return Place(statement.file.start, session.home, path, table, session.temporaries)

    def _take(self, outlines: Mapping[Origin, Outline], file: SourceFile) -> None:
        session = Session(self.catalogue.home)
        self.tally.found.update(outlines)
        for start, outline in outlines.items():
            session = self._add(outline, file, start, session)

    def _read(self, file: SourceFile) -> None:
        session, first = Session(self.catalogue.home), len(self._statements)
        offsets, controls = [], []
        for part in self._routines.read(file):
            if isinstance(part, Bookmark):
                self._bookmark(part, file, session)
                continue
            tokens = list(part)
            offsets.append(tokens[0].start)
            if tokens[0].word in CONTROL_WORDS:
                controls.append(tokens)
            schema: QualifiedName = ()
            elements = [tokens]
            with self.reporting(file, file.start + tokens[0].start):
                schema, elements = schema_elements(tokens, self.catalogue.dialect) or (schema, elements)
            held: dict[str, QualifiedName] = {}  # An element may read a later one, so they share this.
            session = session._replace(elements=held) if schema else session
            for element in elements:
                start = file.start + element[0].start
                self.tally.found.add(start)
                with self.reporting(file, start):
                    for outline in self._cache.outlines(file, element):
                        content = outline.content
                        if schema and isinstance(content, Definition) and (name := content.name[-1]):
                            held[name.key] = (*schema, name)
                        session = self._add(outline, file, start, session)
            session = session._replace(elements={}) if schema else session
        report_rollbacks(controls, self._statements[first:], file, self.catalogue.dialect, self.problems)
        if file not in self._routines.files_with_code:
            self._cache.note_statements(file, offsets)

    def _bookmark(self, bookmark: Bookmark, file: SourceFile, session: Session) -> None:
        start, stored = file.start + bookmark.offset, self.catalogue.dialect.stored
        self.tally.found.add(start)
        self.tally.applied.add(start)
        tables = [] if bookmark.defines else [(stored(key),) for key in session.temporaries]
        outline = Outline(bookmark, bookmark.offset, tables)
        self._statements.append(Statement(outline, file, start, session, len(self._statements)))

    def _add(self, outline: Outline, file: SourceFile, start: Origin, before: Session) -> Session:
        """Keep a statement, and return the session after it."""
        content = outline.content
        self.names.placeholders.update(outline.placeholders)
        after = self.names.after(content, before, start)
        session = after if isinstance(content, Definition) else before
        if not isinstance(content, Switch):
            self._statements.append(Statement(outline, file, start, session, len(self._statements)))
        return after

    def _follow(self, statement: Statement) -> None:
        content = statement.content
        if isinstance(content, Bookmark):
            self._routines.places[content] = self._place(statement)
        if isinstance(content, Store):
            self._files.stores[content.name.key] = content.url
        of_column = content.or_column if isinstance(content, Rename) else None
        if of_column and self._history.has_column_named(
            (*of_column.name, of_column.changes[0].old), statement
        ):
            statement = statement._replace(outline=statement.outline._replace(content=of_column))
        self._history.add(statement)
        self._statements.append(statement)
        if isinstance(statement.content, Rename):
            self.tally.applied.add(statement.start)

    @contextmanager
    def _running(self, statement: Statement) -> Iterator[Evaluator]:
        content, catalogue = statement.content, self.catalogue
        start = statement.file.start + content.offset if isinstance(content, Parsed) else statement.start
        find_table = partial(self.table, session=statement.session, statement=statement)

        def tables_like(name: QualifiedName) -> list[Table]:
            return catalogue.tables_like(self.names.path(name, statement.session))

        with self.reporting(statement.file, statement.start):
            reporter = catalogue.begin_statement(start)
            evaluator = Evaluator(catalogue.dialect, reporter, find_table, relation_of, tables_like)
            place = partial(self._place, statement)
            yield self._routines.evaluator(evaluator, statement.start, statement.text, place)
            self.tally.applied.add(statement.start)

    def _define(self, life: Life) -> None:
        for statement in life.definitions:
            assert isinstance(statement.content, Definition)
            with self._running(statement) as evaluator:
                table = self._schema.table(life)
                table.begin_definition(statement.start)
                run = partial(self._cache.run, statement)
                define(table, statement.content, evaluator, statement.file.start, run)
                table.end_definition()
                table.is_plain_view = life.is_view and not self._routines.has_trigger(life.path)
                if life.is_view:
                    code = DefiningCode(table.node.name, statement.content.signature, statement.start)
                    self.catalogue.sink.code[table.node, ""] = code
        for statement in life.alterations:
            assert isinstance(statement.content, Alteration)
            columns = [each.new for each in statement.content.changes if each.new]
            with self._running(statement) as evaluator:
                compute = partial(
                    compute_columns, columns=columns, evaluator=evaluator, file_start=statement.file.start
                )
                self._schema.alter(life, statement, compute)
        if life.definitions and not self.tally.failed.issuperset(each.start for each in life.definitions):
            self.catalogue.sink.close(self._schema.table(life).node)
        elif not life.definitions and life.named_by:
            self.catalogue.begin_statement(life.named_by.start)
            self._schema.table(life)

    def _write(self, statement: Statement, evaluator: Evaluator) -> None:
        content = statement.content
        mover = Mover(evaluator, self._files, statement.file.start)
        match content:
            case Parsed():
                self._cache.run(statement, partial(_change, content, mover), evaluator)
            case Remark():
                remark(evaluator.find_table(content.name), content, evaluator.reporter)
            case Transfer():
                source, target = evaluator.find_table(content.source), evaluator.find_table(content.target)
                mover.transfer(source, target)
                if content.attaches:
                    self.catalogue.sink.partitions[source.node] = target.node
                aside = self._history.meant(self.names.path(content.source, statement.session), statement)
                # A table that nothing fills is exchanged to get the old rows.
                if content.exchanges and aside and not aside.is_written:
                    mover.transfer(target, source)
            case Load() | Export() | Upload():
                mover.copy(content)

    def _link(self, life: Life, statement: Statement) -> None:
        """Join an external table to its files, and a view of ClickHouse's to the table that it fills."""
        definition = statement.content
        assert isinstance(definition, Definition)
        if definition.files or (definition.writes_to and not life.ended_by):
            with self._running(statement) as evaluator:
                mover, table = Mover(evaluator, self._files, statement.file.start), self._schema.table(life)
                mover.keep_in(table, definition.files, is_written=life.is_written)
                if definition.writes_to:
                    mover.transfer(table, evaluator.find_table(definition.writes_to))
