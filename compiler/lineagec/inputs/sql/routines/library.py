"""The routines, packages and types of an input: finding them by name, and the order to analyse them in."""

import re
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Note
from lineagec.diagnostics.wording import listing
from lineagec.inputs.sink import DefiningCode
from lineagec.inputs.sql.catalogue import Catalogue
from lineagec.inputs.sql.cursor import Cursor, QualifiedName, until
from lineagec.inputs.sql.dialects import Name
from lineagec.inputs.sql.parsing import PLACEHOLDER_MARK
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.routines.frames import Frame, Package, Place, Procedure, last
from lineagec.inputs.sql.routines.model import (
    SCHEDULED,
    Assign,
    DataType,
    DropRoutine,
    Routine,
    Statement,
    Steps,
    walk,
    walk_all,
)
from lineagec.inputs.sql.routines.syntax.phrases import assigned_in_query
from lineagec.inputs.sql.sessions import Path, key_of
from lineagec.inputs.sql.temporaries import ends_with_its_maker, may_be_temporary
from lineagec.inputs.sql.tokens import outermost
from lineagec.inputs.sql.values import distinct
from lineagec.model.origin import Origin
from lineagec.queries.ordering import needs_first

_Key = tuple[str, ...]
_HAVE_OVERLOADS = ("postgres", "redshift", "snowflake", "")
_TEMPORARY = {"TEMP", "TEMPORARY", "VOLATILE"}


def _with_kind(key: _Key, kind: str) -> _Key:
    """A task often has the name of the procedure that it calls."""
    return (*key, f"({kind})") if kind in SCHEDULED.values() else key


def _words(text: str) -> list[str]:
    """They are alike however a dialect folds their case."""
    return re.findall(r"\w+", text.upper().casefold())


class _Drop(NamedTuple):
    procedure: Procedure
    overloads: list[Procedure]
    """The list that it was taken from."""
    place: Place
    offset: int


class Library:
    def __init__(self, catalogue: Catalogue) -> None:
        self._dialect, self._problems = catalogue.dialect, catalogue.sink.problems
        self._triggers: dict[str, dict[_Key, list[Procedure]]] = {}
        """By their names, and then by their tables."""
        self._dropped: dict[_Key, list[_Drop]] = {}
        """Those that have not been made again."""
        self.idle_drops: list[tuple[_Key, str, Origin]] = []
        """Those that found nothing to drop, each with the name as it is written."""
        self._routines: dict[_Key, list[Procedure]] = {}
        self._by_name: dict[str, list[Procedure]] = {}
        """By the last part of the name, in lower case."""
        self._packages: dict[_Key, Package] = {}
        self.types: dict[str, DataType] = {}
        self.table_types: set[str] = set()
        self.makers: dict[str, list[Procedure]] = {}
        """The routines that make a stored table, by the key of its name."""
        self.stored_names: set[str] = set()
        """The keys of `makers`, which loses each once its routines are analysed."""
        self.temporary_makers: dict[str, list[Procedure]] = {}
        self.lasting_temporaries: dict[Name, Origin] = {}
        """Those that outlive the routine that makes them, with its place."""
        self.temporary_names: set[str] = set()
        self.session_variables: set[str] = set()
        """MySQL's `@x` needs no declaration, so it is a variable if something assigns it."""
        self._first_words: set[str] = set()

    def may_bear_on(self, text: str) -> bool:
        """Tell whether a statement may name anything that is here, or a variable of the system."""
        return bool(self) and ("@@" in text or not self._first_words.isdisjoint(["", *_words(text)]))

    def index_words(self) -> None:
        """All names must be known by now."""
        packages = (key[-1] for key in self._packages)
        names = [*self._by_name, *packages, *self.types, *self.makers, *self.session_variables]
        names += [name.key for name in self.lasting_temporaries]
        self._first_words = {next(iter(_words(name)), "") for name in names}

    def __bool__(self) -> bool:
        return bool(self._routines or self._packages)

    def add(self, routine: Routine, place: Place) -> None:
        """A later definition replaces an earlier one."""
        *schema, name = place.path(routine.name, place.home)
        procedure = Procedure(routine, place, tuple(schema))
        key = key_of((*schema, name))
        self._dropped.pop(key, None)
        if routine.kind == "package":
            procedure.package = self._packages.setdefault(key, Package(name))
            defined = procedure.package.parts
        elif routine.firing:  # Its name need not be unique in the schema, and nothing calls it.
            table = key_of(place.path(routine.firing.table, place.home))
            defined = self._routines.setdefault((*key, *table), [])
            self._triggers.setdefault(name.key, {})[table] = defined
        else:
            defined = self._routines.setdefault(_with_kind(key, routine.kind), [])
        for earlier in list(defined):
            if not self._has_several(routine) or earlier.routine.signature == routine.signature:
                defined.remove(earlier)
                self._report_second_definition(procedure, earlier)
        defined.append(procedure)
        defined.sort(key=lambda each: each.routine.kind == "package" and each.routine.signature)

    def _has_several(self, routine: Routine) -> bool:
        return routine.kind == "package" or self._dialect.among(*_HAVE_OVERLOADS)

    def _report_second_definition(self, later: Procedure, earlier: Procedure) -> None:
        hint = "if this one replaces the other, write CREATE OR REPLACE, or DROP it first"
        if is_temporary := later.routine.is_temporary or earlier.routine.is_temporary:
            hint = "it counts for every call, though each script may mean its own; give them different names"
        if (is_temporary or not later.routine.replaces) and later.routine.digest != earlier.routine.digest:
            self._problems.add(
                Code.UNRESOLVED_LINEAGE,
                later.origin,
                f"`{later.name.text}` is defined elsewhere in another way; this one counts",
                hint=hint,
                note=Note(earlier.origin, "the other is here"),
            )

    def drop(self, drop: DropRoutine, place: Place) -> None:
        key = key_of(place.path(drop.name, place.home))
        if drop.kind == "trigger":
            table = key_of(place.path(drop.table, place.home)) if drop.table else None
            by_table = self._triggers.get(key[-1], {})
            groups = [
                each for on, each in by_table.items() if on == table or (not table and on[:-1] == key[:-1])
            ]
        elif key in self._packages:
            groups = [self._packages[key].parts]
        else:
            groups = [self._routines.get(_with_kind(key, drop.kind), [])]
        if drop.kind != "trigger" and not any(groups):
            self.idle_drops.append((key, last(drop.name).text, place.start + drop.offset))
        for defined in groups:
            for each in list(defined):
                if drop.signature in (None, each.routine.signature):
                    defined.remove(each)
                    self._dropped.setdefault(key, []).append(_Drop(each, defined, place, drop.offset))

    def settle_drops(self, words_of_scripts: Callable[[], Collection[str]]) -> None:
        """One that a script runs has moved rows, so it stays. Another file's DROP may be a teardown."""
        by_file: dict[Origin, list[tuple[Procedure, Origin]]] = {}
        for procedure, defined, place, offset in chain.from_iterable(self._dropped.values()):
            if not procedure.routine.firing and procedure.name.text.casefold() in words_of_scripts():
                defined.append(procedure)
            elif procedure.place.start != place.start:
                by_file.setdefault(place.start, []).append((procedure, place.start + offset))
        for drops in by_file.values():
            names = listing(distinct(procedure.name.text for procedure, _ in drops))
            them = "it" if len(drops) == 1 else "them"
            self._problems.add(
                Code.DROPPED_DATA,
                drops[0][1],
                f"this drops {names} for good, so the lineage leaves {them} out",
                hint="if this file is a teardown script and no migration, take it out of the input",
                note=Note(drops[0][0].origin, "it is defined here"),
            )

    def index(self) -> None:
        for key, package in self._packages.items():
            for part in package.parts:
                for inner in part.routine.body:
                    if isinstance(inner, Routine):
                        member = replace(part, routine=inner)
                        self._routines.setdefault((*key, member.name.key), []).append(member)
        for procedure in self.procedures():
            self._by_name.setdefault(procedure.name.key.casefold(), []).append(procedure)
            self.note_variables(procedure.routine.body)
            for name, is_temporary in self._tables_made(procedure.routine.body):
                makers = self.temporary_makers if is_temporary else self.makers
                makers.setdefault(name.key, []).append(procedure)
                if is_temporary and not ends_with_its_maker(name):
                    self.lasting_temporaries.setdefault(name, procedure.origin)
        self.stored_names |= self.makers.keys()
        self.temporary_names |= self.temporary_makers.keys()

    def note_variables(self, steps: Steps) -> None:
        if self._dialect.among("mysql", "snowflake"):
            targets = (each for step in walk(steps) if isinstance(step, Assign) for each in step.targets)
            self.session_variables |= {each.parts[0].key for each in targets if each.parts[0].key[:1] in "@$"}
        for step in walk(steps) if self._dialect.among("mysql") else ():
            names = assigned_in_query(step.tokens) if isinstance(step, Statement) else ()
            self.session_variables |= {self._dialect.stored(name).key for name in names}

    def procedures(self) -> list[Procedure]:
        return [each for overloads in self._routines.values() for each in overloads]

    def code(self) -> Iterator[tuple[_Key, str, DefiningCode]]:
        """Yield the key, the signature and the code of each package, and of each routine outside one."""
        parts = {key: package.parts for key, package in self._packages.items()}
        for key, defined in chain(parts.items(), self._routines.items()):
            for each in defined:
                routine = each.routine
                if routine.kind == "package" or not each.package:
                    signature = routine.signature if self._has_several(routine) else ""
                    yield key, signature, DefiningCode(each.name.text, routine.digest, each.origin)

    def reading_functions(self) -> Iterator[str]:
        """Yield the name of each function that has a query, or that names another routine which may."""
        for name, procedures in self._by_name.items():
            for routine in (each.routine for each in procedures if each.routine.kind == "function"):
                if any(word == "from" or (word != name and word in self._by_name) for word in routine.words):
                    yield name

    def packages(self) -> list[Package]:
        return list(self._packages.values())

    def is_table_type(self, data_type: DataType) -> bool:
        return bool(data_type.like) and last(data_type.like).key in self.table_types

    def has_trigger(self, table: Path) -> bool:
        key = key_of(table)
        return any(by_table.get(key) for by_table in self._triggers.values())

    def has(self, word: str) -> bool:
        return word.casefold() in self._by_name

    def find(self, name: QualifiedName, frame: Frame) -> list[Procedure]:
        """Return the overloads: those of a block around the call, of its package, or of a schema."""
        key = last(name).key
        local = next((each.routines[key] for each in frame.names.outwards() if key in each.routines), [])
        if local and len(name) == 1:
            return local
        if not self.has(key):
            return []
        caller = frame.procedure
        keys = [(*key_of((*caller.schema, caller.package.name)), key)] if caller and caller.package else []
        keys = keys if len(name) == 1 else []
        keys += [(*each, key) for each in self._keys(name[:-1], frame)] + self._keys(name, frame)
        return next((self._routines[each] for each in keys if self._routines.get(each)), [])

    def package(self, name: QualifiedName, frame: Frame) -> Package | None:
        keys = self._keys(name, frame) if self._packages else ()
        return next((self._packages[each] for each in keys if each in self._packages), None)

    def _keys(self, name: QualifiedName, frame: Frame) -> list[_Key]:
        homes = [*([frame.procedure.schema] if frame.procedure else []), frame.place.home, *frame.search]
        if name and name[-1] and not name[-1].text.startswith(PLACEHOLDER_MARK):
            with suppress(UnreadableError):  # It has too many parts to be one of ours.
                return [key_of(frame.place.path(name, home)) for home in homes]
        return []

    def order(self) -> tuple[list[Procedure], list[Procedure]]:
        """Return the routines, callees first. Those that borrow a table come apart, callers first."""
        needs: dict[Hashable, Sequence[Hashable]] = {
            each: sorted(each.routine.words) for each in self.procedures()
        }
        needs |= self._by_name.items()
        temporaries = {key.casefold() for key in self.temporary_names}
        made: dict[Hashable, set[str]] = {}
        for key, makers in self.temporary_makers.items():
            for maker in makers:
                made.setdefault(maker, set()).add(key.casefold())
        borrowed: dict[Hashable, set[str]] = {}
        for each in needs_first(needs):
            names = temporaries.intersection(each.routine.words) if isinstance(each, Procedure) else set()
            names.update(*(borrowed.get(need, ()) for need in needs[each]))
            borrowed[each] = names - made.get(each, set())
        for key, makers in self.makers.items():
            needs[key.casefold()] = [*needs.get(key.casefold(), ()), *makers]
        ordered = [each for each in needs_first(needs) if isinstance(each, Procedure)]
        return [each for each in ordered if not borrowed[each]], [
            each for each in ordered[::-1] if borrowed[each]
        ]

    def _tables_made(self, steps: Steps) -> Iterator[tuple[Name, bool]]:
        """Yield the name of each table that a body creates, and whether it is temporary."""
        for step in walk_all(steps):
            if isinstance(step, Statement):
                cursor = Cursor(step.tokens, self._dialect)
                if cursor.word() == "CREATE":
                    modifiers = {token.word for token in until(cursor, "TABLE", "VIEW", "AS", "ON")}
                    cursor.index += 1 if cursor.word() in ("TABLE", "VIEW") else len(step.tokens)
                    cursor.take("IF NOT EXISTS")
                else:
                    modifiers, words = set(), [(i, each.word) for i, each in outermost(step.tokens)]
                    ours = (word for _, word in words if word in ("SELECT", "INSERT", "MERGE"))
                    into = (i + 1 for i, word in words if word == "INTO" and next(ours, "") == "SELECT")
                    cursor.index = next(into, len(step.tokens))
                with suppress(UnreadableError):  # It is reported when the statement is run.
                    name = last(whole := cursor.qualified_name())
                    is_temporary = bool(modifiers & _TEMPORARY) or name.text.startswith("#")
                    yield name, is_temporary and may_be_temporary(whole, self._dialect)
