"""Files of a SourceTree to text that origins can point into."""

import io
from collections.abc import Container
from posixpath import join

from lineagec.activity import announce
from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile, SourceMap
from lineagec.diagnostics.wording import nearest
from lineagec.model import limits
from lineagec.project.tree import SourceTree, TooLargeError
from lineagec.syntax.schemas import load_schema, validate
from lineagec.syntax.values import Map, Reading, make_map
from lineagec.syntax.yaml.reader import read_yaml


def decoded(
    data: bytes,
    path: str,
    shown_as: str,
    sources: SourceMap,
    problems: Problems,
    *,
    code: Code = Code.SYNTAX,
    newline: str | None = None,
) -> str | None:
    """None, with a finding at the first wrong byte, if it is not UTF-8. `newline` is as for `open`."""
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", newline=newline).read()
    except UnicodeDecodeError as error:
        readable = error.object[: error.start].decode()
        end = sources.add(path, shown_as, readable).start + len(readable)
        message = f"this file is not UTF-8: the byte here is {error.object[error.start]:#04x}"
        problems.add(code, end, message, hint="save it as UTF-8; Windows tools often choose UTF-16 or ANSI")
        return None


class FileReader:
    def __init__(self, tree: SourceTree, problems: Problems, folder: str = "") -> None:
        self.tree = tree
        self.folder = folder
        """A workspace knows a member's files by their paths from its own root."""
        self.sources = problems.sources
        self.problems = problems

    def text(self, path: str) -> SourceFile | None:
        """None, with a finding, if it is too large or not UTF-8."""
        shown_as, known_as = self.tree.shown_as(path), join(self.folder, path)
        announce(f"Reading {shown_as}")
        try:
            data = self.tree.read(path)
        except TooLargeError:
            message = f"this file is larger than {limits.FILE_BYTES // 2**20} MB"
            start = self.sources.add(known_as, shown_as, "").start
            self.problems.add(
                Code.LIMIT_EXCEEDED, start, message, hint="split it: all sources form one graph"
            )
            return None
        text = decoded(data, known_as, shown_as, self.sources, self.problems)
        return None if text is None else self.sources.add(known_as, shown_as, text)

    def checked_yaml(self, path: str, schema: str, dispensable: Container[str] = ()) -> Map | None:
        """The one map that a settings or template file holds.

        None if it has a mistake, except under a `dispensable` key: that is reported and left out.
        """
        reported = len(self.problems)
        if (file := self.text(path)) is None:
            return None
        reading = Reading(file, self.problems)
        (value, origin), *others = read_yaml(reading) or [(None, file.start)]
        spare = make_map(origin, ())
        if len(self.problems) == reported:
            if dispensable and isinstance(value, Map):
                spare = _take_out(value, dispensable, schema)
            validate(value, origin, schema, reading)
        for _, origin in others:
            self.problems.add(Code.INVALID_VALUE, origin, "this file holds one YAML document, not several")
        is_usable = len(self.problems) == reported
        if spare:
            validate(spare, origin, schema, reading)
        if not is_usable:
            return None
        return make_map(origin, [*(value.entries() if value else ()), *spare.entries()])


def _take_out(mapping: Map, keys: Container[str], schema: str) -> Map:
    """The entries with these keys, or with a misspelling of one."""
    known = load_schema(schema)["properties"]
    wanted = {key for key in mapping if (key if key in known else nearest(key, known)) in keys}
    taken = make_map(mapping.start, (entry for entry in mapping.entries() if entry[0] in wanted))
    mapping.discard(wanted)
    return taken
