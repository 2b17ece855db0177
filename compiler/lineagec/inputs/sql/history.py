"""Following each table from its CREATE, through its renames, to its DROP, before lineage is worked out."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Note, Problems
from lineagec.diagnostics.wording import listing
from lineagec.inputs.sql.changes import Alteration, Drop, Rename, SchemaChange, Swap, Transfer
from lineagec.inputs.sql.cursor import QualifiedName
from lineagec.inputs.sql.ddl import Definition, Parsed, Remark
from lineagec.inputs.sql.dialects import Dialect
from lineagec.inputs.sql.loads import Load
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.sessions import Names, Path, Statement, key_of
from lineagec.queries.walk import breadth_first

Key = tuple[str, ...]


@dataclass(eq=False)
class Life:
    """One table or view, whatever it is called at the time. A name that is used again starts another."""

    path: Path
    """Its last one."""
    first_path: Path
    definitions: list[Statement] = field(default_factory=list)
    """Empty if the input only mentions it."""
    alterations: list[Statement] = field(default_factory=list)
    named_by: Statement | None = None
    """The last statement that made or renamed it."""
    ended_by: Statement | None = None
    """The statement that dropped or replaced it."""
    successor: "Life | None" = None
    """The next to have its last name, once it has ended."""
    same_as: "Life | None" = None
    """It was only mentioned, and turned out to be that one."""
    is_written: bool = False
    """Some statement puts rows into it."""
    readers: list["Life | None"] = field(default_factory=list)
    """What is defined from it. None stands for a statement of another kind."""
    heirs: list["Life"] = field(default_factory=list)
    """Its partitions, and the tables that inherit from it. They are altered and dropped with it."""

    def family(self) -> list["Life"]:
        """Return it and all its heirs that still exist, each once."""
        return list(breadth_first([self], lambda life: (each for each in life.heirs if not each.ended_by)))

    @property
    def definition(self) -> Definition | None:
        content = self.definitions[0].content if self.definitions else None
        return content if isinstance(content, Definition) else None

    @property
    def is_view(self) -> bool:
        return self.definition is not None and self.definition.is_view


class History:
    """A name means the table that has it at the time, or failing that the next one to get it."""

    def __init__(self, names: Names, dialect: Dialect, problems: Problems) -> None:
        self._names, self._dialect, self._problems = names, dialect, problems
        self._lives: list[Life] = []
        self._current: dict[Key, Life] = {}
        self._ended: dict[Key, Life] = {}
        """Under each name, the last that has ended and has no successor yet."""
        self._meant: dict[tuple[int, Key], Life] = {}
        """By a statement's time, and a name in it."""
        self._by_name = not dialect.among("postgres", "redshift")
        """Whether a view looks its tables up anew whenever it is read."""

    def add(self, statement: Statement) -> None:
        """Statements must come in their order."""
        content = statement.content
        read = list(self._mention_all(statement.outline.tables, statement))
        reader: Life | None = None
        match content:
            case Definition():
                reader = self._create(content, statement)
                if content.writes_to:
                    self._mention(content.writes_to, statement).is_written = True
            case Alteration():
                self._alter(content, statement)
            case Remark():
                self._mention(content.name, statement)
            case Load():
                self._mention(content.name, statement).is_written = True
            case Transfer():
                read.append(self._mention(content.source, statement))
                target = self._mention(content.target, statement)
                target.is_written = True
                if content.attaches:
                    target.heirs.append(read[-1])
                    reader = target
            case Parsed():
                for life in self._mention_all(statement.outline.written, statement):
                    life.is_written = True
            case Drop() | Rename() | Swap() | SchemaChange():
                self._change_names(content, statement)
        for life in read:
            life.readers.append(reader)

    def finish(self) -> list[Life]:
        """Return every life, in the order of first mention."""
        teardowns: dict[int, list[Life]] = {}
        for key, life in self._ended.items():
            assert life.ended_by is not None
            if (later := self._current.get(key)) and later.first_path == later.path:
                life.ended_by = None  # It is used after its DROP, so the files do not run in this order.
                self._merge(later, life)
                self._current[key] = life
            elif life.definitions and life.named_by and life.named_by.file is not life.ended_by.file:
                teardowns.setdefault(life.ended_by.time, []).append(life)
        for lives in teardowns.values():
            self._report_teardown(lives)
        return [life for life in self._lives if life.same_as is None]

    def last(self, path: Path) -> Life | None:
        """Return what has this name when all statements have run."""
        return self._current.get(key_of(path))

    def meant(self, path: Path, statement: Statement) -> Life | None:
        """Return what a name in this statement stands for."""
        life = self._meant.get((statement.time, key_of(path)))
        while life and life.same_as:
            life = life.same_as
        content = statement.content
        if life and isinstance(content, Definition) and content.is_view:
            last = self.last(path)
            if last and self._by_name and statement not in last.definitions:
                return last
            while life.successor and statement not in life.successor.definitions:
                life = life.successor
        return life or self.last(path)

    def read_by(self, statement: Statement) -> Iterator[Life]:
        """Yield what the query of a statement names, or may read through a wildcard."""
        for name in statement.outline.tables:
            with suppress(UnreadableError):  # It is reported when the statement is run.
                path = self._names.path(name, statement.session)
                yield from filter(None, [self.meant(path, statement), *self._shards(path)])

    def _shards(self, path: Path) -> list[Life]:
        *above, pattern = key_of(path)
        current = self._current.items() if pattern.endswith("*") else ()
        return [
            life for (*schema, name), life in current if schema == above and name.startswith(pattern[:-1])
        ]

    def has_column_named(self, name: QualifiedName, statement: Statement) -> bool:
        """Tell whether `a.b` is a column of a table `a` that is known by now, and no table itself."""
        with suppress(UnreadableError):
            whole, table = (
                self.last(self._names.path(each, statement.session)) for each in (name, name[:-1])
            )
            return whole is None and table is not None
        return True

    def _mention_all(self, names: Sequence[QualifiedName], statement: Statement) -> Iterator[Life]:
        for name in names:
            with suppress(UnreadableError):  # It is reported when the statement is run.
                yield self._mention(name, statement)

    def _mention(self, name: QualifiedName, statement: Statement) -> Life:
        path = self._names.path(name, statement.session)
        life = self._meant[statement.time, key_of(path)] = self._at(path)
        return life

    def _at(self, path: Path) -> Life:
        if (life := self._current.get(key := key_of(path))) is None:
            life = self._current[key] = Life(path, path)
            self._lives.append(life)
        return life

    def _create(self, definition: Definition, statement: Statement) -> Life:
        path = self._names.path(definition.name, statement.session)
        life = self._at(path)
        if earlier := life.definition:
            if definition.if_absent:
                return Life(path, path)
            is_same = earlier.signature == definition.signature
            first = life.definitions[0]
            # Dumps make a stand-in for a view first, and replace it further down.
            is_stand_in = definition.is_view and first.file is statement.file and not first.outline.tables
            if not (definition.replaces or is_same or is_stand_in):
                self._report_second_definition(life, statement, is_replaced=definition.is_view)
            if definition.replaces or definition.is_view:
                self._end(life, statement)
                life = self._at(path)
        if not life.definitions:
            life.path = life.first_path = path
            self._succeed(life, statement)
        life.definitions.append(statement)
        life.is_written |= definition.is_filled
        for parent in self._mention_all(definition.parents, statement):
            parent.heirs.append(life)
        return life

    def _alter(self, alteration: Alteration, statement: Statement) -> None:
        altered = self._mention(alteration.name, statement)
        if alteration.disowns:
            gone = self._mention(alteration.disowns, statement)
            altered.heirs = [each for each in altered.heirs if each is not gone]
        for life in altered.family():
            life.alterations.append(statement)

    def _succeed(self, life: Life, statement: Statement) -> None:
        life.named_by = statement
        if earlier := self._ended.pop(key_of(life.path), None):
            earlier.successor = life

    def _end(self, life: Life, statement: Statement) -> None:
        life.ended_by = statement
        self._ended[key_of(life.path)] = self._current.pop(key_of(life.path))

    def _change_names(self, change: Drop | Rename | Swap | SchemaChange, statement: Statement) -> None:
        def path(name: QualifiedName) -> Path:
            return self._names.path(name, statement.session)

        match change:
            case Drop():
                for life in filter(None, [self.last(path(name)) for name in change.names]):
                    for each in life.family():
                        self._drop(each, statement, cascades=change.cascades)
            case Rename():
                for old, new in change.pairs:
                    self._move({self._at(path(old)): path(new)}, statement)
            case Swap():
                one, other = self._at(path(change.one)), self._at(path(change.other))
                self._move({one: other.path, other: one.path}, statement)
            case SchemaChange():
                self._change_schema(change, statement)

    def _change_schema(self, change: SchemaChange, statement: Statement) -> None:
        def path(name: QualifiedName) -> Path:
            return self._names.container(name, statement.session, is_database=change.is_database)

        def inside(above: Path) -> list[Life]:
            return [life for key, life in self._current.items() if key[: len(above)] == key_of(above)]

        try:
            old = path(change.name)
        except UnreadableError:  # `--into` has no such level, so no table is in it.
            return
        if change.new_name is None:
            for life in inside(old):
                self._drop(life, statement, cascades=True)
            return
        new = path(change.new_name)
        moves = {life: (*new, *life.path[len(old) :]) for life in inside(old)}
        if change.swaps:
            moves |= {life: (*old, *life.path[len(new) :]) for life in inside(new)}
        self._move(moves, statement)

    def _drop(self, life: Life, statement: Statement, *, cascades: bool) -> None:
        """Scripts start by dropping what they will make, so a table that is only mentioned so far stays."""
        pending = [life]
        for each in pending:
            definition = each.definition
            if each.ended_by or (definition.temporary if definition else each.named_by is None):
                continue
            self._end(each, statement)
            if cascades and not self._dialect.among("mysql", "snowflake", "duckdb"):
                pending += [reader for reader in each.readers if reader and reader.is_view]

    def _move(self, moves: dict[Life, Path], statement: Statement) -> None:
        for life in moves:
            del self._current[key_of(life.path)]
        for life, path in moves.items():
            if (there := self.last(path)) and there.named_by:
                self._end(there, statement)
            elif there:
                self._merge(there, life)
            life.path, self._current[key_of(path)] = path, life
            self._succeed(life, statement)

    @staticmethod
    def _merge(mentioned: Life, life: Life) -> None:
        mentioned.same_as = life
        life.alterations += mentioned.alterations
        life.readers += mentioned.readers
        life.is_written |= mentioned.is_written

    def _report_second_definition(self, life: Life, statement: Statement, *, is_replaced: bool) -> None:
        outcome = "this one counts" if is_replaced else "it gets the columns and the lineage of both"
        self._problems.add(
            Code.UNRESOLVED_LINEAGE,
            statement.start,
            f"`{life.path[-1].text}` is defined elsewhere in another way; {outcome}",
            hint="if this one replaces the other, write CREATE OR REPLACE, or DROP it first",
            note=Note(life.definitions[-1].start, "the other is here"),
        )

    def _report_teardown(self, lives: list[Life]) -> None:
        drop, names = lives[0].ended_by, listing([life.path[-1].text for life in lives])
        assert drop is not None
        self._problems.add(
            Code.DROPPED_DATA,
            drop.start,
            f"this drops {names} for good, so the lineage leaves {'it' if len(lives) == 1 else 'them'} out",
            hint="if this file is a teardown script and no migration, take it out of the input",
            note=Note(lives[0].definitions[0].start, "it is defined here"),
        )
