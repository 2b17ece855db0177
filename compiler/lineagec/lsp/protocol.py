"""Positions, findings and fixes as the protocol has them. We count code points, and it the client's units."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from difflib import SequenceMatcher

from lsprotocol import types
from pygls.workspace import PositionCodec

from lineagec.diagnostics.findings import Finding, Location
from lineagec.diagnostics.sources import SourceFile
from lineagec.editing.edits import Edit, encoded_like
from lineagec.editing.index import Index
from lineagec.editing.slots import LITERAL, Part, slots_in
from lineagec.model.origin import offset
from lineagec.model.paths import PathError, join_path, split_path

SOURCE = "lineagec"
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class Positions:
    def __init__(self, codec: PositionCodec) -> None:
        self._units = codec.client_num_units

    def offset(self, file: SourceFile, position: types.Position) -> int:
        *above, rest = file.text.split("\n", position.line)
        if len(above) < position.line:
            return len(file.text)
        offset, units = len(file.text) - len(rest), 0
        for character in rest.partition("\n")[0]:
            if (units := units + self._units(character)) > position.character:
                break
            offset += 1
        return offset

    def range(self, file: SourceFile, start: int, end: int) -> types.Range:
        return types.Range(self._position(file, start), self._position(file, end))

    def underlined(self, location: Location) -> types.Range:
        start, end = (
            types.Position(location.line - 1, self._units(location.source_line[: column - 1]))
            for column in (location.column, location.end_column)
        )
        return types.Range(start, end)

    def edits(self, original: bytes, text: str) -> list[types.TextEdit]:
        """Replace only the lines that differ, so that the cursor and the folds stay where they are."""
        old, new = (
            _LINE.findall(each.decode("utf-8-sig")) for each in (original, encoded_like(original, text))
        )

        def start_of(line: int) -> types.Position:
            if line == len(old) and old and not old[-1].endswith(("\r", "\n")):
                return types.Position(line - 1, self._units(old[-1]))
            return types.Position(line, 0)

        return [
            types.TextEdit(types.Range(start_of(first), start_of(last)), "".join(new[new_first:new_last]))
            for change, first, last, new_first, new_last in SequenceMatcher(None, old, new).get_opcodes()
            if change != "equal"
        ]

    def _position(self, file: SourceFile, offset: int) -> types.Position:
        line, column = file.line_and_column(offset)
        return types.Position(line - 1, self._units(file.line(line)[: column - 1]))


def diagnostic(finding: Finding, positions: Positions, uri_of: Callable[[Location], str]) -> types.Diagnostic:
    related = finding.related and types.DiagnosticRelatedInformation(
        types.Location(uri_of(finding.related), positions.underlined(finding.related)),
        finding.related_label or "",
    )
    return types.Diagnostic(
        positions.underlined(finding.location),
        "\n".join(filter(None, [finding.message, finding.hint])),
        severity=types.DiagnosticSeverity.Error if finding.is_error else types.DiagnosticSeverity.Warning,
        code=finding.code,
        source=SOURCE,
        related_information=[related] if related else None,
    )


def fixes(index: Index, file: SourceFile, lines: range) -> Iterator[tuple[Finding, Edit]]:
    """Yield the fixes for the findings on these lines, which count from 1."""
    for finding in index.compilation.findings:
        location = finding.location
        if finding.replacement is not None and location.file == file.shown_as and location.line in lines:
            edit = _fix(index, file, location, finding.replacement)
            yield finding, index.spelling(file).requoted([edit])[0]


def _fix(index: Index, file: SourceFile, location: Location, name: str) -> Edit:
    """The whole name or path is spelled anew, since the name that is offered may need quotes."""
    line = len(file.text) - len(file.text.split("\n", location.line - 1)[-1])
    start, end = line + location.column - 1, line + location.end_column - 1
    spelling, wrong = index.spelling(file), file.text[start:end]
    for slot in slots_in(index.documents[file]):
        if not line <= offset(slot.text.origin) <= start or spelling.extent(slot.text)[1] < end:
            continue
        if slot.part in LITERAL and slot.text.text == wrong:
            return spelling.replaced(slot.text, name, literal=True)
        with suppress(PathError):
            segments = split_path(slot.text.text)
            extents = spelling.segment_extents(slot.text, segments)
            if slot.part is not Part.TYPE and (start, end) in extents:
                segments[extents.index((start, end))] = name
                return spelling.replaced(
                    slot.text, "/" * slot.text.text.startswith("/") + join_path(segments)
                )
    return Edit(start, end, name)
