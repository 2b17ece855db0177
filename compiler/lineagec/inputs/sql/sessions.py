"""What the names in a statement mean, given `--into` and the statements before it in its file."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.sources import SourceFile
from lineagec.inputs.sql.catalogue import Catalogue
from lineagec.inputs.sql.changes import Drop, SchemaChange
from lineagec.inputs.sql.cursor import QualifiedName
from lineagec.inputs.sql.ddl import Definition
from lineagec.inputs.sql.dialects import Name
from lineagec.inputs.sql.loads import Store
from lineagec.inputs.sql.outlines import Outline
from lineagec.inputs.sql.parsing import PLACEHOLDER_MARK
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.statements import Bookmark, Content, Switch
from lineagec.inputs.sql.temporaries import is_global, may_be_temporary, note_maker
from lineagec.model.origin import Origin, offset

Path = tuple[Name, ...]
"""From below the resource down to a table."""
_ANYWHERE = (Drop, SchemaChange, Store)
"""Scripts often have these before they choose a schema."""


def key_of(path: Path) -> tuple[str, ...]:
    return tuple([name.key for name in path])


class Session(NamedTuple):
    """What earlier statements of a file have set."""

    home: Path
    switched_at: Origin | None = None
    temporaries: Mapping[str, Name] = {}
    elements: Mapping[str, QualifiedName] = {}
    """Within CREATE SCHEMA, the full name of each table and view that it holds."""
    search: Sequence[Path] = ()
    """The schemas in which a name is sought if the input defines no such thing in `home`."""


class Statement(NamedTuple):
    outline: Outline
    file: SourceFile
    start: Origin
    session: Session
    time: int
    """Its place among the statements of all files."""

    @property
    def content(self) -> Content:
        return self.outline.content

    @property
    def text(self) -> str:
        return self.file.text[offset(self.start) : self.outline.end]


class Names:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue, self._dialect = catalogue, catalogue.dialect
        self.placeholders: set[str] = set()
        self._temporaries: dict[str, int] = {}
        self._homes: dict[Name, Path] = {}
        """A temporary table stays where it was made, whichever schema is chosen later."""
        self._globals: dict[str, Name] = {}
        """The first `##t` of each name, which is what other files mean by it."""
        self._made_globals: list[tuple[Name, Name, Origin]] = []
        self._defined: set[tuple[str, ...]] = set()
        """The keys of what the input defines, if it sets a search path."""

    def path(self, name: QualifiedName, session: Session) -> Path:
        if self._temporaries and (own := self._temporary(name, session)):
            return (*self._homes.get(own, session.home), own)
        if len(name) == 1 and name[0]:
            name = session.elements.get(name[0].key, name)
        if self.placeholders:
            name = tuple(map(self._filled, name))
        if session.search and len(name) == 1 and name[0]:
            paths = [(*home, name[0]) for home in (session.home, *session.search)]
            return next((each for each in paths if key_of(each) in self._defined), paths[0])
        if len(name) == 1 and name[0] and session.home is self._catalogue.home:  # Most names are such.
            return (*session.home, name[0])
        return self._spelled_as_home(self._catalogue.path(name, session.home))

    def _temporary(self, name: QualifiedName, session: Session) -> Name | None:
        own = name[-1] and (session.temporaries.get(name[-1].key) or self._globals.get(name[-1].key))
        if own and self._dialect.among("snowflake", "mysql"):  # There it is in a schema, as any table is.
            with suppress(UnreadableError):  # It is reported when the statement is run.
                schema = self._spelled_as_home(self._catalogue.path(name, session.home))[:-1]
                return own if key_of(schema) == key_of(self._homes.get(own, session.home)) else None
        return own if own and may_be_temporary(name, self._dialect) else None

    def note_global_temporaries(self) -> None:
        """Tell the other inputs of them. Their homes must be settled."""
        for name, own, origin in self._made_globals:
            note_maker(self._catalogue, name, origin, (*self._homes.get(own, self._catalogue.home), own))

    def note_definitions(
        self, statements: Sequence[Statement], routines: Callable[[], Mapping[Bookmark, QualifiedName]]
    ) -> None:
        """Learn what a search path can find. Their homes must be settled."""
        if not any(each.session.search for each in statements):
            return
        names = routines()
        for each in statements:
            content = each.content
            name = names.get(content) if isinstance(content, Bookmark) else None
            if name := content.name if isinstance(content, Definition) else name:
                with suppress(UnreadableError):  # It is reported when the statement is run.
                    self._defined.add(key_of(self.path(name, each.session._replace(search=()))))

    def container(self, name: QualifiedName, session: Session, *, is_database: bool) -> Path:
        """The path of a schema, or of a database."""
        below = (None,) if is_database and len(session.home) > 1 else ()
        return self.path((*name, *below, Name("", "")), session)[: -1 - len(below)]

    def _filled(self, part: Name | None) -> Name | None:
        """A sole placeholder stands for what `--into` says; of several, each is a schema of its own name."""
        if part is None or part.text not in self.placeholders:
            return part
        if len(self.placeholders) == 1:
            return None
        return self._dialect.stored(part.text.replace(PLACEHOLDER_MARK, ""))

    def _spelled_as_home(self, path: Path) -> Path:
        """A segment of `--into` may be typed as in SQL, where the database would fold its case."""
        home, shared = self._catalogue.home, 0
        for ours, theirs in zip(home, path, strict=False):
            if theirs.key != ours.key and theirs.key != self._dialect.name(ours.text, quoted=False).key:
                break
            shared += 1
        return (*home[:shared], *path[shared:])

    def after(self, content: Content, session: Session, start: Origin) -> Session:
        """Return the session as this statement leaves it."""
        if isinstance(content, Switch):
            search = [self.container(each, session, is_database=False) for each in content.further]
            return session._replace(home=self._switched(session, content), switched_at=start, search=search)
        if isinstance(content, Definition) and content.temporary and (name := content.name[-1]):
            if not may_be_temporary(content.name, self._dialect):  # It is named as a stored table is.
                return session
            own = self._numbered(name, session.home)
            self._homes[own] = session.home
            if is_global(name):
                self._globals.setdefault(name.key, own)
                self._made_globals.append((name, own, start))
            return session._replace(temporaries={**session.temporaries, name.key: own})
        if isinstance(content, Drop) and session.temporaries:
            gone = {name[-1].key for name in content.names if name[-1] and self._temporary(name, session)}
            left = {key: own for key, own in session.temporaries.items() if key not in gone}
            return session._replace(temporaries=left)
        return session

    def _numbered(self, name: Name, home: Path) -> Name:
        """Temporary tables that share a name are numbered, or lineage would cross between scripts."""
        taken = self._catalogue.sink.temporaries
        while True:
            count = self._temporaries[name.key] = self._temporaries.get(name.key, 0) + 1
            own = name if count == 1 else self._dialect.stored(f"{name.text} ({count})")
            path = (self._catalogue.root.name, *(each.text.casefold() for each in home), own.key)
            if path not in taken:
                taken.add(path)
                return own

    def _switched(self, session: Session, switch: Switch) -> Path:
        if not switch.name:
            return (*session.home[:-1], *self._catalogue.home[-1:])
        name = (*switch.name, None) if switch.is_database and len(session.home) > 1 else switch.name
        return self._spelled_as_home(self._catalogue.path((*name, Name("", "")), session.home))[:-1]

    def settle_homes(self, statements: list[Statement]) -> list[Statement]:
        """Where all statements run in one schema, `--into` names it, whatever the script calls it."""
        home = self._catalogue.home
        working = [each.session for each in statements if _needs_home(each.content)]
        if len({each.home for each in working}) != 1 or (session := working[0]).home == home:
            return statements
        for theirs, ours in zip(session.home, home, strict=True):
            if theirs.text.casefold() != ours.text.casefold() and session.switched_at is not None:
                into = self._catalogue.sink.option("into")
                message = f"the script works in `{theirs.text}`, but {into} puts its tables in `{ours.text}`"
                hint = f"names that are qualified with `{theirs.text}` are taken for other tables"
                problems = self._catalogue.sink.problems
                problems.add(Code.UNRESOLVED_LINEAGE, session.switched_at, message, hint=hint)
        self._homes.clear()
        return [each._replace(session=each.session._replace(home=home)) for each in statements]


def _needs_home(content: Content) -> bool:
    return content.defines if isinstance(content, Bookmark) else not isinstance(content, _ANYWHERE)
