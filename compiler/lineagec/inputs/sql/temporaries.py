"""Temporary tables that outlive their makers, such as `##work`, and uses of them that are not followed."""

from collections.abc import Sequence

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Note
from lineagec.inputs.sql.catalogue import Catalogue, Table
from lineagec.inputs.sql.cursor import QualifiedName
from lineagec.inputs.sql.ddl import is_temporary
from lineagec.inputs.sql.dialects import Dialect, Name
from lineagec.model.origin import Origin

_SCHEMAS = ("session", "pg_temp", "tempdb", "_session")


def may_be_temporary(name: QualifiedName, dialect: Dialect) -> bool:
    """It has no qualifier, or one such as in `pg_temp.t` and `tempdb..#t`."""
    first = name[0]
    if len(name) == 1 or first is None or first.key.casefold() in _SCHEMAS:
        return True
    if first.key.casefold() == "temp" and dialect.among("duckdb", "sqlite"):
        return True
    return is_temporary(name)


def is_global(name: Name) -> bool:
    return name.text.startswith("##")


def ends_with_its_maker(name: Name) -> bool:
    return name.text.startswith("#") and not is_global(name)


def note_maker(catalogue: Catalogue, name: Name, origin: Origin, path: Sequence[Name] = ()) -> None:
    """One that a routine makes has no path, since it is no node."""
    place = _folded(catalogue.full_path(path)) if path else ()
    catalogue.sink.temporary_makers.setdefault(_key(catalogue, name), {})[place] = origin


class MissedMakers:
    """A name is taken for one table, so the rows of any other maker of that name are lost to it."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._reported: set[Table] = set()

    def report(self, path: Sequence[Name], table: Table) -> None:
        """The statement that is being read uses this table, and has not made it."""
        catalogue, name = self._catalogue, path[-1]
        makers = catalogue.sink.temporary_makers.get(_key(catalogue, name))
        if not makers or table in self._reported or (table.complete and not is_global(name)):
            return
        own = _folded(catalogue.full_path(path))
        if missed := [origin for place, origin in makers.items() if place != own]:
            self._reported.add(table)
            catalogue.sink.problems.add(
                Code.UNRESOLVED_LINEAGE,
                catalogue.reporter.start,
                f"a temporary table `{name.text}` is made elsewhere, and its rows are not followed to here",
                hint="make it in one place, and list that file and this one under one `sql`",
                note=Note(missed[0], "it is made here"),
            )


def _key(catalogue: Catalogue, name: Name) -> tuple[str, ...]:
    """All the databases and schemas of a server share it."""
    return _folded([catalogue.root.name, *(each.text for each in catalogue.home[:-2]), name.text])


def _folded(names: Sequence[str]) -> tuple[str, ...]:
    return tuple(name.casefold() for name in names)
