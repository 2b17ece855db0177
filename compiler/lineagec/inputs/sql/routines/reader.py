"""What the SQL reader calls, to take the routines and blocks out of a file and work out their lineage."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import chain, dropwhile

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.sources import SourceFile
from lineagec.inputs.sql.catalogue import Catalogue, Table
from lineagec.inputs.sql.cursor import Cursor, QualifiedName
from lineagec.inputs.sql.dialects import Name
from lineagec.inputs.sql.expressions import Evaluator
from lineagec.inputs.sql.parsing import PLACEHOLDER_MARK, placeholder_name
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.rewriting import change_in_from
from lineagec.inputs.sql.routines import model
from lineagec.inputs.sql.routines.calls import Host, Program
from lineagec.inputs.sql.routines.contents import Content, merged
from lineagec.inputs.sql.routines.flow import Flow
from lineagec.inputs.sql.routines.frames import Frame, Names, Place, Variable, last
from lineagec.inputs.sql.routines.jobs import link_writes
from lineagec.inputs.sql.routines.library import Library
from lineagec.inputs.sql.routines.model import Step, Steps, Tokens
from lineagec.inputs.sql.routines.references import References
from lineagec.inputs.sql.routines.scripts import ScriptReader, names_called
from lineagec.inputs.sql.routines.syntax.phrases import assigned_in_query, words_in
from lineagec.inputs.sql.routines.syntax.readers import read_drop
from lineagec.inputs.sql.routines.variables import LocalTable, Variables
from lineagec.inputs.sql.sessions import Path
from lineagec.inputs.sql.statements import VALUES, Bookmark, deletes_by_own_columns, inserts_only_rows
from lineagec.inputs.sql.temporaries import note_maker
from lineagec.inputs.sql.tokens import Kind
from lineagec.inputs.sql.values import Value
from lineagec.model.origin import Origin

_NO_FUNCTIONS = (*VALUES, "WHERE", "AND", "OR", "NOT", "IN")


@dataclass
class _Script:
    """The blocks and variables around the statements of a file, or of a batch of T-SQL."""

    steps: list[Step] = field(default_factory=list)
    bookmarks: dict[Step, Bookmark] = field(default_factory=dict)
    """Where the meaning of names may have changed."""
    statements: dict[Step, Origin] = field(default_factory=dict)
    """Those that the SQL reader runs, in its own order."""
    optional: dict[Step, Tokens] = field(default_factory=dict)
    """Those that have lineage only if they call a routine."""
    variables: Mapping[str, Variable] = field(default_factory=dict)


def _share_what_lasts(statement: Frame) -> None:
    """It sees all that routines leave in temporary tables, and may add to that.

    So it is with the variables of packages, unless a script around it has said what they hold.
    """
    for variable, unknown in statement.entries.items():
        if variable.lasting and (variable.table or not unknown.given):
            unknown.given.append(variable.lasting.content())
            variable.lasting.given.append(statement.read(variable))


class Routines:
    def __init__(self, catalogue: Catalogue, host: Host) -> None:
        self._catalogue, self._dialect = catalogue, catalogue.dialect
        self._library = Library(catalogue)
        self._program = Program(catalogue, self._library, host)
        self.places: dict[Bookmark, Place] = {}
        self.files_with_code: set[SourceFile] = set()
        """Those that hold more than plain statements."""
        self._defined: list[tuple[model.Routine | model.DropRoutine, Bookmark]] = []
        self._scripts: list[_Script] = []
        self._visible: dict[Origin, Mapping[str, Variable]] = {}
        """For each statement within a script, stand-ins for the variables that it sees."""
        self._frames: dict[Origin, list[Frame]] = {}

    def read(self, file: SourceFile) -> Iterator[Tokens | Bookmark]:
        """Yield the plain statements, and a bookmark wherever the code between them needs a place."""
        script = _Script()
        for part in ScriptReader(file.text, self._dialect).parts():
            if self._dialect.among("tsql"):
                script = _Script()
            outside = script.variables
            yield from self._read_part(part, script, file)
            if script.bookmarks or not all(isinstance(step, model.Statement) for step in part):
                self.files_with_code.add(file)
            if any(step.inner() and not isinstance(step, model.Assign) for step in part):
                script.variables = outside

    def _read_part(self, part: Steps, script: _Script, file: SourceFile) -> Iterator[Tokens | Bookmark]:
        sources: set[Step] = set()
        start, needs_place = file.start, True
        for step in model.walk(part):
            if changes := self._changes_to_routines(step):
                bookmark = Bookmark(step.offset, defines=isinstance(step, model.Routine))
                self._defined += [(each, bookmark) for each in changes]
                self.files_with_code.add(file)
                yield bookmark
            elif isinstance(step, model.DeclareType) and step in part:
                self._library.types[step.name.key] = step.type
                self._library.table_types.update([step.name.key] * step.is_table)
            elif step in sources:
                continue
            elif isinstance(step, model.Statement) and not self._is_ours(step, script, step in part[:1]):
                if script.bookmarks:
                    script.statements[step] = start + step.offset
                    self._visible[start + step.offset] = script.variables
                needs_place = True
                yield step.tokens
            else:
                sources.update(filter(None, [getattr(step, "source", None), getattr(step, "over", None)]))
                self._note_declaration(step, script)
                if needs_place:
                    self._scripts += [script] * (not script.bookmarks)
                    needs_place, script.bookmarks[step] = False, Bookmark(step.offset)
                    yield script.bookmarks[step]
        script.steps += part if script.bookmarks else ()

    def _changes_to_routines(self, step: Step) -> Sequence[model.Routine | model.DropRoutine]:
        if isinstance(step, model.Statement):
            with suppress(UnreadableError):
                return read_drop(Cursor(step.tokens, self._dialect))
        return [step] if isinstance(step, model.Routine) else ()

    def _is_ours(self, statement: model.Statement, script: _Script, is_alone: bool) -> bool:
        """The SQL reader passes over rows of data, plain DELETEs and mere queries, and knows no records."""
        tokens = statement.tokens
        first, words = tokens[0].word, {token.word for token in tokens}
        if first != "CREATE" and ":" in words and assigned_in_query(tokens):
            return True
        if [token.word for token in tokens[-3:-1]] == ["CURRENT", "OF"]:
            return True
        is_rows = inserts_only_rows(tokens, words, self._dialect)
        is_plain_delete = deletes_by_own_columns(tokens, self._dialect)
        if script.variables and not words_in(tokens).isdisjoint(map(str.casefold, script.variables)):
            has_records = self._dialect.among("oracle", "postgres") and first != "CREATE"
            if is_rows or is_plain_delete or (has_records and words & {"*", "ROW", "OF"}):
                return True
        if is_rows and (not is_alone or "$" in words) and not self._dialect.among("tsql"):
            return True
        values = dropwhile(lambda token: is_rows and token.word not in VALUES, tokens)
        is_query = (
            first == "SELECT" and not words & {"INTO", "CREATE", "INSERT"} and not change_in_from(tokens)
        )
        if (is_rows or is_query or is_plain_delete) and any(
            name.isidentifier() and name.upper() not in _NO_FUNCTIONS for name in names_called(list(values))
        ):
            script.optional[statement] = tokens
        return statement in script.optional

    def _note_declaration(self, step: Step, script: _Script) -> None:
        name: Name | None = None
        fields: Sequence[Name] = ()
        if isinstance(step, model.Declare) and not self._library.is_table_type(step.type):
            name, fields = step.name, step.type.fields
        elif isinstance(step, model.DeclareCursor):
            name = step.name
        elif isinstance(step, model.Loop):
            name = step.record
        if name:  # A new mapping, since the statements before it keep the one that they saw.
            script.variables = {**script.variables, name.key: Variable(name, fields)}

    def placeholders(self) -> set[str]:
        """Return those of the routines, such as `${schema}`."""
        steps = list(model.walk_all([each for each, _ in self._defined]))
        tokens = (token for step in steps for token in getattr(step, "tokens", ()))
        names = (part for step in steps if isinstance(step, model.Routine | model.Call) for part in step.name)
        return {
            *(placeholder_name(token) for token in tokens if token.kind is Kind.PLACEHOLDER),
            *(name.text for name in names if name and name.text.startswith(PLACEHOLDER_MARK)),
        }

    def defined(self) -> dict[Bookmark, QualifiedName]:
        return {at: each.name for each, at in self._defined if isinstance(each, model.Routine)}

    def has_trigger(self, table: Path) -> bool:
        return self._library.has_trigger(table)

    def _words_of_scripts(self, texts: Iterable[str]) -> set[str]:
        steps = [step for script in self._scripts for step in model.walk(script.steps)]
        names = (part.text for step in steps if isinstance(step, model.Call) for part in step.name if part)
        called = (name for step in steps for name in names_called(getattr(step, "tokens", ())))
        return set(re.findall(r"[\w#@$]+", " ".join([*texts, *names, *called]).casefold()))

    def index(self, texts: Iterable[str]) -> None:
        """Every bookmark must have its place by now. `texts` are those of the plain statements."""
        library = self._library
        for routine, bookmark in self._defined:
            place = self.places[bookmark]
            with self._program.reporting(Frame(place, Names()), routine.offset):
                if isinstance(routine, model.Routine):
                    library.add(routine, place)
                else:
                    library.drop(routine, place)
        library.settle_drops(cache(partial(self._words_of_scripts, texts)))
        library.temporary_names.update(*(place.temporaries for place in self.places.values()))
        library.index()
        self._tell_other_inputs()
        bodies = [
            *(each.steps for each in self._scripts),
            *(each.routine.body for each in library.procedures()),
        ]
        for step in (step for body in bodies for step in model.walk(body)):
            if isinstance(step, model.Call):
                self._program.called_words.add(last(step.name).key.casefold())
        for script in self._scripts:
            library.note_variables(script.steps)
        library.index_words()

    def _tell_other_inputs(self) -> None:
        catalogue, library = self._catalogue, self._library
        catalogue.sink.functions.update(library.reading_functions())
        own = {((catalogue.root, key), signature): code for key, signature, code in library.code()}
        catalogue.sink.code.update(own.items())
        made = {subject for subject, _ in own}
        drops = (((catalogue.root, key), name, origin) for key, name, origin in library.idle_drops)
        catalogue.sink.changes += [each for each in drops if each[0] not in made]
        for name, origin in library.lasting_temporaries.items():
            note_maker(catalogue, name, origin)

    def evaluator(self, plain: Evaluator, start: Origin, text: str, place: Callable[[], Place]) -> Evaluator:
        """Let a statement of the SQL reader's call functions, and read the variables of its script."""
        if start not in self._visible and not self._library.may_bear_on(text):
            return plain
        frame = Frame(place(), Names(variables=dict(self._visible.get(start, {}))), is_statement=True)
        frame.is_guarded = start in self._visible
        self._frames.setdefault(start, []).append(frame)
        recorder = partial(self._program.record, frame, ())
        reporter = self._catalogue.begin_statement(plain.reporter.start, recorder)
        variables = Variables(self._program, frame)

        def find_table(name: QualifiedName) -> Table:
            self._program.make_table(last(name))
            if last(name).key in self._library.temporary_makers:
                left = variables.local_table(name)
                if isinstance(left, Variable) and isinstance(left.table, LocalTable):
                    return left.table.seen_from(frame)
            return plain.find_table(name)

        outside = References(variables)
        return replace(plain, reporter=reporter, find_table=find_table, outside=outside)

    def connect(self) -> None:
        """The reader must have run its own statements."""
        program, library = self._program, self._library
        ordered, borrowing = library.order()
        for procedure in ordered:
            program.summarise(procedure)
        for script in self._scripts:
            self._run(script)
        for package in library.packages():
            program.names_in(package)
        for procedure in borrowing:
            program.summarise(procedure)
        for procedure in program.inner_routines:  # The list grows meanwhile.
            program.summarise(procedure)
        program.assume_defaults()
        for frame in chain.from_iterable(self._frames.values()):
            _share_what_lasts(frame)
        self._report()
        link_writes(program)

    def _run(self, script: _Script) -> None:
        first = next(iter(script.bookmarks.values()))
        frame = Frame(self.places[first], Names())
        variables = Variables(self._program, frame)

        def arrive(step: Step) -> bool:
            if step in script.bookmarks:
                frame.place = self.places[script.bookmarks[step]]
            for waiting in self._frames.get(script.statements.get(step, 0), ()):
                waiting.called_when.given.append(Content(Value(filters=frame.guards)))
                for variable, unknown in waiting.entries.items():
                    found = (variable, ()) if variable.lasting else variables.variable([variable.name])
                    unknown.given.append(frame.read(found[0]) if found else Content())
                    if variable.lasting and (own := frame.temporaries.get(variable.name.key)):
                        # The statement may add rows, which the calls after it see.
                        frame.write(own, merged([frame.read(own), variable.lasting.content(own.names)]))
            if step in script.statements:
                frame.note_rows(())
            if step in script.optional:
                return not self._program.may_call(script.optional[step])
            return step in script.statements

        steps = [*script.bookmarks, *script.statements, *script.optional]
        with self._program.analysing(frame):
            first_step = next(iter(script.bookmarks))
            own = [step for step in script.steps if step.offset >= first_step.offset or step.inner()]
            Flow(variables, {step: partial(arrive, step) for step in steps}).run(own)

    def _report(self) -> None:
        problems = self._catalogue.sink.problems
        for name, calls in self._program.missing.values():
            origin = min(calls, key=problems.sources.reading_order)
            message = f"`{name}` is not in the input, so what it reads and writes is not known"
            problems.add(Code.UNRESOLVED_LINEAGE, origin, message, hint="import its definition too")
        for procedure in self._library.procedures():
            routine, origin = procedure.routine, procedure.origin
            if routine.language:
                message = f"`{procedure.name.text}` is written in {routine.language}, so its body is not read"
                problems.add(Code.UNREADABLE_INPUT, origin, message)
            elif routine.is_for_triggers and procedure not in self._program.fired:
                message = f"no trigger in the input runs `{procedure.name.text}`, so its body is not read"
                problems.add(Code.UNRESOLVED_LINEAGE, origin, message, hint="import its CREATE TRIGGER too")
