"""Changes to a file's text, and the saving of the result."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Mapping
from itertools import chain, repeat
from typing import NamedTuple

from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile, SourceMap, line_end, line_start
from lineagec.errors import UsageError
from lineagec.project.location import ProjectLocation
from lineagec.project.reader import decoded
from lineagec.project.replacement import EditedError, replace_files
from lineagec.syntax.grammar.tree import GrammarTree
from lineagec.syntax.yaml.tree import YamlTree


class CannotEditError(Exception):
    """An edit is refused, and nothing was changed. The message says why."""


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Extent(NamedTuple):
    start: int
    end: int


def with_text(file: SourceFile, text: str) -> SourceFile:
    return SourceFile(file.id, file.path, file.shown_as, text)


def tree_of(file: SourceFile) -> GrammarTree | YamlTree:
    return GrammarTree(file.text) if file.is_grammar else YamlTree(file.text)


def insertion(position: int, text: str) -> Edit:
    return Edit(position, position, text)


def edited(text: str, edits: Iterable[Edit]) -> str:
    """Apply the edits. Insertions at one place keep their order, and a repeated edit is made once."""
    pieces, position = [], 0
    for edit in sorted(dict.fromkeys(edits), key=lambda edit: edit[:2]):
        if edit.start < position:
            shared = text[edit.start : edit.end]
            raise CannotEditError(f"`{shared}` is used in several places that would need different changes")
        pieces += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join([*pieces, text[position:]])


def edited_part(text: str, part: Extent, edits: Iterable[Edit]) -> str:
    """Return a part of the text, with edits that all fall inside it."""
    start, end = part
    return edited(text[start:end], (Edit(edit.start - start, edit.end - start, edit.text) for edit in edits))


def column_of(text: str, position: int) -> int:
    return position - line_start(text, position)


def shifted(text: str, by: int) -> str:
    """Move each line but the first to the right, or to the left if `by` is negative."""
    if by < 0:
        return re.sub(rf"\n {{1,{-by}}}", "\n", text)
    return re.sub(r"\n(?=.)", "\n" + " " * by, text)


def lines_of(text: str) -> list[str]:
    """Split text into lines with their ends. Unlike `splitlines`, editors do not break at a form feed."""
    return re.findall(r".*\n|.+", text)


def with_comments(text: str, extent: Extent) -> Extent | None:
    """Widen an extent to whole lines and the comments right above. Return None if code shares a line."""
    start, end = line_start(text, extent.start), line_end(text, extent.end)
    if text[start : extent.start].strip() or text[extent.end : end].strip()[:1] not in ("", "#"):
        return None
    comment = " " * column_of(text, extent.start) + "#"
    while start and text.startswith(comment, above := line_start(text, start - 1)):
        start = above
    return Extent(start, end)


def with_comma(text: str, item: Extent) -> Extent:
    """Widen an item of a list in brackets to the comma that parts it from a neighbour."""
    if comma := re.compile(r"\s*,(?: +(?![ #]))?").match(text, item.end):
        start = line_start(text, item.start)
        alone = not text[start : item.start].strip() and text.startswith("\n", comma.end())
        return Extent(start - 1 if alone else item.start, comma.end())
    before = text[line_start(text, item.start) : item.start]
    return Extent(item.start - len(before) + len(re.sub(r", *$", "", before)), item.end)


def encoded_like(original: bytes, text: str) -> bytes:
    """Encode text with the original's byte order mark and line ends. Mixed ends stay only if the lines do."""
    ends = re.findall(rb"\r\n?|\n", original) or [b"\n"]
    *lines, last = text.encode().split(b"\n")
    chosen = ends if len(ends) == len(lines) else repeat(ends[0])
    mark = BOM_UTF8 if original.startswith(BOM_UTF8) else b""
    return b"".join([mark, *chain.from_iterable(zip(lines, chosen, strict=False)), last])


def save(
    location: ProjectLocation, texts: Mapping[SourceFile, str], consulted: Iterable[SourceFile] = ()
) -> None:
    """Write all the files as they were saved, or none if one of them or of `consulted` has been edited."""
    contents, expected = {}, {}
    for source in dict.fromkeys([*texts, *consulted]):
        data = location.tree.read(source.path)
        if decoded(data, source.path, source.shown_as, SourceMap(), Problems()) != source.text:
            raise EditedError(source.shown_as)
        if source in texts:
            file = (location.root / source.path).resolve()
            try:
                os.close(os.open(file, os.O_WRONLY))  # A rename would replace a read-only file too.
            except OSError as error:
                raise UsageError(f"cannot write {os.path.relpath(file)}: {error.strerror}") from error
            contents[file], expected[file] = encoded_like(data, texts[source]), data
    replace_files(contents, expected)
