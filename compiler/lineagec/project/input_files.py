"""Which files an input reads. They may lie outside the project, so this is also what confines them."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import product
from pathlib import Path
from posixpath import basename, dirname, join, normpath, relpath, splitext
from typing import NamedTuple

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.wording import listing
from lineagec.errors import UsageError
from lineagec.model import limits
from lineagec.model.origin import Origin
from lineagec.project.discovery import is_source_name, path_pattern
from lineagec.project.git_tree import GitTree, Repository, work_tree_above
from lineagec.project.location import ProjectLocation, is_within, relative_to
from lineagec.project.settings import SETTINGS_FILE
from lineagec.project.tree import DiskTree, SourceTree, TooLargeError, folder_above
from lineagec.syntax.document import Text
from lineagec.syntax.fields import texts_at
from lineagec.syntax.values import Map

SQL_SUFFIXES = (
    *(".sql", ".ddl", ".dml", ".psql", ".pgsql", ".tsql", ".mysql", ".hql", ".bql", ".bteq", ".db2"),
    *(".pks", ".pkb", ".pck", ".pls", ".plb", ".plsql", ".prc", ".fnc", ".trg", ".vw", ".tps", ".tpb"),
)
ENDINGS = {
    "manta": (".csv", ".zip", ".omd.json"),
    "sql": SQL_SUFFIXES,
    "dbt": ("manifest.json",),
    "openlineage": (".json", ".jsonl", ".ndjson"),
    "datahub": (".yaml", ".yml"),
    "sheet": (".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
}
"""How the names of each format's files end. Inputs are read in this order: the later formats only mention
tables, and find them among those that the earlier ones define."""

_BY_CONTENT = ("manta",)
"""The readers of these formats are given every file of a folder, and tell which are theirs."""

_OPTIONS = {
    "manta": ("select", "edges"),
    "sql": ("dialect", "into", "encoding", "flatten"),
    "dbt": ("into", "rename", "flatten"),
    "sheet": ("column", "attribute", "from", "into", "encoding"),
}
_REQUIRED = {"sql": ("dialect", "into")}
_HIDDEN_PART = re.compile(r"/(?:__MACOSX/|~\$|\.(?!\.?/))")
"""Office keeps a hidden `~$a.xlsx` beside `a.xlsx` while that is open."""
_DBT_FILES = ("manifest.json", "catalog.json")


class InputFile(NamedTuple):
    path: str
    """Relative to the project's root, or as the command line gives it."""
    shown_as: str
    read: Callable[[], bytes]
    """Raises UsageError if the file cannot be read."""
    beside: Callable[[str], "InputFile | None"]
    """Finds a file by its path from this one's folder."""
    named: bool = True
    """False if it was only found in a folder."""

    @property
    def suffix(self) -> str:
        return splitext(self.path)[1].lower()


class InputFiles(NamedTuple):
    files: Sequence[InputFile]
    others: Sequence[str] = ()
    """What the folders hold besides, as it is shown."""


class InputEntry(NamedTuple):
    """One entry of `inputs`."""

    format: str
    written: Map
    found: InputFiles
    unversioned: bool = False
    """A commit is being read, and files of this input come from the disk: git ignores them, or they are
    in a submodule."""
    from_base: bool = False
    """They are the earlier ones that `base` names."""
    folder: str = ""
    """That of its member, in a workspace."""

    @property
    def name(self) -> str:
        paths = [each.text for each in texts_at(self.written, self.format)]
        if self.folder:
            paths = [normpath(join(self.folder, each)) for each in paths]
        return f"{self.format}: {', '.join(paths)}"

    @property
    def origin(self) -> Origin:
        return self.written.value_origin(self.format)


def files_at(paths: Iterable[Path], format: str) -> InputFiles:
    """Return the files that a command line names. Whatever a user types is trusted."""
    files: dict[str, InputFile] = {}
    others: list[str] = []
    for path in paths:
        if not os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
            files[str(path)] = _on_disk(path)
            continue
        tree = DiskTree(path)
        inside = [path / name for name in sorted(tree.files()) if not is_hidden(name)]
        wanted = dict.fromkeys(each for each in inside if format in _BY_CONTENT or _fits(each.name, format))
        others += [str(each) for each in inside if each not in wanted]
        others += [str(path / link) for link in tree.linked_folders()]
        files |= {str(each): _on_disk(each)._replace(named=False) for each in wanted}
    return InputFiles(list(files.values()), others)


def _on_disk(path: Path) -> InputFile:
    def beside(name: str) -> InputFile | None:
        return _on_disk(other) if (other := path.with_name(name)).exists() else None

    name = path.as_posix()
    return InputFile(name, name, partial(_read, DiskTree(Path(), frozenset({name})), name, name), beside)


def _read(tree: SourceTree, path: str, shown_as: str) -> bytes:
    try:
        return tree.read(path)
    except TooLargeError:
        raise UsageError(
            f"{shown_as} is larger than the limit of {limits.FILE_BYTES // 2**20} MB; split it"
        ) from None


def _fits(name: str, format: str) -> bool:
    is_ours = is_source_name(basename(name)) or basename(name) == SETTINGS_FILE
    return name.lower().endswith(ENDINGS[format]) and not is_ours


def _has_no_suffix(path: str, format: str) -> bool:
    return format in _BY_CONTENT and not splitext(path)[1]


def is_hidden(path: str) -> bool:
    return _HIDDEN_PART.search(f"/{path}/") is not None


def find_inputs(entries: Sequence[Map], location: ProjectLocation, problems: Problems) -> list[InputEntry]:
    """An entry whose files cannot all be found is reported and left out."""
    finder = _Finder(location, problems)
    return [
        entry
        for written in entries
        if _has_right_keys(written, problems) and (entry := finder.entry(written))
    ]


def candidate_files(entries: Sequence[Map], location: ProjectLocation) -> set[str]:
    """Return the files that the entries match now, from the project's root. It is quick, and runs no git."""
    finder = _Finder(location, Problems())
    return {path for written in entries for format in ENDINGS for path in finder.candidates(written, format)}


def _has_right_keys(written: Map, problems: Problems) -> bool:
    """The schema knows every key, but not which go together."""
    reported, formats = len(problems), [name for name in ENDINGS if name in written]
    if len(formats) != 1:
        found = f"names {listing(formats)}" if formats else "names no format"
        message = f"this input {found}; give it one of the keys {listing(ENDINGS, 'or')}"
        problems.add(Code.INVALID_VALUE, written.start, message)
        return False
    known = (formats[0], *_OPTIONS.get(formats[0], ()), "external", "base")
    for key in written.keys() - known:
        message, hint = f"a `{formats[0]}` input has no key `{key}`", f"its keys are {listing(known)}"
        problems.add(Code.UNKNOWN_KEY, written.key_origin(key), message, hint=hint)
    if missing := [key for key in _REQUIRED.get(formats[0], ()) if key not in written]:
        problems.add(Code.INVALID_VALUE, written.start, f"this `{formats[0]}` input lacks {listing(missing)}")
    return len(problems) == reported


class _Finder:
    """Paths here are relative to the top: the git work tree, or else the workspace or the project."""

    def __init__(self, location: ProjectLocation, problems: Problems) -> None:
        self._location, self._problems = location, problems
        root = Path(os.path.realpath(location.root))
        work_tree = work_tree_above(root)
        self._repository = Repository(work_tree) if work_tree else None
        top = work_tree or folder_above(root, location.folder)
        self._home = relative_to(top, root)
        self._tree = location.tree.widened(self._home)
        self._disk = DiskTree(top)
        self._from_home = cache(partial(_relative, self._home))
        self._is_commit = isinstance(self._tree, GitTree)

    def entry(self, written: Map) -> InputEntry | None:
        format = next(name for name in ENDINGS if name in written)
        patterns, reported = texts_at(written, format), len(self._problems)
        matches = {each: self._match(self._tree, each, format) for each in patterns}
        trees = {path: self._tree for found in matches.values() for path in found}
        entry = InputEntry(format, written, InputFiles(()), folder=self._location.folder)
        if self._is_commit:
            ignored = self._unversioned(patterns, format, trees)
            bases = {each: self._match(self._disk, each, format) for each in texts_at(written, "base")}
            # The branch may have moved the ignored file, so that the commit's path matches nothing.
            from_base = bool(ignored or not all(matches.values())) and bool(bases) and all(bases.values())
            entry = entry._replace(unversioned=bool(ignored) or from_base, from_base=from_base)
            ignored = bases if from_base else ignored
            trees |= {path: self._disk for found in ignored.values() for path in found}
            merged = {each: matches.get(each, {}) | ignored.get(each, {}) for each in matches | ignored}
            matches = {each: found for each, found in merged.items() if found or not from_base}
        files: dict[str, InputFile] = {}
        others: set[str] = set()
        for pattern, found in matches.items():
            wanted = {
                path: named
                for path, named in found.items()
                if named
                or _fits(path, format)
                or (format in _BY_CONTENT and self._may_read(trees[path], path))
            }
            others.update(found.keys() - wanted)
            self._check(pattern, format, wanted, trees)
            files |= {path: self._file(trees[path], path, named) for path, named in wanted.items()}
        if len(self._problems) > reported:
            return None
        self._report_linked_folders(patterns, format, files.keys())
        shown = [
            self._location.tree.shown_as(self._from_home(path)) for path in sorted(others - files.keys())
        ]
        return entry._replace(found=InputFiles(list(files.values()), shown))

    def _report_linked_folders(self, patterns: Sequence[Text], format: str, read: Collection[str]) -> None:
        """A link to a folder is followed only where a path names it."""
        tree = self._tree
        for link, (text, origin) in product(tree.linked_folders(), patterns):
            fits = path_pattern(join(self._home, text)).fullmatch
            if is_hidden(self._from_home(link)) or any(is_within(path, link) for path in read):
                continue
            if self._real(tree, link) is None:  # Nothing out there is looked at, so it may hide anything.
                is_lost = bool(fits(link))
            else:
                wanted = (path for path in tree.files(link) if fits(path) and _fits(path, format))
                is_lost = any(tree.real_path(path) not in read for path in wanted)
            if is_lost:
                message = f"`{self._from_home(link)}` is a link to a folder, so it is not read"
                hint = "list the folder itself among this input's paths"
                self._problems.add(Code.SKIPPED_FILE, origin, message, hint=hint)

    def candidates(self, written: Map, format: str) -> Iterator[str]:
        for pattern in texts_at(written, format):
            for path, named in self._match(self._tree, pattern, format).items():
                if named or _fits(path, format):
                    yield self._from_home(path)
                    if format == "dbt":
                        yield self._from_home(join(dirname(path), "catalog.json"))

    def _unversioned(
        self, patterns: Sequence[Text], format: str, committed: Iterable[str]
    ) -> dict[Text, dict[str, bool]]:
        """Return what each pattern matches among the files that git ignores, or that a submodule holds."""
        assert self._repository is not None
        assert isinstance(self._tree, GitTree)
        known = set(committed)
        absent = {
            each: {
                path: named
                for path, named in self._match(self._disk, each, format).items()
                if path not in known and (named or _fits(path, format) or _has_no_suffix(path, format))
            }
            for each in patterns
        }
        paths, submodules = {path for found in absent.values() for path in found}, self._tree.submodules
        ignored = {path for path in paths if any(is_within(path, folder) for folder in submodules)}
        ignored |= self._repository.ignored(sorted(paths - ignored))
        kept = {
            each: {path: found[path] for path in found if path in ignored} for each, found in absent.items()
        }
        return {each: found for each, found in kept.items() if found}

    def _match(self, tree: SourceTree, pattern: Text, format: str) -> dict[str, bool]:
        """Return each file, and whether the pattern names it rather than a folder that holds it."""
        path = normpath(join(self._home, pattern.text))
        path = "" if path == "." else path
        folder = re.sub(r"(?:\A|/)[^/]*[*?].*", "", path, flags=re.DOTALL)
        if path.startswith("/") or self._real(tree, folder) is None or not tree.exists(folder):
            return {}
        if folder == path and not tree.is_folder(path):
            return {path: True}
        fits, ending = path_pattern(path).fullmatch, splitext(path)[1]
        names_files = bool(ending) and folder != path and not {"*", "?"} & set(ending)
        return {
            each: names_files and each.endswith(ending)
            for each in sorted(tree.files(folder))
            if fits(each) and not is_hidden(self._from_home(each))
        }

    def _check(self, pattern: Text, format: str, wanted: Iterable[str], trees: dict[str, SourceTree]) -> None:
        text, origin = pattern
        if not wanted:
            limit = (
                "git work tree"
                if self._repository
                else "workspace or the project, since there is no git work tree"
            )
            hint = (
                f"a folder gives the files that end in {listing(ENDINGS[format], 'or', most=4)}. "
                f"A path starts at lineagec.yaml, and may not name a hidden file or leave the {limit}"
            )
            if format == "dbt":
                hint = f"`dbt docs generate` writes the manifest, so run that first, in CI too; {hint}"
            self._problems.add(Code.INVALID_VALUE, origin, f"`{text}` matches no file to read", hint=hint)
        if refused := [self._from_home(path) for path in wanted if not self._may_read(trees[path], path)]:
            hint = (
                "outside the project's folder, an input reads only SQL files, dbt's manifest and catalog, "
                "and files that git tracks. It reads no hidden file, and no link to one of the others"
            )
            self._problems.add(Code.INVALID_VALUE, origin, f"{listing(refused)} may not be read", hint=hint)

    def _real(self, tree: SourceTree, path: str) -> str | None:
        """Return the path with its links followed. None if it leaves the top, or is hidden."""
        real = tree.real_path(path)
        hidden = real is None or is_hidden(self._from_home(path)) or is_hidden(self._from_home(real))
        return None if hidden else real

    def _may_read(self, tree: SourceTree, path: str) -> bool:
        """CI leaves credentials in checkouts, and findings quote lines."""
        if (real := self._real(tree, path)) is None:
            return False
        if is_within(real, self._home) or _fits(real, "sql") or basename(real) in _DBT_FILES:
            return True
        return tree.exists(real) if isinstance(tree, GitTree) else real in self._tracked

    @cached_property
    def _tracked(self) -> set[str]:
        return self._repository.tracked() if self._repository else set()

    def _file(self, tree: SourceTree, path: str, named: bool) -> InputFile:
        def beside(name: str) -> InputFile | None:
            """A commit's manifest may come from the disk, while its models are still the commit's."""
            other = normpath(join(dirname(path), name))
            holder = self._tree if self._tree.exists(other) else tree
            is_there = holder.exists(other) and self._may_read(holder, other)
            return self._file(holder, other, True) if is_there else None

        own = self._from_home(path)
        shown_as = self._location.tree.shown_as(own)
        return InputFile(
            normpath(join(self._location.folder, own)),
            shown_as,
            partial(_read, tree, path, shown_as),
            beside,
            named,
        )


def _relative(folder: str, path: str) -> str:
    if path != folder and is_within(path, folder) and path == normpath(path) and path[0] not in "./":
        return path[len(folder) :].lstrip("/")  # Most paths are such, and `relpath` is slow.
    return relpath(f"/{path}", f"/{folder}")
